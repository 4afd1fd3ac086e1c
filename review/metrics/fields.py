"""How each field does: its rates, its commonest errors and its corrections, overall and by version."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from reservo_site.core.rates import Rate
from review.extraction.errors import Error
from review.metrics import counting, drill, people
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
    # The documents that had it, and where they are.
    count: int
    received: list[tuple[str, int]]
    link: str
    # Whether there were more errors than were looked at.
    is_of_the_latest: bool


def is_clearly_above(rate: Rate, other: Rate) -> bool:
    """Whether its whole 95% interval lies above the other's."""
    if not (rate.interval and other.interval):
        return False
    return rate.interval[0] > other.interval[1]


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
    """Among the latest errors of first attempts, which are what a field's description decides."""
    return _commonest(selection, field, _first_errors(selection, field), limit)


def usual_error(selection: Selection, field: str, *, retried: bool) -> CommonError | None:
    """The commonest of the latest errors. With `retried`, only causes of retries count."""
    errors = _first_errors(selection, field).filter(drill.CAUSED_A_RETRY if retried else Q())
    commonest = _commonest(selection, field, errors, limit=1)
    return commonest[0] if commonest else None


def _first_errors(selection: Selection, field: str) -> QuerySet[AttemptError]:
    return AttemptError.objects.filter(Exists(selection.runs().filter(pk=OuterRef("run"))), field=field, attempt=1)


def _commonest(selection: Selection, field: str, errors: QuerySet[AttemptError], limit: int) -> list[CommonError]:
    """Groups the latest errors by code and rule. The groups with the most documents come first."""
    latest = list(errors.order_by("-pk").values_list("pk", "code", "rule", "received", "run__document")[:LATEST_ERRORS])
    # Where there are more errors than these, the links must leave out the earlier ones too.
    from_error = latest[-1][0] if len(latest) == LATEST_ERRORS else 0
    documents: dict[tuple[str, str], set[int]] = defaultdict(set)
    values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    examples: dict[tuple[str, str, str], int] = {}
    for pk, code, rule, received, document in latest:
        documents[code, rule].add(document)
        values[code, rule][received or ""] += 1
        examples.setdefault((code, rule, received or ""), pk)
    commonest = sorted(documents, key=lambda key: -len(documents[key]))[:limit]
    example_of = {key: examples[*key, values[key].most_common(1)[0][0]] for key in commonest}
    rows = AttemptError.objects.in_bulk(example_of.values())
    found = []
    for key, pk in example_of.items():
        if pk in rows:  # Otherwise its document was deleted a moment ago.
            usual = [(value, count) for value, count in values[key].most_common() if value][:VALUES_SHOWN]
            link = drill.link(selection, "first", field, about=":".join(key), from_error=from_error)
            found.append(CommonError(rows[pk].error, len(documents[key]), usual, link, bool(from_error)))
    return found


def recent_corrections(selection: Selection, field: str, limit: int = 10) -> list[Correction]:
    corrections = people.corrections(selection).filter(field=field).select_related("document", "corrected_by")
    return list(corrections.order_by("-corrected_at", "-pk")[:limit])
