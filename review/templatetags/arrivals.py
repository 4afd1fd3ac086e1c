"""What pages show of the way by which documents came."""

from dataclasses import dataclass

from django import template

from review.models import Document, DocumentFile, Part, Source, Stack
from review.queries import sources
from review.queries.parts import part_of
from review.services.pipeline.stacks import PAGED

register = template.Library()
SHOWN_PARTS = 12


@dataclass(frozen=True)
class Siblings:
    own: Part
    stack: Stack
    # The nearest ones, if there are many.
    others: list[Part]
    is_shortened: bool


@register.simple_tag
def siblings_of(document: Document) -> Siblings | None:
    """None unless the document is only a part of its file."""
    part = part_of(document)
    if part is None:
        return None
    stack = Stack.objects.defer("reading").get(pk=part.stack_id)
    if len(part.pages) == stack.pages:
        return None
    parts = sorted(stack.parts.all(), key=lambda each: each.pages)
    start = max(0, parts.index(part) - SHOWN_PARTS // 2)
    others = [each for each in parts[start : start + SHOWN_PARTS + 1] if each != part]
    return Siblings(part, stack, others, len(others) < len(parts) - 1)


@register.simple_tag
def failing_sources() -> list[Source]:
    return sources.failing()


@register.filter
def can_be_split(document: Document, file: DocumentFile) -> bool:
    """`file` is the document's own."""
    has_pages = file.pages > 1 or part_of(document) is not None
    if file.media_type not in PAGED or not has_pages:
        return False
    is_e_invoice = file.reading and file.reading["invoice_xml"]
    return not is_e_invoice


@register.filter
def may_be_stack(document: Document) -> bool:
    return document.is_editable and any(error.code == "may_be_stack" for error in document.sheet.open_errors)
