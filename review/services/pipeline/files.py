"""Originals, stored once under their SHA-256, and what was read from them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from reservo_site import originals
from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Limits, Reading, read
from reservo_site.core.storable import storable
from reservo_site.limits import limits
from reservo_site.originals import digest_of as digest_of
from reservo_site.originals import path_of as path_of
from review.extraction.page.annex_titles import heading_of
from review.extraction.page.source import Source
from review.models import Document, DocumentFile, Stack, TypeExample

MAX_NAME = 255


class StorageError(Problem):
    pass


def shown_name(name: str) -> str:
    """Without folders or control characters, and short enough to store."""
    base = storable(name).replace("\\", "/").rsplit("/", 1)[-1]
    base = "".join(char if char.isprintable() else " " for char in base).strip() or "document"
    return base if len(base) <= MAX_NAME else f"{base[: MAX_NAME - 13]}…{base[-12:]}"


def store(data: bytes) -> str:
    """Call this before any row names the file. It also repairs a damaged copy."""
    try:
        return originals.write(data)
    except OSError as error:
        raise StorageError("storage", N_("The file could not be stored: %(cause)s."), cause=error.strerror) from error


def images_folder() -> Path:
    """It holds a folder of page images for each digest. They can be drawn again at any time."""
    return settings.RESERVO.home / "cache" / "pages"


def remove(digest: str) -> None:
    path_of(digest).unlink(missing_ok=True)
    shutil.rmtree(images_folder() / digest, ignore_errors=True)


def remove_if_unused(digest: str) -> None:
    if not any(users.objects.filter(digest=digest).exists() for users in (DocumentFile, Stack, TypeExample)):
        remove(digest)


def original(file: DocumentFile) -> bytes:
    try:
        data = path_of(file.digest).read_bytes()
    except OSError as error:
        template = N_("The stored copy of %(name)s cannot be opened: %(cause)s.")
        raise StorageError("lost_file", template, name=file.name, cause=error.strerror) from error
    if digest_of(data) != file.digest:
        template = N_("The stored copy of %(name)s is damaged. Upload the same file again to repair it.")
        raise StorageError("lost_file", template, name=file.name)
    return data


def stored_reading(file: DocumentFile) -> Reading | None:
    """The pages that its evidence points into."""
    return Reading.from_json(file.name, file.reading) if file.reading else None


def stored_source(document: Document) -> Source:
    """Without reading anything anew, and without the files' bytes."""
    return Source([reading for file in document.files.all() if (reading := stored_reading(file))])


def reading_of(file: DocumentFile, within: Limits | None = None) -> Reading:
    """Reads it if that is still to do, or if the stored reading lacks something. Call this outside a transaction."""
    data = original(file)
    if file.reading and Reading.is_complete(file.reading):
        return Reading.from_json(file.name, file.reading, data)
    reading = read(data, file.name, within or limits())
    DocumentFile.objects.filter(pk=file.pk).update(**columns_of(reading))
    return reading


def keep_readings(document: Document, readings: Sequence[Reading]) -> None:
    """Those of a second look replace the first ones, so that evidence, picks and lessons all use the same words."""
    if readings:
        for file_id, reading in zip(document.files.values_list("pk", flat=True), readings, strict=True):
            DocumentFile.objects.filter(pk=file_id).update(**columns_of(reading))


def columns_of(reading: Reading) -> dict[str, object]:
    counted = {"media_type": reading.media_type, "pages": len(reading.pages)}
    return {"reading": reading.to_json(), "heading": heading_of(reading), **counted}
