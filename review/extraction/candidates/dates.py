"""The issue date and the due date, among all the dates that a document prints."""

import re
from collections import Counter
from datetime import date
from statistics import median

from reservo_site.core.reading import Box, Page
from review.extraction.candidates.by_label import has_empty_label
from review.extraction.candidates.document_numbers import document_numbers
from review.extraction.candidates.parties.name_relations import towns_in
from review.extraction.candidates.ranking import Ranking
from review.extraction.candidates.surroundings import (
    Features,
    caption_features,
    flags,
    label_features,
    label_of,
    on_tills_too,
    place_features,
    step,
)
from review.extraction.doctypes.schema import Field
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import cell_at
from review.extraction.page.labels.index import Labels
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, Span, within
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.folding import tokens

# From each end of a document. Those with a label of the field count wherever they stand.
MAX_DATES = 30
OLDEST_YEARS, NEWEST_YEARS = 30, 1
TIME_OF_DAY = re.compile(r"(?<![\d:])[012]?\d ?: ?[0-5]\d")
# "Valencia, a " and "Paris, le ".
AFTER_A_PLACE = re.compile(r"(?:[Ee]n |[A-ZÀ-Þ])[^\d:]{2,30}, ?(?:\w{1,3} )?")
WEB_ADDRESS = re.compile(r"(?:https?|file)://\S+/\S|about:blank")
# As a share of the page's height.
MARGIN = 0.04
RANGE = re.compile(r" {0,2}(?:-|to|al?|au|bis|t/m|hasta(?: el)?|through) {0,2}")


@remembered
def issue_dates(labels: Labels, name: str) -> Ranking:
    field, source = labels.doc_type.by_name[name], labels.source
    number = _document_number(labels)
    candidates = []
    for printed in _dates(field, labels):
        features = _features(field, printed, labels)
        if number:
            lines_apart = abs(source.line_at(printed.span.start).index - source.line_at(number.start).index)
            features |= step("lines_from_number", lines_apart, (0, 1, 3))
            features |= flags(follows_number=lines_apart == 0 and 0 < printed.span.start - number.end <= 12)
        candidates.append(_candidate(field, printed, on_tills_too(features, labels), labels))
    return Ranking("issue_date", candidates)


@remembered
def due_dates(labels: Labels, name: str) -> Ranking:
    field = labels.doc_type.by_name[name]
    issued = issue_dates(labels, "issue_date").best if "issue_date" in labels.doc_type.by_name else None
    candidates = []
    for printed in _dates(field, labels):
        features = _features(field, printed, labels)
        if issued:
            days = (_day(printed) - date.fromisoformat(issued.candidate.value)).days
            features |= step("days_after_issue", days, (-1, 0, 6, 125))
            features.pop("implausible", None)
            features |= flags(is_issue_date=printed.span in issued.candidate.spans)
        candidates.append(_candidate(field, printed, features, labels))
    return Ranking("due_date", candidates)


def is_plausible(day: date) -> bool:
    """Whether a document that arrives today can bear this date."""
    years_ago = (date.today() - day).days / 365
    return -NEWEST_YEARS <= years_ago <= OLDEST_YEARS


def _document_number(labels: Labels) -> Span | None:
    best = document_numbers(labels, "invoice_number").best if "invoice_number" in labels.doc_type.by_name else None
    return best.candidate.spans[-1] if best else None


def _candidate(field: Field, printed: Printed, features: Features, labels: Labels) -> Candidate:
    return Candidate(str(printed.readings[0]), (printed.span,), features, label_of(field, printed.span, labels))


def _day(printed: Printed) -> date:
    return date.fromisoformat(str(printed.readings[0]))


def _dates(field: Field, labels: Labels) -> list[Printed]:
    source = labels.source
    every = printed_values(field, Span(0, len(source.text)), source)
    labelled = [found.value for found in labels.by_field[field.name][:MAX_DATES]]
    by_place = {printed.span: printed for printed in (*every[:MAX_DATES], *every[-MAX_DATES:], *labelled)}
    spans = (span for span in sorted(by_place) if source.line_at(span.start).page.origin != "xml")
    return [by_place[span] for span in spans if not _is_a_browsers(span, source)]


def _is_a_browsers(span: Span, source: Source) -> bool:
    """A browser prints the day of printing in one margin of a web page, and the page's address in another."""
    line = source.line_at(span.start)
    if not line.page.has_image:
        return False
    in_margins = [each for each in (line.page.lines[0], line.page.lines[-1]) if _is_in_margin(each.box, line.page)]
    return line.line in in_margins and any(WEB_ADDRESS.search(each.text) for each in in_margins)


def _is_in_margin(box: Box, page: Page) -> bool:
    return box.bottom < MARGIN * page.height or box.top > (1 - MARGIN) * page.height


def _follows_a_place(span: Span, source: Source) -> bool:
    """As in a letter's dateline. The town may have a cell of its own."""
    cell = cell_at(source, span.start)
    if span.start > cell.span.start:
        return bool(AFTER_A_PLACE.fullmatch(source.text, cell.span.start, span.start))
    town = set(tokens(cell.left.text)) if cell.left else set()
    return bool(town) and town <= towns_in(source)


def _features(field: Field, printed: Printed, labels: Labels) -> Features:
    source, span = labels.source, printed.span
    features = {"any": 1.0} | label_features(field, span, labels) | place_features(span, labels)
    features |= _wording(source, span) | _among_dates(printed, source)
    has_clear_label = any(found.rank.tight for found in labels.by_field[field.name])
    features |= flags(label_is_empty=has_empty_label(labels, field.name))
    return features | flags(label_is_elsewhere=has_clear_label and "has_label" not in features)


@remembered
def _wording(source: Source, span: Span) -> Features:
    cell = cell_at(source, span.start)
    near = Span(max(cell.line.start, span.start - 40), min(cell.line.end, span.end + 40))
    neighbours = [other for other in within(source.dates, near) if other.start != span.start]
    between = (source.folded[min(span.end, other.end) : max(span.start, other.start)] for other in neighbours)
    return caption_features(span, source) | flags(
        with_time=TIME_OF_DAY.search(source[near]),
        after_a_place=_follows_a_place(span, source),
        in_range=any(map(RANGE.fullmatch, between)),
        beside_a_date=neighbours,
        beside_an_amount=any(number.has_cents for number in within(source.numbers, cell.line)),
        month_in_words=re.search(r"[^\W\d]{3}", source[span]),
        alone_in_line=span == (cell.line.start, cell.line.end),
    )


def _among_dates(printed: Printed, source: Source) -> Features:
    days, day = _days(source), _day(printed)
    usual = median(other.toordinal() for other in days.elements()) if days else day.toordinal()
    return flags(
        only_day=len(days) == 1,
        repeated=days[day] > 1,
        commonest=len(days) > 1 and days[day] > 1 and days[day] == max(days.values()),
        first_printed=source.dates[0].start == printed.span.start,
        earliest=len(days) > 1 and day == min(days),
        latest=len(days) > 1 and day == max(days),
        years_before_the_latest=bool(days) and (max(days) - day).days > 400,
        far_from_the_others=abs(day.toordinal() - usual) > 400,
        implausible=not is_plausible(day),
    )


@remembered
def _days(source: Source) -> Counter[date]:
    ends = source.dates[:MAX_DATES] + source.dates[MAX_DATES:][-MAX_DATES:]
    ends = [printed for printed in ends if source.line_at(printed.start).page.origin != "xml"]
    days = (printed.readings(source.conventions_at(printed.start).date_order)[0] for printed in ends)
    return Counter(filter(is_plausible, days))
