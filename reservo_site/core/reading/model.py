from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

from reservo_site.core.messages import Problem

# "text" and "xml" pages have no image: their words stand on a grid of CHAR_WIDTH by LINE_HEIGHT.
# An "xml" page prints the values of an e-invoice, and an "unread" page shows more than its words, if any.
Origin = Literal["text", "pdf", "ocr", "unread", "xml"]
CHAR_WIDTH = 6.0
LINE_HEIGHT = 12.0
# The version of the JSON in which a reading is stored. Version 1 is stored without a number.
FORMAT = 2


class Unreadable(Problem):
    """The file cannot be read at all."""

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels from the child process that met it."""
        return partial(type(self), self.code, self.message.template, **self.message.params), ()


class Box(NamedTuple):
    """Measured from the top left of the upright page, in the page's own units."""

    x0: float
    top: float
    x1: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        x0, top, x1, bottom = zip(*boxes, strict=True)
        return cls(min(x0), min(top), max(x1), max(bottom))

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, margin: float) -> Box:
        return Box(self.x0 - margin, self.top - margin, self.x1 + margin, self.bottom + margin)

    def overlaps(self, other: Box) -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1 and self.top < other.bottom and other.top < self.bottom

    def holds_centre_of(self, other: Box) -> bool:
        x, y = (other.x0 + other.x1) / 2, (other.top + other.bottom) / 2
        return self.x0 <= x <= self.x1 and self.top <= y <= self.bottom

    def rounded(self) -> Box:
        return Box(round(self.x0, 1), round(self.top, 1), round(self.x1, 1), round(self.bottom, 1))


class Word(NamedTuple):
    text: str
    box: Box
    # More than an ordinary space stands before it, so it starts a new cell.
    gap: bool = False
    # OCR was unsure of it, so a value taken from it needs something else to confirm it.
    doubtful: bool = False
    # OCR read it from a picture, such as a letterhead, on a page whose other words are the file's own text.
    pictured: bool = False

    def to_json(self) -> list[Any]:
        stored = [self.text, *self.box, int(self.gap), int(self.doubtful)]
        return [*stored, 1] if self.pictured else stored

    @classmethod
    def from_json(cls, stored: list[Any]) -> Word:
        return cls(stored[0], Box(*stored[1:5]), *map(bool, stored[5:]))


class Code(NamedTuple):
    """A QR code on a page, and the text that it holds."""

    text: str
    box: Box


@dataclass(frozen=True)
class Line:
    """Words at one height, left to right. In `text`, one space parts words and two part cells."""

    words: tuple[Word, ...]

    @cached_property
    def text(self) -> str:
        return "".join(("  " if word.gap else " ") + word.text for word in self.words).lstrip(" ")

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Where each word starts in `text`."""
        offsets, end = [], 0
        for index, word in enumerate(self.words):
            start = end + (1 + word.gap if index else 0)
            offsets.append(start)
            end = start + len(word.text)
        return tuple(offsets)

    @cached_property
    def box(self) -> Box:
        return Box.around(word.box for word in self.words)

    @property
    def is_pictured(self) -> bool:
        """Whether OCR read some of it from a picture on a page of text."""
        return any(word.pictured for word in self.words)

    def box_of(self, start: int, end: int) -> Box:
        """The box of `text[start:end]`."""
        boxes = []
        touched = range(max(bisect_right(self.offsets, start) - 1, 0), bisect_left(self.offsets, end))
        for index in touched:
            word, offset = self.words[index], self.offsets[index]
            first, last = max(start - offset, 0), min(end - offset, len(word.text))
            if first < last:
                x0, top, x1, bottom = word.box
                step = (x1 - x0) / len(word.text)
                boxes.append(Box(x0 + first * step, top, x0 + last * step, bottom))
        if len(boxes) == 1:
            return boxes[0]
        return Box.around(boxes) if boxes else self.box


@dataclass(frozen=True)
class Page:
    """A page, turned upright. `render_page` gives an image that its boxes fit."""

    number: int
    width: float
    height: float
    lines: tuple[Line, ...]
    origin: Origin
    # Degrees clockwise from the page as the file shows it to the upright page.
    rotation: float = 0
    # Pictures and drawings on a page of text that may hold words, such as a letterhead, and have not been read.
    pictures: tuple[Box, ...] = ()
    codes: tuple[Code, ...] = ()
    # Its words are the text layer that a scanner put over the image, and not our own OCR.
    by_scanner: bool = False
    # Parts of a scan that OCR has already read a second time.
    reread: tuple[Box, ...] = ()

    @property
    def has_image(self) -> bool:
        return self.origin not in {"text", "xml"}

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def to_json(self) -> dict[str, Any]:
        stored = {
            "size": [self.width, self.height],
            "origin": self.origin,
            "rotation": self.rotation,
            "lines": [[word.to_json() for word in line.words] for line in self.lines],
        }
        optional = {
            "pictures": [list(box) for box in self.pictures],
            "codes": [[code.text, *code.box] for code in self.codes],
            "by_scanner": self.by_scanner,
            "reread": [list(box) for box in self.reread],
        }
        return stored | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_json(cls, number: int, stored: dict[str, Any]) -> Page:
        width, height = stored["size"]
        return cls(
            number,
            width,
            height,
            lines=tuple(Line(tuple(map(Word.from_json, line))) for line in stored["lines"]),
            origin=stored["origin"],
            rotation=stored["rotation"],
            pictures=tuple(Box(*box) for box in stored.get("pictures", ())),
            codes=tuple(Code(text, Box(*box)) for text, *box in stored.get("codes", ())),
            by_scanner=stored.get("by_scanner", False),
            reread=tuple(Box(*box) for box in stored.get("reread", ())),
        )


@dataclass(frozen=True)
class Reading:
    """What one file says."""

    name: str
    media_type: str
    pages: tuple[Page, ...]
    # An e-invoice's XML, embedded or standalone.
    invoice_xml: str | None = None
    # The file itself, for page images. It is not stored with the reading.
    data: bytes | None = field(default=None, repr=False, compare=False)
    # An e-invoice is attached, but cannot be read, so nothing was compared with it.
    damaged_xml: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)

    def to_json(self) -> dict[str, Any]:
        pages = [page.to_json() for page in self.pages]
        xml = {"invoice_xml": self.invoice_xml, "damaged_xml": self.damaged_xml}
        return {"media_type": self.media_type, "pages": pages, "format": FORMAT, **xml}

    @staticmethod
    def is_complete(stored: dict[str, Any]) -> bool:
        """False if a page was left unread, or if a PDF was read before its pictures and codes were looked for."""
        if stored["media_type"] == "application/pdf" and stored.get("format", 1) < FORMAT:
            return False
        return all(page["origin"] != "unread" for page in stored["pages"])

    @classmethod
    def from_json(cls, name: str, stored: dict[str, Any], data: bytes | None = None) -> Reading:
        pages = [Page.from_json(number, page) for number, page in enumerate(stored["pages"], start=1)]
        damaged_xml = stored.get("damaged_xml", False)
        return cls(name, stored["media_type"], tuple(pages), stored["invoice_xml"], data, damaged_xml)
