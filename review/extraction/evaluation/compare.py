"""How a draft fares against the live version on one document, and on many. Passing alone is not being right."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from review.extraction.results import Place

Verdict = Literal["fixed", "broken", "changed", "same"]
CHANCE = 0.05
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
        live, draft = self.live, self.draft
        was_wrong, is_wrong = self.approves_wrongly(live), self.approves_wrongly(draft)
        dropped = any(v.live is not None and v.draft is None for v in self.unconfirmed)
        newly_passes = draft.passed and not live.passed and not is_wrong
        both_pass = live.passed and draft.passed
        holds = {
            "passes": newly_passes and not dropped,
            "fails": live.passed and not draft.passed and not was_wrong,
            "no_retry": both_pass and draft.passed_first and not live.passed_first and not dropped,
            "needs_retry": both_pass and live.passed_first and not draft.passed_first,
            "agrees": live.wrong - draft.wrong,
            "disagrees": draft.wrong - live.wrong,
            "caught": was_wrong and not draft.passed,
            "slips": is_wrong and not was_wrong,
            "recognised": draft.recognised and not live.recognised,
            "unrecognised": live.recognised and not draft.recognised,
            "dropped": dropped and draft.passed,
            "differs": self.unconfirmed and not (dropped and draft.passed) and not newly_passes,
        }
        return [reason for reason, true in holds.items() if true]

    @property
    def verdict(self) -> Verdict:
        """Any loss makes it broken, whatever it gains."""
        if LOSSES.intersection(self.reasons):
            return "broken"
        return "fixed" if GAINS.intersection(self.reasons) else "changed" if self.reasons else "same"


class Tried(NamedTuple):
    doc_type: DocType
    run: loop.Run
    recognised: bool = True


def holds_the_same(one: Field, other: Field | None) -> bool:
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
    old, new = live.doc_type.by_name, draft.doc_type.by_name
    shared = {f.name: both for f in live.doc_type.answered_fields if (both := in_common(f, new.get(f.name)))}
    known = (in_common(f, truth.fields.get(name, f)) for name, f in shared.items() if name in truth.values)
    reviewed = {field.name: field for field in known if field}
    sides = [_side(tried, reviewed, truth) for tried in (live, draft)]
    values = []
    for name in (field.name for field in live.doc_type.answered_fields):
        before, after = live.run.result.values.get(name), draft.run.result.values.get(name)
        if name in shared:
            differs = comparable(shared[name], before) != comparable(shared[name], after)
        else:
            # A field that is gone matters only to a document that passes for the lack of it.
            differs = before != after and (name in new or (sides[1].passed and not sides[0].passed))
        if differs or name in sides[1].wrong:
            entry = draft.run.result.entries.get(name)
            quote = _quote(entry.places[0]) if entry and entry.places and not old[name].columns else ""
            reviewer = truth.values[name] if name in reviewed else None
            values.append(ValueChange(field=name, live=before, draft=after, reviewer=reviewer, quote=quote))
    return Comparison(
        live=sides[0],
        draft=sides[1],
        rejected=truth.rejected,
        reviewed=frozenset(reviewed),
        values=tuple(values),
        added=dict(_added(old, draft)),
    )


def _added(old: Mapping[str, Field], draft: Tried) -> Iterator[tuple[str, Any]]:
    """For a column, its first cell that is filled."""
    for field in draft.doc_type.answered_fields:
        value = draft.run.result.values[field.name]
        if field.name not in old:
            yield field.name, value[:1] if field.columns and value else value
        elif old[field.name].columns:
            new = [column for column in field.columns if not in_common(column, old[field.name].column(column.name))]
            for column in new:
                cells = (row[column.name] for row in value or () if row[column.name] is not None)
                yield f"{field.name}.{column.name}", next(cells, None)


def _quote(place: Place) -> str:
    return place.quote if place.label in place.quote else f"{place.label} … {place.quote}"


def _side(tried: Tried, reviewed: Mapping[str, Field], truth: Truth) -> Side:
    result, values = tried.run.result, tried.run.result.values
    wrong = (name for name, f in reviewed.items() if comparable(f, truth.values[name]) != comparable(f, values[name]))
    return Side(
        passed_first=not tried.run.attempts[0].errors,
        passed=not result.errors,
        recognised=tried.recognised,
        errors=result.errors[:10],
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
        fixed = (found for found in self.comparisons if found.verdict == "fixed")
        return sum(bool(found.unconfirmed) and "agrees" not in found.reasons for found in fixed)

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
        live = [counts(found, found.live) for found in self.comparisons]
        draft = [counts(found, found.draft) for found in self.comparisons]
        return Pair(*(Rate(sum(count for count, _ in side), sum(of for _, of in side)) for side in (live, draft)))
