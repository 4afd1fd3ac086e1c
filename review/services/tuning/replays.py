"""Replays in the background. Each document is leased and stored by itself, so a lost worker costs one document."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.claude import connection
from reservo_site.core.messages import N_, Problem
from reservo_site.work import jobs, renewal
from review.models import Correction, Document, Replay, ReplayItem, ReplayStatus, Run, Status, TypeVersion
from review.models.documents import BUSY
from review.services.pipeline import engines, processing
from review.services.tuning import doctypes, drafts, examples, trials

MAX_DOCUMENTS = 1000
SCOPES = {
    "latest": _("The latest documents"),
    "troubled": _("Those with errors or corrections"),
    "reviewed": _("Those that a person decided"),
    "examples": _("Only the type's examples"),
}
# After this long a job goes to the back of the line, so that replays of several types take turns.
TURN_SECONDS = 3
# The next document would fail in the same way.
STOPS_ALL = frozenset({"claude_off", "no_key", "bad_key", "spend_limit", "outage"})


def candidates(live: TypeVersion, scope: str = "latest") -> QuerySet[Document]:
    """Newest first."""
    documents = Document.objects.filter(type_version__document_type=live.document_type_id, attached_to=None)
    documents = documents.exclude(status__in=[*BUSY, Status.FAILED]).order_by("-uploaded_at", "-pk")
    if scope == "examples":
        return documents.none()
    if scope == "troubled":
        failed = Run.objects.filter(document=OuterRef("pk"), passed_first=False)
        return documents.filter(Exists(failed) | Exists(Correction.objects.filter(document=OuterRef("pk"))))
    if scope == "reviewed":
        return documents.filter(decided_by__isnull=False)
    return documents


@transaction.atomic
def start(
    name: str, user: User, seen: str, size: int = 100, scope: str = "latest", compared: tuple[str, str] | None = None
) -> Replay:
    """The draft against the live version or, with two engines `compared`, one against the other on the type as it is.

    The type's examples are always replayed, besides the `size` documents.
    """
    working = drafts.lock(name, seen)
    if not (working.live and (working.draft or compared)):
        raise Problem("no_draft", N_("A replay needs a draft and a live version to compare."))
    if compared:
        require_comparable(name, compared)
    _require_none_running(working.live)
    items = _items(working.live, scope, size)
    engine, other_engine = compared or (engines.name_for(name), "")
    replay = Replay.objects.create(
        live=working.live,
        definition=doctypes.definition_of(working.doc_type),
        engine=engine,
        other_engine=other_engine,
        model=_model_of(engine, other_engine),
        started_by=user,
    )
    for item in items:
        item.replay = replay
    ReplayItem.objects.bulk_create(items)
    audit.record(user, "replay_started", working.live.document_type, after=len(items))
    _wake(replay)
    return replay


def _items(live: TypeVersion, scope: str, size: int) -> list[ReplayItem]:
    """Not saved yet. The examples come first."""
    example_ids = examples.of(live.doc_type.name).values_list("pk", flat=True)
    document_ids = candidates(live, scope).values_list("pk", flat=True)[: min(size, MAX_DOCUMENTS)]
    items = [ReplayItem(example_id=pk) for pk in example_ids]
    items += [ReplayItem(document_id=pk) for pk in document_ids]
    if not items:
        raise Problem("no_documents", N_("There are no such documents to replay."))
    return items


def _model_of(engine: str, other_engine: str) -> str:
    """That of the first remote engine, or else of the first engine."""
    for name in (engine, other_engine):
        if name and engines.kind(name).is_remote:
            return engines.engine(name).model
    return engines.engine(engine).model


def require_comparable(name: str, compared: tuple[str, str]) -> None:
    """Of two engines, at least one sends documents to Claude."""
    if compared[0] == compared[1] or not set(compared) <= set(engines.NAMES):
        raise Problem("engines", N_("Choose two different engines."))
    if not connection.is_on(name):
        raise Problem("claude_off", N_("Claude is not turned on."))


def cancel(replay: Replay) -> None:
    """The documents in hand are finished, and all results so far stay."""
    _running(replay.pk).update(status=ReplayStatus.CANCELLED)


@transaction.atomic
def resume(replay: Replay) -> None:
    drafts.lock(replay.doc_type.name)
    _require_none_running(replay.live)
    stopped = Replay.objects.filter(pk=replay.pk, status__in=[ReplayStatus.CANCELLED, ReplayStatus.FAILED])
    if stopped.update(status=ReplayStatus.RUNNING, failure=None):
        _wake(replay)


def work(replay_id: int) -> None:
    """One turn of one worker."""
    until = time.monotonic() + TURN_SECONDS
    while replay := _running(replay_id).select_related("live").first():
        if time.monotonic() > until:
            work_job.enqueue(replay_id)
            return
        if not (item := _take(replay)):
            if not replay.items.filter(done=False).exists():
                _running(replay_id).update(status=ReplayStatus.DONE)
            return
        _do(replay, item)


work_job = jobs.Job(work, jobs.Lane.REPLAYS)


def wake_stalled() -> None:
    """The job of a replay is lost when its worker is."""
    quiet_since = timezone.now() - timedelta(seconds=settings.RESERVO.lease_seconds)
    for replay in Replay.objects.filter(status=ReplayStatus.RUNNING, woken_at__lt=quiet_since):
        if not _leased(replay).exists():
            _wake(replay)


def _require_none_running(live: TypeVersion) -> None:
    if Replay.objects.filter(live__document_type=live.document_type_id, status=ReplayStatus.RUNNING).exists():
        raise Problem("running", N_("A replay of this type is running. Wait for it, or cancel it."))


def _running(replay_id: int) -> QuerySet[Replay]:
    return Replay.objects.filter(pk=replay_id, status=ReplayStatus.RUNNING)


def _leased(replay: Replay) -> QuerySet[ReplayItem]:
    return replay.items.filter(done=False, lease_until__gte=timezone.now())


def _at_once(replay: Replay) -> int:
    """Waiting for a remote engine takes no processor. A local one gets one core, and leaves the others to uploads."""
    is_remote = any(engines.kind(name).is_remote for _, name in replay.sides)
    return jobs.Lane.REPLAYS.threads if is_remote else 1


def _wake(replay: Replay) -> None:
    _running(replay.pk).update(woken_at=timezone.now())
    for _thread in range(_at_once(replay)):
        work_job.enqueue(replay.pk)


def _take(replay: Replay) -> ReplayItem | None:
    """Leases the next item, unless there is none or enough workers are on the replay."""
    free = replay.items.filter(Q(lease_until=None) | Q(lease_until__lt=timezone.now()), done=False)
    while _leased(replay).count() < _at_once(replay) and (item := free.first()):
        if item.lease_until is not None:  # Its last worker was lost.
            item.interruptions += 1
        taken = {"takes": F("takes") + 1, "interruptions": item.interruptions, "lease_until": renewal.expiry()}
        if free.filter(pk=item.pk, takes=item.takes).update(**taken):
            item.takes += 1
            return item
    return None


def _do(replay: Replay, item: ReplayItem) -> None:
    """A result that comes after its lease has gone to another worker is dropped."""
    held = ReplayItem.objects.filter(pk=item.pk, takes=item.takes, done=False)
    try:
        with renewal.renewing(held, f"replay item {item.pk}"):
            outcome = _outcome(replay, item)
    except Problem as problem:
        if problem.code in STOPS_ALL:
            _running(replay.pk).update(status=ReplayStatus.FAILED, failure=problem.message.to_json())
            held.update(lease_until=None)
            return
        outcome = {"failure": problem.message.to_json()}
    held.update(done=True, **outcome)


def _outcome(replay: Replay, item: ReplayItem) -> dict[str, Any]:
    if item.interruptions >= settings.RESERVO.max_interruptions:
        template = N_("Its worker stopped %(count)s times while processing this document.")
        raise Problem("interrupted", template, count=item.interruptions)
    try:
        comparison, (first, second) = trials.on_document(item.subject, replay)
    except (Problem, DatabaseError):
        raise
    except Exception as error:
        raise processing.internal_error(item.subject.pk, error) from None
    outcome: dict[str, Any] = {"comparison": comparison.model_dump(mode="json")}
    if first is not None and second is not None:
        outcome |= {"cost": first + second, "second_cost": second}
    return outcome
