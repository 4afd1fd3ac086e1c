"""Large collections' posting lists on disk, so that a new process need not analyse every chunk again."""

import hashlib
import logging
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
from django.conf import settings

from retrieval import search
from retrieval.models import Collection
from retrieval.search.bm25 import Arrays

logger = logging.getLogger(__name__)


@cache
def _code_digest() -> str:
    """An upgrade may analyse the same text differently."""
    core = Path(search.__file__).parent
    files = sorted([*core.rglob("*.py"), *core.rglob("*.yaml")])
    return hashlib.sha256(b"".join([version("pystemmer").encode(), *map(Path.read_bytes, files)])).hexdigest()[:16]


def _path(collection: Collection) -> Path:
    home: Path = settings.RESERVO.home
    return home / "cache" / "postings" / f"{collection.pk}-{collection.revision.hex}-{_code_digest()}.npz"


def load(collection: Collection) -> Arrays | None:
    try:
        with _path(collection).open("rb") as file, np.load(file) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None


def save(collection: Collection, arrays: Arrays) -> None:
    path = _path(collection)
    draft = path.with_suffix(f".{uuid4().hex}.npz")
    forget(collection)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft, **arrays)  # type: ignore[arg-type]
        draft.replace(path)
    except OSError as error:
        logger.warning("Cannot cache the index of %s: %s", collection, error)


def forget(collection: Collection) -> None:
    for file in _path(collection).parent.glob(f"{collection.pk}-*"):
        with suppress(OSError):
            file.unlink()
