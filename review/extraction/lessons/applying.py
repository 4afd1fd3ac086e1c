"""Applies lessons to one document. They propose values, which the usual checks then judge."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from review.extraction import loop
from review.extraction.answers import Answer, Answers, Reply
from review.extraction.checks.run import check
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines import Engine
from review.extraction.errors import ErrorType
from review.extraction.feedback import Feedback
from review.extraction.lessons.anchors import Sighting, follow, same
from review.extraction.lessons.model import Lesson
from review.extraction.page.source import Source
from review.extraction.text.folding import tokens


@dataclass(frozen=True)
class _Proposal:
    sighting: Sighting
    sure: bool
    # The labels that it stands by, and that stand by nothing else.
    labels: tuple[str, ...]


class Taught:
    """One document with its issuer's lessons. Of two for one field, the first counts."""

    def __init__(self, source: Source, doc_type: DocType, lessons: Iterable[Lesson]) -> None:
        self.lessons: dict[str, Lesson] = {}
        for lesson in lessons:
            if (field := doc_type.by_name.get(lesson.field)) and field.kind is lesson.kind:
                self.lessons.setdefault(lesson.field, lesson)
        orders = {lesson.date_order for lesson in self.lessons.values()} - {None}
        self._untaught = doc_type
        self._date_order = orders.pop() if len(orders) == 1 else doc_type.date_order
        self.source = source.assuming(self._date_order)
        proposals = {name: _propose(doc_type.by_name[name], it, self.source) for name, it in self.lessons.items()}
        self.proposals = {name: proposal for name, proposal in proposals.items() if proposal}
        sure = {(name, proposal.sighting.value) for name, proposal in self.proposals.items() if proposal.sure}
        sure |= {(name, "") for name, lesson in self.lessons.items() if lesson.refused and lesson.is_trusted}
        if sure:
            sure = {(doc_type.by_name[name].acts_as, value) for name, value in sure}
            self.source = self.source.knowing(replace(source.knowledge, taught=frozenset(sure)))

    @property
    def hints(self) -> list[str]:
        return [f"{name}: {' '.join(map(str, lesson.sentences()))}" for name, lesson in self.lessons.items()]

    def setup(self, engine: Engine, *, has_hints: bool = False) -> loop.Setup:
        """An engine that `has_hints` knows the lessons, so its disagreeing with one is a reason for doubt."""
        return loop.Setup(self.source, self.doc_type, _Tutored(engine, self, has_hints) if self.lessons else engine)

    def run(self, engine: Engine, *, has_hints: bool = False) -> loop.Run:
        """The lessons are followed anew on each reading that a second look gives."""

        def set_up(source: Source) -> loop.Setup:
            taught = self if source is self.source else Taught(source, self._untaught, self.lessons.values())
            return taught.setup(engine, has_hints=has_hints)

        return loop.run_with(self.source, set_up)

    @cached_property
    def doc_type(self) -> DocType:
        """The type with this issuer's labels, so that the evidence of a right value passes."""
        if not self.lessons:
            return self._untaught
        claimed = {tokens(label): name for name, proposal in self.proposals.items() for label in proposal.labels}
        others = [label for label in self._untaught.other_labels if tokens(label) not in claimed]
        fields = [self._relabelled(field, claimed) for field in self._untaught.fields]
        return DocType.model_validate(
            self._untaught.to_json() | {"fields": fields, "other_labels": others, "date_order": self._date_order}
        )

    def _relabelled(self, field: Field, claimed: dict[tuple[str, ...], str]) -> Field:
        lesson, proposal = self.lessons.get(field.name), self.proposals.get(field.name)
        if field.columns:
            headings = lesson.headings if lesson else {}
            taken = set(map(tokens, headings.values()))
            columns = [_labelled(c, [headings[c.name]] if c.name in headings else [], taken) for c in field.columns]
            return field.model_copy(update={"columns": tuple(columns)})
        # A label that two fields have always shared, such as "Period", stays with both.
        lost = {
            label
            for label, name in claimed.items()
            if (owner := self._untaught.by_name[name]).kind is field.kind and label not in owner.ranked_labels()
        }
        if lesson and proposal and (proposal.sure or proposal.labels):
            lost |= set(map(tokens, lesson.misleading))
        return _labelled(field, proposal.labels if proposal else (), lost)


def _labelled(field: Field, gained: Iterable[str], lost: set[tuple[str, ...]]) -> Field:
    strong, weak = ([x for x in labels if tokens(x) not in lost] for labels in (field.labels, field.weak_labels))
    return field.model_copy(update={"labels": (*gained, *strong), "weak_labels": tuple(weak)})


def _propose(field: Field, lesson: Lesson, source: Source) -> _Proposal | None:
    """It is sure only if all the anchors that lead anywhere lead to one value."""
    found = [(anchor, sighting) for anchor in lesson.anchors if (sighting := follow(field, anchor, source))]
    found = [pair for pair in found if pair[0].how != "spot"] or found
    if not found:
        return None
    best = max(found, key=lambda pair: pair[1].clear)[1]
    agreeing = [(anchor, sighting) for anchor, sighting in found if same(field, sighting.value, best.value)]
    sure = len(agreeing) == len(found) and any(s.clear and lesson.trusts(anchor) for anchor, s in agreeing)
    labels = (a.label for a, s in agreeing if a.label and a.turns == 1 and s.clear and a.how != "same")
    return _Proposal(best, sure, tuple(labels) if sure or not any(a.how == "same" for a, _ in found) else ())


@dataclass(frozen=True)
class _Tutored:
    """An engine whose answers give way to the lessons."""

    engine: Engine
    taught: Taught
    has_hints: bool

    @property
    def name(self) -> str:
        return self.engine.name

    @property
    def model(self) -> str:
        return self.engine.model

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        reply = self.engine.read(source, doc_type, feedback)
        if not (answers := reply.answers):
            return reply
        for name, proposal in self.taught.proposals.items():
            field = doc_type.by_name[name]
            answers = _with(answers, name, self._answers(field, proposal, answers.about(name), feedback))
        for field in self._refused(answers, doc_type):
            answers = _cleared(field, self.taught.lessons[field.name], answers, source, doc_type)
        return replace(reply, answers=answers)

    def _answers(
        self, field: Field, proposal: _Proposal, given: list[Answer], feedback: Feedback | None
    ) -> list[Answer]:
        span, value, _ = proposal.sighting
        valued = [answer for answer in given if answer.value]
        errors = [e for e in feedback.errors if e.field == field.name and e.received == value] if feedback else []
        if any(answer.status == "elsewhere" for answer in given) or len(valued) > 1:
            return given  # An annex, a conflict or a sum of parts is more than a lesson knows about.
        agrees = bool(valued) and same(field, valued[0].value, value)
        if valued and not agrees and any(error.type is ErrorType.UNGROUNDED for error in errors):
            return [valued[0].model_copy(update={"status": "uncertain"})]
        if agrees and not (proposal.sure or proposal.labels or self.has_hints):
            return given  # The engine found it by itself.
        sure = proposal.sure and (agrees or not (valued and self.has_hints))
        source = self.taught.source
        quote = source.text[source.line_at(span.start).start : span.end]
        return [Answer(field=field.name, status="found" if sure else "uncertain", quote=quote, value=value)]

    def _refused(self, answers: Answers, doc_type: DocType) -> Iterator[Field]:
        """The fields for which the engine again gives what a reviewer cleared."""
        for name, lesson in self.taught.lessons.items():
            field, given = doc_type.by_name[name], answers.about(name)
            found = filter(None, (follow(field, anchor, self.taught.source) for anchor in lesson.refused))
            if len(given) == 1 and name not in self.taught.proposals:
                yield from [field] if any(s.clear and same(field, s.value, given[0].value) for s in found) else []


def _with(answers: Answers, name: str, instead: list[Answer]) -> Answers:
    return answers.model_copy(update={"answers": (*(a for a in answers.answers if a.field != name), *instead)})


def _cleared(field: Field, lesson: Lesson, answers: Answers, source: Source, doc_type: DocType) -> Answers:
    """Unless that would turn a failed rule into a skipped one, which only a person may do."""
    cleared = _with(
        answers, field.name, [Answer(field=field.name, status="absent" if lesson.is_trusted else "uncertain")]
    )
    before, after = (check(given, source, doc_type).rules for given in (answers, cleared))
    hides = any(b.outcome == "failed" and a.outcome == "skipped" for b, a in zip(before, after, strict=True))
    return answers if hides else cleared
