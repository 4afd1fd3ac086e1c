"""Checks one field's answers against the pages."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from review.extraction.answers import Answer
from review.extraction.candidates.readers import has_reader, ranking_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import Scalar, as_text, from_engine, stored
from review.extraction.errors import Error
from review.extraction.page.annex_titles import MAX_HEADING_LENGTH
from review.extraction.page.cells import Cell, cell_at
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.search import is_prose
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import Printed, down_a_column, printed_values, says, significant, supports
from review.extraction.page.quotes import Located, locate
from review.extraction.page.source import Source, Span, within
from review.extraction.results import Entry, Place
from review.extraction.text.folding import bare

MAX_RIVALS = 50
MAX_CELLS_TO_A_HEADING = 40
# With this probability, a value is the field's even where another field's label stands by it.
OUTWEIGHS_A_LABEL = 0.8


def entry_for(field: Field, answers: Sequence[Answer], labels: Labels) -> Entry:
    statuses = {answer.status for answer in answers}
    valued = [a for a in answers if a.status == "found" or (a.status == "uncertain" and a.value)]
    if not answers:
        return unknown(Error.of("unanswered", field.name))
    if valued and "absent" in statuses:
        return unknown(Error.of("mixed_answers", field.name, valued[0].value))
    errors = [elsewhere(field, answer, labels.source) for answer in answers if answer.status == "elsewhere"]
    if "uncertain" in statuses:
        errors.append(
            Error.of("close_call" if valued else "no_answer", field.name, valued[0].value if valued else None)
        )
    if not valued:
        return unknown(*errors) if errors else Entry(status="absent")
    places: list[Place] = []
    for answer in valued:
        place, error = _ground(field, answer, labels, places if field.additive else [])
        places += [place] if place else []
        errors += [error] if error else []
    if len(places) < len(valued) and (field.kind is not Kind.TEXT_LIST or not places):
        return Entry(status="unknown", places=tuple(places), errors=tuple(errors))
    return _found(field, places, errors, labels)


def unknown(*errors: Error) -> Entry:
    return Entry(status="unknown", errors=errors)


def _found(field: Field, places: list[Place], errors: list[Error], labels: Labels) -> Entry:
    if field.additive:
        total = stored(Kind.MONEY, sum((Decimal(str(place.value)) for place in places), Decimal(0)))
        return Entry(status="found", value=total, places=tuple(places), errors=tuple(errors))
    distinct = list({_comparable(field, place.value): place for place in reversed(places)}.values())[::-1]
    distinct.sort(key=places.index)
    if field.kind is Kind.TEXT_LIST:
        items = [place.value for place in distinct]
        return Entry(status="found", value=items, places=tuple(distinct), errors=tuple(errors))
    chosen, *others = distinct
    if others:
        errors.append(conflict(field, distinct))
    rivals = tuple(others or _rivals(field, chosen, labels))[:MAX_RIVALS]
    return Entry(status="found", value=chosen.value, places=(chosen,), rivals=rivals, errors=tuple(errors))


def conflict(field: Field, places: Sequence[Place]) -> Error:
    code = "two_values"
    if len({place.in_xml for place in places}) > 1:
        code = "xml_disagrees"
    elif field.shape is Shape.IDENTIFIER and field.required:
        code = "two_documents"
    values = dict.fromkeys(as_text(place.value) for place in places)
    return Error.of(code, field.name, as_text(places[0].value), values=" / ".join(values))


def _comparable(field: Field, value: Scalar) -> Scalar:
    return significant(field, str(value)) if field.kind in TEXTUAL else value


def _ground(field: Field, answer: Answer, labels: Labels, taken: Sequence[Place]) -> tuple[Place | None, Error | None]:
    """The best of the places where the quote stands."""
    source = labels.source
    if isinstance(value := from_engine(field, answer.value), Error):
        return None, value
    located = list(locate(answer.quote, source))
    candidates = [(pieces, printed) for pieces in located for printed in _said_at(field, value, pieces, labels)]
    if not candidates:
        return not_supported(field, value, answer.quote, located, source)
    used = {Span(*place.span) for place in taken}
    if not (candidates := [(pieces, printed) for pieces, printed in candidates if printed.span not in used]):
        return None, Error.of("used_twice", field.name, as_text(value))
    pieces, printed = max(candidates, key=lambda candidate: _merit(field, candidate[1], labels))
    own, other = _own_label(field, printed.span, labels), _other_label(field, printed.span, labels)
    # "Not under its own": a due date may well equal the issue date.
    twins = (found for found in labels.by_field[field.name] if _same(field, found.value, value))
    twin = max((found for found in twins if found.value.span not in used), key=lambda found: found.rank, default=None)
    if twin and twin.rank > (own.rank if own else Rank.NONE) and not (own and field.additive):
        pieces, printed, own = (twin.label, twin.value.span), printed._replace(span=twin.value.span, rest=()), twin
        if field.kind is not Kind.CURRENCY and field.kind not in TEXTUAL:
            printed = min(printed, twin.value, key=lambda found: len(found.readings))._replace(span=twin.value.span)
    place = place_of(value, printed.span, pieces, source, own, printed.rest)
    if other and not own and not _is_likely(field, value, labels):
        is_plainly_another = field.name == roles.TOTAL and other.rank.tight
        if is_plainly_another or other.field not in roles.MAY_LABEL.get(field.name, ()):
            return None, Error.of("other_label", field.name, as_text(value), label=source[other.label])
        place = place.model_copy(update={"foreign_label": source[other.label]})
    return place, doubt_about(field, value, printed, source)


def _said_at(field: Field, value: Scalar, pieces: Located, labels: Labels) -> list[Printed]:
    if found := supports(field, value, pieces, labels.source):
        return found
    if field.kind is Kind.RATE:
        return list(_bare_percentages(field, value, pieces, labels))
    return down_a_column(field, value, pieces, labels.source)


def _bare_percentages(field: Field, value: Scalar, pieces: Located, labels: Labels) -> Iterator[Printed]:
    """In a column that the rate's label heads, "20.00" is 20% without its sign."""
    source = labels.source
    for number in (number for piece in pieces for number in within(source.numbers, piece) if not number.currency):
        is_the_value = Decimal(str(value)) * 100 in number.readings(source.conventions_at(number.start).decimal)
        if is_the_value and _heads_the_column(field, cell_at(source, number.start), labels):
            yield Printed(Span(number.start, number.end), (value,))


def _heads_the_column(field: Field, cell: Cell, labels: Labels) -> bool:
    for _ in range(MAX_CELLS_TO_A_HEADING):
        if not cell.above:
            break
        cell = cell.above
        meanings = (label.meaning for label in within(labels.printed, cell.span))
        if any(owner.name == field.name for meaning in meanings for owner, _ in meaning.fields):
            return True
    return False


def _is_likely(field: Field, value: Scalar, labels: Labels) -> bool:
    return has_reader(field) and ranking_of(field, labels).probability_of(as_text(value)) >= OUTWEIGHS_A_LABEL


def _merit(field: Field, printed: Printed, labels: Labels) -> tuple[int, bool, int]:
    own = _own_label(field, printed.span, labels)
    return own.rank if own else 0, not _other_label(field, printed.span, labels), -len(printed.readings)


def _own_label(field: Field, span: Span, labels: Labels) -> Labelled | None:
    return max((found for found in labels.at(span) if found.field == field.name), key=lambda f: f.rank, default=None)


def _other_label(field: Field, span: Span, labels: Labels) -> Labelled | None:
    """A currency sign stands inside other fields' values, and a rate beside them."""
    if field.kind in {Kind.CURRENCY, Kind.BOOLEAN, Kind.CHOICE}:
        return None
    for found in labels.at(span):
        owner = labels.doc_type.by_name.get(found.field or "")
        alike = owner is None or owner.kind is field.kind or {owner.kind, field.kind} <= TEXTUAL
        covers = found.value.span.start == span.start or (field.kind in TEXTUAL and field.shape is not Shape.PLACE)
        if found.field != field.name and alike and covers and (owner or field.kind is not Kind.RATE):
            return found
    return None


def _same(field: Field, printed: Printed, value: Scalar) -> bool:
    if field.kind not in TEXTUAL:
        return says(field, printed, value)
    return significant(field, str(printed.readings[0])) == significant(field, str(value))


def not_supported(
    field: Field, value: Scalar, quote: str, located: Sequence[Located], source: Source
) -> tuple[None, Error]:
    received = as_text(value)
    if not quote.strip():
        return None, Error.of("no_quote", field.name, received)
    if not located and source.unread_pages:
        return None, Error.of("on_unread_page", field.name, received)
    if not located:
        return None, Error.of("quote_not_found", field.name, received, quote=quote)
    printed = [found for piece in located[0] for found in printed_values(field, piece, source)]
    if len(printed) != 1:
        return None, Error.of("not_in_quote", field.name, received, quote=quote)
    reads = " / ".join(map(as_text, printed[0].readings))
    return None, Error.of("reads_otherwise", field.name, received, printed=source[printed[0].span], reads=reads)


def doubt_about(field: Field, value: Scalar, printed: Printed, source: Source) -> Error | None:
    if printed.implied:
        return Error.of("unconfirmed", field.name, as_text(value))
    if len(printed.readings) > 1:
        readings = " / ".join(map(as_text, printed.readings))
        return Error.of("two_readings", field.name, as_text(value), printed=source[printed.span], readings=readings)
    return None


def place_of(
    value: Scalar,
    span: Span,
    pieces: Sequence[Span],
    source: Source,
    own: Labelled | None = None,
    rest: Sequence[Span] = (),
) -> Place:
    """The quote is the page's own text, widened to the whole value. `rest` is where a wrapped text goes on."""
    line, parts = source.line_at(span.start), (span, *rest)
    widened = (Span(min(p.start, span.start), max(p.end, span.end)) if p.overlaps(span) else p for p in pieces)
    quote = list(dict.fromkeys(widened))
    if len(quote) == 2 and line is source.line_at(quote[0].start) and quote[0].end <= quote[1].start:
        quote = [Span(quote[0].start, quote[1].end)]
    return Place(
        file=line.file,
        file_name=source.readings[line.file].name,
        page=line.page.number,
        quote=" ".join(" ".join(source[piece] for piece in quote).split()),
        boxes=tuple(box.rounded() for part in parts for box in source.boxes(part)),
        span=(span.start, span.end),
        value=value,
        label=source[own.label] if own else "",
        rank=own.rank if own else Rank.NONE,
        doubtful=any(map(source.is_doubtful, parts)),
        in_xml=line.page.origin == "xml",
    )


def _rivals(field: Field, chosen: Place, labels: Labels) -> Iterator[Place]:
    """Different values under the field's own labels. Whether the other values explain them is judged later."""
    seen = set()
    for found in sorted(labels.by_field[field.name], key=lambda found: -found.rank):
        same_words = found.rank is Rank.STRONG and bare(labels.source[found.label]) == bare(chosen.label)
        if not (found.rank.tight or same_words) or found.value.span.overlaps(Span(*chosen.span)):
            continue
        if field.kind is Kind.DATE and not field.required and labels.in_rows(found.label.start):
            continue  # A row may have a period of its own.
        value = found.value.readings[0]
        if field.kind in TEXTUAL:
            one, other = sorted((significant(field, str(value)), significant(field, str(chosen.value))), key=len)
            differs = one != other if field.shape is Shape.IDENTIFIER else one not in other
            is_clear = found.rank >= Rank.STRONG or _heads_another_document(field, found, chosen, labels.source)
            is_sentence = is_prose(labels.source, found.value.span.start) and field.shape is not Shape.IDENTIFIER
            if not is_clear or is_sentence or field.shape is Shape.DURATION or not differs:
                continue
        if value not in seen and not says(field, found.value, chosen.value):
            seen.add(value)
            yield place_of(value, found.value.span, (found.label, found.value.span), labels.source, found)


def _heads_another_document(field: Field, found: Labelled, chosen: Place, source: Source) -> bool:
    """A vague label such as "Invoice" counts where another page has another number under it."""
    line = source.line_at(found.label.start)
    is_elsewhere = line.page is not source.line_at(chosen.span[0]).page and line.file == chosen.file
    return field.shape is Shape.IDENTIFIER and is_elsewhere and bare(source[found.label]) == bare(chosen.label)


def elsewhere(field: Field, answer: Answer, source: Source) -> Error:
    """The page must really point to the annex, and the annex must really be missing."""
    name = " ".join(answer.value.split())
    as_name = Field(name=field.name, kind=Kind.TEXT)
    located = list(locate(answer.quote, source))
    if not name:
        return Error.of("empty", field.name, "")
    if not any(supports(as_name, name, pieces, source) for pieces in located):
        return not_supported(as_name, name, answer.quote, located, source)[1]
    if is_supplied(name, source):
        return Error.of("annex_supplied", field.name, name)
    return Error.of("annex", field.name, name, annex=name)


def is_supplied(annex: str, source: Source) -> bool:
    """Whether the annex's name is a heading with text under it. A list of annexes at the end is not one."""
    as_name = Field(name="annex", kind=Kind.TEXT)
    family = bare(annex.split()[0])
    for pieces in locate(annex, source):
        line = source.line_at(pieces[0].start)
        following = source.lines[line.index + 1 : line.index + 3]
        previous = source.lines[line.index - 1] if line.index else None
        wrapped = previous and previous.page is line.page and previous.line.text[-1].islower()
        rest = source.text[pieces[-1].end : line.end].strip()
        is_heading = pieces[0].start == line.start and len(rest) < MAX_HEADING_LENGTH and not rest.endswith((".", ","))
        is_listed = any(bare(near.line.text).startswith(family) for near in (previous, *following[:1]) if near)
        if is_heading and following and not (wrapped or is_listed) and supports(as_name, annex, pieces, source):
            return True
    return False
