"""Tries a draft on a document, a file or stored values. Nothing here writes."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from reservo_site.claude import connection
from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Reading, read
from reservo_site.limits import limits
from review.extraction.assignment import Assignment
from review.extraction.checks.verdict import judge
from review.extraction.doctypes.schema import DocType, Rule
from review.extraction.engines import Engine
from review.extraction.errors import Error
from review.extraction.evaluation.compare import Comparison, Tried, Truth, compare, holds_the_same
from review.extraction.results import Entry, Result
from review.models import Document, DocumentFile, Replay, Status, TypeExample
from review.queries.suppliers import knowledge_about
from review.services.pipeline import engines, files
from review.services.tuning import doctypes, examples

RULE_SAMPLE = 50


class Replayed(NamedTuple):
    comparison: Comparison
    # Of each side, in US dollars. None where the model has no price.
    costs: tuple[Decimal | None, Decimal | None]


def on_document(subject: Document | TypeExample, replay: Replay) -> Replayed:
    """No lessons are used, since they would give away the reviewers' values."""
    kinds = [engines.kind(name) for _, name in replay.sides]
    if any(kind.is_remote for kind in kinds) and not connection.is_on(replay.doc_type.name):
        raise Problem("claude_off", N_("Claude is not turned on."))
    if isinstance(subject, TypeExample):
        stored = [subject.file]
        truth = _marked_in(subject, replay.doc_type)
        detected, document_id = True, None
    else:
        stored = [file for file in subject.files.all() if file.reading]
        truth = truth_about(subject)
        detected, document_id = subject.chosen_type_id is None, subject.pk
    readings = _readings(stored, with_originals=any(kind.uses_images for kind in kinds))
    tried, costs = [], []
    for doc_type, name in replay.sides:
        engine = engines.engine(name)
        tried.append(_tried(readings, doc_type, engine, detected, document_id))
        costs.append(_cost(tried[-1], engine))
    return Replayed(compare(tried[0], tried[1], truth), (costs[0], costs[1]))


def _readings(stored: list[DocumentFile], *, with_originals: bool) -> tuple[Reading, ...]:
    if not stored:
        raise Problem("not_read", N_("This document has not been read."))
    readings = []
    for file in stored:
        data = files.original(file) if with_originals else b""
        readings.append(Reading.from_json(file.name, file.reading, data))
    return tuple(readings)


def _cost(tried: Tried, engine: Engine) -> Decimal | None:
    """None where the model has no price."""
    total = Decimal(0)
    for attempt in tried.run.attempts:
        if engines.kind(attempt.engine).is_remote:
            cost = connection.cost(engine.model, attempt.reply.usage)
            if cost is None:
                return None
            total += cost
    return total


def _marked_in(example: TypeExample, doc_type: DocType) -> Truth:
    marks = examples.marks_of(example)
    values = {}
    for each in doc_type.answered_fields:
        mark = marks.get(each.name)
        if mark and mark.fits(each):
            values[each.name] = mark.value
    return Truth(values)


def on_file(data: bytes, name: str, doc_type: DocType) -> Tried:
    engine = engines.engine(engines.name_for(doc_type.name))
    return _tried((read(data, name, limits()),), doc_type, engine, detected=True)


def _tried(
    readings: tuple[Reading, ...], doc_type: DocType, engine: Engine, detected: bool, document_id: int | None = None
) -> Tried:
    """With `detected`, it also finds out whether the type would be recognised among the live ones."""
    definition = doctypes.definition_of(doc_type)
    candidates = {}
    if detected:
        candidates = {version.doc_type.name: version.definition for version in doctypes.detectable_versions()}
        candidates[doc_type.name] = definition
    known = knowledge_about("\n".join(reading.text for reading in readings), without_document=document_id)
    outcome = engines.carry_out(Assignment(readings, definition, tuple(candidates.values()), knowledge=known), engine)
    if outcome.run.failure:
        raise outcome.run.failure
    return Tried(doc_type, outcome.run, outcome.sure_of_type)


def truth_about(document: Document) -> Truth:
    """What a person typed, and the values that one approved. An absence that nobody confirmed is no such value."""
    result, version = document.sheet.result, document.type_version
    if document.status == Status.REJECTED:
        return Truth({}, rejected=True)
    if not result or not version:
        return Truth({})
    approved = document.status == Status.APPROVED and document.decided_by_id is not None
    values: dict[str, Any] = {}
    for each in version.doc_type.answered_fields:
        entry = result.entries[each.name]
        if entry.typed or (approved and entry.status == "found"):
            values[each.name] = entry.value
    return Truth(values, fields=version.doc_type.by_name)


@dataclass
class RuleTrial:
    passed: int = 0
    skipped: int = 0
    failed: list[tuple[Document, Error]] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.passed + self.skipped + len(self.failed)


def of_rule(rule: Rule, doc_type: DocType) -> RuleTrial:
    """The rule on the current values of the type's latest documents."""
    alone = DocType(name=doc_type.name, fields=doc_type.fields, rules=(rule,))
    documents = Document.objects.filter(type_version__document_type__name=doc_type.name).exclude(status=Status.FAILED)
    trial = RuleTrial()
    for document in documents.select_related("sheet").prefetch_related("type_version").order_by("-pk")[:RULE_SAMPLE]:
        result = document.sheet.result
        if not document.type_version or not result:
            continue
        judged = judge(alone, _entries_for(alone, result, document.type_version.doc_type), result.facts)
        errors = [error for error in (*judged.errors, *judged.warnings) if error.rule == rule.name]
        if errors:
            trial.failed.append((document, errors[0]))
        elif judged.rules[0].outcome == "passed":
            trial.passed += 1
        else:
            trial.skipped += 1
    return trial


def _entries_for(doc_type: DocType, result: Result, read_as: DocType) -> dict[str, Entry]:
    """The result's entries for another version's fields. One that is new, or holds something else, is absent."""
    entries = {}
    for each in doc_type.fields:
        is_same = holds_the_same(each, read_as.by_name.get(each.name))
        entries[each.name] = result.entries[each.name] if is_same else Entry(status="absent")
    return entries
