"""A document's own number and the customer's order number, among all the codes that it prints."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from review.extraction.candidates.parties.blocks import blocks_of
from review.extraction.candidates.parties.shapes import looks_like
from review.extraction.candidates.ranking import Ranking
from review.extraction.candidates.surroundings import (
    Features,
    caption_features,
    flags,
    label_features,
    label_of,
    place_features,
    step,
)
from review.extraction.doctypes.schema import Field
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import Cell, cell_at, heads_and_feet, usual_height
from review.extraction.page.identifiers import (
    accounts,
    end_of_further_part,
    may_go_on,
    serial_numbers,
    start_of_earlier_part,
)
from review.extraction.page.labels.corrected import is_correction
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span, within
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.folding import bare
from review.extraction.text.languages import pattern

HEAD_LINES, FOOT_LINES = 45, 15
MAX_CODES = 80
MAX_LABELLED = 20
MAX_PARTS = 4
CODE = re.compile(r"[^\W_](?:(?:[\w./\\+#-]|\(\d+\)){0,60}[^\W_])?")
# A label that has lost the space after it: "No.17", "Nº17" or "Invoice#17".
RUN_ON_LABEL = re.compile(r"(?:[^\W\d][a-z]+[.#]+|(?:NO|NR|INVOICE)[.#]+|[Nn][ºo°]\.?)(?=\w)")
PAGE_COUNT = re.compile(r"(?<![\d/])\d\d? ?(?:/|of|de|von|sur|di|van) ?\d\d?(?![\d/]| [^\W\d])")
NUMBER_TOPICS = {"invoice", "receipt", "number", "reference", "order", "series"}


class Code(NamedTuple):
    spans: tuple[Span, ...]
    features: Features


@remembered
def document_numbers(labels: Labels, name: str) -> Ranking:
    is_invoice = name == "invoice_number"
    return Ranking("document_number", _candidates(labels.doc_type.by_name[name], labels, on_till=not is_invoice), bare)


@remembered
def order_numbers(labels: Labels, name: str) -> Ranking:
    return Ranking("purchase_order", _candidates(labels.doc_type.by_name[name], labels, on_till=False), bare)


def _candidates(field: Field, labels: Labels, *, on_till: bool) -> list[Candidate]:
    source = labels.source
    has_clear_label = any(found.rank.tight for found in labels.by_field[field.name])
    candidates = []
    for spans, own in _codes(labels):
        features = own | label_features(field, spans[-1], labels)
        features |= flags(label_is_elsewhere=has_clear_label and "has_label" not in features)
        if on_till:
            features |= {f"till/{name}": 1.0 for name in features if name.startswith(("caption", "any"))}
        value = " ".join(source[span] for span in spans)
        candidates.append(Candidate(value, spans, features, label_of(field, spans[-1], labels)))
    return candidates


@remembered
def _codes(labels: Labels) -> list[Code]:
    """Each code as it stands and, where more may belong to it, with that too: "17", "17 / B" and "FA 17 / B"."""
    source = labels.source
    seeds = list(dict.fromkeys([*_labelled(labels), *islice(_unlabelled(labels), MAX_CODES)]))
    serial = {found.number: found.series for found in serial_numbers(source)}
    printings = Counter(bare(code) for code in CODE.findall(source.text[:30_000]))
    variants = {variant: seed for seed in seeds for variant in _variants(seed, source)}
    codes = []
    for span, seed in variants.items():
        features = _features(span, labels) | flags(printed_again=printings[bare(source[seed])] > 1)
        features |= flags(without_series=span in serial, is_series=span in serial.values())
        codes.append(Code((span,), features))
    for number, series in serial.items():
        codes.append(Code((series, number), _features(number, labels) | flags(with_series=True)))
    return codes


def _labelled(labels: Labels) -> Iterator[Span]:
    for name in ("invoice_number", "receipt_number", "purchase_order"):
        for found in labels.by_field[name][:MAX_LABELLED]:
            if labels.source.line_at(found.value.span.start).page.origin != "xml":
                yield from islice(_codes_in(found.value.span, labels.source), 1)


def _unlabelled(labels: Labels) -> Iterator[Span]:
    """Outside the rows. A bare figure in an address, or beside an amount, needs a word for a number near it."""
    source = labels.source
    for line in heads_and_feet(source, HEAD_LINES, FOOT_LINES, pages=2):
        has_amount = any(number.has_cents for number in within(source.numbers, line))
        for span in _codes_in(Span(line.start, line.end), source):
            cell = cell_at(source, span.start)
            near = (other for other in (cell, cell.left, cell.above) if other)
            is_named = any(other.topics.names & NUMBER_TOPICS for other in near)
            is_slight = has_amount or span.end - span.start <= 2 or line.index >= HEAD_LINES
            if is_named or not (is_slight or looks_like(cell).address or looks_like(cell).contact):
                yield span


def _codes_in(text: Span, source: Source) -> Iterator[Span]:
    for match in CODE.finditer(source.text, *text):
        if not any(map(str.isdigit, match[0])):
            continue
        label = RUN_ON_LABEL.match(match[0])
        span = Span(match.start() + (label.end() if label else 0), match.end())
        is_date = any(day.start <= span.start and span.end <= day.end for day in within(source.dates, span))
        numbers = within(source.numbers, span)
        is_amount = any((n.has_cents or n.percent) and n.start <= span.start and span.end <= n.end for n in numbers)
        is_time = re.search(r"\d:\d\d(?!\d)", source.text[max(0, span.start - 2) : span.end + 4]) and len(match[0]) < 3
        is_account = any(account.span.overlaps(span) for account in accounts(source))
        if not (is_date or is_amount or is_time or is_account):
            yield span


def _variants(seed: Span, source: Source) -> Iterator[Span]:
    ends = [seed.end]
    while len(ends) < MAX_PARTS and (end := end_of_further_part(Span(seed.start, ends[-1]), source)):
        ends.append(end)
    earlier = start_of_earlier_part(seed, source)
    for start in [seed.start] if earlier is None else [seed.start, earlier]:
        yield from (Span(start, end) for end in ends)


def _features(span: Span, labels: Labels) -> Features:
    source = labels.source
    cell, text = cell_at(source, span.start), source[span]
    features = {"any": 1.0} | caption_features(span, source) | place_features(span, labels)
    features |= step("length", len(bare(text)), (1, 2, 4, 7, 12, 20))
    features |= _by_title(cell, labels)
    features |= flags(
        may_go_on=may_go_on(span, source),
        starts_late=start_of_earlier_part(span, source) is not None,
        in_parts=" " in text,
        digits_only=text.isdigit(),
        starts_with_letters=re.match(r"[A-Z]{1,5}[ /-]?\d", text),
        starts_with_a_word=re.match(r"[^\W\d]{2,} ", text) and "invoice" in cell.topics.names and cell.text.isupper(),
        has_separator=re.search(r"\w ?[/-] ?\w", text),
        has_lower_case=re.search(r"[a-z]{3}", text),
        has_zeros=re.search(r"(?<!\d)00", text),
        holds_the_year=any(year in text and year != text for year in _years(source)),
        is_a_year=text in _years(source),
        is_a_version=re.fullmatch(r"\d\.\d", text),
        counts_pages=len(text) <= 2 and PAGE_COUNT.search(source.text, max(0, span.start - 8), span.end + 8),
        in_address=looks_like(cell).address,
        in_contact=looks_like(cell).contact,
        in_party_block=blocks_of(labels).side(span.start),
        large=cell.height > 1.25 * usual_height(source),
        date_in_line=within(source.dates, cell.line),
        date_below=cell.below and within(source.dates, cell.below.line),
    )
    return features


def _by_title(cell: Cell, labels: Labels) -> Features:
    """A credit note prints the number of the invoice that it corrects, often under the clearer label."""
    titles = _title_lines(labels)
    features = step("lines_from_title", min(abs(cell.line.index - at) for at in titles), (0, 1, 3)) if titles else {}
    if is_correction(labels.source):
        near = (other for other in (cell, cell.left, cell.above) if other)
        is_its_own = any(pattern("corrections").search(other.folded) for other in near)
        features["correction:own_caption" if is_its_own else "correction:other_caption"] = 1.0
    return features


@remembered
def _title_lines(labels: Labels) -> list[int]:
    """The lines with a short cell that names the document."""
    source = labels.source
    lines = []
    for line in heads_and_feet(source, HEAD_LINES, 1, pages=1):
        cells = (cell_at(source, span.start) for span in line.cells if span.end - span.start < 40)
        if any(cell.topics.names & {"invoice", "receipt"} and "date" not in cell.topics.names for cell in cells):
            lines.append(line.index)
    return lines[:2]


@remembered
def _years(source: Source) -> set[str]:
    return {str(printed.readings(None)[0].year) for printed in source.dates[:10]}
