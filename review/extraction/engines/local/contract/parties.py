"""Who makes a contract: those whom the preamble lists or, in a letter, those who are introduced and sign."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from review.extraction.engines.local.contract.names import Name, companies_in, name_at
from review.extraction.engines.local.contract.sentences import OPENING_LENGTH, Text
from review.extraction.page.source import Span
from review.extraction.text.folding import bare

LONGEST_PREAMBLE = 2500
LONGEST_DESCRIPTION = 700
PREAMBLES_TRIED = 6
ENUMERATOR = r"(?:\((?:\d|[a-z]|[ivx]{1,4})\)|\d[.)](?!\d))"
# What may stand between the word that announces a party and its name.
APPROACH = rf"(?:[\s,:;_•*\"-]|{ENUMERATOR}|<sides>|<honorifics>(?:\.|(?=\s)))*"
BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\)){4,400}\)")
ALIAS = r"[\s,]{0,4}\((?:[^()\"]{0,90}\"|<describes>|<roles>)"


class Parties(NamedTuple):
    names: list[Name]
    sure: bool


def parties(text: Text) -> Parties:
    reach = Span(0, max(text.opening.end, OPENING_LENGTH))
    cues = islice(text.all(r"<between>|<sides>|<party_fields>(?=[\s:]*\(?1[).]\s)", reach), PREAMBLES_TRIED)
    listed = [_listed(cue, text) for cue in cues]
    listed = [found for found in listed if any(n.is_company or _is_described(n, text) for n in found.names)]
    best = max(listed, key=lambda found: (found.sure, min(len(found.names), 2)), default=None)
    if best and len(best.names) > 1:
        return best
    names = _distinct([*(best.names if best else ()), *([] if best else _introduced(text))])
    signing = _signing_companies(text)
    if not best and len(signing) > 1:
        return Parties(signing, False)
    if len(names) < 2:
        names = _distinct([*names, *signing])
    if len(names) < 2:
        names = _distinct([*names, *islice(_signing_for_themselves(text), 1)])
    return Parties(names, False)


def _listed(cue: re.Match[str], text: Text) -> Parties:
    """Those after "between". It is sure if each is plainly a party and no place in the list stays unexplained."""
    start = cue.end()
    recitals = text.search("<recitals>", Span(start, start + LONGEST_PREAMBLE))
    preamble = Span(start, recitals.start() if recitals else min(start + LONGEST_PREAMBLE, len(text.folded)))
    brackets = [Span(*match.span()) for match in BRACKETS.finditer(text.folded, *preamble)]
    names: list[Name] = []
    sure, end = not text.search("<other_contract>", text.before(Span(*cue.span()), 200)), preamble.end
    for offset, is_announced in _slots(preamble, text):
        if names and (offset < names[-1].end or any(b.start < offset < b.end for b in brackets)):
            continue
        if offset > (end := _list_end(names, preamble, text)):
            break
        name = _name_after(offset, text)
        if name and (name.is_company or (is_announced and (_is_described(name, text) or len(names) < 2))):
            sure = sure and (name.is_company or _is_described(name, text))
            names.append(_principal(name, preamble, text))
        elif offset == start:
            sure = False
    names, end = _distinct(names), _list_end(names, preamble, text)
    passed_over = any(
        not any(n.key in other.key or other.key in n.key for n in names)
        for other in companies_in(Span(start, end), text)
    )
    return Parties(
        names, sure and len(names) > 1 and not passed_over and not text.search("_{4}|<unnamed>", Span(start, end))
    )


def _slots(preamble: Span, text: Text) -> Iterator[tuple[int, bool]]:
    """Where a party may be named, and whether more than a comma announces it."""
    yield preamble.start, True
    for match in text.all(rf"(?P<strong><also>|<sides>|;|\),|(?<!\S){ENUMERATOR})|[,\n:]", preamble):
        yield match.end(), bool(match["strong"])


def _list_end(names: list[Name], preamble: Span, text: Text) -> int:
    """The list ends with the sentence that names the last party, unless it plainly goes on."""
    if not names:
        return min(preamble.end, preamble.start + 250)
    end = text.sentence_at(names[-1].end - 1).end
    reach = Span(names[-1].end, min(preamble.end, names[-1].end + LONGEST_DESCRIPTION))
    second = text.search(r"[)\n][\s,;]*<also>|<sides>", reach) if len(names) < 2 else None
    goes_on = text.at(r"\s*(?:<also>|<sides>|\(\d\))", end)
    for more in filter(None, (second, goes_on)):
        end = max(end, _approached(more.end(), text))
    return min(preamble.end, end)


def _approached(offset: int, text: Text) -> int:
    approach = text.at(APPROACH, offset)
    return approach.end() if approach else offset


def _name_after(offset: int, text: Text) -> Name | None:
    return name_at(_approached(offset, text), text)


def _is_described(name: Name, text: Text) -> bool:
    return bool(text.at(rf"{ALIAS}|\"?[\s,-]{{1,4}}<describes>", name.end))


def _principal(name: Name, preamble: Span, text: Text) -> Name:
    """A person who acts for a company is no party. The company is."""
    reach = Span(name.end, min(preamble.end, name.end + 400))
    following = text.search(r"<sides>|\)[\s,]*<also>", reach)
    acts = (
        None
        if name.is_company
        else text.search("<represents>", Span(reach.start, following.start() if following else reach.end))
    )
    return (acts and _name_after(acts.end(), text)) or name


def _introduced(text: Text) -> list[Name]:
    """Those in the opening that get an alias or a description."""
    opening = Span(0, min(max(text.opening.end, LONGEST_DESCRIPTION), OPENING_LENGTH))
    found = [name for name in companies_in(opening, text) if _is_described(name, text)]
    for word in re.compile(r"(?<![\w.])(?<![A-Z][a-z]) ?\b[A-ZÀ-Ý]").finditer(text.source.text, *opening):
        name = name_at(word.end() - 1, text)
        is_person = name and " " in name.printed and text.at(r"[\s,]{0,3}\((?:the\s+)?\"?<persons>", name.end)
        if name and is_person and not any(name.span.overlaps(other) for other in found):
            found.append(name)
    return _distinct(sorted(found))[:2] or list(islice(companies_in(opening, text), 1))


def _signing_companies(text: Text) -> list[Name]:
    """Those above a line to sign on. In the spelling of the body, where that names them too."""
    signing = [
        name
        for name in companies_in(text.closing, text)
        if text.search(r"(?<!\w)by\b|/s/|_{4}", Span(name.end, name.end + 120))
        and not text.search(r"(?:\bby:|<represents>)\s*$", Span(max(0, name.start - 30), name.start))
    ]
    earlier = companies_in(Span(0, min(text.closing.start, 2 * OPENING_LENGTH)), text)
    return _distinct([*(name for name in earlier if any(name.key in other.key for other in signing)), *signing])


def _signing_for_themselves(text: Text) -> Iterator[Name]:
    """Signers with no office after their name, the last one first."""
    marks = list(text.all(r"/s/\s*", text.closing))
    offices = [text.folded[max(0, m.start() - 60) : m.start()] for m in text.all(r",\s*<offices>", text.closing)]
    for mark, following in reversed(list(zip(marks, [*marks[1:], None], strict=False))):
        name = name_at(mark.end(), text)
        if not name or " " not in name.printed or any(bare(lead).endswith(name.key) for lead in offices):
            continue
        block = Span(mark.end(), following.start() if following else mark.end() + 120)
        signs_for_another = text.search(r"by:?\s*$", Span(max(0, mark.start() - 6), mark.start()))
        # Blocks that stand side by side are read across, so an office may be the neighbour's.
        if (len(marks) > 1 and not signs_for_another) or not text.search("<offices>", block):
            yield name


def _distinct(names: Iterable[Name]) -> list[Name]:
    """A name that is part of an earlier one, or holds one, is the same party."""
    kept: list[Name] = []
    for name in names:
        if not any(name.key in other.key or (other.key in name.key and other.is_company) for other in kept):
            kept.append(name)
    return kept
