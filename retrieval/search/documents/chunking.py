"""Markdown to chunks: one for each section, and several for a long one."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml
from markdown_it import MarkdownIt

from retrieval.search.text.markup import plain, visible

MAX_WORDS = 300
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
TOML_FRONT_MATTER = re.compile(r"\A\s*\+\+\+[ \t]*\n(.*?)\n\+\+\+[ \t]*(?:\n|\Z)", re.DOTALL)
LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]^\n]+)\]:[ \t]*(\S+)(?:[ \t]+[\"'(].*)?[ \t]*$", re.MULTILINE)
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


@dataclass(frozen=True, slots=True)
class Section:
    headings: tuple[str, ...]
    text: str


def chunk_markdown(doc_id: str, markdown: str) -> list[Chunk]:
    """Ids count from 000 within the document, so a change to one document moves no other's."""
    title, body = _front_matter(markdown)
    first_title, sections = _sections(_with_inline_links(body))
    title = title or first_title or re.sub(r"[-_]+", " ", doc_id.rpartition("/")[2])
    return chunk_sections(doc_id, title, sections)


def chunk_sections(doc_id: str, title: str, sections: list[Section], max_words: int = MAX_WORDS) -> list[Chunk]:
    chunks: list[Chunk] = []
    for section in sections:
        if not any(character.isalnum() for character in visible(section.text)):
            continue
        *parents, heading = section.headings or (title,)
        above = tuple(parent for parent in parents if parent != title)
        for number, part in enumerate(_parts(section.text, max_words)):
            chunks.append(Chunk(f"{doc_id}-{len(chunks):03d}", doc_id, title, heading, part, above, number > 0))
    return chunks


def _front_matter(markdown: str) -> tuple[str, str]:
    """The title that it gives, and the rest of the document."""
    if match := FRONT_MATTER.match(markdown):
        try:
            fields = yaml.load(match[1], yaml.BaseLoader)  # Every value as text: `title: 2024` is a title.
        except (yaml.YAMLError, RecursionError):
            fields = dict(re.findall(r"^([\w-]+):[ \t]*(.*)$", match[1], re.MULTILINE)) or None
        if isinstance(fields, dict):  # Otherwise it is text between two rules.
            title = fields.get("title")
            return plain(title) if isinstance(title, str) else "", markdown[match.end() :]
    if match := TOML_FRONT_MATTER.match(markdown):
        found = re.search(r"^title\s*=\s*([\"'])(.*)\1", match[1], re.MULTILINE)
        return plain(found[2]) if found else "", markdown[match.end() :]
    return "", markdown


def _with_inline_links(body: str) -> str:
    """`[text][name]` as `[text](target)`, since its definition would end up in another chunk."""
    targets = {name.lower(): target for name, target in LINK_DEFINITION.findall(body)}
    used = set()

    def inline(link: re.Match[str]) -> str:
        name = (link[2] or link[1]).lower()
        if name not in targets:
            return link[0]
        used.add(name)
        return f"[{link[1]}]({targets[name]})"

    if targets:
        body = re.sub(r"(?<!\w)\[([^\[\]]+)\](?:\[([^\[\]]*)\]|(?![:(]))", inline, body)
    return LINK_DEFINITION.sub(lambda line: "" if line[1].lower() in used else line[0], body)


def _sections(body: str) -> tuple[str, list[Section]]:
    """The first heading if it stands above all the others, and the sections."""
    lines, tokens = body.split("\n"), _parser.parse(body)
    sections: list[Section] = []
    path: list[tuple[int, str]] = []
    found: list[tuple[int, str]] = []
    start = 0
    for position, token in enumerate(tokens):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        sections.append(Section(tuple(text for _, text in path), "\n".join(lines[start : token.map[0]]).strip()))
        level, start = int(token.tag[1]), token.map[1]
        found.append((level, plain(tokens[position + 1].content)))
        path = [*(above for above in path if above[0] < level), found[-1]]
    sections.append(Section(tuple(text for _, text in path), "\n".join(lines[start:]).strip()))
    if found and not any(section.text for section in sections):
        sections = [Section((), "\n".join(text for _, text in found))]  # An outline is still worth finding.
    is_title = found and found[0][0] == 1 and all(level > 1 for level, _ in found[1:])
    return found[0][1] if is_title else "", sections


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
    for piece in CUTS[roughness].split(text):
        if len(piece.split()) > max_words:
            yield from _pieces(piece, max_words, roughness + 1)
        else:
            yield piece
