"""Searches and chunks as the pages show them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from markdown_it import MarkdownIt
from markdown_it.token import Token

from reservo_site.core.messages import N_, Message
from retrieval.search.index import Index
from retrieval.search.loop.answers import answering_sentence
from retrieval.search.loop.attempts import Attempt, Outcome, Search, Verdict
from retrieval.search.pointers.references import Reference
from retrieval.search.ranking import Hit
from retrieval.search.text.analysis import WORD, Analyzer
from retrieval.search.text.markup import plain

EXCERPT_WORDS = 45
WORDS_AFTER_MATCH = 5
# Splitting at it gives what lies between words at the even places, and the words at the odd ones.
AROUND_WORDS = re.compile(f"({WORD.pattern})")
# They stand around the answering sentence while its Markdown is rendered. As punctuation, they leave emphasis intact.
ANSWER_STARTS, ANSWER_ENDS = "\u2e22", "\u2e23"
ANSWER_MARKS = re.compile(f"([{ANSWER_STARTS}{ANSWER_ENDS}])")
LINE_OPENING = re.compile(r"(?:\s*(?:[-*+>|]|\d+[.)])\s)*\s*")

VERDICTS = {
    Verdict.CONTENT: ("ok", _("Content")),
    Verdict.CROSS_REFERENCE: ("warn", _("Cross-reference")),
    Verdict.OFF_TOPIC: ("warn", _("Off topic")),
    Verdict.NO_MATCH: ("danger", _("No match")),
}
RETRIED = {
    Verdict.CONTENT: Message(N_("Retried: you asked for it.")),
    Verdict.CROSS_REFERENCE: Message(N_("Retried: the top hit is only a pointer.")),
    Verdict.OFF_TOPIC: Message(N_("Retried: the top hit is probably about something else.")),
    Verdict.NO_MATCH: Message(N_("Retried: nothing matched.")),
}


def highlighted(text: str, terms: Collection[str], analyzer: Analyzer) -> SafeString:
    """The text as HTML, with the words marked whose term is one of these."""
    pieces = []
    for number, piece in enumerate(AROUND_WORDS.split(text)):
        is_word = number % 2 == 1
        if is_word and analyzer.term(piece) in terms:
            pieces.append(format_html("<mark>{}</mark>", piece))
        else:
            pieces.append(escape(piece))
    return mark_safe("".join(pieces))


def _text(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    text = SafeString()
    for piece in filter(None, ANSWER_MARKS.split(tokens[at].content)):
        if ANSWER_MARKS.fullmatch(piece):
            env["in_answer"] = piece == ANSWER_STARTS
            continue
        shape = '<span class="answering">{}</span>' if env.get("in_answer") else "{}"
        text += format_html(shape, highlighted(piece, env["terms"], env["analyzer"]))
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


def rendered(
    markdown: str, terms: Collection[str], analyzer: Analyzer, answer: tuple[int, int] | None = None
) -> SafeString:
    """`answer` is the start and end of a sentence to highlight."""
    markdown = ANSWER_MARKS.sub(" ", markdown)
    if answer:
        markdown = _with_answer_marks(markdown, *answer)
    return SafeString(_markdown.render(markdown, {"terms": terms, "analyzer": analyzer}))


def _with_answer_marks(markdown: str, start: int, end: int) -> str:
    """The marks go inside a list's bullet and a table's bars. A sentence with a code fence gets none."""
    if "```" in markdown[start:end]:
        return markdown
    sentence = LINE_OPENING.sub("", markdown[start:end], count=1)
    start = end - len(sentence)
    sentence = sentence.rstrip("| ")
    return markdown[:start] + ANSWER_STARTS + sentence + ANSWER_ENDS + markdown[start + len(sentence) :]


def excerpt(markdown: str, terms: Collection[str], analyzer: Analyzer) -> SafeString:
    """The stretch with the most different terms of the query."""
    words = plain(markdown).split()
    matches = [{term for term in analyzer.terms(word) if term in terms} for word in words]
    last_start = max(0, len(words) - EXCERPT_WORDS)
    start = max(range(last_start + 1), key=lambda at: len(set().union(*matches[at : at + EXCERPT_WORDS])))
    if start:
        start = min(start + WORDS_AFTER_MATCH, last_start)  # Otherwise a match would be the very last word.
    before = "… " if start > 0 else ""
    after = " …" if start < last_start else ""
    return highlighted(before + " ".join(words[start : start + EXCERPT_WORDS]) + after, terms, analyzer)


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
        if destination.positions and destination.state != "missing":
            chunk = index.chunks[destination.positions[0]]
            targets.append(Target(reference.label, destination.state, chunk.doc_id, chunk.chunk_id))
        else:
            targets.append(Target(reference.label, destination.state))
    return list(dict.fromkeys(targets))


@dataclass(frozen=True)
class Share:
    """What a word, or the meaning, adds to a score."""

    name: str
    score: float
    percent: int  # of the attempt's highest score
    is_meaning: bool = False


@dataclass(frozen=True)
class ShownHit:
    hit: Hit
    title: SafeString
    heading: SafeString
    body: SafeString
    shares: list[Share]
    from_meaning: float | None  # None under keyword ranking
    targets: list[Target]

    @property
    def from_words(self) -> float:
        return self.hit.score - (self.from_meaning or 0)


@dataclass(frozen=True)
class ShownAttempt:
    attempt: Attempt
    words: list[tuple[str, bool]]  # the query in pieces, and whether each is new
    dropped: list[str]
    unknown: list[str]  # words that no chunk has
    hits: list[ShownHit]
    step: Message  # why the loop went on, or stopped
    is_returned: bool

    @property
    def badge(self) -> tuple[str, str]:
        """Its colour and its text."""
        tone, label = VERDICTS[self.attempt.verdict]
        return tone, str(label)

    @cached_property
    def margin(self) -> float | None:
        """Of the top hit over the second."""
        return self.attempt.results[0].margin_over_next() if self.attempt.results else None

    @property
    def margin_share(self) -> float | None:
        return self.margin / self.attempt.results[0].score if self.margin else self.margin


@dataclass(frozen=True)
class ShownLoop:
    """A question, or one of its parts."""

    search: Search
    attempts: list[ShownAttempt]

    @property
    def cited(self) -> list[Hit]:
        hits = {hit.chunk_id: hit for attempt in self.search.attempts for hit in attempt.results}
        return [hits[chunk_id] for chunk_id in self.search.conclusion.citations]

    @property
    def status(self) -> tuple[str, str, str]:
        """The colour and the text of a badge, and a sentence."""
        search = self.search
        if search.outcome == Outcome.PASSED and search.returned.saved_as:
            said = gettext("Somebody saved this chunk as the answer to “%(question)s”.")
            return "ok", gettext("Saved answer"), said % {"question": search.returned.saved_as}
        if search.outcome == Outcome.PASSED:
            return "ok", gettext("Passed"), gettext("A passing check is a useful signal, not proof of an answer.")
        if search.conclusion.answer:
            return "warn", gettext("Exhausted"), gettext("No top hit passed the check, so read Claude's sources.")
        if search.returned.verdict == Verdict.CROSS_REFERENCE and not search.conclusion.found_nothing:
            return "danger", gettext("Exhausted"), gettext("No attempt found a top hit that says something itself.")
        said = gettext("This collection probably has no answer.")
        if search.results:
            said += " " + gettext("These are the nearest passages.")
        return "danger", gettext("Unanswered"), said


def shown_loops(index: Index, search: Search) -> list[ShownLoop]:
    loops = []
    for loop in search.loops:
        attempts = [_shown_attempt(index, loop, number) for number in range(len(loop.attempts))]
        loops.append(ShownLoop(loop, attempts))
    return loops


def _shown_attempt(index: Index, search: Search, number: int) -> ShownAttempt:
    analyzer, attempt = index.analyzer, search.attempts[number]
    previous = search.attempts[max(number - 1, 0)]
    words = _words_by_term(attempt.query, analyzer)
    previous_words = _words_by_term(previous.query, analyzer)
    return ShownAttempt(
        attempt,
        words=_pieces_of(attempt.query, previous_words, analyzer),
        dropped=[word for term, word in previous_words.items() if term not in words],
        unknown=[word for term, word in words.items() if term not in index.postings.idf],
        hits=[_shown_hit(index, hit, attempt, _answer_in(hit, search)) for hit in attempt.results],
        step=search.stop_reason if attempt is search.attempts[-1] else RETRIED[attempt.verdict],
        is_returned=attempt is search.returned and bool(attempt.results),
    )


def _words_by_term(query: str, analyzer: Analyzer) -> dict[str, str]:
    return {term: word for word, term in analyzer.words(query)}


def _pieces_of(query: str, previous_terms: Collection[str], analyzer: Analyzer) -> list[tuple[str, bool]]:
    """The query's words and what lies between them, each with whether the previous query lacked it."""
    pieces = []
    for piece in filter(None, AROUND_WORDS.split(query)):
        is_added = any(term not in previous_terms for term in analyzer.terms(piece))
        pieces.append((piece, is_added))
    return pieces


def _answer_in(hit: Hit, search: Search) -> tuple[int, int] | None:
    """The sentence to highlight. Only the hit that made the search pass has one."""
    if search.outcome == Outcome.PASSED and hit is search.returned.results[0]:
        return answering_sentence(hit, search.query)
    return None


def _shown_hit(index: Index, hit: Hit, attempt: Attempt, answer: tuple[int, int] | None) -> ShownHit:
    analyzer = index.analyzer
    terms = {*hit.query.terms, *map(analyzer.term, hit.query.synonyms.values())}
    title = index.chunks[hit.position].title
    is_top = hit is attempt.results[0]
    similarity = hit.query.similarity(hit.position)
    highest = max(each.score for each in attempt.results)

    def share(name: str, score: float, *, is_meaning: bool = False) -> Share:
        percent = round(100 * score / highest) if min(score, highest) > 0 else 0
        return Share(name, score, min(percent, 100), is_meaning)

    shares = [share(word, score) for word, score in hit.query.score_by_word(hit.position).items()]
    if similarity is not None:
        shares.insert(0, share(gettext("Meaning"), similarity, is_meaning=True))
    return ShownHit(
        hit,
        title=highlighted(title if title != hit.heading else "", terms, analyzer),
        heading=highlighted(hit.heading, terms, analyzer),
        body=rendered(hit.text, terms, analyzer, answer) if is_top else excerpt(hit.text, terms, analyzer),
        shares=shares,
        from_meaning=similarity,
        targets=targets_of(index, hit.position, hit.check.targets) if hit.cross_reference else [],
    )
