"""Tries a draft on a document, a file or stored values. Nothing here writes."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from reservo_site.claude import connection
from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Reading, read
from reservo_site.limits import limits
from review.extraction import loop
from review.extraction.checks.verdict import judge
from review.extraction.detect_type import detect
from review.extraction.doctypes.schema import DocType, Rule
from review.extraction.engines import Engine
from review.extraction.errors import Error
from review.extraction.evaluation.compare import Comparison, Tried, Truth, compare, holds_the_same
from review.extraction.page.source import Source
from review.extraction.results import Entry
from review.models import Document, Replay, Status
from review.services.pipeline import engines, files
from review.services.tuning import doctypes

RULE_SAMPLE = 50


def on_document(document: Document, replay: Replay) -> tuple[Comparison, Decimal | None]:
    """The comparison and what it cost. No lessons are used, since they would give away the reviewers' values."""
    if replay.engine == "claude" and not connection.is_on():
        raise Problem("claude_off", N_("Claude is not turned on."))
    engine = engines.engine(replay.engine)
    stored = [file for file in document.files.all() if file.reading]
    if not stored:
        raise Problem("not_read", N_("This document has not been read."))
    # Only Claude looks at page images.
    data = [files.original(file) if engine.name == "claude" else b"" for file in stored]
    source = Source([Reading.from_json(f.name, f.reading, bytes_) for f, bytes_ in zip(stored, data, strict=True)])
    detected = document.chosen_type_id is None
    live, draft = (_tried(source, side, engine, detected) for side in (replay.live.doc_type, replay.doc_type))
    costs = [connection.cost(engine.model, a.reply.usage) for tried in (live, draft) for a in tried.run.attempts]
    cost = None if None in costs else sum(filter(None, costs), Decimal(0))
    return compare(live, draft, truth_about(document, replay.doc_type)), cost


def on_file(data: bytes, name: str, doc_type: DocType) -> Tried:
    return _tried(Source([read(data, name, limits())]), doc_type, engines.engine(), detected=True)


def _tried(source: Source, doc_type: DocType, engine: Engine, detected: bool) -> Tried:
    run = loop.run(source, doc_type, engine)
    if run.failure:
        raise run.failure
    if not detected:
        return Tried(doc_type, run)
    types = {version.doc_type.name: version.doc_type for version in doctypes.detectable_versions()}
    found = detect(source, list((types | {doc_type.name: doc_type}).values()))
    return Tried(doc_type, run, found.sure and found.doc_type.name == doc_type.name)


def truth_about(document: Document, doc_type: DocType) -> Truth:
    """What a person typed, and the values that one approved. An absence that nobody confirmed is no such value."""
    result, version = document.sheet.result, document.type_version
    if document.status == Status.REJECTED or not (result and version):
        return Truth({}, rejected=document.status == Status.REJECTED)
    approved = document.status == Status.APPROVED and document.decided_by_id is not None
    values: dict[str, Any] = {}
    for then in version.doc_type.answered_fields:
        entry = result.entries[then.name]
        stands_for = entry.typed or (approved and entry.status == "found")
        if stands_for and holds_the_same(then, doc_type.by_name.get(then.name)):
            values[then.name] = entry.value
    return Truth(values)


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
        if not (document.type_version and (result := document.sheet.result)):
            continue
        then = document.type_version.doc_type.by_name
        entries = {
            now.name: result.entries[now.name] if holds_the_same(now, then.get(now.name)) else Entry(status="absent")
            for now in alone.fields
        }
        judged = judge(alone, entries, result.facts)
        errors = [error for error in (*judged.errors, *judged.warnings) if error.rule == rule.name]
        if errors:
            trial.failed.append((document, errors[0]))
        elif judged.rules[0].outcome == "passed":
            trial.passed += 1
        else:
            trial.skipped += 1
    return trial
