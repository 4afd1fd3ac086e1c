"""Reasons to doubt a value, or an "absent", that the page's text supports."""

from collections.abc import Collection, Iterator
from datetime import date

from review.extraction.candidates.dates import is_plausible
from review.extraction.candidates.parties.names import is_our_own_invoice, is_ours
from review.extraction.candidates.parties.tax_id_spans import has_check_digits
from review.extraction.candidates.parties.tax_ids import is_our_tax_id
from review.extraction.candidates.readers import has_reader, ranking_of
from review.extraction.checks.grounds.labelled import is_cut
from review.extraction.checks.grounds.signs import is_about_something_else
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error
from review.extraction.grounds import Ground
from review.extraction.page.cells import cell_at
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.search import is_prose
from review.extraction.page.source import Source, Span
from review.extraction.results import Entry, Place
from review.extraction.text.folding import bare

# Probabilities: of a value that the page as good as states, of one that is a toss-up, and of one that is ruled out.
PLAIN, EVEN, RULED_OUT = 0.9, 0.5, 0.03
TITLED = {"caption:invoice", "earlier_in_line:invoice"}
# Missing one of these costs money, so "absent" is checked.
NEVER_OVERLOOKED = (roles.DUE_DATE, roles.IBAN)


def doubts(field: Field, entry: Entry, grounds: Collection[Ground], labels: Labels) -> Iterator[Error]:
    value, place = as_text(entry.value), entry.places[0]
    if Ground.XML in grounds:
        return
    if field.name == roles.INVOICE_NUMBER and has_reader(field) and not entry.rivals:
        yield from _other_documents(field, value, place, labels)
    if field.name == roles.ISSUE_DATE and has_reader(field) and not is_plausible(date.fromisoformat(value)):
        yield Error.of("implausible_date", field.name, value)
    elif _is_our_own(field, value, labels):
        yield Error.of("our_own", field.name, value)
    elif is_cut(field, place, labels) and not _is_known_to_end(field, value, grounds, labels):
        yield Error.of("cut_short", field.name, value)
    elif field.shape is Shape.TAX_ID and Ground.CHECKSUM not in grounds and _may_be_misread(value, place, labels):
        yield Error.of("hard_to_read", field.name, value)
    elif not field.required and _is_unlikely(field, entry, grounds, labels):
        yield Error.of("no_ground", field.name, value)


def _is_known_to_end(field: Field, value: str, grounds: Collection[Ground], labels: Labels) -> bool:
    is_plain = Ground.SCORE in grounds and ranking_of(field, labels).probability_of(value) >= PLAIN
    return is_plain or Ground.SUPPLIER in grounds


def _is_our_own(field: Field, value: str, labels: Labels) -> bool:
    """Our company is never the vendor of an invoice that we receive."""
    if not labels.source.knowledge.companies or not has_reader(field):
        return False
    is_our_name = field.name == roles.VENDOR_NAME and is_ours(value, labels)
    is_our_code = field.name == roles.VENDOR_TAX_ID and is_our_tax_id(value, labels)
    return (is_our_name or is_our_code) and not is_our_own_invoice(labels)


def _may_be_misread(tax_id: str, place: Place, labels: Labels) -> bool:
    """OCR read it, and it has the form of a VAT number, whose check digits would then be right."""
    return labels.source.line_at(place.span[0]).page.origin == "ocr" and has_check_digits(tax_id)


def _is_unlikely(field: Field, entry: Entry, grounds: Collection[Ground], labels: Labels) -> bool:
    """An optional value needs no ground, but the page must not speak against it."""
    if set(grounds) - {Ground.CHECKSUM}:
        return False
    if not has_reader(field):
        return bool(entry.places[0].label) and not entry.rivals and not is_prose(labels.source, entry.places[0].span[0])
    ranking = ranking_of(field, labels)
    probability = ranking.probability_of(as_text(entry.value))
    is_outranked = ranking.best is not None and ranking.best.probability >= PLAIN > probability
    return is_outranked or 0 < probability < EVEN


def _other_documents(field: Field, value: str, place: Place, labels: Labels) -> Iterator[Error]:
    """Pages that give different numbers after the same title are different documents."""
    source = labels.source
    own_caption = _caption(Span(*place.span), source)
    page = source.line_at(place.span[0]).page
    for other in ranking_of(field, labels).candidates if own_caption else ():
        line = source.line_at(other.spans[-1].start)
        is_elsewhere = line.page is not page and line.file == place.file and other.features.keys() & TITLED
        differs = bare(other.value) not in bare(value) and bare(value) not in bare(other.value)
        if is_elsewhere and differs and _caption(other.spans[-1], source) == own_caption:
            yield Error.of("two_documents", field.name, value, values=f"{value} / {other.value}")
            return


def _caption(span: Span, source: Source) -> str:
    cell = cell_at(source, span.start)
    beside = cell.left or cell.above
    return bare(source.text[cell.span.start : span.start] or (beside.text if beside else ""))


def serious_rivals(field: Field, entry: Entry, labels: Labels) -> tuple[Place, ...]:
    """Without the values that the scorer rules out, such as a delivery note's date under a bare "Date".

    For a required field the scorer's word is not enough: the words around the rival must say that it is about
    something else. A number on another page always stays, since it may start another document.
    """
    if not has_reader(field) or not entry.rivals:
        return entry.rivals
    ranking, chosen = ranking_of(field, labels), entry.places[0]
    own_spans = [span for own in ranking.spellings_of(as_text(entry.value)) for span in own.spans]
    serious = []
    for rival in entry.rivals:
        span, value = Span(*rival.span), as_text(rival.value)
        printed = [each for each in ranking.candidates if any(span.overlaps(part) for part in each.spans)]
        is_aside = not field.required or field.shape is Shape.NAME or any(map(is_about_something_else, printed))
        is_ruled_out = is_aside and ranking.probability_of(value) < RULED_OUT
        may_head_a_document = field.name == roles.INVOICE_NUMBER and rival.page != chosen.page
        is_a_part = any(map(span.overlaps, own_spans))
        if rival.in_xml or not (is_a_part or (is_ruled_out and not may_head_a_document)):
            serious.append(rival)
    return tuple(serious)


def unless_printed(field: Field, entry: Entry, labels: Labels) -> Entry:
    """ "Absent" is a claim too, which a due date or an account that the page plainly prints contradicts."""
    best = ranking_of(field, labels).best if field.name in NEVER_OVERLOOKED and has_reader(field) else None
    if not best or best.probability < PLAIN or (field.name, "") in labels.source.knowledge.taught:
        return entry
    return Entry(status="unknown", errors=(Error.of("overlooked", field.name, best.candidate.value),))
