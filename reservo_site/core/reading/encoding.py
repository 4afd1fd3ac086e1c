"""Text in whatever encoding it was saved."""

import re
import unicodedata

import charset_normalizer
from charset_normalizer.utils import any_specified_encoding, iana_name

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable

WIDE_ENCODINGS = ("utf_32", "utf_32_le", "utf_32_be", "utf_16", "utf_16_le", "utf_16_be")
# charset-normalizer's default of 0.2 refuses text that is rich in figures and signs. Zero bytes score above this.
MOST_CHAOS = 2.0
SAMPLE = 65_536
LINE_ENDS = re.compile("\r\r\n|\r\n|[\r\x0b\x85\u2028\u2029]")
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
INVISIBLE = "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
SPACES = "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
PLAIN = {
    **dict.fromkeys(map(ord, INVISIBLE), ""),
    **dict.fromkeys(map(ord, SPACES), " "),
    **{ligature: unicodedata.normalize("NFKC", chr(ligature)) for ligature in range(0xFB00, 0xFB07)},
    **dict.fromkeys(map(ord, "\u2010\u2011"), "-"),
}


def characters(data: bytes, declared: str | None = None) -> str:
    """The bytes as text, with nothing changed but a byte order mark dropped. Raises Unreadable for binary data.

    Of the encodings that fit, UTF-8 goes first, since files are often saved again without their `declared` encoding
    changing. The library's own ranking is used for the wide ones only: it takes some short UTF-8 invoices for
    Windows-1252, and with more code pages to choose from it misreads Windows-1252.
    """
    # As in browsers, Latin-1 means Windows-1252.
    named = iana_name(declared or "cp1252", strict=False).replace("latin_1", "cp1252")
    preferred = ["utf_8", named, "cp1252"]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=[*preferred, *WIDE_ENCODINGS], threshold=MOST_CHAOS, preemptive_behaviour=False
    )
    if not matches:
        raise _binary()
    for name in preferred:
        for match in matches:
            if name in match.could_be_from_charset:
                return str(match)
    return str(matches[0])


def decode(data: bytes, declared: str | None = None) -> str:
    """The text with `\\n` line ends, plain spaces and composed accents. Raises Unreadable for binary data."""
    text = LINE_ENDS.sub("\n", COLOUR_CODE.sub("", characters(data, declared))).rstrip("\0\x1a")
    sample = text[:SAMPLE]
    if len(CONTROLS.findall(sample)) > max(len(sample) / 50, 1):
        raise _binary()
    return plain(text)


def plain(text: str) -> str:
    """Without the variants of spaces and letters that look the same and compare differently."""
    text = CONTROLS.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(PLAIN))


def declared_encoding(markup: bytes) -> str | None:
    """The encoding that an XML or HTML file names at its start."""
    return any_specified_encoding(markup)


def _binary() -> Unreadable:
    return Unreadable("unsupported", N_("The file is neither text nor a supported format."))
