"""Which word lists the words of a short text are in. "Su pedido nº" is about an order, and about a number."""

from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from review.extraction.text.folding import tokens
from review.extraction.text.languages import languages, words

# Besides all lists whose name starts with "about_".
OTHER_LISTS = ("attention", "contacts", "imprint", "no_names", "professions", "series", "streets", "trades")
LONGEST_PHRASE = 3
# A word is matched by its beginning or its end only if that is at least this long.
SHORTEST_STEM = 2


class Topics(NamedTuple):
    names: frozenset[str]
    # How many words are in no list, and are no mere connector.
    unknown_words: int


class _Index(NamedTuple):
    phrases: dict[tuple[str, ...], set[str]]
    beginnings: dict[str, set[str]]
    endings: dict[str, set[str]]
    # Of the phrases with several words.
    first_words: set[str]
    fillers: frozenset[str]


@cache
def _index() -> _Index:
    """In a list, `pedido*` stands for any word that starts so, and `*datum` for any that ends so."""
    lists = {name for language in languages().values() for name in language if name.startswith("about_")}
    index = _Index(
        defaultdict(set), defaultdict(set), defaultdict(set), set(), words("connectors") | words("name_joiners")
    )
    for name in (*lists, *OTHER_LISTS):
        _add_list(name, index)
    index.first_words.update(phrase[0] for phrase in index.phrases if len(phrase) > 1)
    return index


def _add_list(name: str, index: _Index) -> None:
    topic = name.removeprefix("about_")
    for entry in words(name):
        if entry.endswith("*"):
            index.beginnings[entry.strip("*")].add(topic)
        if entry.startswith("*"):
            index.endings[entry.strip("*")].add(topic)
        phrase = tokens(entry)
        is_lone_letter = len("".join(phrase)) == 1 and name in OTHER_LISTS
        if phrase and not is_lone_letter:
            index.phrases[phrase].add(topic)


@lru_cache(maxsize=20_000)
def _of_word(word: str) -> frozenset[str]:
    index = _index()
    found = set(index.phrases.get((word,), ()))
    for length in range(SHORTEST_STEM, min(len(word), 20)):
        found.update(index.beginnings.get(word[:length], ()), index.endings.get(word[-length:], ()))
    return frozenset(found)


@lru_cache(maxsize=4096)
def topics_of(text: str) -> Topics:
    printed = tokens(text)
    index = _index()
    names: set[str] = set()
    known: set[int] = set()
    for at, word in enumerate(printed):
        of_word = _of_word(word)
        if of_word or word.isdigit() or word in index.fillers:
            names |= of_word
            known.add(at)
        if word not in index.first_words:
            continue
        for length in range(2, LONGEST_PHRASE + 1):
            phrase = printed[at : at + length]
            if len(phrase) == length and phrase in index.phrases:
                names |= index.phrases[phrase]
                known.update(range(at, at + length))
    return Topics(frozenset(names), len(printed) - len(known))
