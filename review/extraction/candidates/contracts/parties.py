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
from review.extraction.page.source import Span
from review.extraction.scoring.scorer import Candidate, Features
from review.extraction.text.folding import bare

LONGEST_PREAMBLE = 2500
LONGEST_DESCRIPTION = 700
PREAMBLES_TRIED = 6
PREAMBLE_CUE = r"<between>|(?P<side><sides>)|<party_fields>(?=[\s:]*\(?1[).]\s)"
ENUMERATOR = r"(?:\((?:\d|[a-z]|[ivx]{1,4})\)|\d[.)](?!\d))"
# What may stand between the word that announces a party and its name.
APPROACH = rf"(?:[\s,:;_•*\"-]|{ENUMERATOR}|<sides>|<honorifics>(?:\.|(?=\s)))*"
BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\)){4,400}\)")
ALIAS = r"[\s,]{0,4}\((?:[^()\"]{0,90}\"|<describes>|<roles>)"
# Unlike a town in an address, which an alias may follow too.
DESCRIBED_AS_A_PARTY = r",\s<describes>[\s,]"
START_OF_A_NAME = re.compile(r"(?<![\w.])(?<![A-Z][a-z]) ?\b[A-ZÀ-Ý]")
# The feature of a preamble with two or more parties and no flaw.
FLAWLESS = "flawless"


class Listed(NamedTuple):
    names: list[Name]
    flaws: Features


def lists(text: Text) -> Iterator[Candidate]:
    signing = _distinct(signing_companies(text))
    all_signing = [*signing, *block_headings(text)]
    preambles = [_listed(cue, text) for cue in islice(_cues(text), PREAMBLES_TRIED)]
    preambles = [found for found in preambles if any(_is_plainly_a_party(name, text) for name in found.names)]
    for names, flaws in preambles:
        if len(names) > 1:
            yield _candidate(names, all_signing, {**flaws, "preamble": 1.0, **({} if flaws else {FLAWLESS: 1.0})})
    if any(len(found.names) > 1 for found in preambles):
        return
    if not preambles and len(signing) > 1:
        yield _candidate(signing, all_signing, flags(signers=True))
    elif names := _completed(preambles[0].names if preambles else _introduced(text), signing, text):
        yield _candidate(names, all_signing, flags(completed=True, alone=len(names) == 1))


def _cues(text: Text) -> Iterator[Span]:
    """Of "on the one hand" and "on the other hand", only the first can start a list."""
    has_had_a_side = False
    for cue in text.all(PREAMBLE_CUE, Span(0, max(text.opening.end, OPENING_LENGTH))):
        if text.source.line_at(cue.start()).file > 0:  # An annex does not say who the contract's parties are.
            return
        is_first_half = text.at(r"\s+<also>\s+<between>", cue.end())  # As "made by" is in "made by and between".
        if not is_first_half and not (cue["side"] and has_had_a_side):
            yield Span(*cue.span())
        has_had_a_side |= bool(cue["side"])


def _candidate(names: Sequence[Name], signing: Sequence[Name], features: Features) -> Candidate:
    """The value has a line for each name."""
    of_signers = flags(
        any=True,
        all_sign=all(_is_among(name, signing) for name in names if name.is_company) and signing,
        another_signs=not all(_is_among(signer, names) for signer in signing),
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
        passes_over_a_company=not all(_is_among(company, names) for company in companies),
        cuts_a_name=any(company.start < name.start < company.end for company in companies for name in names),
        has_a_blank=text.search("_{4}|<unnamed>", extent),
    )
    return Listed(names, flaws)


def _names_in(preamble: Span, text: Text) -> tuple[list[Name], bool]:
    """The parties, and whether another name stands where a party could.

    A name with no legal form counts only where more than a comma announces it. What brackets hold describes a party.
    """
    brackets = [Span(*match.span()) for match in BRACKETS.finditer(text.folded, *preamble)]
    names: list[Name] = []
    principals: list[Name] = []
    skipped: list[Name] = []
    for offset, is_announced in _slots(preamble, text):
        if names and (offset < principals[-1].end or any(span.start < offset < span.end for span in brackets)):
            continue
        if offset > _list_end(principals, preamble, text):
            break
        name = _name_after(offset, text)
        if not name:
            continue
        if name.is_company or (is_announced and (len(names) < 2 or _is_described(name, text))):
            names.append(name)
            principals.append(_principal(name, preamble, text))
        elif names and " " in name.printed:
            follows_a_party = offset <= principals[-1].end + len(",")
            has_a_title = text.at(r"\s*<honorifics>", offset)
            if is_announced or follows_a_party or has_a_title or text.at(DESCRIBED_AS_A_PARTY, name.end):
                skipped.append(name)
    return names, not all(_is_among(name, names + principals) for name in skipped)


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
    """The first two in the opening that get an alias or a description, or else its first company."""
    opening = Span(0, min(max(text.opening.end, LONGEST_DESCRIPTION), OPENING_LENGTH))
    found = [name for name in companies_in(opening, text) if _is_described(name, text)]
    for start in START_OF_A_NAME.finditer(text.source.text, *opening):
        name = name_at(start.end() - 1, text)
        if not name or " " not in name.printed or any(name.span.overlaps(other) for other in found):
            continue
        if text.at(r"[\s,]{0,3}\((?:the\s+)?\"?<persons>", name.end):
            found.append(name)
    return _distinct(sorted(found))[:2] or list(islice(companies_in(opening, text), 1))


def _is_among(name: Name, others: Iterable[Name]) -> bool:
    return any(name.key in other.key or other.key in name.key for other in others)


def _distinct(names: Iterable[Name]) -> list[Name]:
    """A name that is part of an earlier one, or holds an earlier company's, is the same party."""
    kept: list[Name] = []
    for name in names:
        if not any(name.key in other.key or (other.is_company and other.key in name.key) for other in kept):
            kept.append(name)
    return kept
