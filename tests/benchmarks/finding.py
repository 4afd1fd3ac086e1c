"""The document list's search, filters and sorting, as whole pages, on SQLite.

    python -m tests.benchmarks.finding [--sizes 100000 1000000] [--words 120]

One invoice goes through the real loop, and its row is copied with other vendors, numbers, dates, totals and words. The
words are drawn from 50,000 by Zipf's law. It prints the median CPU time of each page, and for comparison that of
scanning the short search key, which is how documents are found while they are not indexed.
"""

import argparse
import itertools
import random
import statistics
import subprocess
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from tests.support.scripted import CASES
from tests.support.site import MANAGE, Site

SAMPLES = 7
BATCH = 10_000
PAGES = {
    "no search": "/documents/",
    "a number": "/documents/?q=N-47110",
    "a rare word": "/documents/?q=w31337x",
    "two common words": "/documents/?q=w2x+w30x",
    "a word in every document": "/documents/?q=factura",
    "a rare word, sorted by total": "/documents/?q=w31337x&sort=-total",
    "a word in every document, sorted by total": "/documents/?q=factura&sort=-total",
    "sorted by due date": "/documents/?sort=due",
    "a month and an amount": "/documents/?issued_from=2024-03-01&issued_to=2024-03-31&total_from=5000",
    "a supplier": "/documents/?supplier=Casa4711",
    "the queue, a number": "/queue/?q=N-47110",
}


def fill(size, words):
    """Runs inside the installation. Its terms are those that indexing gives, but the rows are written in bulk."""
    from django.db import connection, transaction

    from review.extraction.text import terms
    from review.models import Document

    draw, vocabulary = random.Random(size), [f"w{rank}x" for rank in range(1, 50_001)]
    drawn = draw.choices(vocabulary, cum_weights=list(itertools.accumulate(1 / n for n in range(1, 50_001))), k=10**6)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM review_document WHERE id = 1")
        original = dict(zip([column[0] for column in cursor.description], cursor.fetchone(), strict=True))
    for first in range(Document.objects.latest("pk").pk + 1, size + 1, BATCH):
        documents, texts = [], []
        for pk in range(first, min(first + BATCH, size + 1)):
            day, total = date(2020, 1, 1) + timedelta(draw.randrange(2500)), draw.randrange(10**6) / 100
            short = {"issuer": f"Casa{pk % 5000}", "number": f"N-{pk}", "total": f"{total:.2f}", "name": f"{pk}.pdf"}
            own = {"id": pk, "digest": f"{pk:064}", "amount": total, "issue_date": day, "due_date": day + timedelta(30)}
            own["search_key"] = " ".join(short.values()).lower().replace("-", "").replace(".", "")
            documents.append(list((original | short | own).values()))
            start = draw.randrange(len(drawn) - words)
            own_words = ["factura", *drawn[start : start + words]]
            text = "\n".join(" ".join(own_words[at : at + 8]) for at in range(0, words, 8))
            line = terms.as_line(itertools.chain(*map(terms.inner_terms, short.values()), own_words), 10**6)
            texts.append((pk, text, line))
        with transaction.atomic():
            marks = ",".join("?" * len(original))
            connection.connection.executemany(f"INSERT INTO review_document VALUES ({marks})", documents)
            columns = 'document_id, text, words, "values"'
            connection.connection.executemany(f"INSERT INTO review_documenttext ({columns}) VALUES (?,?,?,'')", texts)


def measure():
    """Runs inside the installation."""
    from django.test import Client

    from reservo_site.accounts.models import User
    from review.models import Document

    client = Client(SERVER_NAME="localhost")
    user, _ = User.objects.get_or_create(username="reader", role="admin")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def median(work, *arguments):
        seconds = []
        for _ in range(SAMPLES):
            start = time.process_time()
            work(*arguments)
            seconds.append(time.process_time() - start)
        return f"{1000 * statistics.median(seconds):.0f} ms"

    def get(path):
        assert client.get(path).status_code == 200

    for name, path in PAGES.items():
        print(f"  {name}: {median(get, path)}")
    print("  scanning the search key:", median(Document.objects.filter(search_key__contains="n47110").count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000])
    parser.add_argument("--words", type=int, default=120)
    parser.add_argument("--home", type=Path, help="a data folder to keep between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Site(options.home or Path(scratch) / "site") as site:
        site.run("extract", CASES / "total-no-cuadra.txt")
        for size in sorted(options.sizes):
            print(f"{size} documents:", flush=True)
            code = f"from tests.benchmarks import finding; finding.fill({size}, {options.words}); finding.measure()"
            subprocess.run([*MANAGE, "shell", "--no-imports", "-c", code], env=site.env, check=True)
            print(f"  database: {(site.home / 'reservo.sqlite3').stat().st_size / 2**20:.0f} MB")


if __name__ == "__main__":
    main()
