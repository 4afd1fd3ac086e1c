"""The days on which a contract starts and ends."""

import re
from collections.abc import Iterator

from review.extraction.engines.local.contract.choosing import CONVINCING, EXPLICIT, PLAUSIBLE, Candidate
from review.extraction.engines.local.contract.sentences import Text
from review.extraction.page.source import Span

CUE_REACH = 90
LETTERHEAD_LINES = 20
# What may stand between a cue and its date: small words, punctuation, a time of day, "(a)".
LEAD = r"(?:[\s,:\"()_-]|<fillers>|\([a-z]{1,3}\)|\d\d?:\d\d(?: ?[ap]\.?m\.?)?){0,24}$"
NAMED = r"[\s,]{0,3}\([^()\"]{0,40}\"?<%s>[\s\",.]{0,3}\)"
SECTION_NUMBER = re.compile(r"\d\d?\. ?\d\d?\. ?\d\d?")


def starts(text: Text) -> Iterator[Candidate]:
    """The day on which it takes effect counts for more than the day on which it is made or signed."""
    dates = list(_dates(text))
    signed = [(span, day) for span, day in dates if _is_signed(span, text)]
    for index, (span, day) in enumerate(dates):
        if not _follows("ends", span, text):
            opens_range = index + 1 < len(dates) and _is_range(span, dates[index + 1][0], text)
            yield Candidate(span, day, _start_score(span, text, opens_range))
    if signed:  # It binds once the last party has signed.
        span, day = max(signed, key=lambda found: found[1])
        yield Candidate(span, day, CONVINCING if len({day for _, day in signed}) == 1 and len(dates) < 3 else 1.8)


def ends(text: Text) -> Iterator[Candidate]:
    previous = None
    for span, day in _dates(text):
        closes_range = previous is not None and _is_range(previous, span, text)
        previous = span
        if text.at(NAMED % "end_names", span.end) and not _follows("starts", span, text):
            yield Candidate(span, day, EXPLICIT)
        elif (closes_range or _follows("ends", span, text)) and not _is_of_another(span, text):
            lead = text.before(span, 300)
            score = 1.5 * text.is_under("term_headings", span)
            if text.search("<this_contract>", lead):
                score += CONVINCING if not closes_range or text.search("<lasts>|<starts>", lead) else 0
            elif text.search("<starts>", lead):  # Some period ends here, and it may be the contract's.
                score = max(score, PLAUSIBLE)
            yield Candidate(span, day, score - 2 * bool(text.search("<side_matters>|<renewal>", lead)))
        elif _may_end(span, text):
            yield Candidate(span, day, PLAUSIBLE)


def _may_end(span: Span, text: Text) -> bool:
    """Under the heading for the term, after a word for ending, but in a phrasing that is not known here."""
    is_start = _follows("starts", span, text) or _follows("made", span, text)
    return not is_start and text.is_under("term_headings", span) and bool(text.search("<ends>", text.before(span, 60)))


def _dates(text: Text) -> Iterator[tuple[Span, str]]:
    source = text.source
    for printed in source.dates:
        if text.language != "en" or not SECTION_NUMBER.fullmatch(source[printed]):
            days = printed.readings(source.conventions_at(printed.start).date_order)
            yield Span(printed.start, printed.end), days[0].isoformat()


def _follows(topic: str, span: Span, text: Text) -> re.Match[str] | None:
    return text.search(f"<{topic}>{LEAD}", Span(max(0, span.start - CUE_REACH), span.start))


def _is_range(first: Span, second: Span, text: Text) -> bool:
    between = text.at(r"[\s,]*(?:<range_to>|<ends>)(?:\s|<fillers>)*", first.end)
    return bool(between and between.end() >= second.start)


def _start_score(span: Span, text: Text, opens_range: bool) -> float:
    in_opening = span.start < text.opening.end
    is_own = bool(text.search("<this_contract>", text.before(span, 300))) or text.is_under("term_headings", span)
    penalty = 2.5 * _is_of_another(span, text)
    if text.at(NAMED % "start_names", span.end):
        return EXPLICIT + 1 + in_opening - penalty
    if text.search(r"\"<start_names>\"" + LEAD, text.before(span, CUE_REACH)):
        return EXPLICIT + 1
    if _follows("starts", span, text) or opens_range:
        aside = not in_opening and bool(text.search("<side_matters>|<renewal>", text.before(span, 200)))
        return (EXPLICIT if is_own or (in_opening and not opens_range) else 1.2) - penalty - 2.5 * aside
    if _follows("made", span, text):
        return (3.9 if in_opening else CONVINCING if span.overlaps(text.closing) else 0) - 1.5 * penalty
    if _heads_a_letter(span, text):
        return CONVINCING
    return PLAUSIBLE + is_own - penalty if in_opening else 0


def _is_of_another(span: Span, text: Text) -> bool:
    """As in "the Supply Agreement dated 1 April 2017", but not "this amendment to it is made on"."""
    lead = text.before(span, 350)
    is_stated = text.search(rf"<is_made>\s+(?:<made>|<starts>){LEAD}", lead)
    return bool(text.search("<other_contract>", lead)) and not (is_stated and not text.search("<recitals>", lead))


def _stands_alone(span: Span, text: Text) -> bool:
    """On a line of its own, after a label or a town at most."""
    line = text.source.line_at(span.start)
    lead, rest = text.folded[line.start : span.start], text.folded[span.end : line.end]
    is_dateline = re.fullmatch(r"(?:[^\d,:]{2,40}, ?(?:\w{1,3} )?)?", lead) or text.search(
        f"<dated>{LEAD}", Span(line.start, span.start)
    )
    return bool(is_dateline) and len(lead) < 50 and not rest.strip(" .")


def _heads_a_letter(span: Span, text: Text) -> bool:
    return text.source.line_at(span.start).index < LETTERHEAD_LINES and _stands_alone(span, text)


def _is_signed(span: Span, text: Text) -> bool:
    is_dated = span.overlaps(text.closing) and (_follows("dated", span, text) or _stands_alone(span, text))
    return bool(is_dated) and not _is_of_another(span, text)
