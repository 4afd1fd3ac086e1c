"""Markdown to chunks: one for each section, and several for a long one."""

import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt

from retrieval.search.text.markup import plain, visible

MAX_WORDS = 300
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
TOML_FRONT_MATTER = re.compile(r"\A\s*\+\+\+[ \t]*\n(.*?)\n\+\+\+[ \t]*(?:\n|\Z)", re.DOTALL)
LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]^\n]+)\]:[ \t]*(\S+)(?:[ \t]+[\"'(].*)?[ \t]*$", re.MULTILINE)
REFERENCE_LINK = re.compile(r"(?<!\w)\[([^\[\]]+)\](?:\[([^\[\]]*)\]|(?![:(]))")
YAML_FIELD = re.compile(r"^([\w-]+):[ \t]*(.*)$", re.MULTILINE)
TOML_TITLE = re.compile(r"^title\s*=\s*([\"'])(.*)\1", re.MULTILINE)
# From the gentlest cut to the roughest: paragraphs, list items and table rows, sentences, words.
CUTS = [re.compile(cut) for cut in (r"(?<=\n\n)", r"(?<=\n)(?=[ \t]*(?:[-*+|]|\d+[.)]) )", r"(?<=[.!?]\s)", r"(?<=\s)")]

_parser = MarkdownIt("commonmark").disable(["inline", "html_block"])


@dataclass(frozen=True, slots=True)
class Chunk:
    chunk_id: str
    doc_id: str
    title: str
    heading: str
    text: str
    parents: tuple[str, ...] = ()  # the headings between the title and its own
    continues: bool = False  # whether it is a later part of a long section
    path: str = field(default="", compare=False)  # of its file, which relative links start from
    # A hash of all that is searched. While it stays the same, so do the chunk's terms and vectors.
    key: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        searched = "\0".join([str(self.is_opening), self.title, *self.parents, self.heading, self.text])
        digest = hashlib.blake2b(searched.encode(errors="replace"), digest_size=8).digest()
        object.__setattr__(self, "key", int.from_bytes(digest, signed=True))

    @property
    def is_opening(self) -> bool:
        return self.chunk_id.endswith("-000")


@dataclass(frozen=True, slots=True)
class Section:
    headings: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    start: int  # the numbers of its lines
    end: int


def chunk_markdown(doc_id: str, markdown: str, path: str = "") -> list[Chunk]:
    """Ids count from 000 within the document, so a change to one document moves no other's."""
    title, body = _front_matter(markdown)
    first_title, sections = _sections(_with_inline_links(body))
    title = title or first_title or re.sub(r"[-_]+", " ", doc_id.rpartition("/")[2])
    return chunk_sections(doc_id, title, sections, path=path)


def chunk_sections(
    doc_id: str, title: str, sections: list[Section], max_words: int = MAX_WORDS, path: str = ""
) -> list[Chunk]:
    chunks: list[Chunk] = []
    for section in sections:
        if not any(character.isalnum() for character in visible(section.text)):
            continue
        *parents, heading = section.headings or (title,)
        above = tuple(parent for parent in parents if parent != title)
        for number, part in enumerate(_parts(section.text, max_words)):
            chunk_id = f"{doc_id}-{len(chunks):03d}"
            chunks.append(Chunk(chunk_id, doc_id, title, heading, part, above, number > 0, path))
    return chunks


def _front_matter(markdown: str) -> tuple[str, str]:
    """The title in the front matter, which may be empty, and the rest of the document."""
    if match := FRONT_MATTER.match(markdown):
        fields = _yaml_fields(match[1])
        if isinstance(fields, dict):  # Otherwise it is text between two rules.
            title = fields.get("title")
            body = markdown[match.end() :]
            return (plain(title) if isinstance(title, str) else ""), body
    if match := TOML_FRONT_MATTER.match(markdown):
        found = TOML_TITLE.search(match[1])
        body = markdown[match.end() :]
        return (plain(found[2]) if found else ""), body
    return "", markdown


def _yaml_fields(text: str) -> object:
    """The parsed YAML. If it is not valid, its `name: value` lines, or None."""
    try:
        return yaml.load(text, yaml.BaseLoader)  # Every value as text: `title: 2024` is a title.
    except (yaml.YAMLError, RecursionError):
        return dict(YAML_FIELD.findall(text)) or None


def _with_inline_links(body: str) -> str:
    """`[text][name]` as `[text](target)`, since its definition would end up in another chunk."""
    targets = {name.lower(): target for name, target in LINK_DEFINITION.findall(body)}
    if not targets:
        return body
    used = set()

    def inline(link: re.Match[str]) -> str:
        name = (link[2] or link[1]).lower()
        if name not in targets:
            return link[0]
        used.add(name)
        return f"[{link[1]}]({targets[name]})"

    body = REFERENCE_LINK.sub(inline, body)
    return LINK_DEFINITION.sub(lambda line: "" if line[1].lower() in used else line[0], body)


def _sections(body: str) -> tuple[str, list[Section]]:
    """The document's title, if a heading gives it, and the sections."""
    lines = body.split("\n")
    headings = _headings(body)
    ends = [*(heading.start for heading in headings), len(lines)]
    sections = [Section((), "\n".join(lines[: ends[0]]).strip())]
    path: list[Heading] = []
    for heading, end in zip(headings, ends[1:], strict=True):
        while path and path[-1].level >= heading.level:
            path.pop()
        path.append(heading)
        text = "\n".join(lines[heading.end : end]).strip()
        sections.append(Section(tuple(above.text for above in path), text))
    title = headings[0].text if _opens_with_title(headings, sections) else ""
    if not any(section.text for section in sections):
        return title, [Section((), "\n".join(heading.text for heading in headings))]  # An outline is worth finding.
    return title, sections


def _headings(body: str) -> list[Heading]:
    """Without those inside a list or a quotation."""
    headings = []
    for token, content in pairwise(_parser.parse(body)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level = int(token.tag.removeprefix("h"))
            headings.append(Heading(level, plain(content.content), *token.map))
    return headings


def _opens_with_title(headings: list[Heading], sections: list[Section]) -> bool:
    """Whether the first heading stands above all the others, or has no text of its own, as Word's Title style gives."""
    if not headings:
        return False
    first, *others = headings
    if first.level == 1 and all(other.level > 1 for other in others):
        return True
    return not sections[1].text and bool(others) and others[0].level <= first.level


def _parts(text: str, max_words: int) -> list[str]:
    """Parts of about equal length, so that no section ends in a scrap."""
    total = len(text.split())
    if total <= max_words:
        return [text]
    aim = total / math.ceil(total / max_words)
    parts, words = [""], 0
    for piece in _pieces(text, max_words):
        size = len(piece.split())
        if words and (words + size > max_words or words >= aim):
            parts.append("")
            words = 0
        parts[-1] += piece
        words += size
    return [part.strip() for part in parts if part.strip()]


def _pieces(text: str, max_words: int, roughness: int = 0) -> Iterator[str]:
    """Splits the text at the gentlest cuts that leave no piece with more than `max_words`."""
    for piece in CUTS[roughness].split(text):
        if len(piece.split()) > max_words:
            yield from _pieces(piece, max_words, roughness + 1)
        else:
            yield piece
