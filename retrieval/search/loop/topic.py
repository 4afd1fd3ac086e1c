"""Is a hit about the question at all? Every ranking has a first place, also where the collection has no answer.

The question's words count by their rarity, and one that no chunk has counts most. "Can I expense my phone bill?" may
find a chunk on travel expenses, which has one common word of the three: it is off topic. Under hybrid ranking, a chunk
that is near in meaning needs fewer of the words. The thresholds are the same for every collection.
"""

import math
from collections.abc import Iterable
from itertools import islice

from reservo_site.core.messages import N_, Message
from retrieval.search.loop.rewording import corrections, replaced
from retrieval.search.ranking import Hit, Query

# A hit is on topic if it has this share of the question's words,
KEYWORD_COVERAGE = 0.5
HYBRID_COVERAGE = 0.75
# or else this score. By keywords it must come from several words, and its unit is the IDF of a word in one chunk.
KEYWORD_STRENGTH = 1.5
HYBRID_STRENGTH = 0.62
# The IDF of such a word among 200 chunks. It grows with a collection, and the hybrid threshold must not slacken.
USUAL_RAREST = 5
WORDS_NAMED = 5

MISSPELT = N_("No chunk has “%(word)s”, which may be a slip for “%(known)s”.")
UNKNOWN = N_("The top hit covers little of the question, and no chunk has: %(words)s.")
LACKING = N_("The top hit covers little of the question. It lacks: %(words)s.")
FAR = N_("The top hit is far from the question in meaning.")


def doubt_about(hit: Hit) -> Message | None:
    """Why the hit is probably not about its query, or None if it probably is."""
    query, index = hit.query, hit.query.index
    if corrected := corrections(query):
        # The slips do no harm if the question, spelt rightly, finds the same chunk.
        query = Query(index, replaced(query.text, corrected.get), query.tuning)
        [best] = query.top(1)
        if best.position != hit.position:
            word, known = next(iter(corrected.items()))
            return Message(MISSPELT, {"word": word, "known": known})
        hit = best
    lacking = {term: word for term, word in query.words.items() if not index.postings.holds(term, hit.position)}
    if _is_on_topic(hit, set(lacking)):
        return None
    if not lacking:
        return Message(FAR)
    if query.unknown:
        return _naming(UNKNOWN, query.unknown.values())
    return _naming(LACKING, lacking.values())


def _naming(template: str, words: Iterable[str]) -> Message:
    return Message(template, {"words": ", ".join(islice(words, WORDS_NAMED))})


def _is_on_topic(hit: Hit, lacking: set[str]) -> bool:
    postings = hit.query.index.postings
    asked = sum(map(postings.rarity, set(hit.query.terms)))
    coverage = 1 - sum(map(postings.rarity, lacking)) / asked if asked else 0
    similarity = hit.query.similarity(hit.position)
    if similarity is None:
        has_several = len(set(hit.query.terms) - lacking) > 1
        is_strong = has_several and hit.score / postings.rarest >= KEYWORD_STRENGTH
        return coverage >= KEYWORD_COVERAGE or is_strong
    from_words = (hit.score - similarity) * math.sqrt(USUAL_RAREST / postings.rarest)
    return coverage >= HYBRID_COVERAGE or similarity + from_words >= HYBRID_STRENGTH
