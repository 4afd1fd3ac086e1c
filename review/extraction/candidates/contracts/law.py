"""Candidates for the place whose law governs a contract, and not the one under whose law a party exists.

Each word for "law" in a sentence about governing is a clause. Its candidates are the places that stand near it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from review.extraction.candidates.contracts.sentences import Text
from review.extraction.candidates.surroundings import flags
from review.extraction.page.source import Span
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.printed.places import places_in

REACH = 110
# What joins "laws" to a place, as in "laws (other than those on conflicts) of the State of".
LINK = r"(?:[\s,:]|\([^()]{0,150}\)|<law_of>)*"
UNLISTED_PLACE = re.compile(r"[A-ZÀ-Ý][a-zà-ÿ]+(?: [A-ZÀ-Ý][a-zà-ÿ]+){0,2}")
# As in "incorporated under the", before "laws".
ORGANISED_UNDER = r"<organised>(?:\W+\w+){0,5}\W*$"
# What may stand between a place and the word for law, as in "Swiss substantive law".
BEFORE_LAW = r"\s+(?:<law_kinds>\s+)?"


def laws(text: Text) -> Iterator[Candidate]:
    for match in text.all("<law>"):
        word = Span(*match.span())
        is_headed = text.is_under("law_headings", word)
        if not is_headed and not text.search("<governs>", text.around(word)):
            continue
        is_ruled = _is_ruled(word, text)
        of_clause = flags(
            any=True,
            law_heading=is_headed,
            rules=is_ruled,
            this_contract=text.search("<this_contract>", text.around(word)),
            as_subject=text.is_about_the_contract(word),
            organised=not is_ruled and text.search(ORGANISED_UNDER, text.before(word, 70)),
        )
        for place in _named_places(word, text) or _guessed_places(word, text):
            yield replace(place, features={**of_clause, **place.features})


def has_clause(text: Text) -> bool:
    """Whether it names a law at all, perhaps in words that cannot be read here."""
    for match in text.all("<law>"):
        if text.is_under("law_headings", Span(match.end(), match.end() + 1)) and _is_ruled(Span(*match.span()), text):
            return True
    return False


def _is_ruled(law: Span, text: Text) -> bool:
    return bool(text.search("<rules>", Span(text.before(law, 160).start, text.after(law, 90).end)))


def _link_end(law: Span, text: Text) -> int:
    link = text.at(LINK, law.end)
    return link.end() if link else law.end


def _named_places(law: Span, text: Text) -> list[Candidate]:
    """The places that are linked to the word, as in "laws of Ohio" and "Swiss law", or merely follow it."""
    link_end = _link_end(law, text)
    window = text.before(law, 40).start, max(link_end + 40, text.after(law, REACH).end)
    places = list(places_in(text.folded, *window, text.language))
    has_state = not all(place.is_federation for place in places)
    candidates = []
    for place in places:
        is_linked = law.end <= place.start <= link_end or _stands_before(place.end, law, text)
        follows = place.start > law.end and text.source.text[place.start].isupper()
        if is_linked or follows:
            features = flags(linked=is_linked, federation_beside_state=place.is_federation and has_state)
            candidates.append(Candidate(place.name, (Span(place.start, place.end),), features))
    return candidates


def _stands_before(place_end: int, law: Span, text: Text) -> bool:
    gap = text.at(BEFORE_LAW, place_end)
    return gap is not None and gap.end() == law.start


def _guessed_places(law: Span, text: Text) -> list[Candidate]:
    """A linked name that is no known place, or else an earlier place: "made in Ohio and governed by its laws"."""
    link_end = _link_end(law, text)
    name = UNLISTED_PLACE.match(text.source.text, link_end)
    if name and link_end - law.end > len(" of"):
        return [Candidate(name[0], (Span(*name.span()),), flags(unlisted=True))]
    earlier = list(places_in(text.folded, *text.before(law, 2 * REACH), text.language))
    if not earlier:
        return []
    nearest = earlier[-1]
    return [Candidate(nearest.name, (Span(nearest.start, nearest.end),), flags(earlier=True))]
