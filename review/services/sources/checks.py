"""Has one worker at a time check a source, and records how that went."""

import logging
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reservo_site.core.messages import N_, Problem
from reservo_site.core.tracebacks import without_message
from reservo_site.work import jobs, renewal
from review.models import Arrival, Source, SourceKind
from review.services.pipeline.intake import Received

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The lease ran out or an admin changed the source, so this check stops."""


@dataclass(frozen=True)
class Turn:
    """One check of a source."""

    source: Source
    held: QuerySet[Source]

    def save_progress(self, progress: dict[str, Any]) -> None:
        if not self.held.update(progress=progress):
            raise Superseded


def _due() -> QuerySet[Source]:
    now = timezone.now()
    return Source.objects.filter(Q(lease_until=None) | Q(lease_until__lt=now), due_at__lte=now)


def wake_if_due(kind: SourceKind, job: jobs.Job) -> None:
    """A job that is lost is sent again once a lease would have run out."""
    source_id = _due().filter(kind=kind).values_list("pk", flat=True).first()
    if source_id and _due().filter(pk=source_id).update(due_at=renewal.expiry()):
        job.enqueue(source_id)


def run(source_id: int, check: Callable[[Turn], None], pause_seconds: float) -> None:
    """Does nothing while another worker has the source. `check` raises a Problem if the source does not work."""
    lease = secrets.token_hex(16)
    free = Source.objects.filter(Q(lease_until=None) | Q(lease_until__lt=timezone.now()), pk=source_id)
    if not free.update(lease=lease, lease_until=renewal.expiry()):
        return
    held = Source.objects.filter(pk=source_id, lease=lease)
    with renewal.renewing(held, f"source {source_id}"):
        outcome = _outcome(check, held)
    held.update(lease="", lease_until=None, due_at=timezone.now() + timedelta(seconds=pause_seconds), **outcome)


def _outcome(check: Callable[[Turn], None], held: QuerySet[Source]) -> dict[str, Any]:
    try:
        if source := held.first():
            check(Turn(source, held))
    except Superseded:
        return {}
    except Problem as problem:
        return _failed(problem)
    except DatabaseError:
        raise  # The lease runs out, and the source is checked again.
    except Exception as error:
        # Its message may quote a mail or a password.
        logger.error("A source could not be checked:\n%s", without_message(error))
        template = N_("Processing stopped on an internal error (%(kind)s). The log has the details.")
        return _failed(Problem("internal", template, kind=type(error).__name__))
    return {"failure_code": "", "failure": None, "checked_at": timezone.now()}


def _failed(problem: Problem) -> dict[str, Any]:
    return {"failure_code": problem.code, "failure": problem.message.to_json()}


@transaction.atomic
def record_arrival(kind: SourceKind, received: Sequence[Received], digest: str = "") -> None:
    columns = {"kind": kind, "mail": received[0].mail}
    if digest:
        arrival, _ = Arrival.objects.get_or_create(digest=digest, defaults=columns)
    else:
        arrival = Arrival.objects.create(**columns)
    arrival.documents.add(*(each.document for each in received))
