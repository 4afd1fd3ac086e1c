"""Saved questions: where their right chunk is now, and which of them a new question repeats."""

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
KINDS = [re.compile(rf"^\W*{any_of(key)}\b") for key in ("asks_when", "asks_where", "asks_who", "asks_why")]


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
    """Where the right chunk is now, or None if it is gone. Its id says little, since ids move.

    It is the chunk of the same document that still has the answering paragraph, also in edited form. That is the
    paragraph which shares most with the question.
    """
    positions = index.outline.documents.get(saved.doc_id, [])
    unchanged = [at for at in positions if index.chunks[at].text == saved.text]
    if unchanged:
        return max(unchanged, key=lambda at: _sameness(index, at, saved))

    asked = set(index.analyzer.terms(saved.question))
    before = _paragraphs(index, saved.text)
    answer = max(before, key=lambda terms: (sum(map(index.postings.rarity, terms & asked)), len(terms)), default=None)
    if answer is None:
        return None
    found = []
    for at in positions:
        needed = KEPT_IN_PLACE if index.chunks[at].heading == saved.heading else KEPT_ELSEWHERE
        for terms in _paragraphs(index, index.chunks[at].text):
            is_neighbour = terms != answer and terms in before
            still_answers = len(terms & answer & asked) > len(answer & asked) / 2 or not answer & asked
            kept = len(terms & answer) / len(answer)
            if kept >= needed and still_answers and not is_neighbour:
                found.append((kept, _sameness(index, at, saved), at))
    return max(found)[-1] if found else None


def _paragraphs(index: Index, text: str) -> list[set[str]]:
    """The terms of each."""
    paragraphs = (set(index.analyzer.terms(paragraph)) for paragraph in re.split(r"\n\s*\n", visible(text)))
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
        if wording_of(each.question) == wording and (position := position_of(index, each)) is not None:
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
        means_the_same = query.meaning is not None and query.meaning.between(query.text, each.question) >= SAME_MEANING
        if share < SHARED_WORDS and not means_the_same:
            continue
        position = position_of(index, each)
        if position is not None and not _asks_otherwise(query, asked, each, position):
            return Recalled(each.question, position)
    return None


def _shared(index: Index, one: set[str], other: set[str]) -> float:
    if not one & other:
        return 0
    shared, *wholes = (sum(map(index.postings.rarity, terms)) for terms in (one & other, one, other))
    return shared / max(wholes)


def _asks_otherwise(query: Query, asked: set[str], saved: Saved, position: int) -> bool:
    """Whether a small difference matters: "basic tier" for "pro tier", another number, "where" for "when", a "not"."""
    postings = query.index.postings
    earlier = set(query.index.analyzer.terms(saved.question))
    added = {term for term in asked - earlier if not postings.holds(term, position)}
    dropped = {term for term in earlier - asked if postings.holds(term, position)}
    if any(not term.isalpha() for term in asked ^ earlier):
        return True
    # Only the model can tell that a word which the collection lacks is a synonym.
    synonyms = {term for term, word in query.synonyms.items() if query.index.analyzer.term(word) in dropped}
    if dropped and added - synonyms:
        return True
    now, then = fold(query.text), fold(saved.question)
    if bool(NEGATION.search(now)) != bool(NEGATION.search(then)):
        return True
    return len({kind for kind in KINDS for text in (now, then) if kind.match(text)}) > 1
