"""Text in whatever encoding it was saved."""

import codecs
import re
import unicodedata

import charset_normalizer

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable

# UTF-32's little-endian mark starts with UTF-16's, so it goes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
DECLARATION = re.compile(rb"""(?:<\?xml[^>]*encoding|<meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I)
# What bytes of another alphabet look like in Windows-1252: runs of accented letters, and signs inside words.
NOT_WESTERN = re.compile("[À-ÿ]{4}|[a-z][¡-©«-¬®¯±³¶¸¹¼-¿†‡ˆ‰‹›˜¢£¤¥‚„ƒ–—ŽŸŒ][a-z]|[a-z][øìè][a-z]*[øìùý][a-z]")
WESTERN_LETTERS = re.compile("(?:[\0-\x7f]++|[áàâãäçéèêëíìîïñóòôõöúùûüßÁÀÄÇÉÈÍÑÓÖÚÜºª¿¡£€]{1,2}+(?![^\0-\x7f]))*+")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text with `\\n` line ends, plain spaces and composed accents. Raises Unreadable for binary data."""
    text = LINE_ENDS.sub("\n", COLOUR_CODE.sub("", _characters(data, declared))).rstrip("\0\x1a")
    sample = text[:SAMPLE]
    if len(CONTROLS.findall(sample)) + sample.count("\ufffd") > max(len(sample) / 50, 1):
        raise _binary()
    return plain(text)


def plain(text: str) -> str:
    """Without the variants of spaces and letters that look the same and compare differently."""
    text = CONTROLS.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(PLAIN))


def declared_encoding(markup: bytes) -> str | None:
    match = DECLARATION.search(markup[:2048])
    return match[1].decode() if match else None


def _binary() -> Unreadable:
    return Unreadable("unsupported", N_("The file is neither text nor a supported format."))


def _characters(data: bytes, declared: str | None) -> str:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if wide := _wide_encoding(data[:SAMPLE]):
        return data.decode(wide, errors="replace")
    # Files are saved again without their declaration changing, and other encodings are hardly ever valid UTF-8.
    stateful = declared if declared and ("2022" in declared or declared == "utf-7") else None
    for candidate in (stateful, "utf-8", _usable(declared)):
        try:
            if candidate:
                return data.decode(candidate).encode(errors="replace").decode()
        except (UnicodeError, LookupError):
            continue
    return _guessed(data)


def _usable(declared: str | None) -> str | None:
    """Latin-1 is mostly claimed for what is Windows-1252, and a wide encoding would have shown its zero bytes."""
    return None if not declared or re.search(r"utf|ucs|unicode|8859.1$|latin.?1$|1252", declared, re.I) else declared


def _wide_encoding(sample: bytes) -> str | None:
    """Without a mark, UTF-16 and UTF-32 show by where the zero bytes of digits and spaces fall."""
    first, second, third, fourth = (sample[start::4].count(0) / max(len(sample) / 4, 1) for start in range(4))
    if min(third, fourth) > 0.9 > first:
        return "utf-32-le"
    if min(first, second) > 0.9 > fourth:
        return "utf-32-be"
    even, odd = (first + third) / 2, (second + fourth) / 2
    if max(even, odd) > 0.1 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _guessed(data: bytes) -> str:
    """Detectors confuse the Latin code pages on short texts, so Windows-1252 stands unless it looks wrong."""
    western = data.decode("cp1252", errors="replace")
    if "\ufffd" not in western and not NOT_WESTERN.search(western[:SAMPLE]):
        return western
    for older in ("cp850", "mac-roman"):
        if WESTERN_LETTERS.fullmatch(data[:SAMPLE].decode(older)):
            return data.decode(older)
    best = charset_normalizer.from_bytes(data[:SAMPLE]).best()
    if best is None:
        raise _binary()
    return data.decode(best.encoding, errors="replace")
