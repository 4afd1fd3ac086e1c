"""Deletes documents for good: their rows, their files, and their values in the audit trail."""

from collections.abc import Iterable
from functools import partial

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from reservo_site.accounts import audit
from reservo_site.accounts.models import Ability, AuditEvent, User
from reservo_site.core.messages import N_
from review.models import Document, DocumentFile, Mail, Stack
from review.services.holds import keeping
from review.services.pipeline import files, indexing
from review.services.reviewing import sheets
from review.services.reviewing.claims import Refused

CHUNK = 200


def delete(document_id: int, user: User) -> None:
    if not delete_many(Document.objects.filter(pk=document_id), user):
        raise Refused("gone", N_("This document no longer exists."))


def delete_many(documents: QuerySet[Document], user: User) -> int:
    if not user.can(Ability.ADMINISTER):
        raise Refused("forbidden", N_("Only an admin may delete documents."))
    ids = list(documents.values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        _delete(ids[start : start + CHUNK], user)
    transaction.on_commit(indexing.erase_deleted)
    transaction.on_commit(_empty_journal)
    return len(ids)


@transaction.atomic
def _delete(ids: list[int], user: User) -> None:
    # Deleting also changes the documents that point to these, and they must be locked before the register is.
    affected = Document.objects.filter(Q(pk__in=ids) | Q(twin__in=ids) | Q(attached_to__in=ids))
    documents = [document for document in affected.select_for_update().order_by("pk") if document.pk in ids]
    digests = set(DocumentFile.objects.filter(document__in=ids).values_list("digest", flat=True))
    # The one exception to an append-only trail. Who did what, and when, stays.
    events: QuerySet[AuditEvent] = QuerySet(AuditEvent).filter(
        subject_type=Document._meta.label_lower, subject_id__in=ids
    )
    events.update(before=None, after=None, note="")
    for document in documents:
        audit.record(user, "deleted", document)
    mails = list(Mail.objects.filter(documents__in=ids).values_list("pk", flat=True))
    stacks = dict(Stack.objects.filter(parts__document__in=ids).values_list("pk", "digest"))
    digests |= set(stacks.values())
    keeping.withdraw(ids, are_deleted=True)
    Document.objects.filter(pk__in=ids).delete()
    sheets.recheck_marked()
    Stack.objects.filter(pk__in=stacks, parts=None).delete()
    Mail.objects.filter(pk__in=mails, documents=None).delete()
    transaction.on_commit(partial(_remove_unused, digests))


def _remove_unused(digests: Iterable[str]) -> None:
    """A file that is also another document's annex stays."""
    for digest in digests:
        files.remove_if_unused(digest)


def _empty_journal() -> None:
    """SQLite's write-ahead log would keep the old pages for a while."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
