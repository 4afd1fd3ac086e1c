"""Describes a possible name by the other names on the page: their order, its rivals, the logo, and other printings."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from review.extraction.candidates.parties.name_spans import Name
from review.extraction.candidates.surroundings import Features, each, flags, step
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import cell_at, usual_height
from review.extraction.page.source import Source, Span
from review.extraction.text.business_names import is_same_business, legal_forms_in, name_key
from review.extraction.text.folding import bare, tokens
from review.extraction.text.languages import pattern
from review.extraction.text.topics import topics_of

TEXT_SEARCHED = 30_000
SHORTEST_OWN_WORD = 4
TOWN = re.compile(
    r"(?<![\d.,])\d{4,5},? (?:[a-z]{2} )?([a-z]{3,}(?: [a-z]{3,})?)|([a-z]+(?: [a-z]+)?), [a-z]{2} +\d{5}"
)
NO_NAME = {
    "digits",
    "web",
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
# Text with one of these is a title or a heading, however large it is.
NO_LOGO = {"title", "is_heading", "is_label", "word:no_names", "word:invoice", "side:other", "later_page", "address"}


def add_relations(names: list[Name], features: list[Features], source: Source) -> None:
    """`features` holds each name's own, and gains the rest."""
    _mark_addressees(features)
    _mark_parts_of_addresses(names, features)
    _add_order(names, features, source)
    _add_logo(names, features, source)
    _add_rivals(names, features, source)
    _add_wrapping(names, features, source)
    _add_other_printings(names, features)
    _add_parties(names, features, source)


@remembered
def towns_in(source: Source) -> set[str]:
    """The words that follow a postcode, or stand before a state and one."""
    found = TOWN.findall(source.folded[:TEXT_SEARCHED])
    return {word for after, before in found for word in tokens(after or before)}


@remembered
def own_words_of(source: Source, name: str) -> frozenset[str]:
    """The words that tell a name from others. "Talleres Arlanza Burgos, S.L." has one, without its trade and town."""
    end = min((start for start, _ in legal_forms_in(name) if start), default=len(name))
    long_words = {word for word in tokens(name[:end]) if len(word) >= SHORTEST_OWN_WORD}
    return frozenset(word for word in long_words - towns_in(source) if topics_of(word).unknown_words)


def _mark_addressees(features: list[Features]) -> None:
    """A name without a heading is the customer's all the same if it stands over "Attention: …"."""
    for own in features:
        own |= flags(follows_buyers_heading=own.keys() >= {"first_of_other", "caption:any"})
        is_free = not own.keys() & {"side:vendor", "side:other", "is_heading", "word:attention", "names_a_place"}
        is_in_the_head = not own.keys() & {"after_total", "later_page", "in_last_lines", "mid_cell"}
        has_a_sign = "under_1:attention" in own and "block:address" in own
        if is_free and is_in_the_head and has_a_sign and "block:contact" not in own:
            own |= flags(**{"side:other": True, "first_of_other": True})


def _mark_parts_of_addresses(names: list[Name], features: list[Features]) -> None:
    """A street or a town that follows the name in a sender's line is no name in the footer either."""
    pairs = list(zip(names, features, strict=True))
    later_items = {bare(name.text) for name, own in pairs if own.keys() >= {"sender_line", "mid_cell"}}
    for name, own in pairs:
        if not name.has_legal_form and bare(name.text) in later_items:
            own["address"] = 1.0


def _add_logo(names: list[Name], features: list[Features], source: Source) -> None:
    """A logo is a name in a picture or in large type. A name that has all the logo's own words is its owner's."""
    logos = []
    for name, own in zip(names, features, strict=True):
        is_large = own.keys() & {"size<=2.2", "size>2.2", "largest"}
        is_pictured = source.line_at(name.spans[0].start).line.is_pictured
        if (is_large or is_pictured) and len(name.spans) == 1 and not own.keys() & NO_LOGO:
            own["is_logo"] = 1.0
            logos.append((name, own_words_of(source, name.text)))
    for name, own in zip(names, features, strict=True):
        words = own_words_of(source, name.text)
        others = [logo_words for logo, logo_words in logos if logo_words and logo.spans[0] not in name.spans]
        is_owner = any(logo_words <= words for logo_words in others)
        own |= flags(owns_the_logo=is_owner, logo_is_anothers=others and not is_owner and "is_logo" not in own)


def _add_parties(names: list[Name], features: list[Features], source: Source) -> None:
    """What is known of the other party. Where a heading names the customer, the next business is seldom one too."""
    parties = [(name, own) for name, own in zip(names, features, strict=True) if "salesperson" not in own]
    headed = {side: [name for name, own in parties if f"first_of_{side}" in own] for side in ("vendor", "other")}
    businesses = [name for name, own in zip(names, features, strict=True) if is_a_business(name.spans, own)]
    withholds_tax = pattern("withholdings").search(source.folded, 0, TEXT_SEARCHED)
    for name, own in zip(names, features, strict=True):
        rivals = [other for other in businesses if not is_same_business(name.text, other.text)]
        is_business = name.has_legal_form or is_a_business(name.spans, own)
        for side, named in headed.items():
            is_another = bool(named) and not any(is_same_business(name.text, other.text) for other in named)
            own |= flags(**{f"another_is_{side}": is_another, f"business_beside_{side}": is_another and is_business})
        own |= flags(
            is_business=is_business,
            has_legal_rival=any(other.has_legal_form for other in rivals),
            first_business=is_business and not any(other.spans < name.spans for other in rivals),
            person_with_withholding=withholds_tax and is_business and not name.has_legal_form,
            company_with_withholding=withholds_tax and name.has_legal_form,
        )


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


def _add_wrapping(names: list[Name], features: list[Features], source: Source) -> None:
    """Where two lines may be one name, the whole and each half learn what speaks for that."""
    by_start = {name.spans[0].start: own for name, own in zip(names, features, strict=True) if len(name.spans) == 1}
    in_one_line = {bare(name.text) for name in names if len(name.spans) == 1}
    for name, own in zip(names, features, strict=True):
        if len(name.spans) == 1:
            continue
        upper, lower = (by_start[span.start] for span in name.spans)
        if name.has_legal_form and bare(name.text) in in_one_line:
            lower["starts_open"] = 1.0
        signs = flags(
            any=True,
            open="ends_open" in upper or "starts_open" in lower,
            tail="nothing_of_its_own" in lower,
            legal="legal_form" in lower,
            lower_is_whole="legal_form" in lower and len(own_words_of(source, source[name.spans[1]])) > 1,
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
