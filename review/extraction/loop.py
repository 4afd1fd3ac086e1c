"""Read, check, and retry only while a retry can help.

A retry brings something new. If a second look at the pages is left, the engine gets the words from that. Otherwise it
is told its errors, provided that it can fix one of them. For example, a scanner's PDF may be read from the scanner's
text layer, then from the page image, and then with one smudged amount read again.

In a cascade, a second engine takes over when no look is left, or only one attempt is. It starts afresh, and each of its
results is compared with the first engine's last. If it cannot help, the first engine goes on as it would alone.
"""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from reservo_site.core.messages import Problem
from reservo_site.core.reading import Reading
from reservo_site.core.reading.limits import DEFAULT_LIMITS, Limits
from review.extraction.answers import Reply
from review.extraction.checks.carrying import carried_over, with_unsettled_sums
from review.extraction.checks.run import blank, unusable
from review.extraction.checks.verdict import judge
from review.extraction.doctypes.schema import DocType
from review.extraction.engines import Engine
from review.extraction.engines.combined import Cascade
from review.extraction.engines.images import check_with_images
from review.extraction.engines.second_reader import Readings, could_be_approved
from review.extraction.errors import Error, ErrorType
from review.extraction.feedback import Feedback
from review.extraction.looks import Step, look_again, look_at_images
from review.extraction.page.source import Source
from review.extraction.results import Result

# The other errors quote words that a second look may have replaced, and would lead the engine back to them.
TOLD_AFTER_A_LOOK = {ErrorType.FORMAT, ErrorType.STRUCTURE, ErrorType.RULE}
# The step of the attempt in which a cascade's second engine reads the document, without seeing any earlier answer.
SECOND_READER = "second_reader"


class Stop(StrEnum):
    PASSED = "passed"
    NOT_FIXABLE = "not_fixable"
    REPEATED = "repeated"
    CAP = "cap"
    FAILED = "failed"
    # A cascade's second engine gave no answer.
    UNANSWERED = "unanswered"


@dataclass(frozen=True)
class Attempt:
    number: int
    reply: Reply
    errors: tuple[Error, ...]
    # None if the whole reply was unusable.
    result: Result | None
    feedback: str
    seconds: float
    engine: str = ""
    step: str = Step.FIRST


@dataclass(frozen=True)
class Run:
    attempts: tuple[Attempt, ...]
    stop: Stop
    result: Result
    failure: Problem | None = None
    # After a second look, the readings that the result points into, without their files' bytes.
    new_readings: tuple[Reading, ...] = ()
    type_name: str = ""
    # Why a cascade's second engine gave no answer. The run has not failed, since it has the result from before.
    unanswered: Problem | None = None

    @property
    def outcome(self) -> str:
        """The status that it earns a document."""
        return "failed" if self.failure else status_for(self.result.errors)


class Setup(NamedTuple):
    """What an attempt works with. The type's labels and the engine's hints may depend on what the source says."""

    source: Source
    doc_type: DocType
    engine: Engine
    # The fields that a lesson speaks for, whichever engine reads them.
    taught: Collection[str] = ()


SetUp = Callable[[Source], Setup]


class _Turn(NamedTuple):
    """An attempt that is still to be made."""

    step: str
    setup: Setup
    feedback: Feedback | None = None
    # The results that it must not hide an error of.
    earlier: tuple[Result, ...] = ()
    # The last result from a scanner's text layer, once that has been replaced.
    replaced: Result | None = None
    seconds_looking: float = 0


def run(source: Source, doc_type: DocType, engine: Engine, limits: Limits = DEFAULT_LIMITS) -> Run:
    return run_with(source, lambda seen: Setup(seen, doc_type, engine), limits)


def run_with(source: Source, set_up: SetUp, limits: Limits = DEFAULT_LIMITS) -> Run:
    """`set_up` is called for the source, and again for each new one that a second look gives."""
    turn = _Turn(Step.FIRST, _dated(set_up(source)))
    attempts: list[Attempt] = []
    # What the last usable reply was checked against. The run's result points into that source.
    checked = turn.setup
    while True:
        try:
            attempts.append(last := _attempt(len(attempts) + 1, turn, attempts))
        except Problem as failure:
            return _finished(attempts, Stop.FAILED, checked, source, failure)
        if restart := _in_place_of_scanners_text(turn, last, set_up, limits):
            turn, attempts = restart, []
            continue
        if last.result:
            checked = turn.setup
        fresh = _fresh_reading(turn, attempts, set_up, limits)
        if isinstance(fresh, _Turn):
            turn = fresh
        elif fresh:
            return _read_again(fresh, turn, attempts, source)
        elif stop := triage(attempts, turn.setup.doc_type.max_attempts):
            return _finished(attempts, stop, checked, source)
        else:
            turn = _after_feedback(turn, attempts)


def _fresh_reading(turn: _Turn, attempts: Sequence[Attempt], set_up: SetUp, limits: Limits) -> _Turn | Engine | None:
    """The turn after a second look, or a second engine. Looks come first, but the last attempt is that engine's."""
    left = turn.setup.doc_type.max_attempts - len(attempts)
    if left < 1:
        return None
    if left == 1:
        return _second_reader(turn.setup, attempts[-1]) or _after_second_look(turn, attempts, set_up, limits)
    return _after_second_look(turn, attempts, set_up, limits) or _second_reader(turn.setup, attempts[-1])


def _second_reader(setup: Setup, last: Attempt) -> Engine | None:
    """A cascade's second engine, if a better reading could get the document approved."""
    cascade = setup.engine
    if not isinstance(cascade, Cascade) or not last.result or not last.errors:
        return None
    if not could_be_approved(last.result) or cascade.is_held(setup.doc_type.name, last.result):
        return None
    return cascade.second


def _read_again(second: Engine, last_turn: _Turn, earlier: Sequence[Attempt], source: Source) -> Run:
    """The rest of a run, by a second engine. Its feedback comes from its own results, so it never sees the first's."""
    setup, first = last_turn.setup._replace(engine=second), earlier[-1].result
    assert first
    turn = _Turn(SECOND_READER, setup, replaced=last_turn.replaced)
    attempts, own = list(earlier), list[Attempt]()
    result, unanswered, stop = first, None, None
    while stop is None:
        try:
            own.append(last := _attempt(len(attempts) + 1, turn, own))
        except Problem as problem:
            unanswered, stop = problem, Stop.UNANSWERED
            break
        if last.result:
            blind = next(attempt.result for attempt in own if attempt.result)
            result = Readings(setup.doc_type, first, blind, last.result, setup.taught, last.reply.images).compared()
            last = replace(last, result=result, errors=result.errors)
        attempts.append(last)
        stop = triage(own, setup.doc_type.max_attempts - len(earlier))
        if not last.errors:
            stop = Stop.PASSED
        elif stop is Stop.PASSED:  # The only errors come from comparing the two engines.
            stop = Stop.NOT_FIXABLE
        turn = _after_feedback(turn, own)
    return replace(_finished(attempts, stop, setup, source), result=result, unanswered=unanswered)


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
    if waits and not any(error.fixable for error in errors):
        return "needs_input"
    return "needs_review"


def _dated(setup: Setup) -> Setup:
    return setup._replace(source=setup.source.assuming(setup.doc_type.date_order))


def _attempt(number: int, turn: _Turn, before: Sequence[Attempt]) -> Attempt:
    source, doc_type, engine, _ = turn.setup
    if isinstance(engine, Cascade):
        engine = engine.first
    started = time.perf_counter()
    reply = engine.read(source, doc_type, turn.feedback)
    seconds = turn.seconds_looking + time.perf_counter() - started
    result = None
    if reply.answers:
        earlier_errors = [error for attempt in before for error in attempt.errors]
        result = check_with_images(reply.answers, reply.images, source, doc_type, turn.earlier, earlier_errors)
    if result and turn.replaced:
        result = with_unsettled_sums(result, turn.replaced, doc_type)
    errors = result.errors if result else (unusable(reply),)
    told = turn.feedback.text if turn.feedback else ""
    return Attempt(number, reply, errors, result, told, seconds, engine.name, turn.step)


def _in_place_of_scanners_text(turn: _Turn, last: Attempt, set_up: SetUp, limits: Limits) -> _Turn | None:
    """A scanner's text marks no doubts, so a misread name or number in it can pass every check.

    A first attempt that passes on it alone is therefore made again on the page images. It is no retry, since nothing
    had failed. An engine that is paid for has been sent those images, and is not asked twice.
    """
    if turn.step is not Step.FIRST or last.errors or not last.result or last.reply.usage.output_tokens:
        return None
    started = time.perf_counter()
    if look := look_at_images(turn.setup.source, turn.setup.doc_type, last.result, limits):
        return _Turn(look.step, _dated(set_up(look.source)), seconds_looking=time.perf_counter() - started)
    return None


def _after_feedback(turn: _Turn, attempts: Sequence[Attempt]) -> _Turn:
    last = attempts[-1]
    earlier = (*turn.earlier, last.result) if last.result else turn.earlier
    feedback = Feedback(last.reply, last.errors, _cut_offs(attempts))
    return _Turn(Step.FEEDBACK, turn.setup, feedback, earlier, turn.replaced)


def _after_second_look(turn: _Turn, attempts: Sequence[Attempt], set_up: SetUp, limits: Limits) -> _Turn | None:
    """None if no look is left that brings anything new."""
    last, old = attempts[-1], turn.setup
    if not last.result:
        return None
    started = time.perf_counter()
    look = look_again(old.source, old.doc_type, last.result, limits)
    if not look:
        return None
    seconds = time.perf_counter() - started
    new = _dated(set_up(look.source))
    feedback = _feedback_after_a_look(attempts)
    if new.doc_type.name != old.doc_type.name:
        return _Turn(look.step, new, replaced=last.result, seconds_looking=seconds)
    if look.step is Step.READ_IMAGE:
        return _Turn(look.step, new, feedback, (), last.result, seconds)
    earlier = carried_over([*turn.earlier, last.result], old.source, new.source)
    return _Turn(look.step, new, feedback, earlier, turn.replaced, seconds)


def _feedback_after_a_look(attempts: Sequence[Attempt]) -> Feedback | None:
    """A reply that was cut off needs feedback in any case, since that is what gives the next one more room."""
    last, cut_offs = attempts[-1], _cut_offs(attempts)
    errors = tuple(error for error in last.errors if error.type in TOLD_AFTER_A_LOOK)
    if not errors and not cut_offs:
        return None
    return Feedback(last.reply, errors or last.errors, cut_offs)


def _cut_offs(attempts: Sequence[Attempt]) -> int:
    return [attempt.reply.fault for attempt in attempts].count("cut_off")


def _finished(
    attempts: Sequence[Attempt], stop: Stop, checked: Setup, first: Source, failure: Problem | None = None
) -> Run:
    readings = tuple(replace(reading, data=None) for reading in checked.source.readings)
    new_readings = readings if readings != first.readings else ()
    result = _outcome(attempts, checked.source, checked.doc_type)
    return Run(tuple(attempts), stop, result, failure, new_readings, checked.doc_type.name)


def _outcome(attempts: Sequence[Attempt], source: Source, doc_type: DocType) -> Result:
    """After an unusable reply, a person starts from the last usable one."""
    if attempts and attempts[-1].result:
        return attempts[-1].result
    results = [attempt.result for attempt in attempts if attempt.result]
    usable = results[-1] if results else blank(source, doc_type)
    last_errors = attempts[-1].errors if attempts else ()
    return judge(doc_type, usable.entries, usable.facts, [*usable.standing, *last_errors])
