"""The names that exports and rules use, made from what an admin calls a type or a field."""

import hashlib
import keyword
import re
from collections.abc import Collection

from review.extraction.text.folding import squeeze

MAX_LENGTH = 60
TYPE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,59}")


def type_name_for(title: str) -> str:
    """The same title always gives the same name, such as "albaran_de_entrega" for "Albarán de entrega"."""
    title = title.strip()
    if TYPE_NAME.fullmatch(title):
        return title
    if any(char.isalpha() and not char.isascii() for char in squeeze(title)):
        # Two titles in another alphabet would otherwise have one name.
        mark = hashlib.sha256(squeeze(title).encode(errors="replace")).hexdigest()[:6]
        return f"{_plain(title, 'type')[: MAX_LENGTH - 7]}_{mark}"
    return _plain(title, "type")


def field_name_for(title: str, taken: Collection[str]) -> str:
    """The title as a name. It gets a number if it is taken or is a word of the rule language."""
    plain = _plain(title, "field")[: MAX_LENGTH - 4].rstrip("_")
    name, number = plain, 1
    while name in taken or _is_reserved(name):
        number += 1
        name = f"{plain}_{number}"
    return name


def _is_reserved(name: str) -> bool:
    return keyword.iskeyword(name) or name in {"true", "false"}


def _plain(title: str, prefix: str) -> str:
    words = re.findall(r"[a-z0-9]+", " ".join(map(squeeze, title.split())))
    if not words or words[0][0].isdigit():
        words.insert(0, prefix)
    return "_".join(words)[:MAX_LENGTH].rstrip("_")
