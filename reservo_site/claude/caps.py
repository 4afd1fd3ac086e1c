"""The caps on calls to Claude, and the pause after a bad key. They are in the database, so every process obeys."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal

from django.db import DatabaseError, transaction
from django.db.models import F, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.claude import ClaudeUnavailable, Usage
from reservo_site.core.messages import N_
from reservo_site.models import ClaudeControl, ClaudeDay, ClaudeTicket
from reservo_site.work.renewal import expiry, renewing

logger = logging.getLogger(__name__)
MILLION = 1_000_000
# Faults that the next call would meet as well. An outage is not one: each document waits it out by itself.
LASTING = frozenset({"bad_key", "forbidden", "spend_limit"})
STRIKES = 3
PAUSE = timedelta(minutes=1)
POLL_SECONDS = 0.05
# A key in the environment is changed by a restart, so a new process tries for itself.
STARTED_AT = timezone.now()


def control() -> ClaudeControl:
    return ClaudeControl.objects.get_or_create(pk=1)[0]


@transaction.atomic
def set_caps(user: User, max_calls: int | None, daily_dollars: Decimal | None) -> None:
    """None lifts a cap."""
    row = ClaudeControl.objects.select_for_update().get(pk=control().pk)
    for name, value in {"max_calls": max_calls, "daily_dollars": daily_dollars}.items():
        before = getattr(row, name)
        if before != value:
            audit.record(user, "cap_changed", row, field=name, before=_as_text(before), after=_as_text(value))
            setattr(row, name, value)
    row.save()


def _as_text(cap: int | Decimal | None) -> str | None:
    return None if cap is None else str(cap)


def today() -> ClaudeDay:
    day = timezone.localdate()
    return ClaudeDay.objects.filter(day=day).first() or ClaudeDay(day=day)


def pause(row: ClaudeControl) -> ClaudeUnavailable | None:
    """While calls are paused, the fault that they fail with at once, without being sent."""
    if row.strikes < STRIKES or row.struck_at is None:
        return None
    if row.struck_at <= max(STARTED_AT, timezone.now() - PAUSE):
        return None
    return ClaudeUnavailable(row.fault["code"], row.fault["template"], **row.fault["params"])


def resume() -> None:
    """Let calls through again: one has been answered, or a person has asked for another try."""
    ClaudeControl.objects.filter(strikes__gt=0).update(strikes=0)


class Caps:
    """The `Guard` of the site's clients. `cost` gives a call's price in dollars, or None if the model has none."""

    def __init__(self, cost: Callable[[Usage], Decimal | None]) -> None:
        self.cost = cost

    @contextmanager
    def turn(self) -> Iterator[None]:
        row = control()
        self._refuse_if_due(row)
        if row.max_calls is None and row.daily_dollars is None:
            yield
            return
        with _ticket() as ticket:
            while not self._is_turn_of(ticket):
                time.sleep(POLL_SECONDS)
            yield

    def answered(self, usage: Usage) -> None:
        price = math.ceil((self.cost(usage) or 0) * MILLION)
        try:
            with transaction.atomic():
                day = ClaudeDay.objects.get_or_create(day=timezone.localdate())[0]
                ClaudeDay.objects.filter(pk=day.pk).update(
                    calls=F("calls") + 1,
                    microdollars=F("microdollars") + price,
                    dearest_call=Greatest("dearest_call", Value(price), output_field=ClaudeDay.dearest_call.field),
                )
                resume()
        except DatabaseError:  # The answer is paid for, and must not be lost over its bookkeeping.
            logger.exception("The cost of a call to Claude could not be recorded")

    def refused(self, problem: ClaudeUnavailable) -> None:
        if problem.code in LASTING:
            fault = {"code": problem.code, "template": problem.message.template, "params": problem.message.params}
            ClaudeControl.objects.update(strikes=F("strikes") + 1, struck_at=timezone.now(), fault=fault)

    def _refuse_if_due(self, row: ClaudeControl) -> None:
        if fault := pause(row):
            raise fault
        if row.daily_dollars is None:
            return
        if self.cost(Usage()) is None:
            raise ClaudeUnavailable("no_price", N_("A daily spend cap is set, but RESERVO_PRICES lacks the model."))
        if today().microdollars >= row.daily_dollars * MILLION:
            template = N_("The daily cap of %(cap)s US dollars on calls to Claude has been reached.")
            raise ClaudeUnavailable("daily_cap", template, cap=str(row.daily_dollars))

    def _is_turn_of(self, ticket: int) -> bool:
        """First come, first served, so that a batch cannot starve a person's search."""
        # Counted before the spend is read: a call that ends in between is then seen twice, and never missed.
        ahead = ClaudeTicket.objects.filter(pk__lt=ticket, expires_at__gt=timezone.now()).count()
        row = control()
        self._refuse_if_due(row)
        if row.max_calls is not None and ahead >= row.max_calls:
            return False
        if row.daily_dollars is None or not ahead:
            return True
        # A call's price is known only afterwards, so each call ahead counts at the highest recent price.
        last = ClaudeDay.objects.filter(dearest_call__gt=0).order_by("-day").first()
        if last is None:
            return False
        expected = today().microdollars + ahead * last.dearest_call
        return expected < row.daily_dollars * MILLION


@contextmanager
def _ticket() -> Iterator[int]:
    """Holds a place in the queue of calls, and gives its number."""
    with transaction.atomic():
        # The lock makes tickets appear in the order of their numbers.
        ClaudeControl.objects.select_for_update().get(pk=1)
        ClaudeTicket.objects.filter(expires_at__lt=timezone.now() - timedelta(days=1)).delete()
        number = ClaudeTicket.objects.create(expires_at=expiry()).pk
    ticket = ClaudeTicket.objects.filter(pk=number)
    try:
        with renewing(ticket, f"ticket {number}", "expires_at"):
            yield number
    finally:
        try:
            ticket.delete()
        except DatabaseError:
            logger.warning("Ticket %s could not be given back, and will run out", number)
