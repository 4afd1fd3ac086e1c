"""The queue, export and metrics pages at a million documents and runs, on SQLite.

    python -m tests.benchmarks.million FOLDER

It fills the data folder at the first call: 25,000 documents are drawn as in `metrics.py`, and each is copied 40 times
by SQL. About a third are then made to wait for review. The copies have no files or values, which these pages do
not read. Times are seconds of CPU in one process.
"""

import sys
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from tests.support.site import Site

DRAWN = 25_000
COPIES = 40
TRIES = 3
PAGES = [
    "/queue/",
    "/queue/?error=absent",
    "/queue/?type=receipt&age=3d",
    "/queue/?page=200",
    "/documents/",
    "/export/",
    "/metrics/",
    "/metrics/?type=invoice&field=vat_rate",
    f"/metrics/?model=local&since={date.today() - timedelta(days=30)}",
    *(f"/metrics/{name}/" for name in ("fields", "retries", "suppliers", "approvals", "holds", "effort")),
]


def fill():
    """Runs inside the installation."""
    from django.db import connection, transaction

    from reservo_site.accounts.models import User
    from review import models
    from tests.benchmarks import metrics

    User.objects.create_user("admin", role="admin")
    metrics.fill(DRAWN)
    # A copy's document and run have the same id.
    new_id = f"{DRAWN} + ({{}} - 1) * {COPIES - 1} + copy"
    document, run, owner = (new_id.format(column) for column in ("id", "run_id", "document_id"))
    changes = {
        models.Document: {"id": document, "digest": f"printf('%064d', {document})"},
        models.Run: {"id": document, "document_id": document},
        models.Attempt: {"id": "NULL", "run_id": run},
        models.AttemptError: {"id": "NULL", "run_id": run},
        models.AutoApproval: {"run_id": run},
        models.Particulars: {"document_id": owner},
        models.Correction: {"id": "NULL", "document_id": owner},
        models.Hold: {"id": "NULL", "document_id": owner},
        models.Sitting: {"id": "NULL", "document_id": owner},
    }
    copies = f"WITH RECURSIVE copies(copy) AS (SELECT 1 UNION SELECT copy + 1 FROM copies WHERE copy < {COPIES - 1})"
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -1000000")
        cursor.execute("UPDATE review_document SET exported_revision = 1 WHERE status = 'approved' AND id < 24500")
        for model, changed in changes.items():
            table, columns = model._meta.db_table, [field.column for field in model._meta.concrete_fields]
            names = ", ".join(f'"{column}"' for column in columns)
            values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
            cursor.execute(f"{copies} INSERT INTO {table} ({names}) SELECT {values} FROM {table} CROSS JOIN copies")
        cursor.execute(
            "UPDATE review_document SET status = 'needs_review', exported_revision = 0, revision = NULL "
            "WHERE status = 'approved' AND decided_by_id IS NULL AND id % 10 < 4"
        )
        cursor.execute(
            "INSERT INTO review_openerror (document_id, type, field) SELECT DISTINCT run_id, type, field "
            "FROM review_attempterror JOIN review_document ON review_document.id = run_id WHERE status = 'needs_review'"
        )
        cursor.execute(
            "INSERT INTO review_revision (document_id, number, record, approved_at) "
            "SELECT id, 1, '{}', status_since FROM review_document WHERE status = 'approved'"
        )


def measure():
    """Runs inside the installation."""
    from django.test import Client

    from reservo_site.accounts.models import User

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(), backend="django.contrib.auth.backends.ModelBackend")
    client.get("/settings/tokens/")
    for path in PAGES:
        times = []
        for _ in range(1 + TRIES):
            started = time.process_time()
            assert client.get(path).status_code == 200
            times.append(1000 * (time.process_time() - started))
        print(f"{path}: {median(times[1:]):.0f} ms, and {times[0]:.0f} ms at first")


def main(folder):
    is_new, site = not folder.exists(), Site(folder)
    site.run("verify")
    for step in ["fill"] * is_new + ["measure"]:
        print(site.run("shell", "-v0", "-c", f"from tests.benchmarks import million; million.{step}()").stdout, end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
