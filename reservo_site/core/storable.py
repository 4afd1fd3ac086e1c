"""Makes text from outside fit for a database."""

import re
import unicodedata

from reservo_site.core.reading.encoding import COLOUR_CODE

# JSON and command lines can hold a NUL or half a surrogate pair, and databases refuse both.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
REPLACEMENT = "\ufffd"


def storable(text: str) -> str:
    """Replaces each character that a database refuses, and changes nothing else."""
    return UNSTORABLE.sub(REPLACEMENT, text)


def storable_output(text: str) -> str:
    """For what other programs wrote. It also removes terminal codes, and composes the accents that macOS splits."""
    plain = COLOUR_CODE.sub("", text).replace("\x1b", REPLACEMENT)
    return unicodedata.normalize("NFC", storable(plain))
