"""Bytes in, pages of words with boxes out."""

from reservo_site.core.reading.containers.unpacking import unpack
from reservo_site.core.reading.containers.uploads import Upload
from reservo_site.core.reading.limits import Limits, OverLimit
from reservo_site.core.reading.model import Box, Line, Page, Reading, Unreadable, Word
from reservo_site.core.reading.readers import read, read_markdown, render_page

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
