"""Originals, stored once under their SHA-256, and what was read from them."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from django.conf import settings

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Reading, read
from reservo_site.limits import limits
from review.extraction.answers import storable
from review.extraction.page.annex_titles import heading_of
from review.extraction.page.source import Source
from review.models import Document, DocumentFile

MAX_NAME = 255


class StorageError(Problem):
    pass


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def path_of(digest: str) -> Path:
    return settings.RESERVO.home / "files" / digest[:2] / digest


def shown_name(name: str) -> str:
    """Without folders or control characters, and short enough to store."""
    base = storable(name).replace("\\", "/").rsplit("/", 1)[-1]
    base = "".join(char if char.isprintable() else " " for char in base).strip() or "document"
    return base if len(base) <= MAX_NAME else f"{base[: MAX_NAME - 13]}…{base[-12:]}"


def store(data: bytes) -> str:
    """The file is whole on the disk before any row names it."""
    digest = digest_of(data)
    path = path_of(digest)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                with (draft := Path(folder) / digest).open("wb") as output:
                    output.write(data)
                    output.flush()
                    os.fsync(output.fileno())
                draft.replace(path)
    except OSError as error:
        raise StorageError("storage", N_("The file could not be stored: %(cause)s."), cause=error.strerror) from error
    return digest


def images_folder() -> Path:
    """It holds a folder of page images for each digest. They can be drawn again at any time."""
    return settings.RESERVO.home / "cache" / "pages"


def remove(digest: str) -> None:
    path_of(digest).unlink(missing_ok=True)
    shutil.rmtree(images_folder() / digest, ignore_errors=True)


def original(file: DocumentFile) -> bytes:
    try:
        return path_of(file.digest).read_bytes()
    except OSError as error:
        template = N_("The stored copy of %(name)s cannot be opened: %(cause)s.")
        raise StorageError("lost_file", template, name=file.name, cause=error.strerror) from error


def stored_reading(file: DocumentFile) -> Reading | None:
    """The pages that its evidence points into."""
    return Reading.from_json(file.name, file.reading) if file.reading else None


def stored_source(document: Document) -> Source:
    """Without reading anything anew, and without the files' bytes."""
    return Source([reading for file in document.files.all() if (reading := stored_reading(file))])


def reading_of(file: DocumentFile) -> Reading:
    """Reads it if that is still to do, or if a page was left unread. Call this outside a transaction."""
    data = original(file)
    if file.reading and all(page["origin"] != "unread" for page in file.reading["pages"]):
        return Reading.from_json(file.name, file.reading, data)
    reading = read(data, file.name, limits())
    DocumentFile.objects.filter(pk=file.pk).update(**columns_of(reading))
    return reading


def columns_of(reading: Reading) -> dict[str, object]:
    counted = {"media_type": reading.media_type, "pages": len(reading.pages)}
    return {"reading": reading.to_json(), "heading": heading_of(reading), **counted}
