from datetime import timedelta

from django import template
from django.utils.translation import gettext as _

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
    return _("%(count)s min") % {"count": round(span / MINUTE)} if span >= MINUTE else _("< 1 min")


@register.simple_tag
def has_sample_documents() -> bool:
    return samples.are_loaded()
