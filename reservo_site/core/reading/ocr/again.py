"""Second looks at a page that has been read. Each gives a new page, and raises Unreadable if OCR cannot be done.

The work is done in the OCR children, so this module needs none of their libraries.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from reservo_site.core.reading import ocr, tasks
from reservo_site.core.reading.isolation import RECOGNISERS
from reservo_site.core.reading.layout import Sheet
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.model import Box, Page
from reservo_site.core.reading.readers import OCR_PATIENCE


def read_image(data: bytes, page: Page, limits: Limits) -> Page:
    """Reads the page's image, in place of the text layer that a scanner put over it."""
    return _run(limits, tasks.recognised, data, Sheet(replace(page, lines=(), origin="unread", by_scanner=False)))


def read_pictures(data: bytes, page: Page, pictures: Sequence[Box], limits: Limits) -> Page:
    """Adds the words in these of its `pictures`."""
    return _run(limits, _read_pictures, data, page, pictures)


def reread_regions(data: bytes, page: Page, regions: Sequence[Box], limits: Limits) -> Page:
    """Reads the doubtful words and the numbers in these regions of a scan again, larger and cleaned."""
    return _run(limits, _reread_regions, data, page, regions)


def _run(limits: Limits, task: Callable[..., Iterator[Page]], *arguments: Any) -> Page:
    if not ocr.is_installed():
        raise ocr.missing()
    patient = replace(limits, seconds=limits.seconds * OCR_PATIENCE)
    return RECOGNISERS.run(patient, task, *arguments, limits)[0]


def _read_pictures(data: bytes, page: Page, pictures: Sequence[Box], limits: Limits) -> Iterator[Page]:
    with ocr.required():
        from reservo_site.core.reading.ocr.patches import with_pictures_read
    yield with_pictures_read(tasks.for_ocr(data, page, limits), page, pictures)


def _reread_regions(data: bytes, page: Page, regions: Sequence[Box], limits: Limits) -> Iterator[Page]:
    with ocr.required():
        from reservo_site.core.reading.ocr.patches import with_regions_reread
    yield with_regions_reread(tasks.for_ocr(data, page, limits), page, regions)
