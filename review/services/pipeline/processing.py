"""Takes a queued document through reading, the loop and the gate. Reading and engine calls are outside transactions."""

import logging
import threading
from dataclasses import dataclass

from django.conf import settings
from django.db import DatabaseError, transaction
from django.utils import timezone

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.core.messages import N_, Problem
from reservo_site.core.tracebacks import without_message
from reservo_site.work import jobs, renewal
from review.extraction import loop
from review.extraction.checks.verdict import judge
from review.extraction.detect_type import detect
from review.extraction.engines import Engine
from review.extraction.errors import Error
from review.extraction.page.source import Source
from review.models import Document, Sheet, Status, Trigger, TypeVersion
from review.services import gate
from review.services.pipeline import engines, files, learning, leases, runs
from review.services.reviewing import sheets
from review.services.tuning import doctypes

logger = logging.getLogger(__name__)
WAKE_AT_ONCE = 500
# Threads that store results side by side share one interpreter, end together, and so stay in step for the whole batch.
# Taking turns lets the first go back to its engine while the others store.
_storing = threading.Lock()


@dataclass(frozen=True)
class _Work:
    run: loop.Run
    version: TypeVersion
    engine: Engine
    sure_of_type: bool


def process(document_id: int) -> None:
    """Does nothing unless the document is queued."""
    if not (lease := leases.take(document_id)):
        return
    with leases.renewed(document_id, lease):
        try:
            work = _work(Document.objects.get(pk=document_id))
            with _storing:
                _finish(document_id, lease, work)
        except Problem as problem:
            _finish(document_id, lease, problem)
        except DatabaseError:
            raise  # The lease runs out, and the document is queued again.
        except Exception as error:
            _finish(document_id, lease, internal_error(document_id, error))


def internal_error(document_id: int, error: Exception) -> Problem:
    """An exception's message may quote the document, so only its place is logged."""
    logger.error("Document %s:\n%s", document_id, without_message(error))
    template = N_("Processing stopped on an internal error (%(kind)s). The log has the details.")
    return Problem("internal", template, kind=type(error).__name__)


process_job = jobs.Job(process)


def _work(document: Document) -> _Work:
    readings = [files.reading_of(file) for file in document.files.all()]
    if not readings:
        raise Problem("not_stored", N_("The file was refused and not stored. Upload it again."))
    source = Source(readings)
    if document.chosen_type:
        version, sure = doctypes.live_version(document.chosen_type.name), True
    else:
        versions = {version.doc_type.name: version for version in doctypes.detectable_versions()}
        detected = detect(source, [version.doc_type for version in versions.values()])
        version, sure = versions[detected.doc_type.name], detected.sure
    taught = learning.taught(source, version)
    engine = engines.engine(document.chosen_engine, taught.hints)
    return _Work(taught.run(engine, has_hints=engine.name == "claude"), version, engine, sure)


@transaction.atomic
def _finish(document_id: int, lease: str, work: _Work | Problem) -> None:
    """A result that comes after its lease has gone is dropped."""
    if not (document := leases.held(document_id, lease).select_for_update().first()):
        return
    if isinstance(work, Problem):
        fail(document, work)
        return
    run = runs.record(document, work.run, work.version, work.engine)
    if work.run.failure:
        if not document.sheet.result:
            document.sheet.run, document.type_version = run, work.version
        fail(document, work.run.failure)
        return
    result = work.run.result
    if not work.sure_of_type:
        result = judge(work.version.doc_type, result.entries, result.facts, [*result.standing, Error.of("unsure_type")])
    document.lease, document.lease_until, document.queued_at = "", None, clock.now()
    sheet = sheets.take_result(document, result, work.version, run)
    # What a person has typed or waived, a person approves.
    if not (sheet.open_errors or sheet.edits or sheet.waived_errors):
        gate.approve_locked(document, None)


def queue(document: Document, trigger: Trigger, *, wake: bool = True) -> None:
    """For a locked document."""
    document.move_to(Status.QUEUED)
    document.trigger, document.interruptions, document.failure_code = trigger, 0, ""
    document.lease, document.lease_until = "", renewal.expiry()
    document.save()
    Sheet.objects.filter(document=document).update(failure=None)
    if wake:
        process_job.enqueue(document.pk)


def fail(document: Document, problem: Problem) -> None:
    """For a locked document. Its values and edits, if it has any, stay for the next run."""
    document.move_to(Status.FAILED)
    document.failure_code, document.lease, document.lease_until = problem.code, "", None
    document.queued_at = clock.now()
    document.save()
    params = {name: value if isinstance(value, int) else str(value) for name, value in problem.message.params.items()}
    document.sheet.failure = {"template": problem.message.template, "params": params}
    document.sheet.save(update_fields=["failure", "run"])
    audit.record(None, "failed", document, note=str(problem))


def requeue_interrupted() -> None:
    lost = Document.objects.filter(status=Status.PROCESSING, lease_until__lt=timezone.now())
    for document_id in list(lost.values_list("pk", flat=True)):
        with transaction.atomic():
            if document := lost.select_for_update().filter(pk=document_id).first():
                _requeue(document)


def _requeue(document: Document) -> None:
    interruptions = document.interruptions + 1
    if interruptions >= settings.RESERVO.max_interruptions:
        template = N_("Its worker stopped %(count)s times while processing this document.")
        fail(document, Problem("interrupted", template, count=interruptions))
    else:
        queue(document, Trigger(document.trigger))
        Document.objects.filter(pk=document.pk).update(interruptions=interruptions)


def wake_forgotten() -> None:
    """The job store may have lost a queued document's job. While it has jobs, workers are busy anyway."""
    if not jobs.huey.pending_count():
        waiting = Document.objects.filter(status=Status.QUEUED, lease_until__lt=timezone.now())
        for document_id in list(waiting.order_by("queued_at").values_list("pk", flat=True)[:WAKE_AT_ONCE]):
            process_job.enqueue(document_id)
