"""Keeps uploads for a day, while somebody decides which documents they replace."""

import time
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import UUID, uuid4

from django.conf import settings

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Upload
from retrieval.services.indexing import Unclear

KEPT_SECONDS = 24 * 3600


def keep(files: Iterable[Unclear]) -> UUID:
    _folder().mkdir(parents=True, exist_ok=True)
    ticket = uuid4()
    with zipfile.ZipFile(_folder() / f"{ticket}.zip", "w") as archive:
        for file in files:
            archive.writestr(file.path, file.data)
    return ticket


def take(ticket: UUID) -> list[Upload]:
    """The ticket's uploads, in the order in which they were kept. A ticket can be used once."""
    path = _folder() / f"{ticket}.zip"
    uploads = []
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                folder, _, name = member.rpartition("/")
                uploads.append(Upload(name, archive.read(member), folder=folder))
        path.unlink()
    except FileNotFoundError:
        raise Problem(
            "expired", N_("These files are no longer waiting. If they are missing, upload them again.")
        ) from None
    return uploads


def discard_old() -> None:
    for file in _folder().glob("*.zip"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - KEPT_SECONDS:
                file.unlink()


def _folder() -> Path:
    home: Path = settings.RESERVO.home
    return home / "cache" / "uploads"
