"""The metrics that stand beside a type's definition."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from reservo_site.core.rates import Rate
from review.extraction.doctypes.diff import Change
from review.extraction.evaluation.compare import Pair
from review.extraction.evaluation.suggest_labels import Target
from review.metrics import counting, fields
from review.metrics.drill import link
from review.metrics.fields import VersionRates, is_clearly_above
from review.metrics.selection import Selection
from review.metrics.tallies import Tally
from review.models import AttemptError, Trigger, TypeVersion
from review.services.tuning.drafts import Working

DAYS = 90
# A field that no edit touched is listed once its pass rate has moved by this many points.
NOTABLE_POINTS = 10
CORRECTIONS_SHOWN = 6
# A field is pointed out from this many faults on, if they are this share of its documents.
OFTEN = 5
OFTEN_SHARE = 0.1


def recent(name: str = "") -> Selection:
    return Selection(type=name, since=timezone.localdate() - timedelta(days=DAYS))


def tally() -> Tally:
    selection = recent()
    return counting.tallies(selection, {version.pk: version.doc_type for version in selection.versions()})[0]


def rule_failures(name: str) -> dict[str, int]:
    """On how many documents' first attempts each rule failed."""
    errors = AttemptError.objects.filter(attempt=1, run__in=recent(name).runs()).exclude(rule="")
    return dict(errors.order_by().values_list("rule").annotate(runs=Count("run", distinct=True)))


def troubles(working: Working) -> dict[str, str]:
    """The fields that often fail or are corrected, as they are live. Faults from before a fix do not count."""
    if not working.live:
        return {}
    found, versions = {}, fields.by_version(recent(working.name))
    for field in working.live.doc_type.answered_fields:
        same = [one.fields[field.name] for one in versions if one.version.doc_type.by_name.get(field.name) == field]
        if _is_often([Rate(rates.first.total - rates.first.count, rates.first.total) for rates in same]):
            found[field.name] = "fails"
        elif _is_often([rates.corrected for rates in same]):
            found[field.name] = "corrected"
    return found


def _is_often(faults: Sequence[Rate]) -> bool:
    count, total = sum(rate.count for rate in faults), sum(rate.total for rate in faults)
    return count >= max(OFTEN, total * OFTEN_SHARE)


def of_field(working: Working, target: Target) -> dict[str, Any]:
    """A column has its table's figures."""
    selection, name = recent(working.name), target.owner.name
    return {
        "days": DAYS,
        "rates": fields.field_rates(selection).get(name),
        "errors": fields.common_errors(selection, name),
        "corrections": fields.recent_corrections(selection, name, CORRECTIONS_SHOWN),
        "links": {show: link(selection, show, name) for show in ("first", "last", "absent", "corrected")},
    }


def by_version(name: str) -> dict[int, VersionRates]:
    return {rates.version.pk: rates for rates in fields.by_version(Selection(type=name))}


def reruns(version: TypeVersion) -> Rate:
    """How many of the documents that it read again passed."""
    runs = version.runs.filter(trigger=Trigger.RERUN, is_first=False, failure_code="")
    passed = Count("document", distinct=True, filter=Q(passed_last=True))
    return Rate(**runs.aggregate(count=passed, total=Count("document", distinct=True)))


class FieldTraffic(NamedTuple):
    name: str
    first: Pair
    absent: Pair
    corrected: Pair


@dataclass(frozen=True)
class Traffic:
    first: Pair
    last: Pair
    fields: list[FieldTraffic]

    @property
    def is_clear(self) -> bool:
        """Whether a pass rate's two intervals lie apart."""
        return any(
            is_clearly_above(pair.after, pair.before) or is_clearly_above(pair.before, pair.after)
            for pair in (self.first, self.last)
        )


def edited_fields(changes: Sequence[Change]) -> set[str]:
    """A changed column counts for its table."""
    return {change.name.partition(".")[0] for change in changes if change.section != "rules"}


def before_and_after(before: TypeVersion, after: TypeVersion, changes: Sequence[Change]) -> Traffic:
    """Lists the edited fields, and after them those whose pass rate has moved."""
    rates = by_version(after.doc_type.name)
    old, new = rates[before.pk], rates[after.pk]
    edited = edited_fields(changes)
    edited_rows, moved_rows = [], []
    for name, now in new.fields.items():
        if name not in old.fields:
            continue
        was = old.fields[name]
        first = Pair(was.first, now.first)
        row = FieldTraffic(name, first, Pair(was.absent, now.absent), Pair(was.corrected, now.corrected))
        if name in edited:
            edited_rows.append(row)
        elif abs(first.points or 0) >= NOTABLE_POINTS:
            moved_rows.append(row)
    return Traffic(Pair(old.first, new.first), Pair(old.last, new.last), edited_rows + moved_rows)
