"""`{% load doctypes %}`"""

from decimal import Decimal
from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from review.extraction.doctypes.diff import Piece
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error
from review.extraction.evaluation.compare import REASONS
from review.views.doctypes.conclusion import conclusion_of
from review.views.doctypes.words import WORDS

register = template.Library()


@register.filter
def called(name: str, group: str) -> object:
    return WORDS[group].get(name, name)


register.filter("concluded", conclusion_of)


@register.simple_tag
def marked(piece: Piece, is_item: bool) -> SafeString:
    """A piece of a text, or an item of a list, shown as added, removed or unchanged."""
    tag = {"added": "ins", "removed": "del"}.get(piece.mark, "span")
    return format_html('<{0} class="item">{1}</{0}>' if is_item else "<{0}>{1}</{0}>", tag, piece.text)


@register.filter
def reason(code: str) -> str:
    return gettext(REASONS[code])


@register.filter
def in_words(error: Error) -> str:
    return error.render(gettext)


@register.filter
def shown(value: Any) -> str:
    """A table has a line for each row."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "\n".join(" · ".join(as_text(cell) for cell in row.values() if cell is not None) for row in value)
    return as_text(value) or "–"


@register.filter
def points(change: float) -> str:
    digits = 0 if abs(change) >= 10 else 1
    size = number_format(round(abs(change), digits), digits)
    return gettext("%(change)s points") % {"change": f"{'+' if change > 0 else '−'}{size}"}


@register.filter
def dollars(amount: Decimal) -> str:
    return f"US${number_format(round(max(amount, Decimal('0.01')) if amount else amount, 2), 2)}"
