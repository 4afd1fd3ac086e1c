"""The vendor's name and address. Few documents label them, so several weak signs are weighed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from review.extraction.doctypes.schema import Field
from review.extraction.engines.local import by_label
from review.extraction.engines.local.finds import Find, printed_lines, printed_under
from review.extraction.engines.local.invoice.parties import Parties, folded
from review.extraction.engines.local.names import (
    HOUSE_NUMBER,
    POSTCODE,
    is_address,
    is_boilerplate,
    is_contact,
    is_registration,
    legal_form,
    name_in,
    sender_in,
    starts_with_legal_form,
)
from review.extraction.engines.local.rows import WRAP_GAP, gap_between
from review.extraction.page.analysis import remembered
from review.extraction.page.labels import Labels
from review.extraction.page.rank import Rank
from review.extraction.page.source import Source, SourceLine, Span, within
from review.extraction.page.table_headers import is_aligned
from review.extraction.text.conventions import US_ADDRESS
from review.extraction.text.folding import bare, fold
from review.extraction.text.languages import any_of, pattern, words

LETTERHEAD_LINES = 14
MAX_NAMES = 40
MAX_ADDRESS_LINES = 7
LINES_IN_BLOCK = 6
TEXT_SEARCHED = 30_000
# What each sign is worth.
UNDER_OWN_LABEL, UNDER_HEADING, LEGAL_FORM, TRADE, OVER_DETAILS, IN_DOMAIN, MENTION = 20, 8, 3.5, 1.5, 2, 1.5, 0.5
OVER_IMPRINT, OVER_ATTENTION, SENDER_LINE = 1.5, -5, 4
BY_ORDER = (3, 2, 1.5, 1, 0.5)
ENOUGH, CLEAR_LEAD = 3, 1


class Name(NamedTuple):
    score: float
    # More than one where the name runs over two lines.
    cells: tuple[Span, ...]
    text: str
    # An address of its own stands right under it.
    has_address: bool = False


def names(field: Field, labels: Labels) -> list[Find]:
    ranked = ranked_names(labels)
    finds = []
    for name in ranked[:5]:
        others = (other for other in ranked if not _is_same_business(name, other, labels.source))
        leads = (name.score - other.score >= _lead_needed(name, other, labels.source) for other in others)
        sure = name.score >= ENOUGH and all(leads)
        # A name does not end in "&": the rest is on another line.
        sure = sure and fold(name.text).split()[-1] not in words("conjunctions")
        finds.append(Find(name.text, " ".join(labels.source[cell] for cell in name.cells), sure))
    return finds


def _lead_needed(name: Name, other: Name, source: Source) -> float:
    """One line higher does not decide between two companies, nor a legal form between a freelancer and a customer."""
    if (
        name.has_address
        and other.has_address
        and other.cells[0].start < source.line_at(name.cells[0].start).end
        and not legal_form().search(fold(other.text))
    ):
        return LEGAL_FORM + CLEAR_LEAD
    return CLEAR_LEAD * (1.5 if legal_form().search(fold(other.text)) else 1)


def _is_same_business(one: Name, other: Name, source: Source) -> bool:
    """A shop's sign stands right over its legal name."""
    shorter, longer = sorted((bare(one.text), bare(other.text)), key=len)
    apart = abs(source.line_at(one.cells[0].start).index - source.line_at(other.cells[0].start).index)
    if one.has_address and other.has_address:
        return shorter in longer
    only_one_is_legal = bool(legal_form().search(fold(one.text))) and not legal_form().search(fold(other.text))
    return shorter in longer or (only_one_is_legal and apart <= 3)


@remembered
def ranked_names(labels: Labels) -> list[Name]:
    best: dict[str, Name] = {}
    for name in sorted(_Names(labels).all(), key=lambda name: -name.score):
        best.setdefault(bare(name.text), name)
    return list(best.values())


class _Names:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.source, self.parties = labels, labels.source, Parties.of(labels)
        self.text = bare(self.source.text[:TEXT_SEARCHED])
        domains = re.findall(r"(?:@|www\.|//)(?:www\.)?([\w-]{4,})\.", self.source.folded[:TEXT_SEARCHED])
        self.domains = set(map(bare, domains))
        self.titles = frozenset(bare(title) for title in labels.doc_type.titles)

    def all(self) -> Iterator[Name]:
        yield from self._labelled()
        source, order, in_head = self.source, 0, True
        is_one_column = not any(len(line.cells) > 1 and is_aligned(line, source) for line in source.lines[:4])
        for line in (line for line in printed_lines(source) if line.start < TEXT_SEARCHED and order < MAX_NAMES):
            plain = folded(_whole(line), source)
            has_form = legal_form().search(plain)
            in_head = in_head and line.index < LETTERHEAD_LINES
            cells = (cell for cell in line.cells if (in_head or has_form) and self.parties.side(cell.start) >= 0)
            found = [name for cell in cells if (name := self._unlabelled(cell, in_head))]
            bonus = BY_ORDER[order] if in_head and order < len(BY_ORDER) else 0
            yield from (name._replace(score=name.score + bonus) for name in found)
            # On a till's roll, the letterhead's names end where its address starts.
            in_head = in_head and not (is_one_column and order and not has_form and is_address(plain))
            order += bool(found)

    def _labelled(self) -> Iterator[Name]:
        source = self.source
        for found in printed_under(self.labels, "vendor_name"):
            if found.rank is Rank.STRONG_TIGHT:
                yield Name(UNDER_OWN_LABEL, (found.value.span,), source[found.value.span])
        for heading, *cells in self.parties.vendor_blocks:
            inline = [
                Span(heading.start + colon.end(), heading.end) for colon in re.finditer(r": (?=\S)", source[heading])
            ]
            below = [c for c in cells if legal_form().search(folded(c, source)) or not self._is_title_or_sum(c)]
            if name := next(filter(None, map(self._named, self._unclaimed([*inline[:1], *below]))), None):
                yield name._replace(score=name.score + self._worth_of(heading, name, cells))

    def _is_title_or_sum(self, cell: Span) -> bool:
        is_sum = any(found.label.overlaps(cell) for found in self.labels.by_field["stated_total"])
        return is_sum or bare(self.source[cell]) in self.titles

    def _worth_of(self, heading: Span, name: Name, block: list[Span]) -> float:
        """ "Vendedor" also names the salesperson, who has neither a legal form nor an address."""
        texts = [folded(cell, self.source) for cell in block]
        is_business = legal_form().search(fold(name.text)) or any(is_address(t) or is_registration(t) for t in texts)
        is_person = not is_business and pattern("salespeople").match(self.source.folded, *heading)
        return UNDER_HEADING / 2 if is_person else UNDER_HEADING

    def _unclaimed(self, cells: list[Span]) -> Iterator[Span]:
        """Without what stands after a label such as "Number:". What follows "Name:" comes first."""
        source = self.source
        for cell in cells:
            before = source.folded[source.line_at(cell.start).start : cell.end]
            if label := re.search(rf"(?:^|  )(?:{any_of(words('name_labels'))}) *: *(?=\S+(?: \S+)*$)", before):
                yield Span(cell.end - len(before) + label.end(), cell.end)
        for index, cell in enumerate(cells):
            if not index or not source.text[: cell.start].endswith(":  "):
                yield cell

    def _named(self, cell: Span) -> Name | None:
        source = self.source
        if not (found := name_in(source[cell], folded(cell, source))):
            return None
        span = Span(cell.start + found[0], cell.start + found[1])
        plain = folded(span, source)
        is_legal = bool((form := legal_form().search(plain)) and (form.start() or starts_with_legal_form(plain)))
        if source.text.startswith("  :", cell.end) or not (is_legal or self._may_be_name(plain, cell)):
            return None
        key = bare(plain)
        score = LEGAL_FORM if is_legal else TRADE * bool(pattern("trades").search(plain))
        score += MENTION * min(self.text.count(key) - 1, 4) * (len(key) > 5)
        score += IN_DOMAIN * any(domain in key or (len(key) > 5 and key in domain) for domain in self.domains)
        score += OVER_DETAILS * self._is_over_details(cell, span) + self._by_block(cell)
        under = _next_in_column(cell, source)
        has_address = bool(under and is_address(folded(under, source)))
        return Name(score + SENDER_LINE * bool(sender_in(folded(cell, source))), (span,), source[span], has_address)

    def _by_block(self, cell: Span) -> float:
        """Under the customer stands a contact person. Under the vendor, how to reach it and where it is registered."""
        source = self.source
        line = source.line_at(cell.start)
        if not is_aligned(line, source) or line.page.origin == "ocr":
            return 0
        block: list[str] = []
        under: Span | None = cell
        while len(block) < LINES_IN_BLOCK and under and (under := source.cell_below(under, by_label.PARAGRAPH_REACH)):
            block.append(folded(under, source))
        if block and pattern("attention").match(block[0]):
            return OVER_ATTENTION
        is_address_first = bool(block) and is_address(block[0])
        return OVER_IMPRINT * (is_address_first and any(is_contact(t) or pattern("imprint").match(t) for t in block))

    def _may_be_name(self, plain: str, cell: Span) -> bool:
        """Not a place, nor a trade alone, such as "Bistro & Cafe"."""
        own_words = pattern("trades").sub("", plain)
        is_place = is_address(plain) and (own_words == plain or re.search(r"\d", plain))
        if HOUSE_NUMBER.match(plain) and own_words == plain and self.source.line_at(cell.start).index:
            under = _next_in_column(cell, self.source)
            is_place = is_place or bool(under and POSTCODE.search(folded(under, self.source)))
        is_place = is_place or bool(US_ADDRESS.match(self.source.text, cell.start + len(plain) - 1, cell.end))
        is_detail = is_contact(plain) or pattern("registrations").search(plain) or is_registration(plain)
        return not (is_place or is_detail) and bool(re.search(r"[^\W\d]", own_words))

    def _unlabelled(self, cell: Span, in_head: bool) -> Name | None:
        source, plain = self.source, folded(cell, self.source)
        if in_head and (label := re.match(rf"(?:{any_of(words('name_labels'))}) ?: (?=\S)", plain)):
            is_legal = legal_form().search(plain, label.end())
            return self._named(Span(cell.start + label.end(), cell.end)) if is_legal else None
        form = legal_form().search(plain)
        if not form and (not in_head or self._is_no_name(cell)):
            return None
        if source.text[: cell.start].endswith(":  ") or (form and pattern("no_names").match(plain)):
            return None
        if starts_with_legal_form(plain):
            return self._named(cell)
        above = self._beginning(cell, plain[: form.start()]) if form else None
        if above and (found := name_in(f"x {source[cell]}", f"x {plain}")):
            cells = above, Span(cell.start, cell.start + found[1] - 2)
            score = LEGAL_FORM + TRADE + OVER_DETAILS * self._is_over_details(cell, cells[1])
            return Name(score, cells, " ".join(source[part] for part in cells))
        return None if form and not form.start() else self._named(cell)

    def _beginning(self, cell: Span, before_form: str) -> Span | None:
        """ "Trading Ltd" is the end of a name that starts in the cell before."""
        rest = pattern("trades").sub("", re.sub(r"\(\w+\)", "", before_form)).strip(" ,.")
        if rest and rest.split()[0] not in words("conjunctions"):
            return None
        line = self.source.line_at(cell.start)
        earlier = [other for other in line.cells if other < cell] or self.source.lines[max(0, line.index - 1)].cells
        above = earlier[-1]
        return above if above < cell and not self._is_no_name(above) and self._named(above) else None

    def _is_no_name(self, cell: Span) -> bool:
        source, plain = self.source, folded(cell, self.source)
        line = source.line_at(cell.start)
        if within(source.dates, cell) or any(number.has_cents for number in within(source.numbers, line)):
            return True
        has_label = any(
            label.start - cell.start < 2 and cell.end - label.end < 3 for label in within(self.labels.printed, cell)
        )
        is_title = bare(plain) in self.titles or bare(plain) in words("senders")
        is_taken = self.labels.is_header(line.index) or any(f.field != "vendor_name" for f in self.labels.at(cell))
        return has_label or is_title or is_taken or is_boilerplate(plain)

    def _is_over_details(self, cell: Span, name: Span) -> bool:
        """A registration number or an address follows it."""
        rest = self.source.folded[name.end : cell.end].strip(" .")
        under = _next_in_column(cell, self.source)
        plain = folded(under, self.source) if under else ""
        is_sender_line = is_address(rest) and bool(POSTCODE.search(rest))
        return is_sender_line or is_registration(rest) or is_registration(plain) or is_address(plain)


def _next_in_column(cell: Span, source: Source) -> Span | None:
    """Where lines are centred or not aligned at all, the next line as a whole."""
    line = source.line_at(cell.start)
    following = source.lines[line.index + 1 : line.index + 2]
    if following and (not is_aligned(line, source) or len(line.cells) == len(following[0].cells) == 1):
        return _whole(following[0])
    return source.cell_below(cell)


def _whole(line: SourceLine) -> Span:
    return Span(line.start, line.end)


def addresses(field: Field, labels: Labels) -> list[Find]:
    """The first address after the vendor's name or, where that is in the footer, in the letterhead."""
    source = labels.source
    lines = printed_lines(source)
    starts = [name.cells[-1] for name in ranked_names(labels)[:1]] + [_whole(line) for line in lines[:1]]
    finds = [find for find in by_label.candidates(field, labels) if find.sure]
    for start in starts:
        if parts := _address_after(start, labels):
            text = " ".join(source[part] for part in parts)
            finds.append(Find(" ".join(text.split()).strip(" ,"), text))
    return finds


def _address_after(start: Span, labels: Labels) -> list[Span]:
    source, parties = labels.source, Parties.of(labels)
    cell: Span | None = start
    for _ in range(LETTERHEAD_LINES):
        if not cell or not (cell := _next_in_column(cell, source)) or parties.side(cell.start) < 0:
            break
        label = re.match(r"(?!no\b|lot\b)[^\W\d][^\d:]{2,15}: *", plain := folded(cell, source))
        if is_address(plain) and not within(source.dates, cell) and not legal_form().search(plain[-9:]):
            return list(_address_from(Span(cell.start + (label.end() if label else 0), cell.end), labels))
    return []


def _address_from(first: Span, labels: Labels) -> Iterator[Span]:
    source = labels.source
    cell: Span | None = first
    after_postcode = False
    for _ in range(MAX_ADDRESS_LINES):
        if not cell or (cell != first and not _goes_on(cell, after_postcode, labels)):
            return
        contact = pattern("contacts").search(source.folded, cell.start + 1, cell.end)
        if contact:
            yield Span(cell.start, contact.start())
            return
        yield cell
        after_postcode = after_postcode or bool(POSTCODE.search(folded(cell, source)))
        cell = _next_in_column(cell, source)


def _goes_on(cell: Span, after_postcode: bool, labels: Labels) -> bool:
    source, plain = labels.source, folded(cell, labels.source)
    line = source.line_at(cell.start)
    has_figures = within(source.dates, cell) or any(number.has_cents for number in within(source.numbers, line))
    if after_postcode and gap_between(source.lines[line.index - 1], line) > WRAP_GAP:
        return False
    if has_figures or is_contact(plain) or is_registration(plain) or labels.is_header(line.index):
        return False
    if is_address(plain) and not re.match(r"(?!no\b|lot\b)[^\d:]+:", plain):
        return True
    if ":" in plain or is_boilerplate(plain) or pattern("registrations").search(plain):
        return False
    if after_postcode:
        return (
            bool(re.fullmatch(r"[^\W\d][^\d(]*", plain)) and len(plain.split()) <= 5 and not legal_form().search(plain)
        )
    return bool(re.search(r"[^\W\d]{2}", plain) or POSTCODE.fullmatch(plain))
