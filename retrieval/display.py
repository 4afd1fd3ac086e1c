"""Searches and chunks as the pages show them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from retrieval.search.index import Hit, Index
from retrieval.search.loop.attempts import Attempt, Search
from retrieval.search.pointers.references import Reference
from retrieval.search.text.analysis import WORD, Analyzer
from retrieval.search.text.markup import plain

EXCERPT_WORDS = 45


def highlighted(text: str, terms: Collection[str], analyzer: Analyzer) -> SafeString:
    pieces = re.split(f"({WORD.pattern})", text)
    marked = (
        format_html("<mark>{}</mark>", piece) if number % 2 and analyzer.term(piece) in terms else escape(piece)
        for number, piece in enumerate(pieces)
    )
    return mark_safe("".join(marked))


def _text(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    text = highlighted(tokens[at].content, env["terms"], env["analyzer"])
    shapes = {"code_inline": "<code>{}</code>", "fence": "<pre>{}</pre>", "code_block": "<pre>{}</pre>"}
    return format_html(shapes.get(tokens[at].type, "{}"), text)


def _link(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    href = tokens[at].attrGet("href")
    return format_html('<span class="reference" title="{}">', href) if tokens[at].nesting > 0 else "</span>"


# A document's HTML stays text, its pictures are not fetched, and its links lead nowhere: they are relative to it.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["heading", "lheading"])
for _name in ("text", "code_inline", "fence", "code_block", "image"):
    _markdown.add_render_rule(_name, _text)
for _name in ("link_open", "link_close"):
    _markdown.add_render_rule(_name, _link)


def rendered(markdown: str, terms: Collection[str], analyzer: Analyzer) -> SafeString:
    return SafeString(_markdown.render(markdown, {"terms": terms, "analyzer": analyzer}))


def excerpt(markdown: str, terms: Collection[str], analyzer: Analyzer) -> SafeString:
    """The stretch with the most different terms of the query."""
    words = plain(markdown).split()
    matches = [{term for term in analyzer.terms(word) if term in terms} for word in words]
    starts = range(max(1, len(words) - EXCERPT_WORDS + 1))
    start = max(starts, key=lambda at: len(set().union(*matches[at : at + EXCERPT_WORDS])))
    start = min(start + 5, starts[-1]) if start else 0  # Otherwise a match would be the very last word.
    shown = ["…"] * (start > 0) + words[start : start + EXCERPT_WORDS] + ["…"] * (start < starts[-1])
    return highlighted(" ".join(shown), terms, analyzer)


@dataclass(frozen=True)
class Target:
    label: str
    state: str
    doc_id: str = ""
    chunk_id: str = ""


def targets_of(index: Index, position: int, references: Sequence[Reference]) -> list[Target]:
    targets = []
    for reference in references:
        destination = index.outline.follow(reference, position)
        chunk = (
            index.chunks[destination.positions[0]] if destination.positions and destination.state != "missing" else None
        )
        targets.append(Target(reference.label, destination.state, *((chunk.doc_id, chunk.chunk_id) if chunk else ())))
    return list(dict.fromkeys(targets))


@dataclass(frozen=True)
class ShownHit:
    hit: Hit
    title: SafeString
    heading: SafeString
    body: SafeString
    parts: list[tuple[str, float, int]]  # a word, what it adds to the score, and that as a percentage of the top score
    targets: list[Target]


@dataclass(frozen=True)
class ShownAttempt:
    attempt: Attempt
    words: list[tuple[str, bool]]  # the query in pieces, and whether each is new
    dropped: list[str]
    unknown: list[str]  # words that no chunk has
    hits: list[ShownHit]
    margin: float | None  # of the top hit over the second
    is_returned: bool

    @property
    def margin_share(self) -> float | None:
        return None if self.margin is None else self.margin / self.attempt.results[0].score


def shown_attempts(index: Index, search: Search) -> list[ShownAttempt]:
    earlier = [None, *search.attempts]
    return [_shown_attempt(index, tried, last, search) for tried, last in zip(search.attempts, earlier, strict=False)]


def _shown_attempt(index: Index, attempt: Attempt, last: Attempt | None, search: Search) -> ShownAttempt:
    analyzer = index.analyzer
    now = {term: word for word, term in analyzer.words(attempt.query)}
    before = {term: word for word, term in analyzer.words(last.query)} if last else now
    pieces = filter(None, re.split(f"({WORD.pattern})", attempt.query))
    return ShownAttempt(
        attempt,
        words=[(piece, any(term not in before for term in analyzer.terms(piece))) for piece in pieces],
        dropped=[word for term, word in before.items() if term not in now],
        unknown=[word for term, word in now.items() if term not in index.postings.idf],
        hits=[_shown_hit(index, hit, attempt, now) for hit in attempt.results],
        margin=attempt.results[0].margin_over_next(attempt.query) if attempt.results else None,
        is_returned=attempt is search.returned and bool(attempt.results),
    )


def _shown_hit(index: Index, hit: Hit, attempt: Attempt, terms: Collection[str]) -> ShownHit:
    top, title = attempt.results[0], index.chunks[hit.position].title
    parts = hit.score_by_term(attempt.query)
    return ShownHit(
        hit,
        title=highlighted(title if title != hit.heading else "", terms, index.analyzer),
        heading=highlighted(hit.heading, terms, index.analyzer),
        body=(rendered if hit is top else excerpt)(hit.text, terms, index.analyzer),
        parts=[(word, part, round(100 * part / top.score)) for word, part in parts.items()],
        targets=targets_of(index, hit.position, hit.check.targets) if hit.cross_reference else [],
    )
