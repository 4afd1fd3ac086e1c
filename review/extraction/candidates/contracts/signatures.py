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
    """The companies above a line to sign on. Where the body names them too, its spelling comes first."""
    signing = [name for name in companies_in(text.closing, text) if _heads_a_block(name, text)]
    body = Span(0, min(text.closing.start, 2 * OPENING_LENGTH))
    in_body = []
    for name in companies_in(body, text):
        if any(name.key in signer.key for signer in signing):
            in_body.append(name)
    return in_body + signing


def _heads_a_block(name: Name, text: Text) -> bool:
    signs_for_another = text.search(r"(?:\bby:|<represents>)\s*$", Span(max(0, name.start - 30), name.start))
    has_a_line = text.search(r"(?<!\w)by\b|/s/|_{4}|<closing>", Span(name.end, name.end + BLOCK_LENGTH))
    return bool(has_a_line) and not signs_for_another


def block_headings(text: Text) -> Iterator[Name]:
    """The names that fill the line above a "By:", with a legal form or without."""
    source = text.source
    for mark in text.all(r"(?<=\n)(?:by|<closing>)\.?:", text.closing):
        line = source.line_at(mark.start() - 1)
        name = name_at(line.start, text)
        # The line may start with "For" or "Por".
        if not name and (first_word := FIRST_WORD.match(source.text, line.start, line.end)):
            name = name_at(first_word.end(), text)
        if name and name.end >= line.end - 1:
            yield name


def signing_for_themselves(text: Text) -> Iterator[Name]:
    """The people who sign with no office after their name, the last one first."""
    signatures = list(text.all(r"/s/\s*", text.closing))
    before_offices = _texts_before_offices(text)
    for index in reversed(range(len(signatures))):
        signature = signatures[index]
        name = name_at(signature.end(), text)
        if not name or not name.has_several_words:
            continue
        if any(lead.endswith(name.key) for lead in before_offices):
            continue
        is_last = index == len(signatures) - 1
        block_end = signature.end() + BLOCK_LENGTH if is_last else signatures[index + 1].start()
        has_an_office = text.search("<offices>", Span(signature.end(), block_end))
        follows_by = text.search(r"by:?\s*$", Span(max(0, signature.start() - 6), signature.start()))
        # Blocks that stand side by side are read across, so an office may be the neighbour's.
        may_be_the_neighbours = len(signatures) > 1 and not follows_by
        if may_be_the_neighbours or not has_an_office:
            yield name


def _texts_before_offices(text: Text) -> list[str]:
    """For "Ann Lee, President" in the closing, a bare text that ends in "annlee"."""
    offices = text.all(r",\s*<offices>", text.closing)
    return [bare(text.folded[max(0, office.start() - 60) : office.start()]) for office in offices]
