"""Finds the printed labels that a field lacks, and tries each one out before it is suggested."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz

from review.extraction import loop
from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.merge import Part
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation.matching import comparable
from review.extraction.page import nearby_text
from review.extraction.page.nearby_text import Caption
from review.extraction.page.source import Source, Span
from review.extraction.results import Result
from review.extraction.text.folding import fold, tokens

MAX_CANDIDATES = 8
MAX_SUGGESTIONS = 5
TRIALS = 4
ALIKE = 0.6
ROWS_LOOKED_AT = 5


@dataclass(frozen=True, eq=False)
class Example:
    """A past document. `value` is a reviewer's, where one corrected the field."""

    id: int
    name: str
    source: Source
    result: Result
    value: Any = None


@dataclass(frozen=True)
class Target:
    """A field of the type, or one of its columns."""

    doc_type: DocType
    owner: Field
    column: Field | None = None

    @property
    def field(self) -> Field:
        return self.column or self.owner

    @property
    def part(self) -> Part:
        return Part("columns", self.column.name, self.owner.name) if self.column else Part("fields", self.owner.name)

    def with_label(self, label: str) -> DocType:
        labelled = self.field.model_dump(mode="json") | {"labels": [*self.field.labels, label]}
        return self.part.replaced(self.doc_type, labelled)

    def values_in(self, value: Any) -> list[Any]:
        items = value if isinstance(value, list) else [value]
        cells = [row.get(self.column.name) for row in items if isinstance(row, dict)] if self.column else items
        return [cell for cell in cells if isinstance(cell, str | bool)]


@dataclass(frozen=True)
class Suggestion:
    label: str
    sightings: Sequence[tuple[Example, Caption]]
    # On how many documents the offline engine tried it, and on how many it then read the value.
    tried: int
    helped: int

    @property
    def corrected(self) -> int:
        return sum(example.value is not None for example, _ in self.sightings)

    @property
    def lacking(self) -> int:
        return len(self.sightings) - self.corrected


def suggest(target: Target, troubled: Sequence[Example], sound: Sequence[Example]) -> list[Suggestion]:
    """From documents where the field was corrected or not found. `sound` ones show which words mean something else."""
    tried = [_tried(target, sightings) for sightings in candidates(target, troubled, sound)]
    useful = [found for found in tried if found.corrected or (found.helped and _is_plausible(target.field, found))]
    # Where something works, what was tried in vain is only noise.
    working = [found for found in useful if found.helped]
    return (working if any(found.corrected for found in working) else useful)[:MAX_SUGGESTIONS]


def _is_plausible(field: Field, found: Suggestion) -> bool:
    """Nearly any words can be a text field's value, so one sighting says nothing."""
    return field.kind not in TEXTUAL or len(found.sightings) > 1 or _likeness(field, found.label) >= ALIKE


def candidates(
    target: Target, troubled: Sequence[Example], sound: Sequence[Example]
) -> list[list[tuple[Example, Caption]]]:
    """The sightings of each unknown label, the likeliest first."""
    known = _known(target)
    for_other_values = {tokens(found.text) for example in sound for found in _unused(target, example)}
    sightings: dict[tuple[str, ...], dict[Example, Caption]] = defaultdict(dict)
    for example in troubled:
        for found in _unused(target, example) if example.value is None else _at_value(target, example):
            label = tokens(found.text)
            is_new = label not in known and (example.value is not None or label not in for_other_values)
            if is_new and not _is_a_fragment(found.text):
                sightings[label].setdefault(example, found)
    listed = [sorted(seen.items(), key=lambda item: item[0].value is None) for seen in sightings.values()]
    return sorted(listed, key=lambda seen: _promise(target.field, seen), reverse=True)[:MAX_CANDIDATES]


def _is_a_fragment(caption: str) -> bool:
    """ "al" and "de fecha" only join the parts of a sentence, and would stand by all sorts of values."""
    return nearby_text.is_a_link(caption.split()[0])


def _known(target: Target) -> set[tuple[str, ...]]:
    """The field's own weak labels are left out, since making one strong can help."""
    siblings = target.owner.columns if target.column else target.doc_type.fields
    taken = {label for other in siblings if other is not target.field for label in other.ranked_labels()}
    own = {label for label, strong in target.field.ranked_labels().items() if strong}
    return taken | own | set(map(tokens, target.doc_type.other_labels))


def _at_value(target: Target, example: Example) -> Iterator[Caption]:
    for value in target.values_in(example.value)[:ROWS_LOOKED_AT]:
        for span in nearby_text.of_value(target.field, value, example.source):
            if target.column:
                yield from nearby_text.above(span, example.source, in_table=True)
            else:
                yield from nearby_text.beside(span, example.source)


def _unused(target: Target, example: Example) -> Iterator[Caption]:
    """Beside the values of the field's kind that no field has taken, outside the tables' rows."""
    if target.owner.columns:
        return
    entries = example.result.entries
    # A value that the engine only guessed is still looking for its label.
    settled = (entry for name, entry in entries.items() if name != target.owner.name or not entry.errors)
    places = [place for entry in settled for place in entry.places]
    source, last = example.source, len(example.source.text)
    rows = {source.line_at(place.span[0]).index for place in places if place.row is not None and place.span[0] < last}
    taken = [Span(*place.span) for place in places]
    for span in nearby_text.of_kind(target.field, source):
        if source.line_at(span.start).index not in rows and not any(
            span.start < other.end and other.start <= span.start for other in taken
        ):
            yield from nearby_text.beside(span, source)


def _promise(field: Field, sightings: Sequence[tuple[Example, Caption]]) -> tuple[int, float]:
    corrected = sum(example.value is not None for example, _ in sightings)
    return corrected, len(sightings) * (0.25 + _likeness(field, sightings[0][1].text))


def _likeness(field: Field, label: str) -> float:
    """To the labels that the field has, from 0 to 1."""
    return max(fuzz.token_set_ratio(fold(label), " ".join(own)) for own in field.ranked_labels()) / 100


def _tried(target: Target, sightings: Sequence[tuple[Example, Caption]]) -> Suggestion:
    label = sightings[0][1].text
    doc_type, helped = target.with_label(label), 0
    for example, caption in sightings[:TRIALS]:
        entry = loop.run(example.source, doc_type, LocalEngine()).result.entries[target.owner.name]
        if example.value is None:
            better = example.result.values.get(target.owner.name) is None or not entry.errors
            helped += better and any(caption.value.overlaps(Span(*place.span)) for place in entry.places)
        elif target.column:
            helped += target.values_in(entry.value) == target.values_in(example.value)
        else:
            helped += comparable(target.field, entry.value) == comparable(target.field, example.value)
    return Suggestion(label, sightings, min(len(sightings), TRIALS), helped)
