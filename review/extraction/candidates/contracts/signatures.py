"""Who signs a contract."""

import re
from collections.abc import Iterator

from review.extraction.candidates.contracts.names import Name, companies_in, name_at
from review.extraction.candidates.contracts.sentences import OPENING_LENGTH, Text
from review.extraction.page.source import Span
from review.extraction.text.folding import bare

# How many characters a signature block has after its name.
BLOCK_LENGTH = 120
FIRST_WORD = re.compile(r"\w{2,3} ")


def signing_companies(text: Text) -> list[Name]:
    """Those above a line to sign on. Where the body names them too, its spelling comes first."""
    signing = [name for name in companies_in(text.closing, text) if _heads_a_block(name, text)]
    body = Span(0, min(text.closing.start, 2 * OPENING_LENGTH))
    named = [name for name in companies_in(body, text) if any(name.key in signer.key for signer in signing)]
    return named + signing


def _heads_a_block(name: Name, text: Text) -> bool:
    signs_for_another = text.search(r"(?:\bby:|<represents>)\s*$", Span(max(0, name.start - 30), name.start))
    has_a_line = text.search(r"(?<!\w)by\b|/s/|_{4}|<closing>", Span(name.end, name.end + BLOCK_LENGTH))
    return bool(has_a_line) and not signs_for_another


def block_headings(text: Text) -> Iterator[Name]:
    """The names that fill the line above a "By:", with a legal form or without."""
    source = text.source
    for mark in text.all(r"(?<=\n)(?:by|<closing>)\.?:", text.closing):
        line = source.line_at(mark.start() - 1)
        first_word = FIRST_WORD.match(source.text, line.start, line.end)
        # The line may start with "For" or "Por".
        name = name_at(line.start, text) or (name_at(first_word.end(), text) if first_word else None)
        if name and name.end >= line.end - 1:
            yield name


def signing_for_themselves(text: Text) -> Iterator[Name]:
    """Signers with no office after their name, the last one first."""
    marks = list(text.all(r"/s/\s*", text.closing))
    offices = text.all(r",\s*<offices>", text.closing)
    before_offices = [bare(text.folded[max(0, office.start() - 60) : office.start()]) for office in offices]
    for index, mark in reversed(list(enumerate(marks))):
        name = name_at(mark.end(), text)
        if not name or " " not in name.printed or any(lead.endswith(name.key) for lead in before_offices):
            continue
        block_end = marks[index + 1].start() if index + 1 < len(marks) else mark.end() + BLOCK_LENGTH
        has_an_office = text.search("<offices>", Span(mark.end(), block_end))
        follows_by = text.search(r"by:?\s*$", Span(max(0, mark.start() - 6), mark.start()))
        # Blocks that stand side by side are read across, so an office may be the neighbour's.
        may_be_the_neighbours = len(marks) > 1 and not follows_by
        if may_be_the_neighbours or not has_an_office:
            yield name
