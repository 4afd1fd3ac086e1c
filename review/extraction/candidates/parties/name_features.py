"""Describes a possible name: its words, its size and place, its block, and where else the document prints it."""

import re
from collections.abc import Iterator

from review.extraction.candidates.parties.blocks import Side, blocks_of
from review.extraction.candidates.parties.name_relations import add_relations, own_words_of, towns_in
from review.extraction.candidates.parties.name_spans import SEPARATOR, Name, is_introduced, names_on, without_form
from review.extraction.candidates.parties.shapes import HOUSE_NUMBER, is_address, looks_like
from review.extraction.candidates.parties.tax_id_spans import tax_ids_on
from review.extraction.candidates.surroundings import Features, each, flags, place_features, step
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import Cell, cell_at, usual_height
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span, within
from review.extraction.text.business_names import legal_forms_in, name_key
from review.extraction.text.folding import bare, fold, tokens
from review.extraction.text.languages import pattern, words
from review.extraction.text.printed.places import places_in
from review.extraction.text.topics import topics_of

TEXT_SEARCHED = 30_000
MAILBOX = re.compile(r"(?<![\w.-])([\w.-]{4,40})@")
DOMAIN = re.compile(r"(?:@|www ?\. ?|//)(?:www\.)?((?:[\w-]+\.)*[\w-]{2,})\.[a-z]{2}|\b([\w-]{4,})\.com\b")


@remembered
def described_names(labels: Labels) -> list[tuple[Name, Features]]:
    names = names_on(labels)
    features = [_own_features(name, labels) for name in names]
    add_relations(names, features, labels.source)
    return list(zip(names, features, strict=True))


def _own_features(name: Name, labels: Labels) -> Features:
    features = {"any": 1.0} | _words(name, labels) | _place(name, labels) | _neighbours(name, labels)
    return features | _mentions(name, labels.source)


def _words(name: Name, labels: Labels) -> Features:
    text, folded = name.text, fold(name.text)
    parts, topics = text.split(), topics_of(text)
    place = next(places_in(folded, 0, len(folded), labels.source.conventions.language), None)
    own_words = [word for word in tokens(pattern("trades").sub("", fold(without_form(text)))) if len(word) > 1]
    features = each("word", topics.names) | step("words", len(parts), (1, 2, 4, 6))
    return features | flags(
        legal_form=name.has_legal_form,
        nothing_of_its_own=not set(own_words) - words("name_joiners"),
        known_words_only=not topics.unknown_words,
        capitals=text.isupper(),
        lower_case=text.islower(),
        sentence=any(word.islower() and len(word) > 3 for word in parts[1:]),
        personal=2 <= len(parts) <= 4 and all(word.istitle() for word in parts) and not topics.names,
        short=len(bare(text)) <= 3,
        no_vowels=not re.search(r"[aeiouy]", folded),
        odd_signs=re.search(r"[^\w\s.,&'’()+!/-]", text),
        digits=re.search(r"\d", text),
        starts_with_digit=text[0].isdigit(),
        comma=("," in text) and not name.has_legal_form,
        address=is_address(folded),
        names_a_place=place and not name.has_legal_form,
        is_a_place=place and place.end - place.start >= len(text) - 2,
        web=re.search(r"@|www|\.(?:com|net|org|[a-z]{2})$", folded) and not name.has_legal_form,
        is_the_town=bool(own_words) and set(own_words) <= towns_in(labels.source),
        title=bare(text) in _titles(labels),
        ends_open=folded.split()[-1] in words("name_joiners"),
        starts_open=folded.split()[0] in words("conjunctions"),
    )


@remembered
def _titles(labels: Labels) -> frozenset[str]:
    return frozenset(map(bare, labels.doc_type.titles))


def _place(name: Name, labels: Labels) -> Features:
    source, span = labels.source, name.spans[0]
    cell = cell_at(source, span.start)
    width = cell.line.page.width
    features = place_features(span, labels) | step("size", cell.height / usual_height(source), (0.85, 1.15, 1.5, 2.2))
    features |= flags(
        right_half=cell.box.x0 > 0.45 * width,
        centred=abs(cell.box.x0 + cell.box.x1 - width) < 0.1 * width,
        is_label=any(found.start <= span.start and span.end <= found.end + 1 for found in within(labels.printed, span)),
        labelled_otherwise=any(found.field not in {None, "vendor_name", "customer_name"} for found in labels.at(span)),
        date_in_cell=within(source.dates, cell.span),
        amount_in_line=any(number.has_cents for number in within(source.numbers, cell.line)),
        introduced=is_introduced(name, source),
    )
    features |= each("label", {found.field or "other" for found in labels.at(span)} & {"vendor_name", "customer_name"})
    if block := blocks_of(labels).block_at(span.start):
        side = "vendor" if block.heading.side is Side.VENDOR else "other"
        is_heading = span.start < block.heading.end
        is_first = cell.span in block.cells[: 1 if block.heading.end < block.heading.span.end else 2]
        is_first = is_first or _follows_a_name_label(span, source)
        features["is_heading" if is_heading else f"side:{side}"] = 1.0
        features |= flags(**{f"first_of_{side}": is_first and not is_heading})
        features |= each(
            f"heading_of_{side}", topics_of(source.text[block.heading.span.start : block.heading.end]).names
        )
        is_headed_as_one = pattern("salespeople").match(source.folded, *block.heading.span)
        has_address = any(looks_like(cell_at(source, part.start)).address for part in block.cells)
        features |= flags(salesperson=is_headed_as_one and not name.has_legal_form and not has_address)
    return features


def _follows_a_name_label(span: Span, source: Source) -> bool:
    """A block may start with the tax ID, and give the name after "Name:"."""
    before = source.folded[source.cell_at(span.start).start : span.start]
    return before.rstrip(" :") in words("name_labels")


def _neighbours(name: Name, labels: Labels) -> Features:
    """Under the vendor stands how to reach it and where it is registered. Under the customer, often a person."""
    source = labels.source
    first, last = cell_at(source, name.spans[0].start), cell_at(source, name.spans[-1].start)
    before = source.text[first.span.start : name.spans[0].start] or (first.left.text if first.left else "")
    rest = source.text[name.spans[-1].end : last.span.start + len(last.text)]
    features = each("line", topics_of(rest).names)
    if before.rstrip().endswith(":"):
        caption = fold(before).rstrip(" :")
        features |= each("caption", topics_of(before[-40:]).names)
        features["caption:name" if caption in words("name_labels") else "caption:any"] = 1.0
    features |= flags(
        mid_cell=name.spans[0].start > first.span.start and not before.rstrip().endswith(":"),
        address_follows=is_address(fold(rest)),
        sender_line=_is_sender_line(first),
        under_a_sender_line=first.above and _is_sender_line(first.above),
        before_a_colon=source.text.startswith(("  :", " :"), name.spans[-1].end),
        figure_beside=last.right and last.right.has_digits and last.right.box.x0 - last.box.x1 < 6 * last.height,
        starts_block=not first.previous,
        alone=not first.previous and not last.next,
    )
    if first.previous:
        features |= each("above", _kinds_of(source, first.previous.span.start))
    for position, under in enumerate(last.block_below[:2], start=1):
        features |= each(f"under_{position}", _kinds_of(source, under.span.start))
    features |= each("block", {kind for under in last.block_below for kind in _kinds_of(source, under.span.start)})
    near = [last.span, *(under.span for under in last.block_below[:5])]
    has_tax_id = any(found.span.overlaps(cell) for found in tax_ids_on(labels) for cell in near)
    return features | flags(with_tax_id=has_tax_id)


def _is_sender_line(cell: Cell) -> bool:
    """A name and an address in one line, right over the address in a letter's window."""
    is_one_line = looks_like(cell).address and len(SEPARATOR.findall(cell.text)) + cell.text.count(", ") >= 2
    window = cell.below.block_below[:3] if is_one_line and cell.below and not looks_like(cell.below).address else []
    return any(looks_like(under).address for under in window)


@remembered
def _kinds_of(source: Source, offset: int) -> list[str]:
    return list(_kinds(cell_at(source, offset)))


def _kinds(cell: Cell) -> Iterator[str]:
    look = looks_like(cell)
    yield from (kind for kind, holds in look._asdict().items() if holds)
    yield from cell.topics.names & {
        "attention",
        "professions",
        "imprint",
        "register",
        "bank",
        "invoice",
        "thanks",
        "person",
    }
    is_over_a_town = any(looks_like(under).address for under in cell.block_below[:2])
    if not look.address and HOUSE_NUMBER.match(cell.folded) and is_over_a_town:
        yield "address"  # A street that no list knows, as in "7 The Hill".
    if any(legal_forms_in(cell.text)):
        yield "legal_form"
    elif not any(look) and not cell.has_digits and not cell.topics.names:
        yield "name"


def _mentions(name: Name, source: Source) -> Features:
    key = name_key(name.text)
    text, domains = _searched(source)
    features = step("mentions", text.count(key), (1, 2)) if len(key) > 3 else {}
    own_words = own_words_of(source, name.text)
    is_a_domain = any(domain == key or (len(key) > 3 and key in domain) for domain in domains)
    is_in_domain = any(len(domain) > 3 and domain in key for domain in domains)
    shares_a_word = any(word in domain for word in own_words for domain in domains)
    features |= flags(word_in_mailbox=any(word in mailbox for word in own_words for mailbox in _mailboxes(source)))
    return features | flags(is_a_domain=is_a_domain, holds_a_domain=is_in_domain, word_in_domain=shares_a_word)


@remembered
def _searched(source: Source) -> tuple[str, set[str]]:
    """The bare text, and the names of the web domains in it."""
    found = DOMAIN.findall(source.folded[:TEXT_SEARCHED])
    return bare(source.text[:TEXT_SEARCHED]), {bare((one or other).split(".")[-1]) for one, other in found}


@remembered
def _mailboxes(source: Source) -> list[str]:
    """What stands before each "@". A freelancer's is often their name."""
    return MAILBOX.findall(source.folded[:TEXT_SEARCHED])
