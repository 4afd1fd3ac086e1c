"""Everything that the screen shows."""

import json
from collections import Counter
from typing import Any

from django.shortcuts import get_object_or_404

from reservo_site.accounts.models import Ability, User
from reservo_site.core.messages import Problem
from review.extraction.corrections.edits import apply
from review.extraction.results import Result
from review.extraction.text.conventions import Conventions
from review.models import Document, DocumentType, SpotCheck, Status
from review.models.documents import BUSY, OPEN
from review.services.reviewing import annexes, editing
from review.views.document import checks, story, viewer
from review.views.document.draft import Draft, Texts, texts_of
from review.views.document.fields import Form, Slot
from review.views.document.merging import Rows
from review.views.document.wording import Wording

RELATED = ("sheet", "type_version", "claimed_by", "decided_by", "assignee", "twin", "attached_to")
TONES: dict[str, str] = {
    Status.APPROVED: "ok",
    Status.NEEDS_REVIEW: "warn",
    Status.NEEDS_INPUT: "info",
    Status.FAILED: "danger",
}
Context = dict[str, Any]


def load(document_id: int) -> Document:
    return get_object_or_404(Document.objects.select_related(*RELATED), pk=document_id)


def wording_of(document: Document) -> Wording:
    result, version = document.sheet.result, document.type_version
    return Wording(version.doc_type if version else None, result.facts.conventions if result else Conventions())


def stored_texts(document: Document) -> Texts:
    sheet = document.sheet
    return texts_of(sheet.result, sheet.edits, wording_of(document)) if sheet.result else {}


def panel(document: Document, user: User, draft: Draft | None = None) -> Context:
    """What changes as a person works. The draft's changes are checked and shown, but not stored."""
    wording, status, may_review = wording_of(document), document.status, user.can(Ability.REVIEW)
    editable = may_review and document.is_editable
    context = {
        "document": document,
        "stamp": document.stamp,
        "sheet": document.sheet,
        "tone": TONES.get(status, ""),
        "busy": status in BUSY,
        "editable": editable,
        "spot_check": status == Status.APPROVED and document.spot_check == SpotCheck.PENDING,
        "holder": document.claimed_by if document.holder_id not in {None, user.pk} else None,
        "may_skip": editable or (may_review and status == Status.FAILED),
        "may_rerun": may_review and status in {*OPEN, Status.FAILED},
        "may_reopen": may_review and status in {Status.APPROVED, Status.REJECTED},
        "history": story.history(document, wording),
        "unsaved": bool(draft and draft.changes),
        "left_over": _left_over(draft) if draft and not editable else [],
    }
    if document.sheet.result and wording.doc_type and status not in BUSY:
        context |= _values(document, wording, draft if draft and editable else Draft(wording))
    if context["may_rerun"]:
        context |= {"missing": annexes.missing(document), "suggestions": annexes.suggestions(document)}
    return context


def surroundings(document: Document) -> Context:
    """What only a new run changes."""
    return {
        "files": viewer.files_of(document),
        "stories": story.stories(document, wording_of(document)),
        "types": DocumentType.objects.exclude(live=None),
    }


def _values(document: Document, wording: Wording, draft: Draft) -> Context:
    sheet, doc_type = document.sheet, wording.doc_type
    assert sheet.result and sheet.engine_result and doc_type
    result, edits, texts = sheet.result, sheet.edits, stored_texts(document)
    causes: dict[editing.Where, Problem] = {}
    if draft.changes:
        edits, causes = editing.read(document, draft.typed(sheet))
        result = apply(sheet.engine_result, edits, doc_type)
    unsaved = {name: text for name, text in draft.changes.items() if text is not None}
    form = Form(wording, result, edits, sheet.waivers, texts, unsaved, causes)
    slots, general = [form.slot(field) for field in doc_type.answered_fields], form.general()
    issues = [*general, *(issue for slot in slots for issue in slot.all_issues)]
    ruled = checks.checks(result, doc_type, wording)
    return {
        "was": json.dumps(texts, ensure_ascii=False),
        "general": general,
        "slots": [slot for slot in slots if not _is_aside(slot, sheet.engine_result)],
        "absent": [slot for slot in slots if _is_aside(slot, sheet.engine_result)],
        "open_count": sum(issue.blocks for issue in issues),
        "totals": checks.totals(result, doc_type, wording),
        "line_sum": checks.line_sum(result, doc_type, wording),
        "checks": ruled,
        "outcomes": {
            kind: sum(c.outcome == kind for c in ruled) for kind in ("passed", "failed", "warning", "skipped")
        },
    }


def _is_aside(slot: Slot, engine: Result) -> bool:
    """By the engine's answer, so that a field stays in its place while someone types in it."""
    troubled = any(error.field == slot.key for error in engine.errors)
    return engine.entries[slot.key].status == "absent" and not troubled and not slot.field.columns


def changed_since(known: Texts, document: Document) -> list[story.Change]:
    """What others have made of the values that a person last saw."""
    wording, changes = wording_of(document), []
    for name, text in stored_texts(document).items():
        before, after = _lines(known.get(name)), _lines(text)
        gone, new = (Counter(one) - Counter(other) for one, other in ((before, after), (after, before)))
        if gone or new:
            changes.append(story.Change(wording.name(name), "; ".join(gone.elements()), "; ".join(new.elements())))
    return changes if known else []


def _left_over(draft: Draft) -> list[tuple[str, str]]:
    """Edits that came too late, as text that can be copied."""
    return [(draft.wording.name(name), "\n".join(_lines(text))) for name, text in draft.changes.items()]


def _lines(text: str | Rows | None) -> list[str]:
    if not isinstance(text, dict):
        return (text or "").splitlines()
    return list(filter(None, (" · ".join(filter(None, cells.values())) for cells in text.values())))
