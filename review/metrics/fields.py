"""How each field does: its rates, its commonest errors and its corrections, overall and by version."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from reservo_site.core.rates import Rate
from review.extraction.errors import FIXABLE, Error
from review.metrics import counting, people
from review.metrics.people import Reviews
from review.metrics.selection import Selection
from review.metrics.tallies import Tally
from review.models import AttemptError, Correction, TypeVersion

Absences = Mapping[int, Mapping[str, Rate]]
VALUES_SHOWN = 3
LATEST_ERRORS = 1000


@dataclass(frozen=True)
class FieldRates:
    """`first` and `last` are pass rates. `corrected` is over the documents that people approved."""

    first: Rate
    last: Rate
    absent: Rate
    corrected: Rate


@dataclass(frozen=True)
class VersionRates:
    version: TypeVersion
    runs: int
    first: Rate
    last: Rate
    fields: dict[str, FieldRates]


@dataclass(frozen=True)
class CommonError:
    """`example` is the latest with the commonest value, and `received` the commonest values with their counts."""

    example: Error
    count: int
    received: list[tuple[str, int]]


def field_rates(selection: Selection) -> dict[str, FieldRates]:
    """For every field of the selected versions, also one without runs."""
    types = {version.pk: version.doc_type for version in selection.versions()}
    tally, _ = counting.tallies(selection, types)
    names = dict.fromkeys(name for doc_type in types.values() for name in doc_type.by_name)
    return rates_of(names, tally, counting.absences(selection, types), people.reviews(selection, types))


def by_version(selection: Selection) -> list[VersionRates]:
    """Oldest first, also those without runs: the before and after of each change, on live traffic."""
    versions = list(selection.versions())
    types = {version.pk: version.doc_type for version in versions}
    whole, _ = counting.tallies(selection, types)
    absences, reviews = counting.absences(selection, types), people.reviews(selection, types)
    found = []
    for version in versions:
        tally = whole.only({version.pk})
        fields = rates_of(version.doc_type.by_name, tally, absences, reviews.only({version.pk}))
        found.append(VersionRates(version, tally.runs, tally.passed("first"), tally.passed("last"), fields))
    return found


def rates_of(names: Iterable[str], tally: Tally, absences: Absences, reviews: Reviews) -> dict[str, FieldRates]:
    def absent(name: str) -> Rate:
        rates = [absences[pk][name] for pk in tally.versions if name in absences.get(pk, ())]
        return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))

    return {
        name: FieldRates(
            tally.field_passed("first", name), tally.field_passed("last", name), absent(name), reviews.rate(name)
        )
        for name in names
    }


def common_errors(selection: Selection, field: str, limit: int = 5) -> list[CommonError]:
    """Of first attempts, which are what a field's description decides."""
    return _commonest(_first_errors(selection, field), limit)


def usual_error(selection: Selection, field: str, *, fixable: bool) -> CommonError | None:
    """The commonest of the latest errors. With `fixable`, only causes of retries count."""
    errors = _first_errors(selection, field).filter(Q(type__in=sorted(FIXABLE)) if fixable else Q())
    latest = AttemptError.objects.filter(pk__in=errors.order_by("-pk").values("pk")[:LATEST_ERRORS])
    return next(iter(_commonest(latest, 1)), None)


def _first_errors(selection: Selection, field: str) -> QuerySet[AttemptError]:
    return AttemptError.objects.filter(Exists(selection.runs().filter(pk=OuterRef("run"))), field=field, attempt=1)


def _commonest(errors: QuerySet[AttemptError], limit: int) -> list[CommonError]:
    groups = errors.values_list("code", "rule", "received").annotate(times=Count("pk"), latest=Max("pk"))
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], int] = {}
    values: dict[tuple[str, str], list[tuple[str, int]]] = {}
    for code, rule, received, count, latest in groups.order_by("-times", "-latest"):
        counts[code, rule] += count
        examples.setdefault((code, rule), latest)
        if len(values.setdefault((code, rule), [])) < VALUES_SHOWN and received:
            values[code, rule].append((received, count))
    commonest = counts.most_common(limit)
    rows = AttemptError.objects.in_bulk([examples[key] for key, _ in commonest])
    return [CommonError(rows[examples[k]].error, count, values[k]) for k, count in commonest if examples[k] in rows]


def recent_corrections(selection: Selection, field: str, limit: int = 10) -> list[Correction]:
    corrections = people.corrections(selection).filter(field=field).select_related("document", "corrected_by")
    return list(corrections.order_by("-corrected_at", "-pk")[:limit])
