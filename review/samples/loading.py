"""Plays twelve weeks in order: documents arrive, the reviewer decides, and a label is added to the type."""

import random
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from reservo_site import clock
from reservo_site.accounts.models import User
from reservo_site.core.reading import Upload
from review.models import Document, SpotCheck, Status, TypeVersion
from review.queries import parts
from review.samples import doctype, reviewer
from review.samples.arrivals import WEEKS, Arrival, arrivals, first_monday
from review.services.pipeline import intake, processing
from review.services.tuning import doctypes

LABEL_ADDED_AFTER = timedelta(weeks=5)
# What arrived later is left for the user.
REVIEWED_FOR = timedelta(weeks=WEEKS - 2)
SPOT_CHECK_EVERY = 5
HOURS_TO_REVIEW = (0.2, 0.5, 1, 2, 3, 5, 20, 24)
Event = tuple[datetime, Callable[[], object]]


@transaction.atomic
def load() -> None:
    """All or nothing, and only once."""
    if not (user := reviewer.hire()):
        return
    today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    with clock.at(first_monday(today) - timedelta(weeks=1)):
        weeks = _Weeks(user, doctype.install())
    for moment, happen in sorted(weeks.events(today), key=lambda event: event[0]):
        with clock.at(moment):
            happen()
    reviewer.dismiss(user)


class _Weeks:
    def __init__(self, user: User, first: TypeVersion) -> None:
        self.user, self.first = user, first
        self.ids: dict[int, int] = {}

    def events(self, today: datetime) -> list[Event]:
        start, chance = first_monday(today), random.Random(0)
        events: list[Event] = [(start + LABEL_ADDED_AFTER, partial(doctype.add_spanish_label, self.first))]
        for index, arrival in enumerate(arrivals(today)):
            events.append((arrival.at, partial(self.receive, index, arrival)))
            if arrival.at < start + REVIEWED_FOR:
                later = arrival.at + timedelta(hours=chance.choice(HOURS_TO_REVIEW))
                events.append((later, partial(self.review, index, arrival)))
        return events

    def receive(self, index: int, arrival: Arrival) -> None:
        """With the offline engine, whichever the site uses, so that the demo costs nothing."""
        document_type = self.first.document_type if arrival.kind == "invoice" else doctypes.chosen(arrival.kind)
        options = intake.Options(self.user, document_type, engine="local", wake=False, is_sample=True)
        received = intake.receive_one(Upload(arrival.name, arrival.data), options)
        if received.duplicate:
            return
        self.ids[index] = received.document.pk
        processing.process(received.document.pk)
        later_parts = parts.later_part_ids(received.document.pk) if arrival.stack else []
        for part in later_parts:
            processing.process(part)
        # The gate draws spot checks at random. The demo draws its own, to be the same every time.
        drawn = arrival.invoice and index % SPOT_CHECK_EVERY == 0
        approved = Document.objects.filter(pk__in=[received.document.pk, *later_parts], status=Status.APPROVED)
        approved.update(spot_check=SpotCheck.PENDING if drawn else SpotCheck.NONE)

    def review(self, index: int, arrival: Arrival) -> None:
        if index in self.ids:
            reviewer.review(self.ids[index], arrival, self.user)
