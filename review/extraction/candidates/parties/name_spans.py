"""Finds every stretch of text that could be the name of a business or a person."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from review.extraction.candidates.parties.blocks import blocks_of
from review.extraction.candidates.parties.shapes import REGISTRATION_NUMBER, is_address, looks_like
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import Cell, cell_at, cells_of, heads_and_feet, printed_pages
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span, within
from review.extraction.text.business_names import has_legal_form, legal_forms_in
from review.extraction.text.folding import fold, tokens
from review.extraction.text.languages import any_of, pattern, words
from review.extraction.text.topics import topics_of

# Any text this near to the top or the bottom may be a name. Further in, it needs a legal form or a heading.
HEAD_LINES, FOOT_LINES = 22, 10
LINES_SEARCHED = 120
MAX_NAMES = 90
MAX_WORDS = 12
# In characters: how far before a name the words that introduce it may start.
WORDS_BEFORE = 40
# What parts the items of one line, as in a footer or over a letter's window.
SEPARATOR = re.compile(r" ?[|·•●▪]+ ?| [–—/-] |: ?|; |\. (?=[A-ZÀ-Þ][a-zà-ÿ]{4})(?<=[a-zà-ÿ]{5}\. )")
NUMBER_AFTER_A_NAME = re.compile(rf" ?(?:{REGISTRATION_NUMBER.pattern}|# ?\d+)$")
MAIL_ADDRESS = re.compile(r"[^\s@]+@\S+")
WORD = re.compile(r"\S+")


class Name(NamedTuple):
    """It has two spans where it runs over two lines."""

    spans: tuple[Span, ...]
    text: str
    has_legal_form: bool


@remembered
def names_on(labels: Labels) -> list[Name]:
    source = labels.source
    found: dict[tuple[Span, ...], Name] = {}
    for cell, is_prominent in _cells(labels):
        for name in _names_in(cell):
            if name.has_legal_form or (is_prominent and _may_be_a_name(name)) or is_introduced(name, source):
                found[name.spans] = name
    names = list(islice(found.values(), MAX_NAMES))
    names = [name for name in names if not _is_a_third_party(name, source)]
    return names + list(_wrapped(names, labels))


def _is_a_third_party(name: Name, source: Source) -> bool:
    """Words before it say that it made the program, certified the invoice, or carried or insured the goods."""
    start = name.spans[0].start
    before = max(source.cell_at(start).start, start - WORDS_BEFORE)
    return start > before and bool(_third_party().search(source.folded, before, start))


@cache
def _third_party() -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{any_of(words('third_parties'))})[ :]*$")


def _cells(labels: Labels) -> Iterator[tuple[Cell, bool]]:
    """Each with whether it stands where names usually do."""
    source, blocks = labels.source, blocks_of(labels)
    pages = printed_pages(source)
    prominent = {line.index for page in pages[:1] for line in page[:HEAD_LINES]}
    prominent |= {line.index for page in pages[:1] + pages[-1:] for line in page[-FOOT_LINES:]}
    for line in heads_and_feet(source, LINES_SEARCHED, FOOT_LINES):
        if labels.is_header(line.index):
            continue
        for cell in cells_of(source, line):
            is_priced = any(number.has_cents for number in within(source.numbers, Span(cell.span.start, line.end)))
            is_placed = line.index in prominent or blocks.block_at(cell.span.start) is not None
            if not is_placed and not _may_hold_a_name(cell):
                continue
            yield cell, is_placed and not (is_priced and line.index > 3 and not _is_over_an_address(cell))


def _may_hold_a_name(cell: Cell) -> bool:
    return len(cell.text) > 5 and (has_legal_form(cell.text) or bool(pattern("operators").search(cell.folded)))


def _may_be_a_name(name: Name) -> bool:
    """Rules out what is plainly something else, which halves the work. A trade alone may be a name's second line."""
    topics = topics_of(name.text)
    if not topics.unknown_words and not topics.names & {"trades", "professions"}:
        return False
    has_digits = any(map(str.isdigit, name.text))
    return not (has_digits and (is_address(fold(name.text)) or topics.names - {"trades", "number"}))


def _is_over_an_address(cell: Cell) -> bool:
    return any(looks_like(under).address for under in cell.block_below[:2])


def _names_in(cell: Cell) -> Iterator[Name]:
    source, start = cell.source, cell.span.start
    end_of_text = start + len(cell.text)
    if whole := _with_its_trade(cell):
        yield whole
        return
    for separator in [*SEPARATOR.finditer(source.text, start, end_of_text), None]:
        item = Span(start, separator.start() if separator else end_of_text)
        is_label = separator is not None and separator[0].startswith(":")
        for name in _names_in_item(item, source):
            # A legal notice may run on into a label, as in "Alba, S.A. Tomo 12. Domicilio:".
            if name.has_legal_form or not is_label:
                yield name
        start = separator.end() if separator else start


def _with_its_trade(cell: Cell) -> Name | None:
    """A Portuguese company's name has a dash before its trade: "Quinta do Vale - Vinhos, S.A."."""
    first, dash, rest = cell.text.partition(" - ")
    if not dash or cell.source.conventions.language != "pt" or cell.has_digits or ":" in first:
        return None
    ends_in_legal_form = any(end == len(rest) for _, end in legal_forms_in(rest))
    if not ends_in_legal_form or has_legal_form(first) or not topics_of(first).unknown_words:
        return None
    return Name((cell.span,), cell.text, has_legal_form=True)


def _names_in_item(item: Span, source: Source) -> Iterator[Name]:
    """Up to a legal form, if there is one. Otherwise the whole item, less what leads up to a name or follows it."""
    text = source[item]
    if not re.search(r"[^\W\d]\W?[^\W\d]", text) or MAIL_ADDRESS.fullmatch(text):
        return
    forms = list(legal_forms_in(text))
    lead = _lead().match(fold(text))
    start = lead.end() if lead else 0
    if text.startswith("(") and re.search(r"\) +\w", text):
        start = 0  # As in "(Leeds) Ltd", under the name's first line.
    last_form = next((form for form in _merged(forms) if form[0] > start), None)
    if last_form:
        start, end = _start_before_form(text, start, last_form[0]), last_form[1]
    else:
        end = _end_without_details(text, start)
    while end > start and text[end - 1] in " ,;*-=!":
        end -= 1
    is_legal = last_form is not None or bool(pattern("leading_legal_forms").match(fold(text), start))
    if _is_wordy_enough(text[start:end], is_legal):
        yield Name((Span(item.start + start, item.start + end),), text[start:end], is_legal)


@cache
def _lead() -> re.Pattern[str]:
    """Such as "Operated by", "Welcome to" or "© 2026"."""
    introductions = any_of(words("operators") | words("third_parties"))
    return re.compile(rf"(?:.*?(?<![^\W\d])(?:{introductions})(?![^\W\d])|#\d+|.*©[ \d-]*)?[\W_]*")


def is_introduced(name: Name, source: Source) -> bool:
    start = name.spans[0].start
    before = max(source.line_at(start).start, start - WORDS_BEFORE)
    return bool(pattern("operators").search(source.folded, before, start))


def _merged(forms: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """In "Co., Ltd." two forms are one."""
    merged: list[tuple[int, int]] = []
    for start, end in forms:
        if merged and start - merged[-1][1] <= 2:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


def _start_before_form(text: str, start: int, form: int) -> int:
    """In a sentence, the name is the capitalised words before its legal form."""
    before = list(WORD.finditer(text, start, form))
    is_plain = [word[0].islower() and fold(word[0]) not in words("name_joiners") for word in before]
    if sum(is_plain) < 3 and len(before) <= MAX_WORDS - 3:
        return start
    last_plain = max((index for index, plain in enumerate(is_plain[:-1]) if plain), default=-1)
    return next((word.start() for word in before[last_plain + 1 :] if not word[0].islower()), before[-1].start())


def _end_without_details(text: str, start: int) -> int:
    """Without an address, a registration or a branch's number after the name."""
    folded = fold(text)
    comma = folded.find(", ", start)
    if comma > start and is_address(folded[comma + 2 :]) and not is_address(folded[start:comma]):
        return comma
    details = NUMBER_AFTER_A_NAME.search(folded, start + 1)
    registration = pattern("registrations").search(folded, start + 4)
    return min([len(text), *(found.start() for found in (details, registration) if found)])


def _is_wordy_enough(text: str, is_legal: bool) -> bool:
    letters = sum(map(str.isalpha, text))
    parts = text.split()
    plain_words = sum(word.islower() and len(word) > 3 for word in parts)
    return letters >= 2 and 2 * letters >= len(text) and len(parts) <= MAX_WORDS and (is_legal or plain_words <= 3)


def _wrapped(names: list[Name], labels: Labels) -> Iterator[Name]:
    """Two names, one right under the other, may be one."""
    source = labels.source
    headings = [Span(block.heading.span.start, block.heading.end) for block in blocks_of(labels).all]
    first_in_cell = {source.cell_at(name.spans[0].start): name for name in reversed(names)}
    for name in names:
        cell = cell_at(source, name.spans[0].start)
        under = cell.next
        rest = first_in_cell.get(under.span) if under else None
        if not under or not rest or re.search(r"\w", source.text[name.spans[0].end : cell.span.end]):
            continue
        if _is_complete(name, cell, headings) or _repeats(rest, name):
            continue
        if looks_like(cell).address or looks_like(under).address or looks_like(under).contact:
            continue
        # Over a whole legal name, larger letters are a logo.
        is_whole_below = rest.has_legal_form and topics_of(without_form(rest.text)).unknown_words > 0
        if (0.8 if is_whole_below else 0.35) < under.height / cell.height < 2:
            yield Name((*name.spans, *rest.spans), f"{name.text} {rest.text}", rest.has_legal_form)


def _is_complete(name: Name, cell: Cell, headings: list[Span]) -> bool:
    """A legal name, a party's heading and a title do not go on in the next line."""
    is_title = bool(cell.topics.names & {"invoice", "receipt"}) and not cell.topics.unknown_words
    return name.has_legal_form or is_title or any(heading.overlaps(name.spans[0]) for heading in headings)


def _repeats(lower: Name, upper: Name) -> bool:
    """No name has one of its words twice, so the two lines are a brand and its owner."""
    if fold(lower.text).startswith(fold(upper.text) + " "):
        return True
    return any(len(word) > 3 for word in set(tokens(lower.text)) & set(tokens(upper.text)))


def without_form(name: str) -> str:
    """What stands before its legal form."""
    return name[: min((start for start, _ in legal_forms_in(name)), default=len(name))]
