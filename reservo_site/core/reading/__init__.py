"""Bytes in, pages of words with boxes out."""

from reservo_site.core.reading.model import Box, Line, Page, Reading, Unreadable, Word
from reservo_site.core.reading.readers import read, render_page

__all__ = ["Box", "Line", "Page", "Reading", "Unreadable", "Word", "read", "render_page"]
