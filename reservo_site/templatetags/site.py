"""Tags and filters that every template has."""

from functools import cache
from importlib.metadata import version

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext

from reservo_site.core.messages import Message
from reservo_site.core.rates import Rate

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return "–"
    shown, digits = share * 100, 0
    # Rounding must not turn "a few" into 0%, or "nearly all" into 100%.
    if 0 < share < 0.1:
        shown, digits = max(shown, 0.1), 1
    elif 0.99 < share < 1:
        shown, digits = min(shown, 99.9), 1
    return _percent(round(shown, digits), digits, get_language())


@cache
def _percent(shown: float, digits: int, language: str | None) -> str:
    """A table of rates has thousands, and formatting one is slow."""
    return f"{number_format(shown, digits)}%"


@register.filter
def with_count(value: object) -> object:
    """A Rate as "75% (3 of 4)". Anything else stays as it is."""
    if not isinstance(value, Rate):
        return value
    if not value.total:
        return "–"
    counts = gettext("%(count)s of %(total)s") % {"count": value.count, "total": value.total}
    return format_html('{} <span class="muted">({})</span>', percent(value.value), counts)


@register.filter
def translated(message: Message) -> str:
    return message.render(gettext)


@register.simple_tag
def chart_scripts() -> SafeString:
    plotly = reverse("plotly_script", args=[version("plotly")])
    return format_html(
        '<script src="{}" defer></script><script src="{}" defer></script>', plotly, static("site/charts.js")
    )


@register.inclusion_tag("parts/nav_link.html", takes_context=True)
def nav_link(context: template.Context, path: str, text: str, *also: str) -> dict[str, object]:
    """A link that is marked as current under its own path and any others given."""
    request = context.get("request")
    return {"path": path, "text": text, "current": bool(request and request.path.startswith((path, *also)))}


@register.simple_tag
def site_limits() -> dict[str, int]:
    config = settings.RESERVO
    return {"file_mb": config.max_file_mb, "pages": config.max_pages, "request_mb": config.max_request_mb}
