"""Bytes in, pages of words with boxes out."""

from reservo_site.core.reading.limits import Limits, OverLimit
from reservo_site.core.reading.model import Box, Line, Page, Reading, Unreadable, Word
from reservo_site.core.reading.readers import read, read_markdown, render_page
from reservo_site.core.reading.uploads import Upload, unpack

__all__ = [
    "Box",
    "Limits",
    "Line",
    "OverLimit",
    "Page",
    "Reading",
    "Unreadable",
    "Upload",
    "Word",
    "read",
    "read_markdown",
    "render_page",
    "unpack",
]
