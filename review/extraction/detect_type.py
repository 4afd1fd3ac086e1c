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
ROLL_COLUMNS = 60
LONG_STRIP_LINES = 25
TIME_OF_DAY = re.compile(r"(?<![\d:])[012]?\d ?: ?[0-5]\d(?!\d)")


class Detection(NamedTuple):
    doc_type: DocType
    sure: bool


class _Marks(NamedTuple):
    titles: frozenset[Phrase]
    # For each field, its labels and their weights.
    labels: tuple[dict[Phrase, float], ...]

    @property
    def phrases(self) -> set[Phrase]:
        return {*self.titles, *(label for labels in self.labels for label in labels)}


class _Printed(NamedTuple):
    """How much each phrase that is printed counts, and those that stand as a heading."""

    weights: dict[Phrase, float]
    headings: set[Phrase]
    # Those among the first lines, also as labels.
    at_head: set[Phrase]


def detect(source: Source, doc_types: Sequence[DocType]) -> Detection:
    """There must be at least one type. Of equals the first wins, and is not sure."""
    found = scores(source, doc_types)
    best, second = [*sorted(found, reverse=True), 0.0][:2]
    return Detection(doc_types[found.index(best)], best >= LEAST_SURE_SCORE and best - second >= CLEAR_LEAD)


def scores(source: Source, doc_types: Sequence[DocType]) -> list[float]:
    marks = [_marks(doc_type) for doc_type in doc_types]
    sharing = Counter(phrase for mark in marks for phrase in mark.phrases)
    printed = _printed(source, set(sharing))
    against = _against_amounts(source)
    found = [
        _score(mark, printed, sharing) - against * _needs_amounts(doc_type)
        for doc_type, mark in zip(doc_types, marks, strict=True)
    ]
    receipts = [index for index, doc_type in enumerate(doc_types) if roles.RECEIPT_NUMBER in doc_type.by_name]
    may_be_a_receipt = any(found[index] > max(found) - CLEAR_LEAD for index in receipts)
    if may_be_a_receipt and any(_is_made_out_as(doc_type, source, printed) for doc_type in doc_types):
        return [0.0 if index in receipts else score for index, score in enumerate(found)]
    return found


def _is_made_out_as(doc_type: DocType, source: Source, printed: _Printed) -> bool:
    """Whether the type's title is at the head and a customer is named, which makes a full invoice of a till's print.

    A restaurant's "FACTURA" with both parties' tax IDs is one, whatever it says of cash and change. Tills print
    "Customer: cash" too, so on a roll a name is not enough.
    """
    if roles.CUSTOMER_NAME not in doc_type.by_name or not _marks(doc_type).titles & printed.at_head:
        return False
    labels = Labels.of(source, doc_type)
    tax_ids = {tax_id_key(source[found.span]) for found in tax_ids_on(labels) if found.is_valid}
    # One company may have IDs of two forms, for two taxes, but not two of one form.
    has_two_parties = len(set(map(len, tax_ids))) < len(tax_ids)
    return has_two_parties or (bool(labels.by_field[roles.CUSTOMER_NAME]) and not _is_a_strip(source))


def _score(marks: _Marks, printed: _Printed, sharing: Counter[Phrase]) -> float:
    """A field counts once, however many of its labels are printed, and so does the heading."""

    def worth(phrase: Phrase) -> float:
        return printed.weights.get(phrase, 0) / sharing[phrase]

    heading = max((HEADING / sharing[title] for title in marks.titles & printed.headings), default=0)
    fields = (max(weight * worth(label) for label, weight in labels.items()) for labels in marks.labels if labels)
    return heading + TITLE * sum(map(worth, marks.titles)) + sum(fields)


@lru_cache(maxsize=64)
def _marks(doc_type: DocType) -> _Marks:
    # Invoices and receipts alike print the details for booking, so those tell no type from another.
    booking = roles.added_fields(doc_type.name) if roles.TOTAL in doc_type.by_name else ()
    telling = [field for field in doc_type.asked_fields if field.name not in booking]
    fields = (part for field in telling for part in (field.columns or (field,)))
    return _Marks(
        frozenset(filter(None, map(tokens, (doc_type.name, *doc_type.titles)))),
        tuple(
            {label: _worth(field) if strong else WEAK_LABEL for label, strong in field.ranked_labels().items()}
            for field in fields
        ),
    )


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
    return ALL_SENTENCES * (sum(n for n in sizes if n >= WORDS_IN_A_SENTENCE) > SHARE_OF_SENTENCES * sum(sizes))


def _printed(source: Source, known: set[Phrase]) -> _Printed:
    printed = _Printed({}, set(), set())
    beginnings = {phrase[:length] for phrase in known for length in range(1, len(phrase) + 1)}
    for line in source.lines:
        if line.start > CHARACTERS_READ:
            break
        for cell in line.cells:
            words = tokens(source.text[cell.start : min(cell.end, CHARACTERS_READ)])
            is_title = len(words) == 1 or (len(words) > 1 and words[1] in NUMBER_SIGNS)
            if is_title and words[:1] not in beginnings:  # A "Mietvertrag" is a "Vertrag".
                tails = (words[0][start:] for start in range(3, len(words[0]) - SHORTEST_COMPOUND_TAIL + 1))
                words = next(((tail,) for tail in tails if (tail,) in known), words)
            for phrase in _phrases_in(words, known, beginnings):
                weight = IN_A_SENTENCE if len(words) >= WORDS_IN_A_SENTENCE else 1.0
                printed.weights[phrase] = max(weight, printed.weights.get(phrase, 0))
                is_short = len(words) <= len(phrase) + WORDS_BESIDE_A_HEADING
                if line.index < HEADING_LINES and is_short:
                    printed.at_head.add(phrase)
                    printed.headings.update([] if ":" in source[cell] else [phrase])
    if _is_a_strip(source) and TIME_OF_DAY.search(source.text):
        return _Printed(printed.weights | {RECEIPT: FROM_A_TILL}, printed.headings | {RECEIPT}, printed.at_head)
    if _is_a_strip(source) and len(source.lines) >= LONG_STRIP_LINES:
        printed.weights[RECEIPT] = 1.0
    return printed


def _is_a_strip(source: Source) -> bool:
    if len(source.readings[0].pages) != 1:
        return False
    lines = source.readings[0].pages[0].lines
    words = [word for line in lines for word in line.words]
    column = sum(word.box.x1 - word.box.x0 for word in words) / max(1, sum(len(word.text) for word in words))
    left, rights = min((line.box.x0 for line in lines), default=0), sorted(line.box.x1 for line in lines)
    return bool(lines) and rights[len(rights) * 9 // 10] - left <= ROLL_COLUMNS * column


def _phrases_in(words: Phrase, known: set[Phrase], beginnings: set[Phrase]) -> Iterator[Phrase]:
    """The longest phrase wins, so that a "simplified invoice" is no "invoice"."""
    first = 0
    while first < len(words):
        longest, end = None, first + 1
        while end <= len(words) and words[first:end] in beginnings:
            longest = words[first:end] if words[first:end] in known else longest
            end += 1
        if longest:
            yield longest
        first += len(longest) if longest else 1
