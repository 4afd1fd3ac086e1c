"""A credit note prints the number and the date of the invoice that it corrects, often under the clearer labels."""

from review.extraction.doctypes import roles
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import cell_at, cells_of
from review.extraction.page.labels.values import Labelled
from review.extraction.page.source import Source, Span
from review.extraction.text.languages import pattern
from review.extraction.text.topics import topics_of

HEAD_LINES = 45


@remembered
def is_correction(source: Source) -> bool:
    """Whether the first cell that names a kind of document names a credit note or the like."""
    for line in source.lines[:HEAD_LINES]:
        for cell in cells_of(source, line):
            if pattern("corrections").match(cell.folded):
                return True
            if cell.topics.names >= {"invoice", "number"}:
                return False
    return False


def without_corrected(found: list[Labelled], source: Source) -> list[Labelled]:
    """Makes the labels of the corrected invoice those of no field.

    Beside "Credit note 5", another number by "Invoice no." is the corrected invoice's, and so is one under a heading
    such as "Original document". So then is a date by "Invoice date", if the page has another date with a label.
    """
    numbers = [each for each in found if each.field == roles.INVOICE_NUMBER]
    corrected = _beside_its_own_number(numbers, source)
    if numbers and is_correction(source):
        corrected |= {each.label for each in numbers if _is_headed_as_cited(each.label, source)}
    if not corrected:
        return found
    corrected |= _dates_of_the_invoice(found, source)
    return [each._replace(field=None) if each.label in corrected else each for each in found]


def _beside_its_own_number(numbers: list[Labelled], source: Source) -> set[Span]:
    """The labels of the other numbers on the page that has the credit note's own."""
    own = _own_number(numbers, source)
    if not own:
        return set()
    page = source.line_at(own.label.start).page
    others = set()
    for number in numbers:
        is_another = number.value.readings != own.value.readings and not _names_a_correction(number.label, source)
        if is_another and source.line_at(number.label.start).page is page:
            others.add(number.label)
    return others


def _own_number(numbers: list[Labelled], source: Source) -> Labelled | None:
    """The first number beside a label such as "Credit note". An invoice may cite one too, but after its own number."""
    clear = [number for number in numbers if number.rank.tight]
    for number in clear:
        if not number.below and _names_a_correction(number.label, source):
            return number if number is clear[0] or is_correction(source) else None
    return None


def _is_headed_as_cited(label: Span, source: Source) -> bool:
    heading = cell_at(source, label.start).previous
    if not heading or heading.has_digits or heading.folded == "original":  # That alone marks a copy.
        return False
    return "original" in heading.topics.names and not _names_a_correction(label, source)


def _names_a_correction(label: Span, source: Source) -> bool:
    """By its own words or, where it is only the "#" of "Credit note #", by those of the line above."""
    if pattern("corrections").search(source.folded, *label):
        return True
    above = cell_at(source, label.start).previous
    is_bare = "invoice" not in topics_of(source[label]).names
    return is_bare and above is not None and bool(pattern("corrections").fullmatch(above.folded))


def _dates_of_the_invoice(found: list[Labelled], source: Source) -> set[Span]:
    dates = [each for each in found if each.field == roles.ISSUE_DATE and each.rank.tight]
    of_an_invoice = set()
    for date in dates:
        if "invoice" in topics_of(source[date.label]).names and not _names_a_correction(date.label, source):
            of_an_invoice.add(date.label)
    has_another = any(date.label not in of_an_invoice for date in dates)
    return of_an_invoice if has_another else set()
