"""The collection's own spelling of a word that it does not have."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from retrieval.search.text.languages import fold, word_lists

# In letters. The shorter a word, the likelier that a near one is simply another word.
SHORTEST_SOUNDED = 4
SHORTEST_SLIPPED = 5
LONG_WORD = 8
LONGEST = 40
# In a long word, two slips are allowed after this many right letters.
RIGHT_START = 5
# Words that sound the same may be this many edits apart.
MOST_EDITS = 3
MOST_COMPARED = 30
VOWELS = set("aeiou")
KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"


class Speller:
    """Finds "hijos" for "ijos", which sounds the same, and "projectors" for "projetcors", which is one slip away.

    A slip is a missing letter, two that are swapped, an extra one or a wrong one. An extra letter, and a wrong one in a
    short word, must be a likely one: a vowel, or the next key. So "smoke" does not become "spoke".
    """

    def __init__(self, holders: Mapping[str, int], language: str) -> None:
        """Given the collection's words in lower case, each with the number of chunks that have it."""
        self._holders = holders
        self._sounds = [(re.compile(pattern), sound) for pattern, sound in word_lists(language)["sounds"]]
        self._by_first_sound: dict[str, dict[str, str]] = defaultdict(dict)
        for word in filter(str.isalpha, holders):
            folded = fold(word)
            first_sound = self._sound_of(folded[:3])[:1]
            self._by_first_sound[first_sound][word] = folded
        self.correct = lru_cache(maxsize=5000)(self._correct)

    def _correct(self, word: str) -> str | None:
        typed = fold(word)
        if not (typed.isalpha() and SHORTEST_SOUNDED <= len(typed) <= LONGEST):
            return None
        sound = self._sound_of(typed)
        candidates = self._by_first_sound.get(sound[:1], {})
        near = process.extract(typed, candidates, scorer=OSA.distance, score_cutoff=MOST_EDITS, limit=MOST_COMPARED)
        ranked = []
        for folded, distance, known in near:
            if self._sound_of(folded) == sound:
                ranked.append((0, -self._holders[known], known))
            elif _is_slip(typed, folded, distance):
                ranked.append((distance, -self._holders[known], known))
        return min(ranked)[-1] if ranked else None

    def _sound_of(self, folded: str) -> str:
        for pattern, sound in self._sounds:
            folded = pattern.sub(sound, folded)
        return folded


def _is_slip(typed: str, known: str, distance: int) -> bool:
    """Whether `typed` is a likely mistyping of `known`, which is `distance` edits away."""
    if distance > 2:
        return False
    if distance == 2:
        starts_right = typed[:RIGHT_START] == known[:RIGHT_START]
        return starts_right and LONG_WORD <= len(typed) <= len(known)
    if min(len(typed), len(known)) < SHORTEST_SLIPPED:
        return False
    lacks_a_letter = len(typed) < len(known)
    swaps_two_letters = sorted(typed) == sorted(known)
    if lacks_a_letter or swaps_two_letters:
        return True
    at = Prefix.similarity(typed, known)
    if len(typed) > len(known):
        return _is_likely_extra(typed, at)
    return len(typed) >= LONG_WORD or _is_likely_mix_up(typed[at] + known[at])


def _is_likely_extra(typed: str, at: int) -> bool:
    return typed[at] in VOWELS or _are_next_keys(typed[at - 1 : at + 1]) or _are_next_keys(typed[at : at + 2])


def _is_likely_mix_up(letters: str) -> bool:
    return set(letters) <= VOWELS or _are_next_keys(letters)


def _are_next_keys(letters: str) -> bool:
    return len(letters) == 2 and (letters in KEYBOARD or letters[::-1] in KEYBOARD)
