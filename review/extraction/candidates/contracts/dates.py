"""Candidates for the days on which a contract starts and ends.

Every date in the text is a candidate for both. Its features are its cue, which is what the words next to it call it,
its settings, which say what its sentence is about, and each pair of the two. In "The previous agreement expired on
1 May 2020", the cue is `ends` and the setting is `another_contract`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from review.extraction.candidates.contracts.sentences import Text
from review.extraction.candidates.surroundings import flags
from review.extraction.page.analysis import remembered
from review.extraction.page.source import Source, Span
from review.extraction.scoring.scorer import Candidate, Features

# Characters that are searched before a date: for its cue, for what its sentence is about, and for side matters.
CUE_REACH = 90
SUBJECT_REACH = 300
ASIDE_REACH = 200
LETTERHEAD_LINES = 20
LONGEST_DATELINE = 50
# What may stand between a cue and its date: small words, punctuation, a time of day, "(a)".
LEAD = r"(?:[\s,:\"()_-]|<fillers>|\([a-z]{1,3}\)|\d\d?:\d\d(?: ?[ap]\.?m\.?)?){0,24}$"
# A name in brackets after a date, as in: 1 May 2026 (the "Effective Date")
NAMED = r"[\s,]{0,3}\([^()\"]{0,40}\"?<%s>[\s\",.]{0,3}\)"
SECTION_NUMBER = re.compile(r"\d\d?\. ?\d\d?\. ?\d\d?")
TOWN = re.compile(r"(?:[^\d,:]{2,40}, ?(?:\w{1,3} )?)?")


class Day(NamedTuple):
    span: Span
    value: str
    cue: str
    settings: Features


def starts(text: Text) -> Iterator[Candidate]:
    days = _days(text.source)
    last_signed = max((day.value for day in days if day.cue == "signed"), default=None)
    for day in days:
        is_outdated = day.cue == "signed" and day.value != last_signed
        yield _candidate(day._replace(cue="signed_earlier") if is_outdated else day)


def ends(text: Text) -> Iterator[Candidate]:
    return map(_candidate, _days(text.source))


def _candidate(day: Day) -> Candidate:
    pairs = {f"{day.cue}+{setting}": 1.0 for setting in day.settings}
    return Candidate(day.value, (day.span,), {"any": 1.0, f"cue:{day.cue}": 1.0, **day.settings, **pairs})


@remembered
def _days(source: Source) -> list[Day]:
    text = Text.of(source)
    printed = list(source.dates)
    if text.language == "en":  # There "2.1.10" is a section.
        printed = [each for each in printed if not SECTION_NUMBER.fullmatch(source[each])]
    spans = [Span(each.start, each.end) for each in printed]
    days = []
    for index, span in enumerate(spans):
        opens_range = index + 1 < len(spans) and _is_range(span, spans[index + 1], text)
        closes_range = index > 0 and _is_range(spans[index - 1], span, text)
        value = printed[index].readings(source.conventions_at(span.start).date_order)[0].isoformat()
        days.append(Day(span, value, _cue(span, text, opens_range, closes_range), _settings(span, text)))
    return days


def _cue(span: Span, text: Text, opens_range: bool, closes_range: bool) -> str:
    """The first cue that fits. "Effective until" is an end, so the words for ending come before those for starting."""
    follows_start = _follows("starts", span, text)
    if text.at(NAMED % "end_names", span.end) and not follows_start:
        return "named_end"
    if _follows("ends", span, text):
        return "ends"
    if closes_range:
        return "closes_range"
    if text.at(NAMED % "start_names", span.end):
        return "named_start"
    if text.search(r"\"<start_names>\"" + LEAD, text.before(span, CUE_REACH)):
        return "defined_start"
    if follows_start:
        return "starts"
    if opens_range:
        return "opens_range"
    return _weak_cue(span, text)


def _weak_cue(span: Span, text: Text) -> str:
    """For a date that the words next to it call neither a start nor an end."""
    if _is_signed(span, text):
        return "signed"
    if _follows("made", span, text):
        return "made"
    if text.source.line_at(span.start).index < LETTERHEAD_LINES and _stands_alone(span, text):
        return "dateline"
    return "near_an_end" if text.search("<ends>", text.before(span, 60)) else "none"


def _settings(span: Span, text: Text) -> Features:
    subject, near = text.before(span, SUBJECT_REACH), text.before(span, ASIDE_REACH)
    in_opening = span.start < text.opening.end
    return flags(
        opening=in_opening,
        closing=span.overlaps(text.closing) and not in_opening and text.is_signed,
        this_contract=text.search("<this_contract>", subject),
        as_subject=text.is_about_the_contract(span),
        term_heading=text.is_under("term_headings", span),
        another_contract=_is_of_another(span, text),
        side_matter=not in_opening and text.search("<side_matters>|<renewal>", near),
        has_begun=text.search("<starts>", Span(subject.start, max(subject.start, span.start - 20))),
    )


def _follows(topic: str, span: Span, text: Text) -> bool:
    return bool(text.search(f"<{topic}>{LEAD}", Span(max(0, span.start - CUE_REACH), span.start)))


def _is_range(first: Span, second: Span, text: Text) -> bool:
    between = text.at(r"[\s,]*(?:<range_to>|<ends>)(?:\s|<fillers>)*", first.end)
    return between is not None and between.end() >= second.start


def _is_of_another(span: Span, text: Text) -> bool:
    """Whether it dates another contract: "the Supply Agreement dated", but not "this amendment to it is made on"."""
    lead = text.before(span, SUBJECT_REACH + 50)
    if not text.search("<other_contract>", lead):
        return False
    is_stated = text.search(rf"<is_made>\s+(?:<made>|<starts>){LEAD}", lead)
    return not is_stated or bool(text.search("<recitals>", lead))


def _stands_alone(span: Span, text: Text) -> bool:
    """Whether the date is on a line of its own, after a label or a town at most."""
    line = text.source.line_at(span.start)
    lead = Span(line.start, span.start)
    following = text.folded[span.end : min(line.end, span.end + 9)]
    if lead.end - lead.start >= LONGEST_DATELINE or following.strip(" ."):
        return False
    return bool(TOWN.fullmatch(text.folded, *lead) or text.search(f"<dated>{LEAD}", lead))


def _is_signed(span: Span, text: Text) -> bool:
    if not span.overlaps(text.closing):
        return False
    return _stands_alone(span, text) or bool(text.search(r"<dated>\s?:[\s_]*$", text.before(span, 30)))
