"""Second looks: ways to give a retry something that the attempt before did not see.

A look is chosen by the errors, and the errors say only where to look. The new words come from the pixels alone, so an
invoice that really is wrong still fails. Each look marks what it has read, so none is taken twice.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from reservo_site.core.reading import Box, Limits, Page, Reading, Unreadable
from reservo_site.core.reading.ocr import again
from review.extraction.doctypes.schema import CALCULATED_TOTAL, DocType, Shape
from review.extraction.errors import Error, ErrorType
from review.extraction.page.source import Source
from review.extraction.results import Place, Result

# The errors that a misreading can cause. A badly formed reply or a missing annex is no matter of reading.
MISREADINGS = {ErrorType.RULE, ErrorType.UNGROUNDED, ErrorType.ABSENT, ErrorType.CONFLICT, ErrorType.UNCERTAIN}
NO_MISREADINGS = {"damaged_xml", "unread_pages", "two_readings"}
# A look at regions or pictures takes in at most this many pages.
MOST_PAGES = 10
MOST_DOUBTFUL_WORDS = 60
# Shares of the page: a letterhead starts above the first, a footer ends below the second, and a margin is this wide.
LETTERHEAD, FOOTER, MARGIN = 0.3, 0.75, 0.12
# In heights of a value: how far around it is read again, which takes in its label.
REACH_ACROSS, REACH_DOWN = 20, 0.3
PARTY_SHAPES = {Shape.NAME, Shape.TAX_ID}

# A file's place among the document's files, and a page's number.
PageKey = tuple[int, int]


class Step(StrEnum):
    """What an attempt did that the one before had not. Attempts store these names, so none is ever removed."""

    FIRST = "first"
    # The engine was told the errors, and saw the same words.
    FEEDBACK = "feedback"
    READ_IMAGE = "read_image"
    READ_PICTURES = "read_pictures"
    REREAD_REGION = "reread_region"


class Look(NamedTuple):
    step: Step
    source: Source


class _Case(NamedTuple):
    source: Source
    doc_type: DocType
    result: Result
    errors: Sequence[Error]
    limits: Limits

    def pages(self) -> Iterator[tuple[PageKey, Page, bytes]]:
        """Those whose file is at hand. A replay, for one, has only the stored words."""
        for file, page in self.source.pages():
            if data := self.source.readings[file].data:
                yield (file, page.number), page, data


def look_again(source: Source, doc_type: DocType, result: Result, limits: Limits) -> Look | None:
    """The first look that can help with the result's errors and does bring something new, if there is one."""
    errors = [error for error in result.errors if error.type in MISREADINGS and error.code not in NO_MISREADINGS]
    if not errors:
        return None
    case = _Case(source, doc_type, result, errors, limits)
    for step in LOOKS:
        if look := _taken(step, case):
            return look
    return None


def look_at_images(source: Source, doc_type: DocType, result: Result, limits: Limits) -> Look | None:
    """Reads the images under a scanner's text, whether or not the result has errors."""
    return _taken(Step.READ_IMAGE, _Case(source, doc_type, result, (), limits))


def _taken(step: Step, case: _Case) -> Look | None:
    pages: dict[PageKey, Page] = {}
    # If OCR fails, the document keeps the words that it has.
    with suppress(Unreadable):
        for key, page in LOOKS[step](case):
            pages[key] = page
    if not pages:
        return None
    return Look(step, Source(_with_pages(case.source.readings, pages), case.source.knowledge))


def _with_pages(readings: Sequence[Reading], pages: dict[PageKey, Page]) -> list[Reading]:
    return [
        replace(reading, pages=tuple(pages.get((file, page.number), page) for page in reading.pages))
        for file, reading in enumerate(readings)
    ]


def _page_images(case: _Case) -> Iterator[tuple[PageKey, Page]]:
    for key, page, data in case.pages():
        if page.by_scanner:
            seen = again.read_image(data, page, case.limits)
            if seen.origin == "ocr" and seen.lines:
                yield key, seen


def _letterheads(case: _Case) -> Iterator[tuple[PageKey, Page]]:
    """Pictures at the edges of the document's own pages, when a party's name or tax ID is missing or in doubt."""
    if not _is_about_a_party(case):
        return
    own = [(key, page, data) for key, page, data in case.pages() if key[0] == 0 and page.pictures]
    if len(own) > MOST_PAGES:  # A long document repeats its letterhead, but may have its footer on the last page only.
        own = [own[0], own[-1]]
    for key, page, data in own:
        if pictures := [box for box in page.pictures if _is_at_edge(box, page)]:
            yield key, again.read_pictures(data, page, pictures, case.limits)


def _is_about_a_party(case: _Case) -> bool:
    parties = {field.name for field in case.doc_type.fields if field.shape in PARTY_SHAPES}
    return any(error.field in parties for error in case.errors)


def _is_at_edge(picture: Box, page: Page) -> bool:
    is_in_margin = picture.x1 < MARGIN * page.width or picture.x0 > (1 - MARGIN) * page.width
    return is_in_margin or picture.top < LETTERHEAD * page.height or picture.bottom > FOOTER * page.height


def _regions(case: _Case) -> Iterator[tuple[PageKey, Page]]:
    """Reads the surroundings of the suspect values again, and the words that OCR doubted."""
    scans = [(key, page, data) for key, page, data in case.pages() if page.origin == "ocr" and not page.by_scanner]
    if not scans:
        return
    suspects = _around_suspects(case)
    looked_at = 0
    for key, page, data in scans:
        regions = _still_to_read(suspects[key], page)
        if regions and looked_at < MOST_PAGES:
            looked_at += 1
            seen = again.reread_regions(data, page, regions, case.limits)
            if seen.lines != page.lines:
                yield key, seen


def _around_suspects(case: _Case) -> defaultdict[PageKey, list[Box]]:
    regions: defaultdict[PageKey, list[Box]] = defaultdict(list)
    for error in case.errors:
        for place in _suspects(error, case.result):
            regions[place.file, place.page] += [_around(Box(*box)) for box in place.boxes]
    return regions


def _still_to_read(suspects: list[Box], page: Page) -> list[Box]:
    """With the doubtful words, since any of them may be a missing value, its label, or what would confirm it."""
    doubtful = [word.box for line in page.lines for word in line.words if word.doubtful]
    regions = dict.fromkeys([*suspects, *doubtful[:MOST_DOUBTFUL_WORDS]])
    return [box for box in regions if not _has_been_reread(box, page)]


def _suspects(error: Error, result: Result) -> list[Place]:
    """The places whose misreading would explain the error: the value's own, or those of a failed rule's operands."""
    names = _suspect_fields(error, result)
    places: list[Place] = []
    for name, entry in result.entries.items():
        if name in names:
            places += (*entry.places, *entry.rivals)
    if error.row is None:
        return places
    return [place for place in places if place.row in {None, error.row}]


def _suspect_fields(error: Error, result: Result) -> set[str | None]:
    names = {error.field}
    for outcome in result.rules:
        if outcome.name == error.rule:
            names.update(outcome.operands)
    if CALCULATED_TOTAL in names:  # It is printed nowhere, and comes from the tables.
        names.update(name for name, entry in result.entries.items() if isinstance(entry.value, list))
    return names


def _around(box: Box) -> Box:
    across, down = REACH_ACROSS * box.height, REACH_DOWN * box.height
    return Box(box.x0 - across, box.top - down, box.x1 + across, box.bottom + down).rounded()


def _has_been_reread(region: Box, page: Page) -> bool:
    return any(Box.around((done, region.grown(-1))) == done for done in page.reread)


LOOKS: dict[Step, Callable[[_Case], Iterator[tuple[PageKey, Page]]]] = {
    Step.READ_IMAGE: _page_images,
    Step.READ_PICTURES: _letterheads,
    Step.REREAD_REGION: _regions,
}
