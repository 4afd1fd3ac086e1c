"""Tells a document's type from the types' own titles and labels, so that it serves admins' types too."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from review.extraction.candidates.parties.tax_id_spans import tax_ids_on
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.page.analysis import remembered
from review.extraction.page.knowledge import tax_id_key
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span, within
from review.extraction.text.folding import tokens

Phrase = tuple[str, ...]

CHARACTERS_READ = 12_000
HEADING_LINES = 15
WORDS_BESIDE_A_HEADING = 4
WORDS_IN_A_SENTENCE = 9
SHORTEST_COMPOUND_TAIL = 7
NUMBER_SIGNS = {"nr", "no", "nummer"}
# What a phrase adds to a type's score, before it is shared among the types that have it.
HEADING = 2.0
TITLE = 1.5
NUMBER_LABEL = 1.2
STRONG_LABEL = 0.8
WEAK_LABEL = 0.3
# In a sentence, "invoice" may be mere mention.
IN_A_SENTENCE = 0.6
# Against a type that needs an amount: the document has none, or it is nearly all sentences.
LACKS_AMOUNTS = 4.0
ALL_SENTENCES = 2.0
SHARE_OF_SENTENCES = 0.8
LEAST_SURE_SCORE = 2.0
CLEAR_LEAD = 1.0
# What comes off a till's roll is a receipt, even where it calls itself a tax invoice.
RECEIPT = ("receipt",)
FROM_A_TILL = 2.5
# A scan that is this many times as long as it is wide shows the roll itself.
ROLL_SHAPE, FROM_A_ROLL = 1.6, 5.0
# Against a receipt on a wide page. An invoice that is taken for one would lose its number unnoticed.
NO_ROLL = 1.0
ROLL_COLUMNS = 60
LONG_STRIP_LINES = 25
TIME_OF_DAY = re.compile(r"(?<![\d:])[012]?\d ?: ?[0-5]\d(?!\d)")


class Detection(NamedTuple):
    doc_type: DocType
    sure: bool


class _Marks(NamedTuple):
    titles: frozenset[Phrase]
    # For each label, the fields that have it, each by its place in the type and with the label's weight there.
    labels: dict[Phrase, list[tuple[int, float]]]


class _Printed(NamedTuple):
    """How much each phrase that is printed counts, and those that stand as a heading."""

    weights: dict[Phrase, float]
    headings: set[Phrase]
    # Those among the first lines, also as labels.
    at_head: set[Phrase]


class _Phrases(NamedTuple):
    """Those of all the types to choose from."""

    # How many of the types have each.
    sharing: Counter[Phrase]
    beginnings: set[Phrase]


def detect(source: Source, doc_types: Sequence[DocType]) -> Detection:
    """There must be at least one type. Of equals the first wins, and is not sure."""
    found = scores(source, doc_types)
    best, second = [*sorted(found, reverse=True), 0.0][:2]
    return Detection(doc_types[found.index(best)], best >= LEAST_SURE_SCORE and best - second >= CLEAR_LEAD)


def scores(source: Source, doc_types: Sequence[DocType]) -> list[float]:
    """Each type scores for its titles and labels that are printed. A phrase that two types have gives each half."""
    phrases = _phrases_of(tuple(doc_types))
    printed = _printed(source, phrases)
    against_amounts = _against_amounts(source)
    found = []
    for doc_type in doc_types:
        score = _score(_marks(doc_type), printed, phrases.sharing)
        found.append(score - against_amounts if _needs_amounts(doc_type) else score)

    receipts = [index for index, doc_type in enumerate(doc_types) if roles.RECEIPT_NUMBER in doc_type.by_name]
    if not _is_a_strip(source):
        for index in receipts:
            found[index] -= NO_ROLL
    may_be_a_receipt = any(found[index] > max(found) - CLEAR_LEAD for index in receipts)
    if may_be_a_receipt and any(_is_made_out_as(doc_type, source, printed) for doc_type in doc_types):
        for index in receipts:
            found[index] = 0.0
    return found


@lru_cache(maxsize=16)
def _phrases_of(doc_types: tuple[DocType, ...]) -> _Phrases:
    sharing: Counter[Phrase] = Counter()
    for marks in map(_marks, doc_types):
        sharing.update(marks.titles | marks.labels.keys())
    beginnings = {phrase[:length] for phrase in sharing for length in range(1, len(phrase) + 1)}
    return _Phrases(sharing, beginnings)


def _is_made_out_as(doc_type: DocType, source: Source, printed: _Printed) -> bool:
    """Whether a customer is named, which makes it a full invoice whatever it says of receipts, cash and change.

    Tills print "Customer: cash" too. So what comes off a roll needs the type's title at its head and both parties' tax
    IDs, as a restaurant's "FACTURA" has.
    """
    if roles.CUSTOMER_NAME not in doc_type.by_name:
        return False
    labels = Labels.of(source, doc_type)
    if labels.by_field[roles.CUSTOMER_NAME] and not _is_a_strip(source):
        return True
    if not _marks(doc_type).titles & printed.at_head:
        return False
    tax_ids = {tax_id_key(source[found.span]) for found in tax_ids_on(labels) if found.is_valid}
    # One company may have IDs of two forms, for two taxes, but not two of one form.
    return len(set(map(len, tax_ids))) < len(tax_ids)


def _score(marks: _Marks, printed: _Printed, sharing: Counter[Phrase]) -> float:
    """A field counts once, however many of its labels are printed, and so does the heading."""
    heading = max((HEADING / sharing[title] for title in marks.titles & printed.headings), default=0)
    titles = 0.0
    by_field: dict[int, float] = {}
    for phrase, weight in printed.weights.items():
        worth = weight / max(sharing[phrase], 1)
        if phrase in marks.titles:
            titles += TITLE * worth
        for field, label_weight in marks.labels.get(phrase, ()):
            by_field[field] = max(by_field.get(field, 0), label_weight * worth)
    return heading + titles + sum(by_field.values())


@lru_cache(maxsize=64)
def _marks(doc_type: DocType) -> _Marks:
    # Invoices and receipts alike print the details for booking, so those tell no type from another.
    booking = roles.added_fields(doc_type.name) if roles.TOTAL in doc_type.by_name else ()
    telling: list[Field] = []
    for field in doc_type.asked_fields:
        if field.name not in booking:
            telling += field.columns or [field]
    labels: dict[Phrase, list[tuple[int, float]]] = {}
    for place, field in enumerate(telling):
        for label, is_strong in field.ranked_labels().items():
            labels.setdefault(label, []).append((place, _worth(field) if is_strong else WEAK_LABEL))
    titles = frozenset(filter(None, map(tokens, (doc_type.name, *doc_type.titles))))
    return _Marks(titles, labels)


def _worth(field: Field) -> float:
    """ "Invoice number" says more about a document than another label does."""
    return NUMBER_LABEL if field.required and field.shape is Shape.IDENTIFIER else STRONG_LABEL


def _needs_amounts(doc_type: DocType) -> bool:
    return any(field.required and field.kind is Kind.MONEY for field in doc_type.fields)


def _against_amounts(source: Source) -> float:
    start = Span(0, CHARACTERS_READ)
    if not any(number.has_cents or number.currency for number in within(source.numbers, start)):
        return LACKS_AMOUNTS
    sizes = [source[cell].count(" ") + 1 for line in within(source.lines, start) for cell in line.cells]
    in_sentences = sum(size for size in sizes if size >= WORDS_IN_A_SENTENCE)
    return ALL_SENTENCES if in_sentences > SHARE_OF_SENTENCES * sum(sizes) else 0.0


def _printed(source: Source, phrases: _Phrases) -> _Printed:
    printed = _Printed({}, set(), set())
    for line in source.lines:
        if line.start > CHARACTERS_READ:
            break
        for cell in line.cells:
            text = source.text[cell.start : min(cell.end, CHARACTERS_READ)]
            _note_phrases(text, phrases, printed, is_at_head=line.index < HEADING_LINES)
    if not _is_a_strip(source):
        return printed
    page = source.readings[0].pages[0]
    if page.origin == "ocr" and page.height > ROLL_SHAPE * page.width:
        printed.weights[RECEIPT] = FROM_A_ROLL
        printed.headings.add(RECEIPT)
    elif TIME_OF_DAY.search(source.text):
        printed.weights[RECEIPT] = FROM_A_TILL
        printed.headings.add(RECEIPT)
    elif len(source.lines) >= LONG_STRIP_LINES:
        printed.weights[RECEIPT] = 1.0
    return printed


def _note_phrases(cell: str, phrases: _Phrases, printed: _Printed, *, is_at_head: bool) -> None:
    words = _without_compound(tokens(cell), phrases)
    weight = IN_A_SENTENCE if len(words) >= WORDS_IN_A_SENTENCE else 1.0
    for phrase in _phrases_in(words, phrases):
        printed.weights[phrase] = max(weight, printed.weights.get(phrase, 0))
        if is_at_head and len(words) <= len(phrase) + WORDS_BESIDE_A_HEADING:
            printed.at_head.add(phrase)
            if ":" not in cell:
                printed.headings.add(phrase)


def _without_compound(words: Phrase, phrases: _Phrases) -> Phrase:
    """As a title, a "Mietvertrag" is a "Vertrag"."""
    is_title = len(words) == 1 or (len(words) > 1 and words[1] in NUMBER_SIGNS)
    if not is_title or (words[0],) in phrases.beginnings:
        return words
    for start in range(3, len(words[0]) - SHORTEST_COMPOUND_TAIL + 1):
        tail = (words[0][start:],)
        if tail in phrases.sharing:
            return tail
    return words


@remembered
def _is_a_strip(source: Source) -> bool:
    """Whether it is one page whose lines, but for the longest tenth, are as narrow as a till's roll."""
    pages = source.readings[0].pages
    if len(pages) != 1 or not pages[0].lines:
        return False
    lines = pages[0].lines
    words = [word for line in lines for word in line.words]
    letter_width = sum(word.box.width for word in words) / max(1, sum(len(word.text) for word in words))
    left = min(line.box.x0 for line in lines)
    rights = sorted(line.box.x1 for line in lines)
    return rights[len(rights) * 9 // 10] - left <= ROLL_COLUMNS * letter_width


def _phrases_in(words: Phrase, phrases: _Phrases) -> Iterator[Phrase]:
    """The longest phrase wins, so that a "simplified invoice" is no "invoice"."""
    first = 0
    while first < len(words):
        longest: Phrase = ()
        end = first + 1
        while end <= len(words) and words[first:end] in phrases.beginnings:
            if words[first:end] in phrases.sharing:
                longest = words[first:end]
            end += 1
        if longest:
            yield longest
        first += max(len(longest), 1)
