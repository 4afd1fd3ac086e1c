"""The place whose law governs a contract, and not the one under whose law a party exists."""

import re
from collections.abc import Iterator

from review.extraction.engines.local.contract.choosing import CONVINCING, PLAUSIBLE, Candidate
from review.extraction.engines.local.contract.sentences import Text
from review.extraction.page.source import Span
from review.extraction.text.printed.places import places_in

REACH = 110
UNLISTED_PLACE = re.compile(r"[A-ZÀ-Ý][a-zà-ÿ]+(?: [A-ZÀ-Ý][a-zà-ÿ]+){0,2}")


def laws(text: Text) -> Iterator[Candidate]:
    for law in text.all("<law>"):
        word = Span(*law.span())
        if text.search(r"<organised>(?:\W+\w+){0,5}\W*$", text.before(word, 70)) and not _is_ruled(word, text):
            continue
        governs, is_headed = text.search("<governs>", text.around(word)), text.is_under("law_headings", word)
        if governs or is_headed:
            is_own = text.search("<this_contract>", text.around(word))
            score = 1.5 + bool(is_own) + is_headed + 1.5 * _is_ruled(word, text)
            yield from (place._replace(score=place.score + score) for place in _places(word, text, score))


def has_clause(text: Text) -> bool:
    """Whether it names a law at all, perhaps in words that cannot be read here."""
    return any(
        text.is_under("law_headings", Span(m.end(), m.end() + 1)) and _is_ruled(Span(*m.span()), text)
        for m in text.all("<law>")
    )


def _is_ruled(law: Span, text: Text) -> bool:
    near = Span(text.before(law, 160).start, text.after(law, 90).end)
    return bool(text.search("<rules>", near))


def _places(law: Span, text: Text, score: float) -> Iterator[Candidate]:
    """Each with what its own wording adds to the clause's score."""
    link = text.at(r"(?:[\s,:]|\([^()]{0,150}\)|<law_of>)*", law.end)
    assert link  # It also matches nothing.
    window = text.before(law, 40).start, max(link.end() + 40, text.after(law, REACH).end)
    found = False
    for place in places_in(text.folded, *window, text.language):
        gap = text.at(r"\s+(?:<law_kinds>\s+)?", place.end)
        is_linked = law.end <= place.start <= link.end() or bool(gap and gap.end() == law.start)
        if is_linked or (place.start > law.end and text.source.text[place.start].isupper()):
            found = True
            yield Candidate(Span(place.start, place.end), place.name, -2 * place.is_federation - 1.6 * (not is_linked))
    name = UNLISTED_PLACE.match(text.source.text, link.end())
    if name and not found and link.end() - law.end > 3 and score > CONVINCING:
        yield Candidate(Span(*name.span()), name[0], PLAUSIBLE - score)
    elif not found and score > CONVINCING:  # "Made in Ohio and governed by its laws".
        for place in list(places_in(text.folded, *text.before(law, 2 * REACH), text.language))[-1:]:
            yield Candidate(Span(place.start, place.end), place.name, PLAUSIBLE - score)
