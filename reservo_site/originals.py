"""The file store. Each uploaded file is kept once, under its SHA-256, as `files/ab/abcdef…` in the data folder."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def path_of(digest: str) -> Path:
    return settings.RESERVO.home / "files" / digest[:2] / digest


def digests() -> Iterator[str]:
    """The names of the files that are there, whether they are sound or not."""
    for path in settings.RESERVO.home.glob("files/??/" + "[0-9a-f]" * 64):
        yield path.name


def write(data: bytes) -> str:
    """Stores the bytes, or repairs their damaged copy, and gives their digest. Raises OSError.

    The file appears only once all of it is on the disk.
    """
    digest = digest_of(data)
    path = path_of(digest)
    with suppress(OSError):
        if path.read_bytes() == data:
            return digest
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / digest
        with draft.open("wb") as output:
            output.write(data)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(path)
    return digest
