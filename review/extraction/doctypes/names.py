"""The names that exports and rules use, made from what an admin calls a type or a field."""

import hashlib
import keyword
import re
from collections.abc import Collection
from itertools import count

from review.extraction.text.folding import squeeze

MAX_LENGTH = 60
TYPE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,59}")


def type_name_for(title: str) -> str:
    """ "Albarán de entrega" gives "albaran_de_entrega". The same title always gives the same name."""
    title = title.strip()
    if TYPE_NAME.fullmatch(title):
        return title
    if any(char.isalpha() and not char.isascii() for char in squeeze(title)):
        # Two titles in another alphabet would otherwise have one name.
        mark = hashlib.sha256(squeeze(title).encode(errors="replace")).hexdigest()[:6]
        return f"{_plain(title, 'type')[: MAX_LENGTH - 7]}_{mark}"
    return _plain(title, "type")


def field_name_for(title: str, taken: Collection[str]) -> str:
    """With a number, if the plain name is taken or is a word of the rule language."""
    plain = _plain(title, "field")[: MAX_LENGTH - 4].rstrip("_")
    names = (plain if number == 1 else f"{plain}_{number}" for number in count(1))
    return next(name for name in names if not (name in taken or keyword.iskeyword(name) or name in {"true", "false"}))


def _plain(title: str, prefix: str) -> str:
    words = re.findall(r"[a-z0-9]+", " ".join(map(squeeze, title.split())))
    if not words or words[0][0].isdigit():
        words.insert(0, prefix)
    return "_".join(words)[:MAX_LENGTH].rstrip("_")
