"""Read, check, and retry only while a retry can help."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from reservo_site.core.messages import Problem
from review.extraction.answers import Reply
from review.extraction.checks.run import blank, check, unusable
from review.extraction.checks.verdict import judge
from review.extraction.doctypes.schema import DocType
from review.extraction.engines import Engine
from review.extraction.errors import Error, ErrorType
from review.extraction.feedback import Feedback
from review.extraction.page.source import Source
from review.extraction.results import Result


class Stop(StrEnum):
    PASSED = "passed"
    NOT_FIXABLE = "not_fixable"
    REPEATED = "repeated"
    CAP = "cap"
    FAILED = "failed"


@dataclass(frozen=True)
class Attempt:
    number: int
    reply: Reply
    errors: tuple[Error, ...]
    # None if the whole reply was unusable.
    result: Result | None
    feedback: str
    seconds: float


@dataclass(frozen=True)
class Run:
    attempts: tuple[Attempt, ...]
    stop: Stop
    result: Result
    failure: Problem | None = None

    @property
    def outcome(self) -> str:
        """The status that it earns a document."""
        return "failed" if self.failure else status_for(self.result.errors)


def run(source: Source, doc_type: DocType, engine: Engine) -> Run:
    source = source.assuming(doc_type.date_order)
    attempts: list[Attempt] = []
    feedback = None
    while True:
        try:
            attempts.append(_attempt(source, doc_type, engine, feedback, attempts))
        except Problem as failure:
            return Run(tuple(attempts), Stop.FAILED, _outcome(attempts, source, doc_type), failure)
        if stop := triage(attempts, doc_type.max_attempts):
            return Run(tuple(attempts), stop, _outcome(attempts, source, doc_type))
        cut_offs = sum(attempt.reply.fault == "cut_off" for attempt in attempts)
        feedback = Feedback(attempts[-1].reply, attempts[-1].errors, cut_offs)


def triage(attempts: Sequence[Attempt], cap: int) -> Stop | None:
    *earlier, last = attempts
    if not last.errors:
        return Stop.PASSED
    if not any(error.fixable for error in last.errors):
        return Stop.NOT_FIXABLE
    if any(last.reply.repeats(attempt.reply) for attempt in earlier):
        return Stop.REPEATED
    return Stop.CAP if len(attempts) >= cap else None


def status_for(errors: Sequence[Error]) -> str:
    if not errors:
        return "approved"
    waits = any(error.type is ErrorType.MISSING_INPUT for error in errors)
    return "needs_input" if waits and not any(error.fixable for error in errors) else "needs_review"


def _attempt(
    source: Source, doc_type: DocType, engine: Engine, feedback: Feedback | None, earlier: Sequence[Attempt]
) -> Attempt:
    started = time.perf_counter()
    reply = engine.read(source, doc_type, feedback)
    seconds = time.perf_counter() - started
    results = [attempt.result for attempt in earlier if attempt.result]
    result = check(reply.answers, source, doc_type, results) if reply.answers else None
    errors = result.errors if result else (unusable(reply),)
    return Attempt(len(earlier) + 1, reply, errors, result, feedback.text if feedback else "", seconds)


def _outcome(attempts: Sequence[Attempt], source: Source, doc_type: DocType) -> Result:
    """After an unusable reply, a person starts from the last usable one."""
    if attempts and attempts[-1].result:
        return attempts[-1].result
    usable = next((attempt.result for attempt in reversed(attempts) if attempt.result), None) or blank(source, doc_type)
    return judge(doc_type, usable.entries, usable.facts, [*usable.standing, *(attempts[-1].errors if attempts else ())])
