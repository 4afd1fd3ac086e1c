"""How a draft fares against the live version on one document, and on many. Passing alone is not being right."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as default
from functools import cached_property
from math import comb
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from reservo_site.core.messages import N_
from reservo_site.core.rates import Rate
from review.extraction import loop
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.errors import Error
from review.extraction.evaluation.matching import comparable
from review.extraction.results import Result

Verdict = Literal["fixed", "broken", "changed", "same"]
# The significance level of the sign test.
CHANCE = 0.05
MAX_ERRORS_KEPT = 10
REASONS = {
    "passes": N_("It now passes."),
    "fails": N_("It no longer passes."),
    "no_retry": N_("It passes without a retry."),
    "needs_retry": N_("It now needs a retry."),
    "agrees": N_("A value now agrees with the reviewer's."),
    "disagrees": N_("A value no longer agrees with the reviewer's."),
    "caught": N_("It is no longer approved against a reviewer's decision."),
    "slips": N_("It would be approved against a reviewer's decision."),
    "recognised": N_("Its type is now recognised."),
    "unrecognised": N_("Its type is no longer recognised."),
    "dropped": N_("It passes, but with a value left out."),
    "differs": N_("A value differs, and no reviewer has confirmed either."),
}
GAINS = frozenset({"passes", "no_retry", "agrees", "caught", "recognised"})
LOSSES = frozenset({"fails", "needs_retry", "disagrees", "slips", "unrecognised"})


@dataclass(frozen=True)
class Truth:
    """What people decided about a document: the values that they stand for, or that it is rejected."""

    values: Mapping[str, Any]
    rejected: bool = False
    # The fields as they were when the values were given. A table may have had other columns then.
    fields: Mapping[str, Field] = default(default_factory=dict)


class Side(BaseModel):
    """How one version fared on a document. `wrong` has the fields that differ from the reviewer's values."""

    passed_first: bool
    passed: bool
    recognised: bool
    errors: tuple[Error, ...]
    absent: frozenset[str]
    wrong: frozenset[str]


class ValueChange(BaseModel):
    field: str
    live: Any
    draft: Any
    reviewer: Any
    # Where the page prints the draft's value, so that an admin can judge one that no reviewer has.
    quote: str = ""


class Comparison(BaseModel):
    live: Side
    draft: Side
    rejected: bool
    # The fields that have a reviewer's value.
    reviewed: frozenset[str]
    # The fields that differ between the sides, or from the reviewer's value.
    values: tuple[ValueChange, ...]
    # What the draft reads for the fields and columns that only it has, by names such as "lines.code". That is what was
    # asked for and no change, so it counts towards no verdict.
    added: dict[str, Any] = {}

    def approves_wrongly(self, side: Side) -> bool:
        return side.passed and (self.rejected or bool(side.wrong))

    @property
    def unconfirmed(self) -> list[ValueChange]:
        return [value for value in self.values if value.field not in self.reviewed]

    @property
    def new_errors(self) -> list[Error]:
        return [error for error in self.draft.errors if error not in self.live.errors]

    @cached_property
    def reasons(self) -> list[str]:
        """The keys of REASONS that apply, in that order."""
        found = {self._about_passing(), self._about_approval(), self._about_type(), self._about_unconfirmed_values()}
        if self.live.wrong - self.draft.wrong:
            found.add("agrees")
        if self.draft.wrong - self.live.wrong:
            found.add("disagrees")
        return [reason for reason in REASONS if reason in found]

    @property
    def _drops_a_value(self) -> bool:
        return any(value.live is not None and value.draft is None for value in self.unconfirmed)

    @property
    def _starts_to_pass(self) -> bool:
        return self.draft.passed and not self.live.passed and not self.approves_wrongly(self.draft)

    def _about_passing(self) -> str | None:
        """Passing is no gain if a value was dropped for it, and failing is no loss if the approval was wrong."""
        live, draft = self.live, self.draft
        if not live.passed:
            return "passes" if self._starts_to_pass and not self._drops_a_value else None
        if not draft.passed:
            return None if self.approves_wrongly(live) else "fails"
        if live.passed_first == draft.passed_first:
            return None
        if live.passed_first:
            return "needs_retry"
        return None if self._drops_a_value else "no_retry"

    def _about_approval(self) -> str | None:
        if self.approves_wrongly(self.live):
            return None if self.draft.passed else "caught"
        return "slips" if self.approves_wrongly(self.draft) else None

    def _about_type(self) -> str | None:
        if self.draft.recognised == self.live.recognised:
            return None
        return "recognised" if self.draft.recognised else "unrecognised"

    def _about_unconfirmed_values(self) -> str | None:
        if self._drops_a_value and self.draft.passed:
            return "dropped"
        if self.unconfirmed and not self._starts_to_pass:
            return "differs"
        return None

    @property
    def verdict(self) -> Verdict:
        """Any loss makes it broken, whatever it gains."""
        if LOSSES.intersection(self.reasons):
            return "broken"
        if GAINS.intersection(self.reasons):
            return "fixed"
        return "changed" if self.reasons else "same"


class Tried(NamedTuple):
    doc_type: DocType
    run: loop.Run
    recognised: bool = True


def holds_the_same(one: Field, other: Field | None) -> bool:
    """Whether both have the same kind and columns, so that a value of one fits the other."""

    def form(field: Field) -> object:
        return field.kind, {column.name: column.kind for column in field.columns}

    return other is not None and form(one) == form(other)


def in_common(one: Field, other: Field | None) -> Field | None:
    """As much of a field as can be compared: none of it if its kind has changed, and of a table the shared columns."""
    if other is None or one.kind is not other.kind:
        return None
    columns = tuple(column for column in one.columns if in_common(column, other.column(column.name)))
    if one.columns and not columns:
        return None
    return one if columns == one.columns else one.model_copy(update={"columns": columns})


def compare(live: Tried, draft: Tried, truth: Truth) -> Comparison:
    """Reviewers' values count only for what both sides have, so that the two rates can be compared."""
    shared = _shared_fields(live.doc_type, draft.doc_type)
    reviewed = _reviewed_fields(shared, truth)
    live_side, draft_side = _side(live, reviewed, truth), _side(draft, reviewed, truth)
    starts_to_pass = draft_side.passed and not live_side.passed
    live_values, draft_values = live.run.result.values, draft.run.result.values

    changes = []
    for field in live.doc_type.answered_fields:
        name = field.name
        before, after = live_values.get(name), draft_values.get(name)
        if name in shared:
            differs = comparable(shared[name], before) != comparable(shared[name], after)
        elif name in draft.doc_type.by_name:
            differs = before != after
        else:  # A field that is gone matters only to a document that passes for the lack of it.
            differs = before != after and starts_to_pass
        if differs or name in draft_side.wrong:
            reviewer = truth.values[name] if name in reviewed else None
            quote = _quote(field, draft.run.result)
            changes.append(ValueChange(field=name, live=before, draft=after, reviewer=reviewer, quote=quote))
    return Comparison(
        live=live_side,
        draft=draft_side,
        rejected=truth.rejected,
        reviewed=frozenset(reviewed),
        values=tuple(changes),
        added=dict(_added(live.doc_type.by_name, draft)),
    )


def _shared_fields(live: DocType, draft: DocType) -> dict[str, Field]:
    shared = {}
    for field in live.answered_fields:
        if common := in_common(field, draft.by_name.get(field.name)):
            shared[field.name] = common
    return shared


def _reviewed_fields(shared: Mapping[str, Field], truth: Truth) -> dict[str, Field]:
    """As much of the shared fields as a reviewer has given values for."""
    reviewed = {}
    for name, field in shared.items():
        if name in truth.values and (common := in_common(field, truth.fields.get(name, field))):
            reviewed[name] = common
    return reviewed


def _added(old: Mapping[str, Field], draft: Tried) -> Iterator[tuple[str, Any]]:
    """What the draft reads for each field and column that only it has. A table is shown by its first row."""
    values = draft.run.result.values
    for field in draft.doc_type.answered_fields:
        value = values[field.name]
        if field.name not in old:
            is_filled_table = field.columns and value
            yield field.name, [value[0]] if is_filled_table else value
        elif old[field.name].columns:
            for column in field.columns:
                if not in_common(column, old[field.name].column(column.name)):
                    yield f"{field.name}.{column.name}", _first_cell(column, value)


def _first_cell(column: Field, rows: Sequence[Mapping[str, Any]] | None) -> Any:
    """The first that is filled."""
    for row in rows or ():
        if row[column.name] is not None:
            return row[column.name]
    return None


def _quote(field: Field, result: Result) -> str:
    """The words that the field's value was read from, with its label. A table has none."""
    entry = result.entries.get(field.name)
    if field.columns or not entry or not entry.places:
        return ""
    place = entry.places[0]
    return place.quote if place.label in place.quote else f"{place.label} … {place.quote}"


def _side(tried: Tried, reviewed: Mapping[str, Field], truth: Truth) -> Side:
    result, values = tried.run.result, tried.run.result.values
    wrong = set()
    for name, field in reviewed.items():
        if comparable(field, truth.values[name]) != comparable(field, values[name]):
            wrong.add(name)
    return Side(
        passed_first=not tried.run.attempts[0].errors,
        passed=not result.errors,
        recognised=tried.recognised,
        errors=result.errors[:MAX_ERRORS_KEPT],
        absent=frozenset(result.absent),
        wrong=frozenset(wrong),
    )


class Pair(NamedTuple):
    before: Rate
    after: Rate

    @property
    def points(self) -> float | None:
        """The change, in percentage points."""
        before, after = self.before.value, self.after.value
        return None if before is None or after is None else (after - before) * 100


@dataclass(frozen=True)
class Summary:
    comparisons: Sequence[Comparison]

    @cached_property
    def verdicts(self) -> Counter[str]:
        return Counter(comparison.verdict for comparison in self.comparisons)

    @property
    def conclusion(self) -> str:
        fixed, broken = self.verdicts["fixed"], self.verdicts["broken"]
        if broken:
            return "mixed" if fixed > broken else "hurts"
        if fixed:
            return "helps" if fixed > self.fixed_unconfirmed else "promising"
        return "unconfirmed" if self.verdicts["changed"] else "same"

    @property
    def fixed_unconfirmed(self) -> int:
        """The fixes that rest on values which no reviewer has seen. A wrong label makes documents pass too."""
        count = 0
        for comparison in self.comparisons:
            if comparison.verdict == "fixed" and comparison.unconfirmed and "agrees" not in comparison.reasons:
                count += 1
        return count

    @property
    def may_be_chance(self) -> bool:
        """By a two-sided sign test on the fixed and the broken. It matters where an engine's answers vary."""
        fewer, more = sorted((self.verdicts["fixed"], self.verdicts["broken"]))
        as_uneven = 2 * sum(comb(fewer + more, count) for count in range(fewer + 1))
        return more > 0 and bool(as_uneven / 2 ** (fewer + more) > CHANCE)

    @property
    def passed_first(self) -> Pair:
        return self._pair(lambda _, side: (side.passed_first, 1))

    @property
    def passed(self) -> Pair:
        return self._pair(lambda _, side: (side.passed, 1))

    @property
    def agreement(self) -> Pair:
        return self._pair(lambda found, side: (len(found.reviewed - side.wrong), len(found.reviewed)))

    @property
    def wrongly_approved(self) -> Pair:
        return self._pair(lambda found, side: (found.approves_wrongly(side), bool(found.reviewed or found.rejected)))

    def absence_of(self, name: str) -> Pair:
        return self._pair(lambda _, side: (name in side.absent, 1))

    def agreement_on(self, name: str) -> Pair:
        return self._pair(lambda found, side: (name in found.reviewed - side.wrong, name in found.reviewed))

    def _pair(self, counts: Callable[[Comparison, Side], tuple[int, int]]) -> Pair:
        """The rates of both versions. `counts` gives what one document adds to a rate's count and to its total."""
        live = _summed(counts(comparison, comparison.live) for comparison in self.comparisons)
        draft = _summed(counts(comparison, comparison.draft) for comparison in self.comparisons)
        return Pair(live, draft)


def _summed(parts: Iterable[tuple[int, int]]) -> Rate:
    count = total = 0
    for part_count, part_total in parts:
        count += part_count
        total += part_total
    return Rate(count, total)
