"""A worker holds a document by a short lease that it keeps renewing. A lost worker's lease simply runs out."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F, QuerySet
from django.utils import timezone

from reservo_site import clock
from review.models import Document, Status

logger = logging.getLogger(__name__)


def expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.RESERVO.lease_seconds)


def take(document_id: int) -> str | None:
    """Of several workers that try, one gets the lease."""
    lease = secrets.token_hex(16)
    changes = {"lease": lease, "lease_until": expiry(), "status_since": clock.now(), "stamp": F("stamp") + 1}
    waiting = Document.objects.filter(pk=document_id, status=Status.QUEUED)
    return lease if waiting.update(status=Status.PROCESSING, **changes) else None


def held(document_id: int, lease: str) -> QuerySet[Document]:
    """Empty once a sweeper or a person has taken the document away."""
    return Document.objects.filter(pk=document_id, status=Status.PROCESSING, lease=lease)


def renewed(document_id: int, lease: str) -> AbstractContextManager[None]:
    return renewing(held(document_id, lease), f"document {document_id}")


@contextmanager
def renewing(row: QuerySet[Any], name: str) -> Iterator[None]:
    """Keeps moving the row's `lease_until` on until the block ends."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.RESERVO.lease_seconds / 4):
            try:
                row.update(lease_until=expiry())
            except DatabaseError:
                logger.warning("The lease on %s could not be renewed", name)
            finally:
                connection.close()

    threading.Thread(target=renew, name=f"Lease on {name}", daemon=True).start()
    try:
        yield
    finally:
        done.set()
