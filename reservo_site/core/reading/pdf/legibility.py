"""Whether a PDF's text says what its page shows. A font with a wrong table of letters, or none, gives nonsense."""

import re
import unicodedata

LOST = re.compile(r"\ufffd|\(cid:\d+\)")
# A word, a number or a code, as people write them. Scrambled text has signs and capitals in their middle.
SENSIBLE = re.compile(r"[A-Z]?[a-z]*[aeiouy][a-z]*|[AEIOUY][a-z]+|[A-Z]*[AEIOUY][A-Z]*|\d+")
UNSPEAKABLE = re.compile(r"[B-DF-HJ-NP-TV-XZ]{4}|Q(?!U)")
JOINTS = re.compile(r"[-–/.,:'’@_]")
LONGEST_WORD = 40
FEWEST_WORDS = 8


def has_lost_words(words: list[str]) -> bool:
    """A lone unknown character is an icon or a bullet, but whole words of them are text that cannot be read."""
    lost = sum(len("".join(LOST.findall(word))) > 2 for word in words)
    return lost >= min(3, max(len(words) / 4, 1))


def is_scrambled(words: list[str]) -> bool:
    """Judges only Latin letters, and only a page on which most is nonsense: codes and keys look like that too."""
    judged = [word for word in words[:400] if 4 <= len(word) <= LONGEST_WORD and _is_judged(word)]
    return len(judged) >= FEWEST_WORDS and sum(map(_is_sensible, judged)) < 0.35 * len(judged)


def is_confirmed(text: str, seen: str) -> bool:
    """Whether OCR saw mostly the words of `text`."""
    words = {word for word in text.split() if _is_judged(word)}
    return len(words & set(seen.split())) > len(words) / 2


def _is_judged(word: str) -> bool:
    return max(word) < "\u0250" and sum(map(str.isalpha, word)) > max(sum(map(str.isdigit, word)), 1)


def _is_sensible(word: str) -> bool:
    bare = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().strip('()[]"!?;*%')
    return any(
        len(part) > 2 and SENSIBLE.fullmatch(part) and not UNSPEAKABLE.search(part) for part in JOINTS.split(bare)
    )
