"""Saved questions: where their right chunk is after edits, and which of them a question repeats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from retrieval.search.index import Index
from retrieval.search.loop.rewording import corrections
from retrieval.search.ranking import Query
from retrieval.search.text.analysis import WORD
from retrieval.search.text.languages import any_of, fold
from retrieval.search.text.markup import visible

# The share of the answering paragraph's terms that an edit must keep, under the same heading and under another.
KEPT_IN_PLACE = 0.5
KEPT_ELSEWHERE = 0.85
# A rewording shares this much with the saved question, of each one's words by rarity, or has this cosine with it.
SHARED_WORDS = 0.6
SAME_MEANING = 0.8
# Each costs a run of the model.
MOST_COMPARED = 5

NEGATION = re.compile(rf"\b{any_of('negations')}\b")
PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
QUESTION_WORDS = [re.compile(rf"^\W*{any_of(key)}\b") for key in ("asks_when", "asks_where", "asks_who", "asks_why")]


@dataclass(frozen=True, slots=True)
class Saved:
    """A question, and its right chunk as it was when it was saved."""

    question: str
    doc_id: str
    chunk_id: str
    heading: str
    text: str


@dataclass(frozen=True, slots=True)
class Recalled:
    question: str  # as it was saved
    position: int


def position_of(index: Index, saved: Saved) -> int | None:
    """The position of the right chunk, or None if it is gone. Its id says little, since ids move.

    It is the chunk of the same document that still has the answering paragraph, also in edited form. That is the
    paragraph which shares most with the question.
    """
    positions = index.outline.documents.get(saved.doc_id, [])
    unchanged = [at for at in positions if index.chunks[at].text == saved.text]
    if unchanged:
        return max(unchanged, key=lambda at: _sameness(index, at, saved))
    return _position_after_edit(index, saved, positions)


def _position_after_edit(index: Index, saved: Saved, positions: Sequence[int]) -> int | None:
    saved_paragraphs = _paragraphs(index, saved.text)
    if not saved_paragraphs:
        return None
    asked = set(index.analyzer.terms(saved.question))
    answer = max(saved_paragraphs, key=lambda terms: (_rarity_of(index, terms & asked), len(terms)))
    neighbours = [terms for terms in saved_paragraphs if terms != answer]

    found = []
    for at in positions:
        chunk = index.chunks[at]
        needed = KEPT_IN_PLACE if chunk.heading == saved.heading else KEPT_ELSEWHERE
        for terms in _paragraphs(index, chunk.text):
            kept = len(terms & answer) / len(answer)
            if kept >= needed and _has_most_of(terms, answer & asked) and terms not in neighbours:
                found.append((kept, _sameness(index, at, saved), at))
    if not found:
        return None
    _, _, position = max(found)
    return position


def _has_most_of(terms: set[str], wanted: set[str]) -> bool:
    return not wanted or len(terms & wanted) > len(wanted) / 2


def _rarity_of(index: Index, terms: set[str]) -> float:
    return sum(map(index.postings.rarity, terms))


def _paragraphs(index: Index, text: str) -> list[set[str]]:
    """The terms of each paragraph that has any."""
    paragraphs = (set(index.analyzer.terms(paragraph)) for paragraph in PARAGRAPH_BREAK.split(visible(text)))
    return [terms for terms in paragraphs if terms]


def _sameness(index: Index, position: int, saved: Saved) -> tuple[bool, bool]:
    chunk = index.chunks[position]
    return chunk.heading == saved.heading, chunk.chunk_id == saved.chunk_id


def wording_of(question: str) -> str:
    """The same for questions that differ only in case, accents, spacing and punctuation."""
    return " ".join(WORD.findall(fold(question)))


def recall_exactly(index: Index, question: str, saved: Sequence[Saved]) -> Recalled | None:
    wording = wording_of(question)
    for each in saved:
        if wording_of(each.question) != wording:
            continue
        position = position_of(index, each)
        if position is not None:
            return Recalled(each.question, position)
    return None


def recall(query: Query, saved: Sequence[Saved]) -> Recalled | None:
    """The right chunk of the saved question that the query repeats or closely rewords.

    "Dogs: may I bring mine to work?" rewords "Can I bring my dog?". "Can I bring my bike?" does not.
    """
    index = query.index
    if not saved:
        return None
    if exact := recall_exactly(index, query.text, saved):
        return exact
    corrected = corrections(query)
    asked = {index.analyzer.term(corrected.get(word, word)) for word in query.words.values()}
    shares = [(_shared(index, asked, set(index.analyzer.terms(each.question))), each) for each in saved]
    for share, each in sorted(shares, key=lambda pair: -pair[0])[:MOST_COMPARED]:
        if share < SHARED_WORDS and not _means_the_same(query, each.question):
            continue
        position = position_of(index, each)
        if position is not None and not _asks_otherwise(query, asked, each, position):
            return Recalled(each.question, position)
    return None


def _means_the_same(query: Query, question: str) -> bool:
    return query.meaning is not None and query.meaning.between(query.text, question) >= SAME_MEANING


def _shared(index: Index, one: set[str], other: set[str]) -> float:
    """The share that two sets of terms have in common, by rarity, out of the weightier one."""
    if not one & other:
        return 0
    return _rarity_of(index, one & other) / max(_rarity_of(index, one), _rarity_of(index, other))


def _asks_otherwise(query: Query, asked: set[str], saved: Saved, position: int) -> bool:
    """Whether a small difference matters: "basic tier" for "pro tier", another number, "where" for "when", a "not"."""
    earlier = set(query.index.analyzer.terms(saved.question))
    differs_in_a_number = any(not term.isalpha() for term in asked ^ earlier)
    if differs_in_a_number or _changes_subject(query, asked, earlier, position):
        return True
    text, saved_text = fold(query.text), fold(saved.question)
    if bool(NEGATION.search(text)) != bool(NEGATION.search(saved_text)):
        return True
    question_words = [word for word in QUESTION_WORDS if word.match(text) or word.match(saved_text)]
    return len(question_words) > 1


def _changes_subject(query: Query, asked: set[str], earlier: set[str], position: int) -> bool:
    """Whether the query drops a term that the right chunk has, and adds one that the chunk lacks."""
    postings = query.index.postings
    dropped = {term for term in earlier - asked if postings.holds(term, position)}
    if not dropped:
        return False
    added = {term for term in asked - earlier if not postings.holds(term, position)}
    # Only the model can tell that a word which the collection lacks is a synonym.
    synonyms = {term for term, word in query.synonyms.items() if query.index.analyzer.term(word) in dropped}
    return bool(added - synonyms)
