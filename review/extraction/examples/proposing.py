"""Proposes a field for a value that an admin has pointed at: its kind, its title and the labels worth trying."""

import re
from collections.abc import Iterator

from review.extraction.candidates.parties.tax_id_spans import has_valid_digits
from review.extraction.candidates.readers import ranking_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.names import field_name_for
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.examples.pointing import CODE, is_filler, pieces_of, text_of
from review.extraction.page import nearby_text
from review.extraction.page.cells import Cell, cell_at
from review.extraction.page.identifiers import accounts
from review.extraction.page.labels.cues import LETTERS, places_of
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.search import is_prose
from review.extraction.page.source import Source, Span, within
from review.extraction.text.folding import bare, fold
from review.extraction.text.languages import words

OTHER_PLACES = 8
SHORTEST_TELLING_TEXT = 4
TITLE_WORDS = 3
HEADING_LINES = 8
# In heights of its value. Anything larger is a logo or a title.
LARGEST_CAPTION = 1.5
# As in "3. MONTHLY RENT. The rent is".
CLAUSE_HEADING = re.compile(r"\w{1,2}[.)] +([^\W\d][^.:\d]{2,40})[.:] ")
# As in: Andre Lawson (hereinafter called "Landlord").
DEFINED_TERM = re.compile(r"[^.\d\"“«]{0,30}[\"“«]([^\W\d][^\"”»\d]{2,30}?)[.,]?[\"”»]")


def field_for(span: Span, source: Source, doc_type: DocType) -> Field:
    """Its title is empty if nothing on the page says what the value is."""
    pieces = pieces_of(span, source)
    kind = kind_of(span, source)
    shape = shape_of(pieces, source, doc_type) if kind is Kind.TEXT else None
    field = Field(name="value", kind=kind, shape=shape, required=True)
    title = next(captions_of(field, pieces, source), "") or _title_from_sentence(field, span, source)
    role = None
    if kind is Kind.TEXT and _is_the_issuer(pieces, source, doc_type):
        role = roles.VENDOR_NAME
        title = next(captions_of(field, pieces, source, elsewhere=False), "") if _follows_a_colon(span, source) else ""
    name = field_name_for(title, taken_names(doc_type))
    return field.model_copy(update={"name": name, "title": as_title(title), "role": role})


def taken_names(doc_type: DocType) -> set[str]:
    """A special name would bring its reader and checks along, and only a role is meant to do that."""
    special = {name for constant, name in vars(roles).items() if constant.isupper() and isinstance(name, str)}
    return special | doc_type.by_name.keys()


def as_title(caption: str) -> str:
    """A caption in capitals is shouted, but a short word may be an acronym."""
    caption = " ".join(caption.split())
    return caption.capitalize() if caption.isupper() and len(caption) > 4 else caption[:1].upper() + caption[1:]


def kind_of(span: Span, source: Source) -> Kind:
    text = source[span]

    def is_all(start: int, end: int) -> bool:
        rest = source.text[span.start : start] + source.text[end : span.end]
        return not bare(rest) or (len(bare(rest)) <= 3 and bool(within(source.currencies, span)))

    if any(is_all(date.start, date.end) for date in within(source.dates, span)):
        return Kind.DATE
    for number in within(source.numbers, span):
        if not is_all(number.start, number.end):
            continue
        if number.percent:
            return Kind.RATE
        if number.currency or number.has_cents:
            return Kind.MONEY
        # Nobody adds up "00123" or a run of five digits.
        return Kind.TEXT if re.fullmatch(r"0\d+|\d{5,}", text) else Kind.NUMBER
    if any((currency.start, currency.end) == span for currency in within(source.currencies, span)):
        return Kind.CURRENCY
    return Kind.BOOLEAN if fold(text) in words("yes") | words("no") else Kind.TEXT


def shape_of(pieces: tuple[Span, ...], source: Source, doc_type: DocType) -> Shape | None:
    """A code that fills its cell needs no shape to show where it ends. The type's first code is its number."""
    span, text = pieces[0], text_of(pieces, source)
    if len(pieces) > 1:
        return Shape.ADDRESS
    if any(found.is_valid and found.span.overlaps(span) for found in accounts(source)):
        return Shape.IBAN
    if not CODE.fullmatch(text):
        return None
    if not text.isdigit() and has_valid_digits(text):
        return Shape.TAX_ID
    is_first = not any(field.shape is Shape.IDENTIFIER for field in doc_type.in_roles.fields)
    is_set_apart = span.start == source.cell_at(span.start).start or _follows_a_colon(span, source)
    return Shape.IDENTIFIER if is_first or not is_set_apart or span.end < source.cell_at(span.start).end else None


def _follows_a_colon(span: Span, source: Source) -> bool:
    return source.text[max(0, span.start - 3) : span.start].rstrip().endswith(":")


def captions_of(field: Field, pieces: tuple[Span, ...], source: Source, *, elsewhere: bool = True) -> Iterator[str]:
    """Those that stand apart as in a form. A text is seldom printed twice by chance, so its other places count too."""
    places, text = [pieces[0]], text_of(pieces, source)
    if elsewhere and field.kind is Kind.TEXT and len(bare(text)) >= SHORTEST_TELLING_TEXT:
        places += nearby_text.of_value(field, text, source)[:OTHER_PLACES]
    found = [caption for place in places for caption in nearby_text.beside(place, source)]
    apart = [caption for caption in found if _stands_apart(caption, source)]
    # What stands above a value may be just the line before it, so a caption at its side comes first.
    apart.sort(key=lambda caption: " / " in caption.passage)
    yield from dict.fromkeys(caption.text for caption in apart)


def _stands_apart(caption: nearby_text.Caption, source: Source) -> bool:
    """It starts its cell, its value starts what follows, and the two are no sentence."""
    printed = [place for place in places_of(source, caption.text) if place.end <= caption.value.start]
    if not printed or not nearby_text.says_something(caption.text):
        return False
    own, value = cell_at(source, printed[-1].start), cell_at(source, caption.value.start)
    lead = source.text[max(value.span.start, printed[-1].end) : caption.value.start]
    if re.search(r"\d|[^\W\d]{4}", lead) or LETTERS.search(source.text, own.span.start, printed[-1].start):
        return False
    if ":" in source.text[printed[-1].end : caption.value.start]:
        return True
    if own is value:
        return not is_prose(source, own.span.start)
    return own.line is not value.line or _is_a_pair(own, value)


def _is_a_pair(caption: Cell, value: Cell) -> bool:
    """An addressee and a date, or a logo and a date, may share a line by chance. A form lines its rows up."""
    if caption.height > LARGEST_CAPTION * value.height:
        return False
    if value.box.x0 - caption.box.x1 < caption.line.page.width / 5:
        return True
    for other in (caption.above, caption.below):
        if other and other.right and _are_flush(other, caption) and _are_flush(other.right, value):
            return True
    return False


def _are_flush(one: Cell, other: Cell) -> bool:
    return min(abs(one.box.x0 - other.box.x0), abs(one.box.x1 - other.box.x1)) < one.height


def _title_from_sentence(field: Field, span: Span, source: Source) -> str:
    """The term that the text defines for it, the heading of its clause, or the last words before it that say much."""
    if field.kind is Kind.TEXT and (defined := DEFINED_TERM.match(source.text, span.end)):
        return defined[1]
    line = source.line_at(span.start)
    for above in reversed(source.lines[max(0, line.index - 2) : line.index + 1]):
        if field.kind is Kind.MONEY and (heading := CLAUSE_HEADING.match(above.line.text)):
            return heading[1]
    lead = source.text[source.cell_at(span.start).start : span.start]
    clauses = [found for clause in re.split(r"[.;:,()]|\d+", lead) if (found := LETTERS.findall(clause))]
    last = clauses[-1][-TITLE_WORDS:] if clauses else []
    while last and is_filler(fold(last[0])):
        last.pop(0)
    while last and (len(last[-1]) <= 2 or fold(last[-1]) in words("connectors") | words("conjunctions")):
        last.pop()
    return " ".join(last)


def _is_the_issuer(pieces: tuple[Span, ...], source: Source, doc_type: DocType) -> bool:
    """Whether it heads the document, and the reader of issuers' names would give it."""
    if roles.VENDOR_NAME in doc_type.in_roles.by_name or source.line_at(pieces[0].start).index >= HEADING_LINES:
        return False
    issuer = Field(name=roles.VENDOR_NAME, kind=Kind.TEXT, shape=Shape.NAME)
    best = ranking_of(issuer, Labels.of(source, DocType(name=doc_type.name, fields=(issuer,)))).best
    return best is not None and best.probability >= 0.5 and bare(best.candidate.value) == bare(text_of(pieces, source))
