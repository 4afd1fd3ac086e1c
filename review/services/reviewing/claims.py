"""One person at a time works on a document. A claim runs out unless it is used."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reservo_site.accounts.models import Ability, User
from reservo_site.core.messages import N_, Problem
from review.models import Document, Tab
from review.services import history

CANDIDATES = 50


class Refused(Problem):
    """The document's state does not allow it. Nothing was changed."""


def not_open() -> Refused:
    return Refused("not_open", N_("This document is not waiting for a decision."))


def expiry() -> datetime:
    return timezone.now() + timedelta(minutes=settings.RESERVO.claim_minutes)


def free_for(user: User) -> Q:
    return Q(claimed_until__isnull=True) | Q(claimed_until__lte=timezone.now()) | Q(claimed_by=user)


def assigned_away_from(user: User) -> Q:
    """An assignment to someone who can no longer review holds nothing back."""
    return Q(assignee__in=User.objects.able_to(Ability.REVIEW).exclude(pk=user.pk))


def lock(document_id: int, user: User, seen: int | None = None) -> Document:
    """Locks the row for this transaction, unless another person holds it or its stamp is no longer `seen`."""
    if not user.can(Ability.REVIEW):
        raise Refused("forbidden", N_("Your role may not change documents."))
    document = Document.objects.select_for_update().filter(pk=document_id).first()
    if document is None:
        raise Refused("gone", N_("This document no longer exists."))
    if document.holder_id not in {None, user.pk}:
        raise Refused("held", N_("%(name)s is working on this document."), name=str(document.claimed_by))
    if seen is not None and seen != document.stamp:
        raise Refused("stale", N_("This document has changed since you opened it. Look at it again."))
    return document


@transaction.atomic
def claim(document_id: int, user: User) -> Document:
    """Takes or renews the claim."""
    document = lock(document_id, user)
    document.claimed_by, document.claimed_until = user, expiry()
    document.save(update_fields=["claimed_by", "claimed_until"])
    history.note_work(document, user)
    return document


def claim_next(documents: QuerySet[Document], user: User) -> int | None:
    """Claims the first of them that is free and is not someone else's to do. Of two people, one gets it."""
    free = documents.filter(free_for(user), ~assigned_away_from(user))
    while candidates := list(free.values_list("pk", "stamp")[:CANDIDATES]):
        for pk, stamp in candidates:
            # Conditions on the row itself, which PostgreSQL tests again after waiting for a rival's update.
            row = Document.objects.filter(free_for(user), pk=pk, stamp=stamp)
            if row.update(claimed_by=user, claimed_until=expiry()):
                return pk
    return None


def release(document_id: int, user: User) -> None:
    Document.objects.filter(pk=document_id, claimed_by=user).update(claimed_by=None, claimed_until=None)


def release_unless_open(documents: QuerySet[Document], user: User) -> None:
    """Gives up the user's claims on these documents, except on those that are open in one of their tabs."""
    open_tabs = Tab.objects.filter(user=user, open_until__gt=timezone.now())
    unused = documents.filter(claimed_by=user).exclude(pk__in=open_tabs.values("document"))
    unused.update(claimed_by=None, claimed_until=None)


def release_all(user: User) -> None:
    """For someone who has logged out, or may no longer review."""
    Document.objects.filter(claimed_by=user).update(claimed_by=None, claimed_until=None)
    Tab.objects.filter(user=user).update(open_until=timezone.now())
