"""What the page must show before a likely number or date is trusted.

The scorer only compares the candidates with each other. The one date on a page is likely whatever stands beside it,
and two values under labels of one field are a doubt even if the scorer has a favourite.
"""

from collections.abc import Iterable

from review.extraction.candidates.ranking import Ranking
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Field
from review.extraction.scoring.scorer import Candidate

TIGHT_LABELS = {"label:strong_tight", "label:weak_tight"}
OTHER_TOPICS = ("order", "delivery", "original", "register", "later", "period", "printing")
NO_NUMBER = {"is_a_year", "counts_pages", "is_a_version", "earlier_in_line:register"}
SIGNS_OF_AN_ISSUE_DATE = {
    "has_label",
    "with_time",
    "follows_number",
    "after_a_place",
    "alone_in_line",
    "only_day",
    "commonest",
    "caption:date",
    "caption:invoice",
    "caption:issue",
}
NAMED_AS_ITS_OWN = {"has_label", "follows_number", "after_a_place", "repeated", "caption:date", "caption:invoice"}
# The features that say that a value is about one of the other topics, by where the words for that topic stand.
CAPTIONED_OTHERWISE = {f"caption:{topic}" for topic in OTHER_TOPICS}
NAMED_OTHERWISE = CAPTIONED_OTHERWISE | {
    f"{place}:{topic}" for place in ("earlier_in_line", "heading_before") for topic in OTHER_TOPICS
}
UNDER_ANOTHER_TOPIC = {f"line_above:{topic}" for topic in OTHER_TOPICS}
IN_ANOTHERS_ROW = {"earlier_in_line:order", "earlier_in_line:delivery", "earlier_in_line:original"}
SURE_SIGNS_OF_AN_ISSUE_DATE = {*TIGHT_LABELS, "with_time", "follows_number"}
SIGNS_OF_ANOTHER_DATE = {*CAPTIONED_OTHERWISE, "caption:due", "strange_caption", "label_is_empty"}


def features_of(printings: Iterable[Candidate]) -> set[str]:
    """Those that at least one of the printings has."""
    features: set[str] = set()
    for printing in printings:
        features.update(printing.features)
    return features


def is_vouched_for(field: Field, value: str, ranking: Ranking) -> bool:
    if field.name not in {roles.INVOICE_NUMBER, roles.ISSUE_DATE}:
        return True
    printings = ranking.spellings_of(value)
    has_a_sign = _may_be_issue_date if field.name == roles.ISSUE_DATE else _may_be_number
    if not any(map(has_a_sign, printings)):
        return False
    others = _printed_elsewhere(printings, ranking)
    if _has_competitor(printings, others):
        return False
    if field.name == roles.ISSUE_DATE:
        return not _another_goes_with_the_number(printings, others)
    return not _is_a_cited_number(printings, others)


def _printed_elsewhere(printings: list[Candidate], ranking: Ranking) -> list[Candidate]:
    """The candidates that overlap none of the printings."""
    own_spans = [span for printing in printings for span in printing.spans]
    others = []
    for other in ranking.candidates:
        overlaps = any(span.overlaps(own) for span in other.spans for own in own_spans)
        if not overlaps and other not in printings:
            others.append(other)
    return others


def _another_goes_with_the_number(printings: list[Candidate], others: list[Candidate]) -> bool:
    """The date in "Invoice 17 of 31/03/26" has a better claim than one under a bare "Date"."""
    if features_of(printings) & {"label:strong_tight", "follows_number"}:
        return False
    for other in others:
        features = other.features.keys()
        is_claimed = features & {"other_label", "in_range", "caption:due"}
        if features >= {"follows_number", "caption_in_cell"} and not is_claimed:
            return True
    return False


def _is_a_cited_number(printings: list[Candidate], others: list[Candidate]) -> bool:
    """It stands as the last or the corrected invoice's, and the page has a number that could be its own."""
    if all("correction:other_caption" in each.features for each in printings):
        if any(each.features.keys() >= {"correction:own_caption", "has_label"} for each in others):
            return True
        own_captions = {"caption:invoice", "caption:number"}
    else:
        own_captions = {"caption:invoice"}
    if not all("line_above:original" in each.features for each in printings):
        return False
    return any(each.features.keys() & own_captions and not is_about_something_else(each) for each in others)


def _may_be_issue_date(candidate: Candidate) -> bool:
    features = candidate.features.keys()
    if features & IN_ANOTHERS_ROW and "caption_above" in features and "label:strong_tight" not in features:
        return False
    if features & SURE_SIGNS_OF_AN_ISSUE_DATE:
        return True
    if "caption:number" in features and "caption:date" not in features:
        return False  # It may be a number that looks like a date.
    return bool(features & SIGNS_OF_AN_ISSUE_DATE) and not features & SIGNS_OF_ANOTHER_DATE


def _may_be_number(candidate: Candidate) -> bool:
    """Not the year of "Invoice 2026", the page of "Invoice 1 of 1", "CFDI 4.0", or the register's "Folio 48"."""
    features = candidate.features.keys()
    return "label:strong_tight" in features or not features & NO_NUMBER


def _has_competitor(printings: list[Candidate], others: list[Candidate]) -> bool:
    """Whether another value has as good a claim.

    It has a label of the field and comes first, or has a till's time of day against a bare "Date", or is a date on a
    line of its own against one that no words name.
    """
    first = min(printing.spans[-1] for printing in printings)
    own = features_of(printings)
    is_clear = bool(own & {"label:strong_tight", "with_time"})
    is_unnamed = own.isdisjoint(NAMED_AS_ITS_OWN)
    for other in others:
        if is_about_something_else(other):
            continue
        if is_unnamed and "alone_in_line" in other.features:
            return True
        if not is_clear and _has_time_of_day(other):
            return True
        if other.spans[-1] < first and _is_labelled_alike(other, is_own_clear=is_clear):
            return True
    return False


def _has_time_of_day(candidate: Candidate) -> bool:
    return "with_time" in candidate.features and "implausible" not in candidate.features


def _is_labelled_alike(other: Candidate, *, is_own_clear: bool) -> bool:
    """Whether it has a tight label of the field. Against a clear value, the "No. 12" of an address does not count."""
    features = other.features.keys()
    if is_own_clear and features >= {"in_address", "label:weak_tight"}:
        return False
    return bool(features & TIGHT_LABELS) and not features & NO_NUMBER


def is_about_something_else(candidate: Candidate) -> bool:
    """By the words before or over it. A clear label of the field gives way only to what heads it."""
    features = candidate.features.keys()
    if features & NAMED_OTHERWISE:
        return True
    if features & {"after_total", "later_page"} and features & UNDER_ANOTHER_TOPIC:
        return True
    return "in_rows" in features and "label:strong_tight" not in features
