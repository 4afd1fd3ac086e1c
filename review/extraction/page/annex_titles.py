"""What a file calls itself, in a form in which an annex's name can be looked up."""

from pathlib import PurePosixPath

from reservo_site.core.reading import Reading
from review.extraction.text.folding import tokens

HEADING_LINES = 3
MAX_HEADING_LENGTH = 80
MAX_LENGTH = 400
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40)}


def comparable(text: str) -> str:
    """“Anexo II” and “anexo_02” are alike. A space on either side keeps “Anexo 2” out of “Anexo 21”."""
    words = (ROMAN.get(token) or token.lstrip("0") or token for token in tokens(text))
    return f" {' '.join(words)} "


def heading_of(reading: Reading) -> str:
    """Its name and first lines. A sentence that merely mentions an annex does not count."""
    lines = (line.text for page in reading.pages[:1] for line in page.lines[:HEADING_LINES])
    titles = [line for line in lines if len(line) <= MAX_HEADING_LENGTH and not line.endswith((".", ","))]
    return "|".join(map(comparable, [*titles, PurePosixPath(reading.name).stem]))[:MAX_LENGTH]
