"""The banners for documents that Claude gave no answer for, through no fault of their own."""

from typing import NamedTuple

from django.db.models import Count, Max

from review.models import Document, Status
from review.queries.selection import CLAUDE_FAULTS
from review.views.queue import labels

TABS = {Status.FAILED: "failed", Status.NEEDS_REVIEW: "review"}


class Trouble(NamedTuple):
    tab: str
    documents: int
    advice: object


def claude_trouble() -> list[Trouble]:
    """One for those that failed, and one for those that can be reviewed all the same. Each names its latest cause."""
    affected = Document.objects.filter(failure_code__in=CLAUDE_FAULTS).values_list("status", "failure_code")
    groups = list(affected.annotate(Count("pk"), last=Max("status_since")).order_by("-last"))
    troubles = []
    for status, tab in TABS.items():
        counts = {code: count for own_status, code, count, _last in groups if own_status == status}
        if counts:
            latest_cause = next(iter(counts))
            troubles.append(Trouble(tab, sum(counts.values()), labels.CLAUDE_ADVICE[latest_cause]))
    return troubles
