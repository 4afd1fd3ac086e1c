"""A worker holds a document by a short lease that it keeps renewing. A lost worker's lease simply runs out."""

import secrets
from contextlib import AbstractContextManager

from django.db.models import F, QuerySet

from reservo_site import clock
from reservo_site.work.renewal import expiry, renewing
from review.models import Document, Status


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
