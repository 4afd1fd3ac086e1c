"""Cuts text into sentences. A list item and a table row count as one each."""

import re

BREAK = re.compile(
    r"""
    (?<=[.!?]) (?<!\b\w\.) (?<!\b\d\d\.) [*_"”»)]* \s+ (?=[^\sa-záéíóúñ\d])   # not after "J." or an item's "12."
    | \n\s*\n\s*
    | \n (?=[ \t]*(?:[-*+|>]|\d+[.)]|[a-z]\))[ ])
    """,
    re.VERBOSE,
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. One without a letter or a digit, such as a table's rule, is left out."""
    spans = []
    start = 0
    for end in (*(found.end() for found in BREAK.finditer(text)), len(text)):
        sentence = text[start:end].rstrip()
        if any(map(str.isalnum, sentence)):
            spans.append((start, start + len(sentence)))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
