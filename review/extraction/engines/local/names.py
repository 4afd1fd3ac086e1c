"""Tells a till's set phrases from the names of things."""

import re
from functools import cache

from review.extraction.text.languages import any_of, words


@cache
def _no_names() -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{any_of(words('no_names')).replace('s+', 's*')})(?![^\W\d])")


def is_boilerplate(folded: str) -> bool:
    """A title, a greeting or a stamp. Tills often drop the spaces."""
    return bool(_no_names().search(folded))
