"""What the register and the holds cost a document, on a small site and on a large one, on SQLite.

    python -m tests.benchmarks.holds [--documents 100000] [--suppliers 5000]

The large site's documents are rows with approved values and no files. The upgrade builds their register.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from stdnum import luhn

from tests.support.site import MANAGE, Site

SAMPLES = 30
TRADES = ("Transportes", "Suministros", "Talleres", "Distribuciones", "Servicios", "Construcciones", "Papelería")


def supplier(number):
    digits = f"{number + 1:07}"
    surname = "".join("bcdfglmnpr"[int(digit)] + "aeiou"[at % 5] for at, digit in enumerate(digits[3:]))
    return f"{TRADES[number % len(TRADES)]} {surname.title()} S.L.", f"B{digits}{luhn.calc_check_digit(digits)}"


def fill(documents, suppliers):
    """Every supplier counts its invoices from 1, which is the worst case for the index of numbers."""
    from django.db import transaction

    from review.models import Document, Particulars, Revision, Upkeep
    from review.services.tuning import doctypes

    version, first = doctypes.live_version("invoice"), Document.objects.latest("pk").pk + 1
    approved = {"status": "approved", "revision": 1, "type_version": version}
    with transaction.atomic():
        for start in range(first, first + documents, 5000):
            ids = range(start, min(start + 5000, first + documents))
            Document.objects.bulk_create(Document(pk=pk, digest=f"{pk:064}", **approved) for pk in ids)
            Particulars.objects.bulk_create(Particulars(document_id=pk, upkeep=Upkeep.UPGRADE) for pk in ids)
            revisions = (Revision(document_id=pk, number=1, record=_record(pk, suppliers)) for pk in ids)
            Revision.objects.bulk_create(revisions)


def _record(number, suppliers):
    name, tax_id = supplier(number % suppliers)
    fields = {"vendor_name": name, "vendor_tax_id": tax_id, "invoice_number": f"F-{number // suppliers + 1}"}
    return {"fields": fields | {"issue_date": f"2025-03-{number % 28 + 1:02}", "stated_total": f"{number % 900}.00"}}


def measure(label, series):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from review.services.pipeline import processing
    from tests.support.bills import add_bill
    from tests.support.documents import fresh

    name, tax_id = supplier(0)
    counts, seconds = [], []
    for number in range(SAMPLES):
        document = add_bill(f"{series}-{number + 100}", vendor=name, tax_id=tax_id, process=False)
        started = time.process_time()
        with CaptureQueriesContext(connection) as queries:
            processing.process(document.pk)
        seconds.append(time.process_time() - started)
        counts.append(len(queries))
        assert fresh(document).status == "approved"
    print(f"{label}: {median(counts):.0f} queries and {1000 * median(seconds):.0f} ms of CPU a document", flush=True)
    return queries


def run(documents, suppliers):
    """Runs inside the installation."""
    from django.conf import settings

    from reservo_site import home
    from review.models import Supplier
    from review.services.suppliers import importing, upgrade

    settings.LOOP_IN_CHILD = False
    home.prepare()
    measure(f"{SAMPLES} documents, 1 supplier", "A")
    fill(documents, suppliers)
    started = time.process_time()
    upgrade.build_register()
    print(f"upgrade: {time.process_time() - started:.0f} s of CPU")
    rows = "".join(f"{';'.join(supplier(number))};{40000000 + number}\n" for number in range(suppliers))
    started = time.process_time()
    importing.import_list(f"name;tax_id;code\n{rows}".encode(), None)
    print(f"import of {suppliers} rows: {time.process_time() - started:.1f} s of CPU")
    queries = measure(f"{documents} documents, {Supplier.objects.count()} suppliers", "B")
    slowest = max(queries, key=lambda query: float(query["time"]))
    print(f"slowest query, {slowest['time']} s: {slowest['sql'][:120]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--suppliers", type=int, default=5000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        code = f"from tests.benchmarks import holds; holds.run({options.documents}, {options.suppliers})"
        subprocess.run([*MANAGE, "shell", "--no-imports", "-c", code], env=site.env, check=True)


if __name__ == "__main__":
    main()
