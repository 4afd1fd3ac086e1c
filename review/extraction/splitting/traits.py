"""What one page shows of the document that it belongs to."""

import json
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from reservo_site.core.reading import Page, Reading
from review.extraction.doctypes.schema import built_in
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import Source
from review.extraction.text.folding import bare, fold
from review.extraction.text.languages import any_of, pattern

# The lines in which a page names its issuer and its title, and those in which it counts its pages without a word.
LETTERHEAD_LINES = 4
TITLE_LINES = 15
ADDRESS_LINES = 8
MARGIN_LINES = 2
ROLL_COLUMNS = 60
TIME_OF_DAY = re.compile(r"(?<![\d:])[012]?\d ?: ?[0-5]\d(?!\d)")
WORDS_IN_A_TITLE = 6
WORDS_IN_A_SENTENCE = 10
NAME_WORD = re.compile(r"[^\W\d_]{4,}")
BARE_COUNTER = re.compile(r"(\d{1,2}) ?/ ?(\d{1,2})")
NUMBER = r"([a-z]{0,5}[-/]?\d[\w./-]{2,})"
# After a title: a number sign and the number, or else nothing but the number.
NUMBER_IN_TITLE = re.compile(rf"[\s:.-]*(?:#|(?:no|nr|n|num|numero)\b)[\s:.]*{NUMBER}|[\s:.-]*{NUMBER}$")
# A title as long as this may end a compound, as "Rechnung" does in "Handelsrechnung".
SHORTEST_COMPOUND_TAIL = 7
DIGITS = re.compile(r"\d+")
SHORTEST_TAX_ID = 7
# The share of a page's words that must stand in sentences for it to be prose.
PROSE_SHARE = 0.75


class Counter(NamedTuple):
    """As in "Page 2 of 3". `last` is 0 where it is not printed."""

    page: int
    last: int


@dataclass(frozen=True)
class Traits:
    """What a page is compared by. Its text and its numbers are bare: letters and digits only."""

    page: int
    is_scan: bool
    # Its shorter and its longer side.
    size: tuple[float, float]
    text: str
    counter: Counter | None
    # The document's own number, by a label or in its title.
    numbers: frozenset[str]
    totals: frozenset[Decimal]
    # Every day that is printed, in each way that it can be read.
    days: frozenset[object]
    tax_ids: frozenset[str]
    # The words of its first line, and of its first few lines.
    name: frozenset[str]
    letterhead: frozenset[str]
    has_title: bool
    has_issue_date: bool
    has_amounts: bool
    # Near the top, where an issuer prints its own.
    has_address: bool
    is_till_roll: bool
    is_prose: bool
    says_continued: bool


def is_blank(page: Page) -> bool:
    """A page that could not be read may show anything."""
    return page.origin != "unread" and not page.pictures and len(bare(page.text)) < 3


def traits_of(page: Page) -> Traits:
    source = Source([Reading("", "", (replace(page, number=1),))])
    invoice = Labels.of(source, built_in("invoice"))
    receipt = Labels.of(source, built_in("receipt"))
    titles = _after_titles(source)
    numbers = _labelled_numbers(invoice, "invoice_number") or _labelled_numbers(receipt, "receipt_number")
    totals = (_totals(invoice) | _totals(receipt)) - {Decimal(0)}
    return Traits(
        page=page.number,
        is_scan=page.origin != "pdf" or page.by_scanner,
        size=(min(page.width, page.height), max(page.width, page.height)),
        text=bare(source.text),
        counter=_counter(source),
        numbers=numbers or _numbers_in(titles),
        totals=totals,
        days=frozenset(day for printed in source.dates for day in printed.by_order.values()),
        tax_ids=_tax_ids(invoice),
        name=_top_words(page, 1),
        letterhead=_top_words(page, LETTERHEAD_LINES),
        has_title=bool(titles),
        has_issue_date=bool(invoice.by_field["issue_date"]),
        has_amounts=bool(totals) or any(number.has_cents or number.currency for number in source.numbers),
        has_address=_has_address(source),
        is_till_roll=_is_till_roll(page),
        is_prose=_is_prose(source),
        says_continued=_continued().search(source.folded) is not None,
    )


@cache
def _words(topic: str) -> str:
    lists = json.loads((files(__package__) / "words.json").read_text("utf-8"))
    return any_of(frozenset(map(fold, lists[topic])))


@cache
def _title_words() -> frozenset[str]:
    return frozenset(fold(title) for name in ("invoice", "receipt") for title in built_in(name).titles)


@cache
def _title() -> re.Pattern[str]:
    tails = frozenset(title for title in _title_words() if len(title) >= SHORTEST_COMPOUND_TAIL)
    return re.compile(rf"(?:\b(?:{any_of(_title_words())})|{any_of(tails)})\b")


@cache
def _continued() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_words('continued')})\b")


@cache
def _worded_counter() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_words('page')})[.:]*\s*(\d{{1,3}})(?:\s*(?:/|{_words('of')})\s*(\d{{1,3}}))?(?![\w/])")


def _top_words(page: Page, lines: int) -> frozenset[str]:
    top = " ".join(line.text for line in page.lines[:lines])
    return frozenset(NAME_WORD.findall(fold(top))) - _title_words()


def _counter(source: Source) -> Counter | None:
    return _counter_in_words(source) or _counter_in_margin(source)


def _counter_in_words(source: Source) -> Counter | None:
    """A page number inside a sentence, as in "see page 2", is none."""
    for found in _worded_counter().finditer(source.folded):
        page, last = found.groups()
        if int(page) == 0:
            continue
        if last:
            return Counter(int(page), int(last))
        if source.cell_at(found.start()).start == found.start():
            return Counter(int(page), 0)
    return None


def _counter_in_margin(source: Source) -> Counter | None:
    """A cell such as "2/3" at the top or the foot."""
    for line in (*source.lines[:MARGIN_LINES], *source.lines[-MARGIN_LINES:]):
        for cell in line.cells:
            found = BARE_COUNTER.fullmatch(source[cell])
            if found and 0 < int(found[1]) <= int(found[2]):
                return Counter(int(found[1]), int(found[2]))
    return None


def _after_titles(source: Source) -> list[str]:
    """What follows each title near the top, in its cell."""
    rests = []
    for line in source.lines[:TITLE_LINES]:
        for cell in line.cells:
            text = source.folded[cell.start : cell.end]
            title = _title().search(text)
            if title and len(text.split()) <= WORDS_IN_A_TITLE and not pattern("references").search(text):
                rests.append(text[title.end() :])
    return rests


def _numbers_in(after_titles: list[str]) -> frozenset[str]:
    numbers = set()
    for text in after_titles:
        if found := NUMBER_IN_TITLE.match(text):
            numbers.add(bare(found[1] or found[2]))
    return frozenset(numbers)


def _labelled_numbers(labels: Labels, field: str) -> frozenset[str]:
    """The numbers under the field's clearest label. A credit note may have two: its own and its invoice's."""
    by_rank: dict[Rank, set[str]] = {}
    for found in labels.by_field[field]:
        text = str(found.value.readings[0])
        is_clear = found.rank.tight or found.rank is Rank.STRONG
        if is_clear and DIGITS.search(text):
            by_rank.setdefault(found.rank, set()).add(bare(text))
    return frozenset(by_rank[max(by_rank)]) if by_rank else frozenset()


def _totals(labels: Labels) -> frozenset[Decimal]:
    return frozenset(abs(Decimal(each.value.readings[0])) for each in labels.by_field["stated_total"])


def _tax_ids(labels: Labels) -> frozenset[str]:
    """Only their digits, since a country's prefix may be printed or not."""
    tax_ids = set()
    for found in labels.by_field["vendor_tax_id"]:
        digits = "".join(DIGITS.findall(bare(str(found.value.readings[0]))))
        if len(digits) >= SHORTEST_TAX_ID:
            tax_ids.add(digits)
    return frozenset(tax_ids)


def _has_address(source: Source) -> bool:
    top_lines = source.lines[:ADDRESS_LINES]
    if not top_lines:
        return False
    top = source.folded[: top_lines[-1].end]
    return any(pattern(topic).search(top) for topic in ("contacts", "streets"))


def _is_till_roll(page: Page) -> bool:
    """Its text is narrow, however wide the scanner's glass was, and it prints the time."""
    if not TIME_OF_DAY.search(page.text):
        return False
    words = [word for line in page.lines for word in line.words]
    letter_width = sum(word.box.x1 - word.box.x0 for word in words) / sum(len(word.text) for word in words)
    width = max(word.box.x1 for word in words) - min(word.box.x0 for word in words)
    return width <= ROLL_COLUMNS * letter_width


def _is_prose(source: Source) -> bool:
    sizes = [source[cell].count(" ") + 1 for line in source.lines for cell in line.cells]
    return sum(size for size in sizes if size >= WORDS_IN_A_SENTENCE) > PROSE_SHARE * sum(sizes)
