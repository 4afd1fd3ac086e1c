"""What follows a publication: running the open queue again, and deleting a type that was never used."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes.schema import BUILT_IN
from review.models import Document, TypeVersion
from review.models.documents import OPEN
from review.services.reviewing import decisions
from review.services.reviewing.claims import Refused
from review.services.tuning import drafts, examples

RERUN_AT_ONCE = 2000


class Rerun(NamedTuple):
    queued: int
    left: int


def outdated(live: TypeVersion) -> QuerySet[Document]:
    """The open documents that an earlier version read."""
    return waiting(live).exclude(type_version=live)


def waiting(live: TypeVersion) -> QuerySet[Document]:
    documents = Document.objects.filter(status__in=OPEN, type_version__document_type=live.document_type_id)
    return documents.order_by("queued_at")


def rerun_open(live: TypeVersion, user: User) -> Rerun:
    """Claimed documents are left alone, and what people typed stays."""
    free = outdated(live).filter(Q(claimed_until=None) | Q(claimed_until__lte=timezone.now()))
    queued = 0
    for document_id in list(free.values_list("pk", flat=True)[:RERUN_AT_ONCE]):
        try:
            decisions.rerun(document_id, user)
            queued += 1
        except Refused:  # Someone claimed or decided it just now.
            continue
    return Rerun(queued, outdated(live).count())


@transaction.atomic
def delete(name: str, user: User, seen: str) -> None:
    working = drafts.lock(name, seen)
    if name in BUILT_IN:
        raise Problem("built_in", N_("A built-in type cannot be deleted."))
    if working.live:
        audit.record(user, "deleted", working.live.document_type, before=working.live.doc_type.to_json())
        try:
            working.live.document_type.delete()
        except ProtectedError:
            raise Problem("in_use", N_("Documents have been read as this type, so it must stay.")) from None
    if working.draft:
        working.draft.delete()
    examples.remove_all(name, user)
