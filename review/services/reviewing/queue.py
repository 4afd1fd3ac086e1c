"""Hands out the queue's documents, one to a person."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.db.models import Count

from reservo_site.accounts.models import Ability, User
from reservo_site.core.messages import N_, Message
from review.models import Document
from review.models.documents import TAKEN
from review.queries import selection
from review.queries.selection import Params
from review.services.reviewing import claims

MAX_ID_DIGITS = 15


@dataclass(frozen=True)
class Standing:
    """A tab's documents, as one person finds them."""

    total: int
    held: int
    assigned: int

    @property
    def free(self) -> int:
        return self.total - self.held - self.assigned


def next_for(user: User, params: Params) -> int | None:
    """Claims the first free document of the tab and filters in `params`, and gives up the user's unused claims.

    A document that the user already holds comes first. `after` names one to pass over, such as one just skipped.
    """
    if not user.can(Ability.REVIEW):
        return None
    documents = selection.in_queue(user, params)
    after = str(params.get("after", ""))
    if after.isdecimal() and len(after) <= MAX_ID_DIGITS:
        documents = documents.exclude(pk=int(after))
    held = list(Document.objects.filter(claimed_by=user).values_list("pk", flat=True))
    chosen = claims.claim_next(documents.filter(pk__in=held), user) or claims.claim_next(documents, user)
    if chosen:
        claims.release_unless_open(Document.objects.filter(pk__in=set(held) - {chosen}), user)
    return chosen


def standing(user: User, params: Params) -> Standing:
    """Only the documents that are claimed or assigned are tested, from an index of their own."""
    free = claims.free_for(user)
    theirs = claims.assigned_away_from(user)
    taken = selection.in_queue(user, params).filter(TAKEN)
    counts = taken.aggregate(held=Count("pk", filter=~free), assigned=Count("pk", filter=free & theirs))
    return Standing(selection.count_in_queue(user, params), counts["held"], counts["assigned"])


def why_none(user: User, params: Params) -> Message:
    """What to tell someone for whom `next_for` found nothing."""
    left = standing(user, params)
    counts = {"held": left.held, "assigned": left.assigned}
    if left.held and left.assigned:
        return Message(N_("Nothing is free: %(held)s held by others, %(assigned)s assigned to others."), counts)
    if left.held:
        return Message(N_("Nothing is free: %(held)s held by others."), counts)
    if left.assigned:
        return Message(N_("Nothing is free: %(assigned)s assigned to others."), counts)
    return Message(N_("There is no other document to do here."))


def carried(params: Params) -> str:
    """The tab and filters as a query string with its "?", or nothing, for links that keep a person's place."""
    kept = selection.given(params, ("tab", *selection.QUEUE_FILTERS))
    return f"?{urlencode(kept)}" if kept else ""
