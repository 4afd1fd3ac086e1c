"""Many documents, and many people at once."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from review.models import Document, OpenError, Sheet
from review.services.tuning import doctypes


def waiting(count, error=("rule", "stated_total"), **columns):
    """Rows as the loop leaves them, without running it."""
    given = {"status": "needs_review", "open_errors": 1, "type_version": doctypes.live_version("invoice")} | columns
    documents = []
    for number in range(count):
        document = Document.objects.create(**{"name": f"{number}.pdf", "digest": secrets.token_hex(32)} | given)
        Sheet.objects.create(document=document)
        if document.open_errors:
            OpenError.objects.create(document=document, type=error[0], field=error[1])
        documents.append(document)
    return documents


def at_once(work, arguments):
    """Each on a thread and a database connection of its own, all starting together."""
    start = threading.Barrier(len(arguments))

    def run(argument):
        try:
            start.wait()
            return work(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


def listed(response):
    return [row.document.pk for row in response.context["page"]]
