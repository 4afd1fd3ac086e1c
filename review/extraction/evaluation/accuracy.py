"""Runs the loop on documents whose values are known, and counts what it gets right."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from reservo_site.core.messages import Problem
from reservo_site.core.rates import Rate
from reservo_site.core.reading import Limits, read
from reservo_site.core.reading.limits import DEFAULT_LIMITS
from review.extraction.detect_type import Detection, detect
from review.extraction.doctypes.kinds import NUMERIC, TEXTUAL, Kind
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.engines import Engine
from review.extraction.errors import Error
from review.extraction.evaluation.gold import Example, comparable, is_right
from review.extraction.loop import Run, run
from review.extraction.page.printed_values import printed_values
from review.extraction.page.source import Source, Span
from review.extraction.text.folding import bare


@dataclass(frozen=True)
class Score:
    field: Field
    expected: Any
    value: Any
    right: bool

    @property
    def is_key(self) -> bool:
        """An invoice's number, date and total, and their like in other types."""
        kind, shape = self.field.kind, self.field.shape
        return self.field.required and (kind in NUMERIC or kind is Kind.DATE or shape is Shape.IDENTIFIER)


@dataclass(frozen=True)
class Outcome:
    """How one document fared. One that failed has all its fields wrong."""

    example: Example
    status: str
    scores: tuple[Score, ...]
    errors: tuple[Error, ...] = ()
    detection: Detection | None = None
    failure: Problem | None = None

    @property
    def misses(self) -> list[Score]:
        return [score for score in self.scores if not score.right]

    @property
    def type_is_right(self) -> bool:
        return self.detection is not None and self.detection.doc_type.name == self.example.doc_type.name


@dataclass(frozen=True)
class Evaluation:
    """Each document is read as its gold type, so a wrong detection counts once and not in every field."""

    engine: Engine
    doc_types: Sequence[DocType]
    # Fields whose gold value is left out where the document does not print it.
    skip_unprinted: Collection[str] = ()
    limits: Limits = DEFAULT_LIMITS

    def of(self, example: Example) -> Outcome:
        try:
            source = Source([read(example.path.read_bytes(), example.path.name, self.limits)])
        except Problem as failure:
            scores = (Score(example.doc_type.by_name[name], gold, None, False) for name, gold in example.fields.items())
            return Outcome(example, "failed", tuple(scores), failure=failure)
        return self.of_source(example, source)

    def of_source(self, example: Example, source: Source) -> Outcome:
        done = run(source, example.doc_type, self.engine)
        scores = (
            score
            for score in scores_of(example, done)
            if score.field.name not in self.skip_unprinted or _is_printed(score.field, score.expected, source)
        )
        detection = detect(source, self.doc_types)
        return Outcome(example, done.outcome, tuple(scores), done.result.errors, detection, done.failure)


def scores_of(example: Example, done: Run) -> tuple[Score, ...]:
    scores = []
    for name, expected in example.fields.items():
        scored, value = example.doc_type.by_name[name], done.result.values[name]
        scores.append(Score(scored, expected, value, not done.failure and is_right(scored, expected, value)))
    return tuple(scores)


def _is_printed(scored: Field, expected: Any, source: Source) -> bool:
    if expected is None or scored.columns:
        return True
    if scored.kind in TEXTUAL:
        text = bare(source.text)
        return all(bare(str(item)) in text for item in (expected if isinstance(expected, list) else [expected]))
    printed = printed_values(scored, Span(0, len(source.text)), source)
    return comparable(scored, expected) in [comparable(scored, value) for found in printed for value in found.readings]


@dataclass
class Summary:
    name: str
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def accuracy(self) -> Rate:
        return _rate([score.right for outcome in self.outcomes for score in outcome.scores])

    @property
    def by_field(self) -> dict[str, Rate]:
        marks: dict[str, list[bool]] = {}
        for score in (score for outcome in self.outcomes for score in outcome.scores):
            marks.setdefault(score.field.name, []).append(score.right)
        return {name: _rate(right) for name, right in marks.items()}

    @property
    def approved(self) -> Rate:
        return _rate([outcome.status == "approved" for outcome in self.outcomes])

    @property
    def wrong_values_approved(self) -> Rate:
        """Among the scored values of approved documents."""
        return _rate([not score.right for outcome in self._approved for score in outcome.scores])

    @property
    def wrong_key_approved(self) -> Rate:
        """The approved documents with a wrong number, date or total."""
        return _rate([any(score.is_key for score in outcome.misses) for outcome in self._approved])

    @property
    def type_right(self) -> Rate:
        return _rate([outcome.type_is_right for outcome in self.outcomes])

    @property
    def type_unsure(self) -> Rate:
        return _rate([outcome.detection is not None and not outcome.detection.sure for outcome in self.outcomes])

    @property
    def type_wrong_but_sure(self) -> Rate:
        return _rate([o.detection is not None and o.detection.sure and not o.type_is_right for o in self.outcomes])

    @property
    def _approved(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "approved"]

    def to_json(self) -> dict[str, Any]:
        rates = ("accuracy", "approved", "wrong_values_approved", "wrong_key_approved")
        of_types = ("type_right", "type_unsure", "type_wrong_but_sure")
        return {
            "set": self.name,
            "documents": len(self.outcomes),
            "statuses": dict(Counter(outcome.status for outcome in self.outcomes)),
            **{name: _counted(getattr(self, name)) for name in (*rates, *of_types)},
            "by_field": {name: _counted(rate) for name, rate in self.by_field.items()},
        }


def _rate(marks: list[bool]) -> Rate:
    return Rate(sum(marks), len(marks))


def _counted(rate: Rate) -> dict[str, Any]:
    return {"count": rate.count, "of": rate.total, "rate": rate.rounded}
