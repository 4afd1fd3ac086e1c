"""Word documents as blocks, with tracked changes accepted."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml.etree import _Element as Element

from reservo_site.core.messages import N_
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.markup.blocks import Block, Cell, Paragraph, Span, Table, before_raised
from reservo_site.core.reading.model import Unreadable

FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
UNSEEN = {FALLBACK, *map(qn, ("w:del", "w:moveFrom", "w:pPr", "w:rPr", "w:txbxContent"))}
CHARACTERS = {qn("w:tab"): " \t", qn("w:ptab"): " \t", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
WIDEST_SPAN = 63
# libxml2's code, which lxml passes on as a syntax error.
XML_NO_MEMORY = 2


def blocks_of(data: bytes, limits: Limits, *, margins: bool = True) -> list[Block]:
    """`margins` adds the headers and footers, where letterheads keep the sender's name and tax id."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()), len(archive.infolist()))
        document = docx.Document(io.BytesIO(data))
        styles = {style.get(qn("w:styleId")): style for style in document.styles.element.iterchildren(qn("w:style"))}
        body = list(_Part(document.part, styles).blocks(document.element.body))
        if not margins:
            return body
        return [*_margin(document.part, "header", styles), *body, *_margin(document.part, "footer", styles)]
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        if getattr(error, "code", None) == XML_NO_MEMORY:
            raise MemoryError from None
        raise Unreadable("damaged", N_("The Word document is damaged and cannot be read.")) from error


def _margin(main: Any, kind: str, styles: dict[str, Element]) -> list[Block]:
    blocks: list[Block] = []
    for part in _related(main, kind):
        blocks += [block for block in _Part(part, styles).blocks(part.element) if block not in blocks]
    return blocks


def _related(part: Any, kind: str) -> list[Any]:
    return [link.target_part for link in part.rels.values() if link.reltype.endswith(f"/{kind}")]


def _value(element: Element | None, *path: str) -> str:
    found = element.find("/".join(qn(f"w:{step}") for step in path)) if element is not None else None
    return found.get(qn("w:val"), "true") if found is not None else ""


def _children(element: Element, *tags: str) -> Iterator[Element]:
    """Sees through content controls and other wrappers."""
    for child in element:
        if child.tag in map(qn, tags):
            yield child
        elif child.tag not in UNSEEN:
            yield from _children(child, *tags)


class _Part:
    def __init__(self, part: Any, styles: dict[str, Element]) -> None:
        self.part = part
        self.styles = styles
        self.numbering: Element | None = next((found.element for found in _related(part, "numbering")), None)
        self.counts: Counter[tuple[str, int]] = Counter()

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in _children(parent, "w:p", "w:tbl"):
            if element.tag == qn("w:tbl"):
                rows = (row for row in _children(element, "w:tr") if not _value(row, "trPr", "del"))
                yield Table([self._row(row) for row in rows])
                continue
            if (paragraph := self._paragraph(element)).spans:
                yield paragraph
            for text_box in _children(element, "w:txbxContent"):
                yield from self.blocks(text_box)

    def _row(self, row: Element) -> list[Cell]:
        cells = [Cell(())] * min(int(_value(row, "trPr", "gridBefore") or 0), WIDEST_SPAN)
        for cell in _children(row, "w:tc"):
            columns = min(max(int(_value(cell, "tcPr", "gridSpan") or 1), 1), WIDEST_SPAN)
            cells.append(Cell(list(self.blocks(cell)), columns))
        return cells

    def _paragraph(self, element: Element) -> Paragraph:
        style = self.styles.get(_value(element, "pPr", "pStyle"))

        def setting(*path: str) -> str:
            return _value(element, "pPr", *path) or _value(style, "pPr", *path)

        name = _value(style, "name").lower()
        named = re.fullmatch(r"heading (\d)", name)
        heading = int(named[1]) if named else 1 if name == "title" else (int(setting("outlineLvl") or 9) + 1) % 10
        depth = min(int(setting("numPr", "ilvl") or 0), 8)
        marker = self._marker(setting("numPr", "numId"), depth)
        return Paragraph(tuple(self._spans(element)), heading, marker, depth)

    def _marker(self, list_id: str, depth: int) -> str:
        level = self._level(list_id, depth)
        if level is None or _value(level, "numFmt") == "none":
            return ""
        if _value(level, "numFmt") == "bullet":
            return "-"
        self.counts[list_id, depth] = (self.counts[list_id, depth] or int(_value(level, "start") or 1) - 1) + 1
        for deeper in range(depth + 1, 9):
            del self.counts[list_id, deeper]

        def number(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            return _numeral(self.counts[list_id, index] or 1, _value(self._level(list_id, index), "numFmt"))

        return re.sub(r"%(\d)", number, _value(level, "lvlText"))

    def _level(self, list_id: str, depth: int) -> Element | None:
        if self.numbering is None or not list_id.isdecimal():
            return None
        kind = _value(self.numbering.find(f"{qn('w:num')}[@{qn('w:numId')}='{list_id}']"), "abstractNumId")
        path = f"{qn('w:abstractNum')}[@{qn('w:abstractNumId')}='{kind}']/{qn('w:lvl')}[@{qn('w:ilvl')}='{depth}']"
        return self.numbering.find(path)

    def _spans(self, paragraph: Element) -> list[Span]:
        spans: list[Span] = []
        for element in _children(paragraph, "w:r", "w:hyperlink"):
            is_run = element.tag == qn("w:r")
            if text := "".join(map(_run_text, [element] if is_run else _children(element, "w:r"))):
                if _value(element, "rPr", "vertAlign") == "superscript":
                    following = next(element.itersiblings(qn("w:r")), None)
                    text = before_raised(spans, text, "" if following is None else _run_text(following)) + text
                spans.append(Span(text, "" if is_run else self._target(element)))
        return spans

    def _target(self, hyperlink: Element) -> str:
        link, anchor = self.part.rels.get(hyperlink.get(qn("r:id"))), hyperlink.get(qn("w:anchor"))
        return (link.target_ref if link else "") + (f"#{anchor}" if anchor else "")


def _run_text(run: Element) -> str:
    if any(_value(run, "rPr", effect) in {"true", "1", "on"} for effect in ("vanish", "strike", "dstrike")):
        return ""
    parts = []
    for child in run:
        if child.tag == qn("w:br"):
            parts.append("\f" if child.get(qn("w:type")) == "page" else "\n")
        else:
            parts.append((child.text or "") if child.tag == qn("w:t") else CHARACTERS.get(child.tag, ""))
    return "".join(parts)


def _numeral(number: int, style: str) -> str:
    if style.endswith("Letter"):
        numeral = chr(ord("a") + (number - 1) % 26)
    elif style.endswith("Roman") and 0 < number < 40:
        numeral = "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
    else:
        return str(number)
    return numeral.upper() if style.startswith("upper") else numeral
