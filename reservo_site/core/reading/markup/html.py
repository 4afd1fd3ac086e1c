"""HTML as blocks. Nothing that a page refers to is fetched, and no script runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lxml import etree
from lxml.etree import _Element as Element

from reservo_site.core.messages import N_
from reservo_site.core.reading.markup.blocks import Block, Cell, Paragraph, Span, Table, before_raised
from reservo_site.core.reading.model import Unreadable

UNSEEN = {"head", "script", "style", "template", "svg", "iframe", "object", "select", "button", "nav"}
STRUCK_OUT = {"del", "s", "strike"}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main", "p", "section"),
    *("summary", "td", "th", "tr", "li", "ul", "ol", "pre", "h1", "h2", "h3", "h4", "h5", "h6"),
}
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
RAISED_STYLE = re.compile(r"vertical-align\s*:\s*(?:super|top|text-top)", re.I)
ROW_STYLE = re.compile(r"display\s*:\s*(?:flex|table-row)(?!.*direction\s*:\s*column)", re.I | re.S)
WHITESPACE = re.compile(r"[ \t\n\r\f]+")
WIDEST_SPAN = 50


def blocks_of(markup: str) -> list[Block]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(), parser)
    # The parser keeps what it had when it gives up, and half a page must not pass for the whole.
    if any(entry.type_name == "ERR_NO_MEMORY" for entry in parser.error_log):
        raise MemoryError
    if root is None:
        return []
    try:
        return _blocks_in(root)
    except RecursionError:
        raise Unreadable("damaged", N_("The page's elements are nested too deeply to be read.")) from None


@dataclass(frozen=True)
class _Style:
    heading: int = 0
    depth: int = -1
    preformatted: bool = False
    link: str = ""


class _Flow:
    """Collects inline text until a block ends it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.spans: list[Span] = []
        self.marker = ""

    def write(self, text: str | None, style: _Style) -> None:
        if text and not style.preformatted:
            text = self._collapsed(text)
        if not text:
            return
        continues_link = style.link and self.spans and self.spans[-1].link == style.link
        if continues_link:
            text = self.spans.pop().text + text
        self.spans.append(Span(text, style.link))

    def _collapsed(self, text: str) -> str:
        """With one space for each run of whitespace, and none at the start of a line or after a space."""
        text = WHITESPACE.sub(" ", text)
        if not self.spans or self.spans[-1].text.endswith((" ", "\n")):
            return text.lstrip(" ")
        return text

    def end_block(self, style: _Style) -> None:
        if any(span.text.strip() for span in self.spans):
            spans = tuple(self.spans)
            self.blocks.append(Paragraph(spans, style.heading, self.marker, max(style.depth, 0), style.preformatted))
            self.marker = ""
        self.spans = []

    def enter(self, element: Element, style: _Style) -> None:
        self.write(element.text, style)
        number = _number(element.get("start"), 1)
        for child in element:
            if _is_seen(child):
                if child.tag == "li":
                    self.end_block(style)
                    self.marker = f"{number}." if element.tag == "ol" else "-"
                    number += 1
                self.add(child, style)
            self.write(child.tail, style)

    def add(self, element: Element, outer: _Style) -> None:
        style = _style_in(element, outer)
        if element.tag == "br":
            self.spans.append(Span("\n"))
        elif element.tag == "input":
            self.write(_input_text(element), style)
        elif element.tag == "table" or _is_flex_row(element):
            self.end_block(outer)
            self.blocks += _table(element)
        elif element.tag in BLOCKS:
            self.end_block(outer)
            self.enter(element, style)
            self.end_block(style)
            self.marker = ""
        else:
            if _is_raised(element):
                raised = "".join(map(str, element.itertext()))
                self.write(before_raised(self.spans, raised, element.tail or ""), outer)
            self.enter(element, style)


def _blocks_in(element: Element) -> list[Block]:
    flow, style = _Flow(), _style_in(element, _Style())
    flow.enter(element, style)
    flow.end_block(style)
    return flow.blocks


def _style_in(element: Element, outer: _Style) -> _Style:
    match element.tag:
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return replace(outer, heading=int(element.tag[1]))
        case "ul" | "ol":
            return replace(outer, depth=outer.depth + 1)
        case "pre":
            return replace(outer, preformatted=True)
        case "a":
            return replace(outer, link=element.get("href", "").strip())
    return outer


def _is_seen(element: Element) -> bool:
    if not isinstance(element.tag, str) or element.tag in UNSEEN or element.tag in STRUCK_OUT:
        return False
    return element.get("hidden") is None and not HIDDEN_STYLE.search(element.get("style", ""))


def _is_raised(element: Element) -> bool:
    return element.tag == "sup" or bool(RAISED_STYLE.search(element.get("style", "")))


def _input_text(element: Element) -> str:
    """What a form's field shows."""
    kind = element.get("type", "text")
    if kind in {"checkbox", "radio"}:
        return " ☐ " if element.get("checked") is None else " ☒ "
    if kind in {"text", "number", "date"}:
        return element.get("value", "")
    return ""


def _is_flex_row(element: Element) -> bool:
    """Whether its style sets its children side by side, with no text of its own between them."""
    if not ROW_STYLE.search(element.get("style", "")) or len(element) < 2:
        return False
    own_texts = [element.text, *(child.tail for child in element)]
    return not "".join(filter(None, own_texts)).strip()


def _table(element: Element) -> list[Block]:
    if element.tag != "table":
        return [Table([[Cell(_blocks_in(child)) for child in element if _is_seen(child)]])]
    before: list[Block] = []
    rows = []
    # For each column, how many more rows a cell from above covers.
    covered: dict[int, int] = {}
    for part in _parts(element):
        if part.tag == "tr":
            rows.append(_row(part, covered))
        elif part.tag == "table":
            before += _table(part)
        else:
            before += _blocks_in(part)
    return [*before, Table(rows)]


def _parts(element: Element) -> Iterator[Element]:
    """Rows in the order shown, and whatever else stands in the table, which browsers show above it."""
    for child in sorted(filter(_is_seen, element), key=lambda child: child.tag == "tfoot"):
        if child.tag not in {"tr", "table"} and child.find(".//tr") is not None:
            yield from _parts(child)
        else:
            yield child


def _row(row: Element, covered: dict[int, int]) -> list[Cell]:
    cells, column = [], 0
    for element in filter(_is_seen, row):
        while covered.get(column):
            cells.append(Cell(()))
            column += 1
        columns = min(_number(element.get("colspan"), 1) or 1, WIDEST_SPAN)
        cells.append(Cell(_blocks_in(element), columns))
        rows = _number(element.get("rowspan"), 1)
        covered.update(dict.fromkeys(range(column, column + columns), rows))
        column += columns
    for index in list(covered):
        covered[index] -= 1
        if covered[index] <= 0:
            del covered[index]
    return cells


def _number(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"[0-9]{1,6}", attribute) else default
