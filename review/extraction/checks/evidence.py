"""What fields and tables share when they are checked: a value's place, and the errors about its evidence."""

from collections.abc import Sequence

from reservo_site.core.reading import Box
from review.extraction.answers import Answer
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import Scalar, as_text
from review.extraction.errors import Error
from review.extraction.page.annex_titles import MAX_HEADING_LENGTH
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import Printed, printed_values, supports
from review.extraction.page.quotes import Located, locate
from review.extraction.page.source import Source, SourceLine, Span
from review.extraction.results import Entry, Place
from review.extraction.text.folding import bare


def unknown(*errors: Error) -> Entry:
    return Entry(status="unknown", errors=errors)


def without_value(field: Field, errors: Sequence[Error], *, is_uncertain: bool) -> Entry:
    """The entry of a field that the engine gave no value for. It is absent only if nothing is in doubt."""
    if is_uncertain:
        return unknown(*errors, Error.of("no_answer", field.name))
    return unknown(*errors) if errors else Entry(status="absent")


def conflict(field: Field, places: Sequence[Place]) -> Error:
    code = "two_values"
    if len({place.in_xml for place in places}) > 1:
        code = "xml_disagrees"
    elif field.shape is Shape.IDENTIFIER and field.required:
        code = "two_documents"
    values = dict.fromkeys(as_text(place.value) for place in places)
    return Error.of(code, field.name, as_text(places[0].value), values=" / ".join(values))


def not_supported(field: Field, value: Scalar, quote: str, located: Sequence[Located], source: Source) -> Error:
    """Says why the pages do not support a value. `located` are the places where its quote stands."""
    received = as_text(value)
    if not quote.strip():
        return Error.of("no_quote", field.name, received)
    if not located and source.unread_pages:
        return Error.of("on_unread_page", field.name, received)
    if not located:
        return Error.of("quote_not_found", field.name, received, quote=quote)
    printed = [found for piece in located[0] for found in printed_values(field, piece, source)]
    if len(printed) != 1:
        return Error.of("not_in_quote", field.name, received, quote=quote)
    reads = " / ".join(map(as_text, printed[0].readings))
    return Error.of("reads_otherwise", field.name, received, printed=source[printed[0].span], reads=reads)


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
    """`pieces` are those of the quote, `own` is the field's label by it, and `rest` is where a wrapped text goes on."""
    line = source.line_at(span.start)
    boxes: list[Box] = []
    is_doubtful = False
    for part in (span, *rest):
        boxes += map(Box.rounded, source.boxes(part))
        is_doubtful = is_doubtful or source.is_doubtful(part)
    return Place(
        file=line.file,
        file_name=source.readings[line.file].name,
        page=line.page.number,
        quote=_quote(span, line, pieces, source),
        boxes=tuple(boxes),
        span=(span.start, span.end),
        value=value,
        label=source[own.label] if own else "",
        rank=own.rank if own else Rank.NONE,
        doubtful=is_doubtful,
        in_xml=line.page.origin == "xml",
    )


def _quote(value: Span, line: SourceLine, pieces: Sequence[Span], source: Source) -> str:
    """The page's own text, widened to the whole value. Two pieces on the value's line include what is between them."""
    spans: list[Span] = []
    for piece in pieces:
        if piece.overlaps(value):
            piece = Span(min(piece.start, value.start), max(piece.end, value.end))
        if piece not in spans:
            spans.append(piece)
    if len(spans) == 2 and spans[0].end <= spans[1].start and line is source.line_at(spans[0].start):
        spans = [Span(spans[0].start, spans[1].end)]
    return " ".join(" ".join([source[span] for span in spans]).split())


def elsewhere(field: Field, answers: Sequence[Answer], source: Source) -> list[Error]:
    """An error for each answer that says that the value is in an annex."""
    return [_in_an_annex(field, answer, source) for answer in answers if answer.status == "elsewhere"]


def _in_an_annex(field: Field, answer: Answer, source: Source) -> Error:
    """The page must really point to the annex, and the annex must really be missing."""
    name = " ".join(answer.value.split())
    if not name:
        return Error.of("empty", field.name, "")
    as_name = Field(name=field.name, kind=Kind.TEXT)
    located = list(locate(answer.quote, source))
    if not any(supports(as_name, name, pieces, source) for pieces in located):
        return not_supported(as_name, name, answer.quote, located, source)
    if is_supplied(name, source):
        return Error.of("annex_supplied", field.name, name)
    return Error.of("annex", field.name, name, annex=name)


def is_supplied(annex: str, source: Source) -> bool:
    """Whether the annex's name is a heading with text under it. A list of annexes at the end is not one."""
    as_name = Field(name="annex", kind=Kind.TEXT)
    first_word = bare(annex.split()[0])
    for pieces in locate(annex, source):
        line = source.line_at(pieces[0].start)
        if not _is_a_heading(pieces, line, source) or _is_in_a_list(first_word, line, source):
            continue
        if supports(as_name, annex, pieces, source):
            return True
    return False


def _is_a_heading(pieces: Located, line: SourceLine, source: Source) -> bool:
    """It starts a short line that has text under it, and that is no part of a sentence."""
    if pieces[0].start != line.start or line is source.lines[-1]:
        return False
    if line.index > 0:
        previous = source.lines[line.index - 1]
        if previous.page is line.page and previous.line.text[-1].islower():
            return False
    rest = source.text[pieces[-1].end : line.end].strip()
    return len(rest) < MAX_HEADING_LENGTH and not rest.endswith((".", ","))


def _is_in_a_list(first_word: str, line: SourceLine, source: Source) -> bool:
    """Whether the line over or under it starts with the same word, as "Annex II" does under "Annex I"."""
    return any(near is not line and bare(near.line.text).startswith(first_word) for near in source.lines_around(line))
