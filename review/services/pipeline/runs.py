"""Keeps every attempt of a run."""

from dataclasses import asdict
from decimal import Decimal

from reservo_site import clock
from reservo_site.claude import connection
from reservo_site.core.claude import ClaudeUnavailable, Usage
from review.extraction import loop
from review.extraction.engines.registry import kind_of
from review.models import Attempt, AttemptError, Document, Run, TypeVersion, traces


def cost_of(attempt: loop.Attempt, model: str) -> Decimal | None:
    """In US dollars, or None where the model has no price."""
    return connection.cost(model, attempt.reply.usage) if kind_of(attempt.engine).is_remote else Decimal(0)


def record(document: Document, done: loop.Run, version: TypeVersion, engine: str, model: str) -> Run:
    """Its tokens and cost include those of a last call that ended without an answer."""
    usage = sum((attempt.reply.usage for attempt in done.attempts), Usage())
    if isinstance(problem := done.failure or done.unanswered, ClaudeUnavailable):
        usage += problem.usage
    run = Run.objects.create(
        document=document,
        type_version=version,
        trigger=document.trigger,
        engine=engine,
        model=model,
        finished_at=clock.now(),
        outcome=done.outcome,
        stop=done.stop,
        failure_code=done.failure.code if done.failure else "",
        unanswered_code=done.unanswered.code if done.unanswered else "",
        is_first=not done.failure and not document.runs.filter(is_first=True).exists(),
        attempt_count=len(done.attempts),
        passed_first=bool(done.attempts) and not done.attempts[0].errors,
        passed_last=bool(done.attempts) and not done.attempts[-1].errors,
        trace=traces.write(traces.steps_of(done.attempts)),
        absent_flags=_absent_flags(done, version),
        input_tokens=usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
        cost=connection.cost(model, usage) if usage != Usage() else Decimal(0),
    )
    Attempt.objects.bulk_create(_attempt(run, attempt) for attempt in done.attempts)
    AttemptError.objects.bulk_create(error for attempt in done.attempts for error in _errors(run, attempt))
    return run


def _absent_flags(done: loop.Run, version: TypeVersion) -> str:
    if not any(attempt.result for attempt in done.attempts):
        return ""
    absent = set(done.result.absent)
    return "".join(str(int(field.name in absent)) for field in version.doc_type.fields)


def _attempt(run: Run, attempt: loop.Attempt) -> Attempt:
    return Attempt(
        run=run,
        number=attempt.number,
        engine=attempt.engine,
        step=attempt.step,
        feedback=attempt.feedback,
        reply=attempt.reply.to_json(),
        usable=attempt.result is not None,
        values=attempt.result.values if attempt.result else {},
        seconds=attempt.seconds,
        cost=cost_of(attempt, run.model),
        **asdict(attempt.reply.usage),
    )


def _errors(run: Run, attempt: loop.Attempt) -> list[AttemptError]:
    return [
        AttemptError(
            run=run,
            attempt=attempt.number,
            type=error.type,
            code=error.code,
            field=error.field or "",
            row=error.row,
            column=error.column or "",
            rule=error.rule or "",
            received=error.received,
            params=error.params,
        )
        for error in attempt.errors
    ]
