"""The offline reformulator: it chooses the section to aim at, and writes a query in that section's words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reservo_site.core.messages import N_, Message
from retrieval.search.index import DEFAULT_TUNING, Hit, Index, Tuning
from retrieval.search.loop.attempts import Attempt, Conclusion, Proposal, was_tried
from retrieval.search.loop.spelling import respelt
from retrieval.search.pointers.checks import MONEY, TIME
from retrieval.search.text.languages import any_of, fold
from retrieval.search.text.markup import visible

# The share of a pointer's score that passes to what it points at. A chunk that nothing points at needs as much of
# its own: a weaker match would pass the check without being about the question.
ENDORSEMENT = 0.5
# The share of a title, weighted by rarity, that a question must hold to be naming that document.
NAMING_SHARE = 0.6
OTHER_HITS = 20
MIN_NEW_WORDS, MAX_NEW_WORDS = 2, 12
# A question that asks for a kind of figure favours the sections that state one.
FIGURES = {re.compile(rf"\b{any_of('asks_time')}\b"): TIME, re.compile(rf"\b{any_of('asks_money')}\b"): MONEY}
FIGURE_WEIGHT = 2
ASKS_PLACE = re.compile(rf"\b{any_of('asks_place')}\b")
# A section with fewer words, such as a date or a usage line, seldom answers a question about its whole document.
SHORTEST_SECTION, SCRAP_WEIGHT = 15, 0.5

NAMED = N_("The question names “%(title)s”, so the retry aims at its section “%(heading)s”.")
FOLLOWED = N_("The retry follows the pointer to “%(title)s”, and aims at its section “%(heading)s”.")
NEXT_BEST = N_("The retry aims at the best match that says something itself: “%(heading)s” in “%(title)s”.")
RESPELT = N_("Nothing matched, so the retry uses the closest spellings in the collection.")


@dataclass(frozen=True, slots=True)
class Aim:
    position: int
    reason: str


class LocalReformulator:
    def __init__(self, index: Index, tuning: Tuning = DEFAULT_TUNING) -> None:
        self._index, self._tuning = index, tuning

    def propose(self, attempts: Sequence[Attempt]) -> Proposal | None:
        asked = next((attempt for attempt in attempts if attempt.results), None)
        if asked is None:
            query = respelt(self._index, attempts[0].query)
            return Proposal(query, Message(RESPELT)) if query and not was_tried(self._index, query, attempts) else None
        pointer = next(attempt.results[0] for attempt in reversed(attempts) if attempt.results)
        if ASKS_PLACE.search(fold(asked.query)) and self._only_leads_outside(pointer):
            return None  # Its address may be the answer, and a lesser match would hide it.
        for aim in self._aims(asked.query, pointer):
            query, chunk = self._query_for(aim.position, asked.query), self._index.chunks[aim.position]
            if not was_tried(self._index, query, attempts):
                return Proposal(
                    query, Message(aim.reason, {"title": chunk.title or chunk.doc_id, "heading": chunk.heading})
                )
        return None

    def conclude(self, attempts: Sequence[Attempt]) -> Conclusion:
        return Conclusion()

    def _aims(self, question: str, pointer: Hit) -> list[Aim]:
        """The most promising first."""
        index, k1, b = self._index, self._tuning.k1, self._tuning.b
        terms = index.analyzer.terms(question)
        scores = index.postings.scores(terms, k1, b)
        share = ENDORSEMENT * scores[pointer.position]
        places = list(self._places(pointer))
        sections = [at for place in places if (at := self._best_section(place, question)) is not None]
        valued = [(scores[at] + share, Aim(at, FOLLOWED)) for at in sections]
        valued += [
            (score, Aim(at, NEXT_BEST))
            for at, score in index.postings.top(terms, OTHER_HITS, k1, b)
            if score >= share and self._is_content(at) and not any(at in place for place in places)
        ]
        aims = [aim for _, aim in sorted(valued, key=lambda pair: -pair[0])]
        if not self._asks_for_its_document(terms, pointer):
            return aims
        own = self._best_section(index.outline.documents[pointer.doc_id], question)
        return aims if own is None else [Aim(own, NAMED), *aims]

    def _places(self, pointer: Hit) -> Iterator[Sequence[int]]:
        """Where a pointer leads, going on through places that are only pointers themselves."""
        waiting, seen = [pointer.position], {pointer.position}
        for origin in waiting:
            for reference in self._index.check(origin, self._tuning.min_refs).targets:
                place = self._index.outline.follow(reference, origin).positions
                if any(map(self._is_content, place)):
                    yield place
                else:
                    waiting += [at for at in place if at not in seen]
                    seen.update(place)

    def _only_leads_outside(self, pointer: Hit) -> bool:
        follow = self._index.outline.follow
        return all(follow(target, pointer.position).state == "outside" for target in pointer.check.targets)

    def _is_content(self, position: int) -> bool:
        return not self._index.check(position, self._tuning.min_refs).is_pointer

    def _beyond_title(self, terms: list[str], position: int) -> list[str]:
        """What a question asks of a document besides its name. A term in most documents, like a brand, is no part."""
        index, documents = self._index, len(self._index.outline.documents)
        title = index.analyzer.terms(index.chunks[position].title)

        def is_everywhere(term: str) -> bool:
            holders = index.postings.chunks_with(term)
            return len(holders) > max(2, documents / 2) < len({index.chunks[at].doc_id for at in holders})

        return [term for term in terms if term not in title and not is_everywhere(term)]

    def _asks_for_its_document(self, terms: list[str], pointer: Hit) -> bool:
        """Whether the question names the pointer's own document, and none of the things that it points at."""
        analyzer, idf = self._index.analyzer, self._index.postings.idf
        title = set(analyzer.terms(self._index.chunks[pointer.position].title))
        if not title or sum(idf[term] for term in title & set(terms)) < NAMING_SHARE * sum(idf[term] for term in title):
            return False
        pointed_at = analyzer.terms(" ".join([pointer.heading, *(target.label for target in pointer.check.targets)]))
        return not set(self._beyond_title(terms, pointer.position)) & set(pointed_at)

    def _best_section(self, place: Sequence[int], question: str) -> int | None:
        """The title is the same for all, so the rest of the question decides. With no rest, the first section wins."""
        rest = self._beyond_title(self._index.analyzer.terms(question), place[0])
        scores = self._index.postings.scores(rest, self._tuning.k1, self._tuning.b)
        wanted = [figure for asks, figure in FIGURES.items() if asks.search(fold(question))]

        def promise(at: int) -> float:
            text = fold(visible(self._index.chunks[at].text))
            if any(figure.search(text) for figure in wanted):
                return float(1 + scores[at]) * FIGURE_WEIGHT
            return float(1 + scores[at]) * (SCRAP_WEIGHT if len(text.split()) < SHORTEST_SECTION else 1)

        return next(filter(self._is_content, sorted(place, key=promise, reverse=True)), None)

    def _query_for(self, position: int, question: str) -> str:
        """The question's words that the section has, then its most telling ones until it would come first."""
        index, k1, b = self._index, self._tuning.k1, self._tuning.b
        chunk = index.chunks[position]
        own = {term: word.lower() for word, term in index.analyzer.words(f"{visible(chunk.text)} {chunk.heading}")}
        query = {
            term: word for word, term in index.analyzer.words(question) if index.postings.weight(term, position, k1, b)
        }
        telling = sorted((t for t in own if t not in query), key=lambda t: -index.postings.weight(t, position, k1, b))
        for added, term in enumerate(telling[:MAX_NEW_WORDS], start=1):
            query[term] = own[term]
            if added >= MIN_NEW_WORDS and index.postings.top(list(query), 1, k1, b)[0][0] == position:
                break
        return " ".join(query.values())
