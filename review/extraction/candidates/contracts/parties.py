"""Candidates for who makes a contract. Each candidate is a whole list of names.

A list comes from a preamble, which is what follows a word such as "between". A name may stand at the preamble's start
and after each "and", comma or number. "between Elm Inc., a subsidiary of Oak LLC, and Yew Ltd" gives Elm and Yew, with
the feature `passes_over_a_company`. Letters have no preamble, so those who are introduced and sign make lists too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from review.extraction.candidates.contracts.names import Name, companies_in, name_at
from review.extraction.candidates.contracts.sentences import OPENING_LENGTH, Text
from review.extraction.candidates.contracts.signatures import block_headings, signing_companies, signing_for_themselves
from review.extraction.candidates.surroundings import flags
from review.extraction.page.source import Span, Spanned
from review.extraction.scoring.scorer import Candidate, Features
from review.extraction.text.folding import bare

LONGEST_PREAMBLE = 2500
LONGEST_DESCRIPTION = 700
PREAMBLES_TRIED = 6
PREAMBLE_CUE = r"<between>|(?P<side><sides>)|<party_fields>(?=[\s:]*\(?1[).]\s)"
ENUMERATOR = r"(?:\((?:\d|[a-z]|[ivx]{1,4})\)|\d[.)](?!\d))"
BEFORE_A_PARTY = rf"(?P<strong><also>|<sides>|;|\),|(?<!\S){ENUMERATOR})|[,\n:]"
# What may stand between the word that announces a party and its name.
APPROACH = rf"(?:[\s,:;_•*\"-]|{ENUMERATOR}|<sides>|<honorifics>(?:\.|(?=\s)))*"
BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\)){4,400}\)")
ALIAS = r"[\s,]{0,4}\((?:[^()\"]{0,90}\"|<describes>|<roles>)"
# Unlike a town in an address, which an alias may follow too.
DESCRIBED_AS_A_PARTY = r",\s<describes>[\s,]"
START_OF_A_NAME = re.compile(r"(?<![\w.])(?<![A-Z][a-z]) ?\b[A-ZÀ-Ý]")
# As in: Ann Lee (the "Executive")
CALLED_A_PERSON = r"[\s,]{0,3}\((?:the\s+)?\"?<persons>"
# The feature of a preamble with two or more parties and no flaw.
FLAWLESS = "flawless"


class Listed(NamedTuple):
    names: list[Name]
    flaws: Features


class _Slot(NamedTuple):
    """A place in a preamble where a party may be named."""

    offset: int
    # More than a comma or a line break leads to it, such as "and" or "(2)".
    is_announced: bool


def lists(text: Text) -> Iterator[Candidate]:
    """Each preamble that names several parties. Without one, the opening and the signers make a list."""
    signing = _distinct(signing_companies(text))
    all_signing = [*signing, *block_headings(text)]
    preambles = _preambles(text)
    complete = [preamble for preamble in preambles if len(preamble.names) > 1]
    for names, flaws in complete:
        features = {**flaws, "preamble": 1.0}
        if not flaws:
            features[FLAWLESS] = 1.0
        yield _candidate(names, all_signing, features)
    if complete:
        return
    if not preambles and len(signing) > 1:
        yield _candidate(signing, all_signing, flags(signers=True))
        return
    named = preambles[0].names if preambles else _introduced(text)
    if names := _completed(named, signing, text):
        yield _candidate(names, all_signing, flags(completed=True, alone=len(names) == 1))


def _preambles(text: Text) -> list[Listed]:
    """The first few lists in the opening, as far as they name anyone who is plainly a party."""
    preambles = []
    for cue in islice(_cues(text), PREAMBLES_TRIED):
        listed = _listed(cue, text)
        if any(_is_plainly_a_party(name, text) for name in listed.names):
            preambles.append(listed)
    return preambles


def _cues(text: Text) -> Iterator[Span]:
    """The words that start a preamble. Of "on the one hand" and "on the other hand", only the first does."""
    has_had_a_side = False
    for cue in text.all(PREAMBLE_CUE, Span(0, max(text.opening.end, OPENING_LENGTH))):
        if text.source.line_at(cue.start()).file > 0:  # An annex does not say who the contract's parties are.
            return
        is_first_half = text.at(r"\s+<also>\s+<between>", cue.end())  # As "made by" is in "made by and between".
        is_a_later_side = cue["side"] and has_had_a_side
        if not (is_first_half or is_a_later_side):
            yield Span(*cue.span())
        if cue["side"]:
            has_had_a_side = True


def _candidate(names: Sequence[Name], signing: Sequence[Name], features: Features) -> Candidate:
    """The value has a line for each name."""
    companies = [name for name in names if name.is_company]
    of_signers = flags(
        any=True,
        all_sign=signing and _are_among(companies, signing),
        another_signs=not _are_among(signing, names),
        more_than_two=len(names) > 2,
    )
    value = "\n".join(name.printed for name in names)
    return Candidate(value, tuple(name.span for name in names), {**features, **of_signers})


def names_in(candidate: Candidate) -> list[tuple[str, Span]]:
    return list(zip(candidate.value.split("\n"), candidate.spans, strict=True))


def list_key(value: str) -> frozenset[str]:
    return frozenset(bare(re.sub(r"(?i)^the\s", "", name)) for name in value.split("\n"))


def _completed(names: list[Name], signing: list[Name], text: Text) -> list[Name]:
    """A lone party is joined by whoever signs."""
    if len(names) < 2:
        names = _distinct([*names, *signing])
    if len(names) < 2:
        names = _distinct([*names, *islice(signing_for_themselves(text), 1)])
    return names


def _listed(cue: Span, text: Text) -> Listed:
    """The parties of the preamble that follows the cue, and what speaks against that list."""
    recitals = text.search("<recitals>", Span(cue.end, cue.end + LONGEST_PREAMBLE))
    preamble = Span(cue.end, recitals.start() if recitals else min(cue.end + LONGEST_PREAMBLE, len(text.folded)))
    printed, has_skipped = _names_in(preamble, text)
    names = _distinct(_principal(name, preamble, text) for name in printed)
    extent = Span(preamble.start, _list_end(names, preamble, text))
    companies = list(companies_in(extent, text))
    flaws = flags(
        of_another_contract=text.search("<other_contract>", text.before(cue, 200)),
        starts_with_no_name=not printed or printed[0].start != _approached(preamble.start, text),
        bare_name=not all(_is_plainly_a_party(name, text) for name in printed),
        skips_a_name=has_skipped,
        passes_over_a_company=not _are_among(companies, names),
        cuts_a_name=any(_is_inside(name.start, companies) for name in names),
        has_a_blank=text.search("_{4}|<unnamed>", extent),
    )
    return Listed(names, flaws)


def _names_in(preamble: Span, text: Text) -> tuple[list[Name], bool]:
    """The parties, and whether another name stands where a party could. What brackets hold only describes a party."""
    brackets = [Span(*match.span()) for match in BRACKETS.finditer(text.folded, *preamble)]
    names: list[Name] = []
    principals: list[Name] = []
    skipped: list[Name] = []
    for slot in _slots(preamble, text):
        offset = slot.offset
        if names and (offset < principals[-1].end or _is_inside(offset, brackets)):
            continue
        if offset > _list_end(principals, preamble, text):
            break
        name = _name_after(offset, text)
        if not name:
            continue
        if _is_a_party(name, slot, len(names), text):
            names.append(name)
            principals.append(_principal(name, preamble, text))
        elif names and _could_be_a_party(name, slot, principals[-1], text):
            skipped.append(name)
    return names, not _are_among(skipped, names + principals)


def _is_a_party(name: Name, slot: _Slot, parties_before: int, text: Text) -> bool:
    """A company always is. Anyone else must be announced and, after the first two parties, also be described."""
    if name.is_company:
        return True
    return slot.is_announced and (parties_before < 2 or _is_described(name, text))


def _could_be_a_party(name: Name, slot: _Slot, last_party: Name, text: Text) -> bool:
    """For a name that was not taken as one."""
    if not name.has_several_words:
        return False
    follows_a_party = slot.offset <= last_party.end + len(",")
    if slot.is_announced or follows_a_party:
        return True
    has_a_title = text.at(r"\s*<honorifics>", slot.offset)
    return bool(has_a_title or text.at(DESCRIBED_AS_A_PARTY, name.end))


def _is_inside(offset: int, spans: Iterable[Spanned]) -> bool:
    return any(span.start < offset < span.end for span in spans)


def _slots(preamble: Span, text: Text) -> Iterator[_Slot]:
    yield _Slot(preamble.start, is_announced=True)
    for match in text.all(BEFORE_A_PARTY, preamble):
        yield _Slot(match.end(), is_announced=bool(match["strong"]))


def _list_end(names: list[Name], preamble: Span, text: Text) -> int:
    """The list ends with the sentence that names the last party, unless it plainly goes on."""
    if not names:
        return min(preamble.end, preamble.start + 250)
    end = text.sentence_at(names[-1].end - 1).end
    continuations = [text.at(r"\s*(?:<also>|<sides>|\(\d\))", end)]
    if len(names) < 2:
        description = Span(names[-1].end, min(preamble.end, names[-1].end + LONGEST_DESCRIPTION))
        continuations.append(text.search(r"[)\n][\s,;]*<also>|<sides>", description))
    for continuation in filter(None, continuations):
        end = max(end, _approached(continuation.end(), text))
    return min(preamble.end, end)


def _approached(offset: int, text: Text) -> int:
    approach = text.at(APPROACH, offset)
    return approach.end() if approach else offset


def _name_after(offset: int, text: Text) -> Name | None:
    return name_at(_approached(offset, text), text)


def _is_described(name: Name, text: Text) -> bool:
    return bool(text.at(rf"{ALIAS}|\"?[\s,-]{{1,4}}<describes>", name.end))


def _is_plainly_a_party(name: Name, text: Text) -> bool:
    return name.is_company or _is_described(name, text)


def _principal(name: Name, preamble: Span, text: Text) -> Name:
    """A person who acts for a company is no party. The company is."""
    if name.is_company:
        return name
    description = Span(name.end, min(preamble.end, name.end + 400))
    if next_party := text.search(r"<sides>|\)[\s,]*<also>", description):
        description = Span(description.start, next_party.start())
    acts_for = text.search("<represents>", description)
    company = _name_after(acts_for.end(), text) if acts_for else None
    return company or name


def _introduced(text: Text) -> list[Name]:
    """The first two names in the opening that get an alias or a description, or else its first company."""
    opening = Span(0, min(max(text.opening.end, LONGEST_DESCRIPTION), OPENING_LENGTH))
    companies = list(companies_in(opening, text))
    found = [name for name in companies if _is_described(name, text)]
    for start in START_OF_A_NAME.finditer(text.source.text, *opening):
        name = name_at(start.end() - 1, text)
        if not name or not name.has_several_words:
            continue
        if not any(map(name.span.overlaps, found)) and text.at(CALLED_A_PERSON, name.end):
            found.append(name)
    if found:
        return _distinct(sorted(found))[:2]
    return [companies[0]] if companies else []


def _are_among(names: Iterable[Name], others: Sequence[Name]) -> bool:
    return all(_is_among(name, others) for name in names)


def _is_among(name: Name, others: Iterable[Name]) -> bool:
    return any(name.key in other.key or other.key in name.key for other in others)


def _distinct(names: Iterable[Name]) -> list[Name]:
    kept: list[Name] = []
    for name in names:
        if not any(_repeats(name, earlier) for earlier in kept):
            kept.append(name)
    return kept


def _repeats(name: Name, earlier: Name) -> bool:
    """A name that is part of an earlier one, or holds an earlier company's, is the same party."""
    return name.key in earlier.key or (earlier.is_company and earlier.key in name.key)
