"""Single pages of stored files, and their images, which are rendered once and kept for a while."""

import logging
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from reservo_site.core.reading import Page, render_page
from reservo_site.limits import limits
from review.models import DocumentFile
from review.services.pipeline import files

logger = logging.getLogger(__name__)
# In pixels: for a page that fits its pane, and for one that is zoomed.
WIDTHS = (1500, 3000)
LONGEST_EDGE = 8000
KEPT_SECONDS = 14 * 24 * 3600
PRUNE_EVERY_SECONDS = 3600


def page_of(file: DocumentFile, number: int) -> Page | None:
    """The database picks the page out, so that a long document is not loaded for each of its pages."""
    if not 1 <= number <= file.pages:
        return None
    stored = DocumentFile.objects.filter(pk=file.pk).values_list(f"reading__pages__{number - 1}", flat=True).first()
    return Page.from_json(number, stored) if stored else None


def image(file: DocumentFile, page: Page, width: int) -> bytes:
    """A JPEG. Raises a Problem if the file is lost or cannot be drawn."""
    path = files.images_folder() / file.digest / f"{page.number}-{page.rotation:g}-{width}.jpg"
    with suppress(OSError):
        return path.read_bytes()
    long_edge = min(round(width * max(1, page.height / max(page.width, 1))), LONGEST_EDGE)
    drawn = render_page(files.original(file), page, long_edge, limits())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (draft := Path(folder) / path.name).write_bytes(drawn)
            draft.replace(path)
    except OSError as error:
        logger.warning("A page image could not be kept: %s", error.strerror)
    return drawn


def prune() -> None:
    """Most documents are looked at once, so their images would only fill the disk."""
    marker, now = files.images_folder() / "pruned", time.time()
    with suppress(OSError):
        if marker.exists() and now - marker.stat().st_mtime < PRUNE_EVERY_SECONDS:
            return
        marker.touch()
        for folder in files.images_folder().iterdir():
            if now - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
