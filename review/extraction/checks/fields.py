"""Checks the answers about one field that is no table, and makes its entry.

An answer's quote may stand in several places. The one by the field's clearest label is taken as its evidence, and one
that stands only by another field's label is refused. For example, "1,210.00" is accepted as the total where the page
prints "Total 1,210.00", and refused where it prints only "Subtotal 1,210.00".
"""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from operator import attrgetter

from review.extraction.answers import Answer
from review.extraction.candidates.readers import has_reader, ranking_of
from review.extraction.checks.evidence import (
    conflict,
    doubt_about,
    elsewhere,
    not_supported,
    place_of,
    unknown,
    without_value,
)
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import Scalar, as_text, from_engine, stored
from review.extraction.errors import Error
from review.extraction.page.cells import Cell, cell_at
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.search import is_prose
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import Printed, down_a_column, says, significant, supports
from review.extraction.page.quotes import Located, locate
from review.extraction.page.source import Source, Span, within
from review.extraction.results import Entry, Place
from review.extraction.text.folding import bare

MAX_RIVALS = 50
MAX_CELLS_TO_A_HEADING = 40
# With this probability, a value is the field's even where another field's label stands by it.
OUTWEIGHS_A_LABEL = 0.8
# These rightly stand inside other fields' values, as a currency sign does in an amount.
INSIDE_OTHER_VALUES = frozenset({Kind.CURRENCY, Kind.BOOLEAN, Kind.CHOICE})


def entry_for(field: Field, answers: Sequence[Answer], labels: Labels) -> Entry:
    if not answers:
        return unknown(Error.of("unanswered", field.name))
    statuses = {answer.status for answer in answers}
    valued = [answer for answer in answers if _gives_a_value(answer)]
    if valued and "absent" in statuses:
        return unknown(Error.of("mixed_answers", field.name, valued[0].value))
    errors = elsewhere(field, answers, labels.source)
    if not valued:
        return without_value(field, errors, is_uncertain="uncertain" in statuses)
    if "uncertain" in statuses:
        errors.append(Error.of("close_call", field.name, valued[0].value))
    return _checked_on_pages(field, valued, errors, labels)


def _gives_a_value(answer: Answer) -> bool:
    return answer.status == "found" or (answer.status == "uncertain" and bool(answer.value))


def _checked_on_pages(field: Field, answers: Sequence[Answer], errors: list[Error], labels: Labels) -> Entry:
    """A list keeps the items that the pages support. Any other field needs support for all of its answers."""
    places: list[Place] = []
    used: set[Span] = set()
    for answer in answers:
        place, error = _evidence_for(field, answer, labels, used)
        if error:
            errors.append(error)
        if place:
            places.append(place)
            if field.additive:
                used.add(Span(*place.span))
    if len(places) == len(answers) or (places and field.kind is Kind.TEXT_LIST):
        return _found(field, places, errors, labels)
    return Entry(status="unknown", places=tuple(places), errors=tuple(errors))


def _found(field: Field, places: list[Place], errors: list[Error], labels: Labels) -> Entry:
    if field.additive:
        total = stored(Kind.MONEY, sum((Decimal(str(place.value)) for place in places), Decimal(0)))
        return Entry(status="found", value=total, places=tuple(places), errors=tuple(errors))
    distinct = _first_of_each_value(field, places)
    if field.kind is Kind.TEXT_LIST:
        items = [place.value for place in distinct]
        return Entry(status="found", value=items, places=tuple(distinct), errors=tuple(errors))
    chosen, *others = distinct
    if others:
        errors.append(conflict(field, distinct))
    rivals = tuple(islice(others or _rivals(field, chosen, labels), MAX_RIVALS))
    return Entry(status="found", value=chosen.value, places=(chosen,), rivals=rivals, errors=tuple(errors))


def _first_of_each_value(field: Field, places: list[Place]) -> list[Place]:
    if len(places) == 1:
        return places
    by_value: dict[Scalar, Place] = {}
    for place in places:
        value = significant(field, str(place.value)) if field.kind in TEXTUAL else place.value
        by_value.setdefault(value, place)
    return list(by_value.values())


# The evidence for one answer


def _evidence_for(
    field: Field, answer: Answer, labels: Labels, used: Collection[Span]
) -> tuple[Place | None, Error | None]:
    """The answer's place, with any doubt about it, or else why it has none. Other parts of a sum have `used` theirs."""
    source = labels.source
    value = from_engine(field, answer.value)
    if isinstance(value, Error):
        return None, value
    located = list(locate(answer.quote, source))
    printings = [(pieces, printed) for pieces in located for printed in _said_at(field, value, pieces, labels)]
    if not printings:
        return None, not_supported(field, value, answer.quote, located, source)
    unused = [(pieces, printed) for pieces, printed in printings if printed.span not in used]
    if not unused:
        return None, Error.of("used_twice", field.name, as_text(value))
    pieces, printed = max(unused, key=lambda printing: _merit(field, printing[1], labels))
    return _by_its_labels(field, value, pieces, printed, labels, used)


def _by_its_labels(
    field: Field, value: Scalar, pieces: Located, printed: Printed, labels: Labels, used: Collection[Span]
) -> tuple[Place | None, Error | None]:
    """Moves the evidence to the field's clearest label that has this value, or refuses it under another field's."""
    source = labels.source
    own = _own_label(field, printed.span, labels)
    # A due date may well equal the issue date, so the same value may be printed again by the field's own label.
    if clearer := _clearer_printing(field, value, own, labels, used):
        own, pieces = clearer, (clearer.label, clearer.value.span)
        printed = _moved_to(clearer.value, printed, field)
    place = place_of(value, printed.span, pieces, source, own, printed.rest)
    other = None if own else _other_label(field, printed.span, labels)
    if other and not _is_likely(field, value, labels):
        is_plainly_another = field.name == roles.TOTAL and other.rank.tight
        if is_plainly_another or other.field not in roles.MAY_LABEL.get(field.name, ()):
            return None, Error.of("other_label", field.name, as_text(value), label=source[other.label])
        place = place.model_copy(update={"foreign_label": source[other.label]})
    return place, doubt_about(field, value, printed, source)


def _clearer_printing(
    field: Field, value: Scalar, own: Labelled | None, labels: Labels, used: Collection[Span]
) -> Labelled | None:
    """The same value by the clearest of the field's labels, if that is clearer than its `own`."""
    if own and field.additive:
        return None
    clearest, rank = None, own.rank if own else Rank.NONE
    for found in labels.by_field[field.name]:
        if found.rank > rank and found.value.span not in used and _same(field, found.value, value):
            clearest, rank = found, found.rank
    return clearest


def _moved_to(labelled: Printed, quoted: Printed, field: Field) -> Printed:
    """Of two printings of a date or a figure, the one with fewer readings says what both mean."""
    is_date_or_figure = field.kind is not Kind.CURRENCY and field.kind not in TEXTUAL
    if is_date_or_figure and len(labelled.readings) < len(quoted.readings):
        return labelled
    return quoted._replace(span=labelled.span, rest=())


def _said_at(field: Field, value: Scalar, pieces: Located, labels: Labels) -> list[Printed]:
    if found := supports(field, value, pieces, labels.source):
        return found
    if field.kind is Kind.RATE:
        return list(_bare_percentages(field, value, pieces, labels))
    return down_a_column(field, value, pieces, labels.source)


def _bare_percentages(field: Field, value: Scalar, pieces: Located, labels: Labels) -> Iterator[Printed]:
    """In a column that the rate's label heads, "20.00" is 20% without its sign."""
    source = labels.source
    percentage = Decimal(str(value)) * 100
    for piece in pieces:
        for number in within(source.numbers, piece):
            if number.currency or percentage not in number.readings(source.conventions_at(number.start).decimal):
                continue
            if _heads_the_column(field, cell_at(source, number.start), labels):
                yield Printed(Span(number.start, number.end), (value,))


def _heads_the_column(field: Field, cell: Cell, labels: Labels) -> bool:
    for _ in range(MAX_CELLS_TO_A_HEADING):
        if not cell.above:
            break
        cell = cell.above
        if labels.has_label_in(cell.span, field.name):
            return True
    return False


def _is_likely(field: Field, value: Scalar, labels: Labels) -> bool:
    return has_reader(field) and ranking_of(field, labels).probability_of(as_text(value)) >= OUTWEIGHS_A_LABEL


def _merit(field: Field, printed: Printed, labels: Labels) -> tuple[int, bool, int]:
    """The best printing has the clearest label of its own, then no other field's label, then the fewest readings."""
    own = _own_label(field, printed.span, labels)
    rank = own.rank if own else Rank.NONE
    return rank, not _other_label(field, printed.span, labels), -len(printed.readings)


def _own_label(field: Field, span: Span, labels: Labels) -> Labelled | None:
    own = [found for found in labels.at(span) if found.field == field.name]
    return max(own, key=attrgetter("rank"), default=None)


def _other_label(field: Field, span: Span, labels: Labels) -> Labelled | None:
    """A label that is not the field's, and that leads to this very value."""
    if field.kind in INSIDE_OTHER_VALUES:
        return None
    may_be_a_part = field.kind in TEXTUAL and field.shape is not Shape.PLACE
    for found in labels.at(span):
        covers = may_be_a_part or found.value.span.start == span.start
        if covers and found.field != field.name and _competes(labels.doc_type.by_name.get(found.field or ""), field):
            return found
    return None


def _competes(owner: Field | None, field: Field) -> bool:
    """Whether the owner of a label could have the field's value. A rate may stand beside a label that is no field's."""
    if owner is None:
        return field.kind is not Kind.RATE
    return owner.kind is field.kind or (owner.kind in TEXTUAL and field.kind in TEXTUAL)


def _same(field: Field, printed: Printed, value: Scalar) -> bool:
    if field.kind not in TEXTUAL:
        return says(field, printed, value)
    return significant(field, str(printed.readings[0])) == significant(field, str(value))


# Rivals


def _rivals(field: Field, chosen: Place, labels: Labels) -> Iterator[Place]:
    """Different values under the field's own labels. Whether the other values explain them is judged later."""
    seen = set()
    for found in sorted(labels.by_field[field.name], key=attrgetter("rank"), reverse=True):
        value = found.value.readings[0]
        if value not in seen and _is_a_rival(field, found, chosen, labels):
            seen.add(value)
            yield place_of(value, found.value.span, (found.label, found.value.span), labels.source, found)


def _is_a_rival(field: Field, found: Labelled, chosen: Place, labels: Labels) -> bool:
    if found.value.span.overlaps(Span(*chosen.span)) or says(field, found.value, chosen.value):
        return False
    if found.rank is Rank.WEAK:
        return False
    if found.rank is Rank.STRONG and not _has_same_label(found, chosen, labels.source):
        return False
    if field.kind is Kind.DATE and not field.required:
        return not labels.in_rows(found.label.start)  # A row may have a period of its own.
    return field.kind not in TEXTUAL or _is_a_rival_text(field, found, chosen, labels.source)


def _is_a_rival_text(field: Field, found: Labelled, chosen: Place, source: Source) -> bool:
    """An identifier must be just the same. Any other text may be printed in a longer or a shorter form."""
    if field.shape is Shape.DURATION:
        return False
    if found.rank < Rank.STRONG and not _heads_another_document(field, found, chosen, source):
        return False
    one, other = significant(field, str(found.value.readings[0])), significant(field, str(chosen.value))
    if field.shape is Shape.IDENTIFIER:
        return one != other
    return one not in other and other not in one and not is_prose(source, found.value.span.start)


def _heads_another_document(field: Field, found: Labelled, chosen: Place, source: Source) -> bool:
    """A vague label such as "Invoice" counts where another page has another number under it."""
    if field.shape is not Shape.IDENTIFIER:
        return False
    line = source.line_at(found.label.start)
    is_on_another_page = line.file == chosen.file and line.page is not source.line_at(chosen.span[0]).page
    return is_on_another_page and _has_same_label(found, chosen, source)


def _has_same_label(found: Labelled, chosen: Place, source: Source) -> bool:
    return bare(source[found.label]) == bare(chosen.label)
