"""Describes a possible name: its words, its size and place, its block, and where else the document prints it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from review.extraction.candidates.parties.blocks import Side, blocks_of
from review.extraction.candidates.parties.name_spans import SEPARATOR, Name, is_introduced, names_on
from review.extraction.candidates.parties.shapes import HOUSE_NUMBER, is_address, looks_like
from review.extraction.candidates.parties.tax_id_spans import tax_ids_on
from review.extraction.candidates.surroundings import Features, each, flags, place_features, step
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import Cell, cell_at, usual_height
from review.extraction.page.labels import Labels
from review.extraction.page.source import Source, Span, within
from review.extraction.text.business_names import is_same_business, legal_forms_in, name_key
from review.extraction.text.folding import bare, fold, tokens
from review.extraction.text.languages import pattern, words
from review.extraction.text.printed.places import places_in
from review.extraction.text.topics import topics_of

TEXT_SEARCHED = 30_000
DOMAIN = re.compile(r"(?:@|www ?\. ?|//)(?:www\.)?((?:[\w-]+\.)*[\w-]{2,})\.[a-z]{2}|\b([\w-]{4,})\.com\b")
TOWN = re.compile(
    r"(?<![\d.,])\d{4,5},? (?:[a-z]{2} )?([a-z]{3,}(?: [a-z]{3,})?)|([a-z]+(?: [a-z]+)?), [a-z]{2} +\d{5}"
)
NO_NAME = {
    "digits",
    "address",
    "known_words_only",
    "is_label",
    "is_heading",
    "is_the_town",
    "above:legal_form",
    "above:address",
}
# What a block says about its party. These pass from one printing of a name to the others.
SHARED = ("side:", "block:imprint", "block:register", "block:contact", "line:register", "introduced", "in_last_lines")


@remembered
def described_names(labels: Labels) -> list[tuple[Name, Features]]:
    names = names_on(labels)
    features = [_own_features(name, labels) for name in names]
    _add_order(names, features, labels.source)
    _add_rivals(names, features, labels.source)
    _add_wrapping(names, features)
    _add_other_printings(names, features)
    return list(zip(names, features, strict=True))


def _own_features(name: Name, labels: Labels) -> Features:
    features = {"any": 1.0} | _words(name, labels) | _place(name, labels) | _neighbours(name, labels)
    return features | _mentions(name, labels.source)


def _words(name: Name, labels: Labels) -> Features:
    text, folded = name.text, fold(name.text)
    parts, topics = text.split(), topics_of(text)
    place = next(places_in(folded, 0, len(folded), labels.source.conventions.language), None)
    own_words = [word for word in tokens(pattern("trades").sub("", _without_forms(text))) if len(word) > 1]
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
        is_the_town=bool(own_words) and set(own_words) <= _towns(labels.source),
        title=bare(text) in _titles(labels),
        ends_open=folded.split()[-1] in words("name_joiners"),
        starts_open=folded.split()[0] in words("conjunctions"),
    )


@remembered
def _towns(source: Source) -> set[str]:
    """The words that follow a postcode, or stand before a state and one."""
    found = TOWN.findall(source.folded[:TEXT_SEARCHED])
    return {word for after, before in found for word in tokens(after or before)}


def _without_forms(text: str) -> str:
    return fold(text[: min((start for start, _ in legal_forms_in(text)), default=len(text))])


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
        features["is_heading" if is_heading else f"side:{side}"] = 1.0
        features |= flags(**{f"first_of_{side}": is_first and not is_heading})
        features |= each(
            f"heading_of_{side}", topics_of(source.text[block.heading.span.start : block.heading.end]).names
        )
        is_headed_as_one = pattern("salespeople").match(source.folded, *block.heading.span)
        has_address = any(looks_like(cell_at(source, part.start)).address for part in block.cells)
        features |= flags(salesperson=is_headed_as_one and not name.has_legal_form and not has_address)
    return features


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
    if not look.address and HOUSE_NUMBER.match(cell.folded) and cell.next and looks_like(cell.next).address:
        yield "address"  # A street that no list knows, as in "7 The Hill".
    if any(legal_forms_in(cell.text)):
        yield "legal_form"
    elif not any(look) and not cell.has_digits and not cell.topics.names:
        yield "name"


def _mentions(name: Name, source: Source) -> Features:
    key = name_key(name.text)
    text, domains = _searched(source)
    features = step("mentions", text.count(key), (1, 2)) if len(key) > 3 else {}
    longest_word = max(tokens(_without_forms(name.text)) or ("",), key=len)
    is_a_domain = any(domain == key or (len(key) > 3 and key in domain) for domain in domains)
    is_in_domain = any(len(domain) > 3 and domain in key for domain in domains)
    shares_a_word = len(longest_word) > 3 and any(longest_word in domain for domain in domains)
    return features | flags(is_a_domain=is_a_domain, holds_a_domain=is_in_domain, word_in_domain=shares_a_word)


@remembered
def _searched(source: Source) -> tuple[str, set[str]]:
    """The bare text, and the names of the web domains in it."""
    found = DOMAIN.findall(source.folded[:TEXT_SEARCHED])
    return bare(source.text[:TEXT_SEARCHED]), {bare((one or other).split(".")[-1]) for one, other in found}


def _add_order(names: list[Name], features: list[Features], source: Source) -> None:
    """How many likely names come before it, and whether it is the largest."""
    unlikely = {"address", "known_words_only", "is_label", "is_heading", "word:no_names", "short", "web", "title"}
    likely = [name for name, own in zip(names, features, strict=True) if not unlikely & own.keys()]
    starts = sorted({name.spans[0].start for name in likely})
    tallest = max((cell_at(source, start).height for start in starts), default=0)
    first_legal = next((name_key(name.text) for name in names if name.has_legal_form), None)
    legal_names = {name_key(name.text) for name in names if name.has_legal_form and len(name.spans) == 1}
    for name, own in zip(names, features, strict=True):
        start = name.spans[0].start
        own |= step("names_before", sum(other < start for other in starts), (0, 1, 2, 4))
        own |= flags(
            largest=cell_at(source, start).height >= tallest > 1.15 * usual_height(source),
            first_legal_name=name.has_legal_form and name_key(name.text) == first_legal,
            only_legal_name=name.has_legal_form and len(legal_names) == 1,
            short_for_a_legal_name=any(name_key(name.text) in key != name_key(name.text) for key in legal_names),
        )


def _add_rivals(names: list[Name], features: list[Features], source: Source) -> None:
    """Whether anything else on the page could be the vendor: another business, or a picture that has not been read.

    The one company on a page is the vendor of a plain invoice, and the customer of a freelancer's or of one whose
    letterhead is a picture.
    """
    has_picture = any(page.pictures for reading in source.readings[:1] for page in reading.pages[:1])
    businesses = [name for name, own in zip(names, features, strict=True) if is_a_business(name.spans, own)]
    for name, own in zip(names, features, strict=True):
        is_itself = (is_same_business(name.text, other.text) or other.spans[0] in name.spans for other in businesses)
        has_rival = not all(is_itself)
        is_eligible = name.has_legal_form or is_a_business(name.spans, own)
        own |= flags(
            unread_picture=has_picture,
            has_rival=has_rival,
            sole_business=is_eligible and not has_rival and not has_picture and "side:other" not in own,
        )


def is_a_business(spans: Sequence[Span], features: Mapping[str, float]) -> bool:
    """One that is not headed as the customer, and has a legal form or an address of its own."""
    if len(spans) > 1 or features.keys() & {"side:other", "salesperson", "date_in_cell"}:
        return False
    has_details = features.keys() & {"under_1:address", "under_1:professions", "address_follows"}
    return "legal_form" in features or bool(has_details and not features.keys() & NO_NAME)


def _add_wrapping(names: list[Name], features: list[Features]) -> None:
    """Where two lines may be one name, the whole and each half learn what speaks for that."""
    by_start = {name.spans[0].start: own for name, own in zip(names, features, strict=True) if len(name.spans) == 1}
    for name, own in zip(names, features, strict=True):
        if len(name.spans) == 1:
            continue
        upper, lower = (by_start[span.start] for span in name.spans)
        signs = flags(
            any=True,
            open="ends_open" in upper or "starts_open" in lower,
            tail="nothing_of_its_own" in lower,
            legal="legal_form" in lower,
            large=not upper.keys() & {"size<=0.85", "size<=1.15"},
            same_size=any(feature in lower for feature in upper if feature.startswith("size")),
            one_word_each=upper.keys() & lower.keys() & {"words<=1"},
            lower_is_town="is_the_town" in lower or "is_a_place" in lower,
            lower_is_trade="word:trades" in lower,
            printed_whole="mentions<=1" not in own,
            same_case=("capitals" in upper) == ("capitals" in lower),
            upper_is_other=upper.keys() & {"is_label", "is_heading", "title", "word:no_names"},
            lower_is_other=lower.keys() & {"is_label", "is_heading", "title", "word:professions", "sentence"},
        )
        own |= each("wrapped", signs)
        upper |= each("upper_half", signs)
        lower |= each("lower_half", signs)


def _add_other_printings(names: list[Name], features: list[Features]) -> None:
    """A name in the letterhead is the vendor's all the more if the legal footer has it too."""
    printings: dict[str, list[tuple[Span, set[str]]]] = defaultdict(list)
    for name, own in zip(names, features, strict=True):
        telling = {feature for feature in own if feature.startswith(SHARED)}
        for key in _keys_of(name):
            printings[key].append((name.spans[0], telling))
    for name, own in zip(names, features, strict=True):
        others = (found for key in _keys_of(name) for span, found in printings[key] if not span.overlaps(name.spans[0]))
        own |= each("elsewhere", set[str]().union(*others))


def _keys_of(name: Name) -> set[str]:
    """The whole name, and its first word if that is distinctive."""
    first = name.text.split()[0]
    is_distinctive = len(bare(first)) >= 5 and not topics_of(first).names
    return {name_key(name.text), bare(first)} if is_distinctive else {name_key(name.text)}
