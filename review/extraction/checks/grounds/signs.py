"""What the page must show before a likely number or date is trusted.

The scorer only compares the candidates with each other. The one date on a page is likely whatever stands beside it,
and two values under labels of one field are a doubt even if the scorer has a favourite.
"""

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


def is_vouched_for(field: Field, value: str, ranking: Ranking) -> bool:
    if field.name not in {roles.INVOICE_NUMBER, roles.ISSUE_DATE}:
        return True
    printings = ranking.spellings_of(value)
    has_a_sign = _may_be_issue_date if field.name == roles.ISSUE_DATE else _may_be_number
    if not any(map(has_a_sign, printings)) or _has_competitor(printings, ranking):
        return False
    others = [each for each in ranking.candidates if each not in printings and not _overlaps(each, printings)]
    if field.name == roles.ISSUE_DATE:
        return not _another_goes_with_the_number(printings, others)
    return not _is_a_cited_number(printings, others)


def _overlaps(other: Candidate, printings: list[Candidate]) -> bool:
    return any(span.overlaps(own) for span in other.spans for each in printings for own in each.spans)


def _another_goes_with_the_number(printings: list[Candidate], others: list[Candidate]) -> bool:
    """The date in "Invoice 17 of 31/03/26" has a better claim than one under a bare "Date"."""
    if any(each.features.keys() & {"label:strong_tight", "follows_number"} for each in printings):
        return False
    unclaimed = (each for each in others if not each.features.keys() & {"other_label", "in_range", "caption:due"})
    return any("follows_number" in each.features and "caption_in_cell" in each.features for each in unclaimed)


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
    is_in_anothers_row = any(f"earlier_in_line:{topic}" in features for topic in ("order", "delivery", "original"))
    if is_in_anothers_row and "caption_above" in features and "label:strong_tight" not in features:
        return False
    if features & {*TIGHT_LABELS, "with_time", "follows_number"}:
        return True
    if "caption:number" in features and "caption:date" not in features:
        return False  # It may be a number that looks like a date.
    is_another_date = "strange_caption" in features or any(
        f"caption:{topic}" in features for topic in ("due", *OTHER_TOPICS)
    )
    return bool(features & SIGNS_OF_AN_ISSUE_DATE) and not is_another_date and "label_is_empty" not in features


def _may_be_number(candidate: Candidate) -> bool:
    """Not the year of "Invoice 2026", the page of "Invoice 1 of 1", "CFDI 4.0", or the register's "Folio 48"."""
    features = candidate.features.keys()
    return "label:strong_tight" in features or not features & NO_NUMBER


def _has_competitor(printings: list[Candidate], ranking: Ranking) -> bool:
    """Whether another value has as good a claim.

    It has a label of the field and comes first, or has a till's time of day against a bare "Date", or is a date on a
    line of its own against one that no words name.
    """
    first = min(printing.spans[-1] for printing in printings)
    is_clear = any(printing.features.keys() & {"label:strong_tight", "with_time"} for printing in printings)
    is_unnamed = not any(printing.features.keys() & NAMED_AS_ITS_OWN for printing in printings)
    for other in ranking.candidates:
        if other in printings or _overlaps(other, printings) or is_about_something_else(other):
            continue
        is_a_house_number = is_clear and other.features.keys() >= {"in_address", "label:weak_tight"}
        comes_first = other.spans[-1] < first and other.features.keys() & TIGHT_LABELS and not is_a_house_number
        is_stamped = "with_time" in other.features and "implausible" not in other.features
        if is_unnamed and "alone_in_line" in other.features:
            return True
        if (comes_first and not other.features.keys() & NO_NUMBER) or (is_stamped and not is_clear):
            return True
    return False


def is_about_something_else(candidate: Candidate) -> bool:
    """By the words before or over it. A clear label of the field gives way only to what heads it."""
    features = candidate.features
    places = ["caption", "earlier_in_line", "heading_before"]
    if features.keys() & {"after_total", "later_page"}:
        places.append("line_above")
    is_named = any(f"{place}:{topic}" in features for place in places for topic in OTHER_TOPICS)
    return is_named or ("in_rows" in features and "label:strong_tight" not in features)
