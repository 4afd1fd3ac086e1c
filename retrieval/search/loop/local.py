"""The offline reformulator: it proposes a query only where it has a reason to expect something better.

After a pointer, it chooses the section to aim at and writes a query in that section's words. After a hit that is off
topic, or none, it corrects the question's spelling or puts the collection's own words into it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from reservo_site.core.messages import N_, Message
from retrieval.search.bm25 import Scores
from retrieval.search.index import Index
from retrieval.search.loop.answers import figures_asked_for
from retrieval.search.loop.attempts import Attempt, Conclusion, Proposal, Verdict, was_tried
from retrieval.search.loop.rewording import in_own_words, respelt
from retrieval.search.loop.topic import doubt_about
from retrieval.search.options import DEFAULT_TUNING, Tuning
from retrieval.search.ranking import Hit, Query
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
FIGURE_WEIGHT = 2
ASKS_PLACE = re.compile(rf"\b{any_of('asks_place')}\b")
# A section with fewer words, such as a date or a usage line, seldom answers a question about its whole document.
SHORTEST_SECTION, SCRAP_WEIGHT = 15, 0.5

NAMED = N_("The question names “%(title)s”, so the retry aims at its section “%(heading)s”.")
FOLLOWED = N_("The retry follows the pointer to “%(title)s”, and aims at its section “%(heading)s”.")
NEXT_BEST = N_("The retry aims at the best match that says something itself: “%(heading)s” in “%(title)s”.")
RESPELT = Message(N_("The retry uses the collection's spelling of the question's words."))
OWN_WORDS = Message(N_("The retry uses the collection's own words for those that it lacks."))


def _latest_wording(attempts: Sequence[Attempt]) -> Attempt:
    """The last attempt that searched for the question itself. A query that follows a pointer is not the question."""
    for attempt in reversed(attempts):
        if attempt.reason in (RESPELT, OWN_WORDS):
            return attempt
    return attempts[0]


@dataclass(frozen=True, slots=True)
class Aim:
    """A chunk that a retry should find."""

    position: int
    reason: str  # the template of a message


class LocalReformulator:
    def __init__(self, index: Index, tuning: Tuning = DEFAULT_TUNING) -> None:
        self._index, self._tuning = index, tuning

    def propose(self, attempts: Sequence[Attempt]) -> Proposal | None:
        for proposal in self._proposals(attempts):
            if not was_tried(self._index, proposal.query, attempts):
                return proposal
        return None

    def conclude(self, attempts: Sequence[Attempt]) -> Conclusion:
        return Conclusion()

    def _proposals(self, attempts: Sequence[Attempt]) -> Iterator[Proposal]:
        """The most promising first."""
        first = self._query(attempts[0].query)
        if attempts[0].verdict != Verdict.CROSS_REFERENCE or first.unknown:
            yield Proposal(respelt(first), RESPELT)
        asked = _latest_wording(attempts)
        question = self._query(asked.query)
        if asked.verdict == Verdict.CROSS_REFERENCE:
            pointers = [each.results[0] for each in attempts if each.verdict == Verdict.CROSS_REFERENCE]
            yield from self._past_pointer(question, pointers[-1], is_on_topic=not doubt_about(asked.results[0]))
        yield Proposal(in_own_words(question), OWN_WORDS)

    def _query(self, text: str) -> Query:
        return Query(self._index, text, self._tuning)

    def _past_pointer(self, question: Query, pointer: Hit, *, is_on_topic: bool) -> Iterator[Proposal]:
        """Queries that aim beyond a pointer.

        A query in a section's own words always finds that section. So the section must be on topic itself, unless a
        pointer that is on topic leads there.
        """
        if ASKS_PLACE.search(fold(question.text)) and self._only_leads_outside(pointer):
            return  # Its address may be the answer, and a lesser match would hide it.
        scores = question.scores()
        for aim in self._aims(question, pointer, scores):
            is_endorsed = is_on_topic and aim.reason != NEXT_BEST
            if not is_endorsed and doubt_about(question.hit(aim.position, float(scores[aim.position]))):
                continue
            chunk = self._index.chunks[aim.position]
            names = {"title": chunk.title or chunk.doc_id, "heading": chunk.heading}
            yield Proposal(self._query_for(aim.position, question.text), Message(aim.reason, names))

    def _aims(self, question: Query, pointer: Hit, scores: Scores) -> list[Aim]:
        """The most promising first."""
        aims = self._aims_by_score(question, pointer, scores)
        if self._asks_for_its_document(question.terms, pointer):
            own = self._best_section(self._index.outline.documents[pointer.doc_id], question.text)
            if own is not None:
                aims.insert(0, Aim(own, NAMED))
        return aims

    def _aims_by_score(self, question: Query, pointer: Hit, scores: Scores) -> list[Aim]:
        """The best section of each place that the pointer leads to, and the other good matches."""
        share = ENDORSEMENT * scores[pointer.position]
        places = list(self._places(pointer))
        valued = []
        for place in places:
            section = self._best_section(place, question.text)
            if section is not None:
                valued.append((scores[section] + share, Aim(section, FOLLOWED)))
        pointed_at = set(chain.from_iterable(places))
        for hit in question.top(OTHER_HITS):
            if hit.score >= share and not hit.cross_reference and hit.position not in pointed_at:
                valued.append((hit.score, Aim(hit.position, NEXT_BEST)))
        valued.sort(key=lambda pair: -pair[0])
        return [aim for _, aim in valued]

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
        """The terms that are not in the chunk's title, and not in most documents, as a brand's name is."""
        index, documents = self._index, len(self._index.outline.documents)
        title = index.analyzer.terms(index.chunks[position].title)

        def is_everywhere(term: str) -> bool:
            holders = index.postings.chunks_with(term)
            most = max(2, documents / 2)
            return len(holders) > most and len({index.chunks[at].doc_id for at in holders}) > most

        return [term for term in terms if term not in title and not is_everywhere(term)]

    def _asks_for_its_document(self, terms: list[str], pointer: Hit) -> bool:
        """Whether the question names the pointer's own document, and none of the things that it points at."""
        analyzer, idf = self._index.analyzer, self._index.postings.idf
        title = set(analyzer.terms(self._index.chunks[pointer.position].title))
        if not title:
            return False
        named = sum(idf[term] for term in title & set(terms))
        whole = sum(idf[term] for term in title)
        if named < NAMING_SHARE * whole:
            return False
        pointed_at = analyzer.terms(" ".join([pointer.heading, *(target.label for target in pointer.check.targets)]))
        return not set(self._beyond_title(terms, pointer.position)) & set(pointed_at)

    def _best_section(self, place: Sequence[int], question: str) -> int | None:
        """The chunk of a place that best fits the question, and is no pointer.

        The title is the same for all, so the rest of the question decides. With no rest, the first section wins.
        """
        rest = self._beyond_title(self._index.analyzer.terms(question), place[0])
        scores = self._index.postings.scores(rest, self._tuning.k1, self._tuning.b)
        wanted = figures_asked_for(question)

        def promise(at: int) -> float:
            score = float(1 + scores[at])
            text = fold(visible(self._index.chunks[at].text))
            if any(figure.search(text) for figure in wanted):
                return score * FIGURE_WEIGHT
            if len(text.split()) < SHORTEST_SECTION:
                return score * SCRAP_WEIGHT
            return score

        for position in sorted(place, key=promise, reverse=True):
            if self._is_content(position):
                return position
        return None

    def _query_for(self, position: int, question: str) -> str:
        """The question's words that the section has, then its most telling ones until it would come first."""
        index, k1, b = self._index, self._tuning.k1, self._tuning.b
        chunk = index.chunks[position]
        own = {term: word.lower() for word, term in index.analyzer.words(f"{visible(chunk.text)} {chunk.heading}")}
        query = {term: word for word, term in index.analyzer.words(question) if index.postings.holds(term, position)}
        telling = sorted(own, key=lambda term: -index.postings.weight(term, position, k1, b))
        new_terms = [term for term in telling if term not in query][:MAX_NEW_WORDS]
        for added, term in enumerate(new_terms, start=1):
            query[term] = own[term]
            if added >= MIN_NEW_WORDS and self._query(" ".join(query.values())).top(1)[0].position == position:
                break
        return " ".join(query.values())
