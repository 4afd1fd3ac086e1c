"""A label as a page prints it, and a value that stands by one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from review.extraction.doctypes.schema import Field
from review.extraction.page.labels.rank import Rank
from review.extraction.page.printed_values import Printed
from review.extraction.page.source import Span


@dataclass
class Meaning:
    """The fields that have a label, each with whether it is a strong one. One of `other_labels` has no fields."""

    fields: list[tuple[Field, bool]] = field(default_factory=list)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(owner.name for owner, _ in self.fields)

    @cached_property
    def strong_names(self) -> frozenset[str]:
        """The names of the fields for which it is a strong label."""
        return frozenset(owner.name for owner, strong in self.fields if strong)


class Label(NamedTuple):
    start: int
    end: int
    meaning: Meaning


class Found(NamedTuple):
    """The values by a label, before one of them is chosen for a field."""

    values: list[Printed]
    # No other words stand between the label and the first of them.
    is_tight: bool = True
    is_below: bool = False


class Labelled(NamedTuple):
    """A value by a label. `field` is None where the label is no field's."""

    field: str | None
    label: Span
    value: Printed
    rank: Rank
    below: bool
