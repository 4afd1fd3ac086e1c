"""Finds and removes what the demo has loaded."""

from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.db.models import ProtectedError, QuerySet
from django.utils.module_loading import import_string

from reservo_site.accounts import audit
from reservo_site.accounts.models import AuditEvent, User
from review.models import Document, DocumentType, Draft, Lesson
from review.services.reviewing import deletion

# No person can have this name, since a user's name has no spaces.
ACCOUNT = "Sample reviewer"


def are_loaded() -> bool:
    """The account comes and goes with the sample documents, and is quicker to find."""
    return User.objects.filter(username=ACCOUNT).exists()


@transaction.atomic
def remove_all(user: User) -> None:
    for remover in settings.DEMO_REMOVERS:
        import_string(remover)(user)


@transaction.atomic
def remove(user: User) -> None:
    """A sample type that other documents have been read as stays for them."""
    documents = Document.objects.filter(is_sample=True)
    Lesson.objects.filter(document__in=documents).delete()
    # What the system did to them has invented dates. What people did to them stays on record.
    about = {"subject_type": Document._meta.label_lower, "subject_id__in": documents.values("pk")}
    QuerySet(AuditEvent).filter(user=None, **about).delete()
    deletion.delete_many(documents, user)
    for document_type in DocumentType.objects.filter(is_sample=True):
        with suppress(ProtectedError), transaction.atomic():
            audit.record(user, "deleted", document_type, before=document_type.name)
            Draft.objects.filter(name=document_type.name).delete()
            document_type.delete()
    if account := User.objects.filter(username=ACCOUNT).first():
        _remove_account(account)


def _remove_account(account: User) -> None:
    """Its part of the audit trail was invented. If an admin has let someone work under it, it only loses its name."""
    try:
        with transaction.atomic():
            if not account.has_usable_password() and not account.tokens.exists():
                QuerySet(AuditEvent).filter(user=account).delete()
            account.delete()
    except ProtectedError:
        User.objects.filter(pk=account.pk).update(username=f"former-sample-{account.pk}")
