from datetime import timedelta
from decimal import Decimal
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reservo_site.core.rates import Rate
from review.metrics import drill
from review.services import samples

register = template.Library()
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


@register.filter
def duration(span: timedelta | None) -> str:
    if span is None:
        return "–"
    if span >= 2 * DAY:
        return _("%(count)s days") % {"count": round(span / DAY)}
    if span >= 2 * HOUR:
        return _("%(count)s h") % {"count": round(span / HOUR)}
    if span >= MINUTE:
        return _("%(count)s min") % {"count": round(span / MINUTE)}
    return _("< 1 min")


@register.filter
def working_time(span: timedelta | None) -> str:
    """To the second, since a document seldom takes long."""
    if span is None:
        return "–"
    minutes, seconds = divmod(round(span.total_seconds()), 60)
    if not minutes:
        return _("%(seconds)s s") % {"seconds": seconds}
    return _("%(minutes)s min %(seconds)s s") % {"minutes": minutes, "seconds": seconds}


@register.filter
def money(amount: Decimal | None, currency: str) -> str:
    if amount is None:
        return "–"
    places = 2 if amount == round(amount, 2) else 3
    return f"{number_format(round(amount, places), places, force_grouping=True)}\xa0{currency}"


@register.filter
def dollars(amount: Decimal | None) -> str:
    return money(None if amount is None else round(amount, 2), "USD")


@register.filter
def dollars_each(amount: Decimal | None) -> str:
    return "–" if amount is None else f"{number_format(round(amount, 4), 4, force_grouping=True)}\xa0USD"


@register.filter
def failed(rate: Rate) -> int:
    return rate.total - rate.count


@register.filter
def width(rate: Rate) -> str:
    """For CSS, whatever the language."""
    return f"{100 * (rate.value or 0):.2f}%"


@register.simple_tag(takes_context=True)
def counted(context: template.Context, count: int, show: str = "", field: str = "", **more: Any) -> str:
    """A count, which opens its documents if there are any. `more` is for `drill.link`."""
    if not count:
        return "0"
    link = drill.link(more.pop("selection", None) or context["report"].selection, show, field, **more)
    return format_html('<a class="counted" href="{}">{}</a>', link, count)


@register.simple_tag
def documents_at(link: str, count: int) -> str:
    words = ngettext("%(count)s document", "%(count)s documents", count) % {"count": count}
    return format_html('<a href="{}">{}</a>', link, words)


@register.simple_tag
def has_sample_documents() -> bool:
    return samples.are_loaded()


@register.simple_block_tag
def card(content: str, title: str, note: str, id: str = "", css: str = "") -> str:
    """A section with a title, and a note under it."""
    return render_to_string(
        "metrics/parts/card.html", {"content": content, "title": title, "note": note, "id": id, "css": css}
    )


@register.simple_block_tag
def scrolling_table(content: str, label: str, css: str = "") -> str:
    """A table that scrolls sideways on a narrow screen, also by keyboard. The block holds its head and body."""
    return render_to_string("metrics/parts/scrolling_table.html", {"content": content, "label": label, "css": css})
