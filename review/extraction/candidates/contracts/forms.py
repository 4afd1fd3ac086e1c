"""Legal forms in running text, where many of them are also ordinary words."""

import re
from functools import cache

from review.extraction.text.folding import bare
from review.extraction.text.languages import words
from review.extraction.text.phrases import folded_phrases

# Scans and careless typing put spaces around the dots.
BETWEEN_PARTS = r"(?: ?\. ?|\s)?"


def _forms() -> frozenset[str]:
    """Contracts also end names with words that would mislead on an invoice, such as "Company"."""
    return words("legal_forms") | folded_phrases("company_words")


@cache
def legal_form() -> re.Pattern[str]:
    """Matches a form in folded text, with the comma or space before it and the dot after it."""
    forms = sorted(_forms(), key=lambda form: (-len(form), form))
    spelled = "|".join(BETWEEN_PARTS.join(map(re.escape, form.split())) for form in forms)
    return re.compile(rf"(?: ?,\s{{0,3}}|\s{{1,3}})(?:{spelled})(?![\w-]|\.\w)(?: ?\.)?")


@cache
def _bare_forms() -> frozenset[str]:
    return frozenset(map(bare, _forms()))


def is_a_form_word(word: str) -> bool:
    return bare(word) in _bare_forms()
