"""The reviewer's pages and the export, at 10,000 and 100,000 documents on SQLite.

    python -m tests.benchmarks.scale [--sizes 10000 100000]

Two documents go through the real loop, and their rows are copied: three in ten copies wait for review.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.reviewing import Reviewer, percentile
from tests.support.scripted import CASES
from tests.support.site import MANAGE, Site

SAMPLES = 60
PAGES = {
    "queue": "/queue/",
    "queue, by error type": "/queue/?error_type=rule",
    "queue, search": "/queue/?q=N-4711",
    "document list": "/documents/",
}


def fill(size):
    """Runs inside the installation."""
    from django.db import transaction

    from review.models import Attempt, AttemptError, Document, DocumentFile, OpenError, Revision, Run, Sheet

    paths = {Document: "pk", Run: "document", Attempt: "run__document", AttemptError: "run__document"}
    paths |= dict.fromkeys((DocumentFile, Sheet, OpenError, Revision), "document")
    originals = {pk: {m: list(m.objects.filter(**{path: pk}).values()) for m, path in paths.items()} for pk in (1, 2)}
    for first in range(Document.objects.latest("pk").pk + 1, size + 1, 2000):
        with transaction.atomic():
            for model in paths:
                numbers = range(first, min(first + 2000, size + 1))
                copies = (_copy(row, n, model) for n in numbers for row in originals[1 + (n % 10 < 3)][model])
                model.objects.bulk_create(model(**row) for row in copies)


def _copy(row, number, model):
    """A copy's document and run both take its number as their id."""
    row = {name: number if name in {"document_id", "run_id"} else value for name, value in row.items() if name != "id"}
    if model.__name__ == "Document":
        row |= {"digest": f"{number:064}", "number": f"N-{number}"}
    return row | {"id": number} if model.__name__ in {"Document", "Run"} else row


def count_queries():
    """Runs inside the installation."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from reservo_site.accounts.models import User
    from review.models import Document

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(), backend="django.contrib.auth.backends.ModelBackend")
    document = Document.objects.filter(status="needs_review", claimed_by=None).last()
    form = {"action": "approve", "stamp": document.stamp, f"reason.{document.sheet.open_errors[0].key}": "Checked"}
    path = document.get_absolute_url()
    for name, page, data in [("queue", "/queue/", None), ("document", path, None), ("approve", path, form)]:
        with CaptureQueriesContext(connection) as queries:
            assert (client.post(page, data) if data else client.get(page)).status_code in {200, 302}
        print(f"{name} {len(queries)};", end=" ")


def inside(site, call):
    code = f"from tests.benchmarks import scale; scale.{call}"
    return subprocess.check_output([*MANAGE, "shell", "--no-imports", "-c", code], env=site.env, text=True)


def export(site, format):
    started = time.perf_counter()
    command = [*MANAGE, "export", "--format", format]
    process = subprocess.Popen(command, env=site.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{format} {time.perf_counter() - started:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"


def measure(site, size):
    inside(site, f"fill({size})")
    reviewer = Reviewer(site.url, "admin")
    for index in range(SAMPLES):
        for step, path in (PAGES | {"document": f"/documents/{size - index}/"}).items():
            reviewer.go(step, path)
    reviewer.path = ""
    assert all(reviewer.resolve() for _ in range(SAMPLES)), reviewer.refusals
    print(f"{size} documents, 95th percentile of {SAMPLES}:")
    for step in (*PAGES, "document", "approve and next"):
        print(f"  {step}: {percentile(reviewer.seconds[step]):.0f} ms")
    print("  queries:", inside(site, "count_queries()"))
    print("  export:", "; ".join(export(site, format) for format in ("jsonl", "csv", "xlsx")), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        site.env |= {"RESERVO_SPOT_CHECK_SHARE": "0", "RESERVO_SWEEP_SECONDS": "5"}
        site.run("extract", CASES / "factura-correcta.txt", CASES / "total-no-cuadra.txt")
        site.start()
        for size in sorted(sizes):
            measure(site, size)


if __name__ == "__main__":
    main()
