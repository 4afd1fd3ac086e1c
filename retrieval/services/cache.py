"""Postings and vectors on disk. They are keyed by the chunks' content, so an outdated file still spares most work."""

import hashlib
from collections.abc import Iterable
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
from retrieval.search.meaning import vectors


@cache
def _code_digest() -> str:
    """A hash of the search code and the stemmer's version, since an upgrade may analyse the same text differently."""
    core = Path(search.__file__).parent
    files = sorted([*core.rglob("*.py"), *core.rglob("*.yaml")])
    return hashlib.sha256(b"".join([version("pystemmer").encode(), *map(Path.read_bytes, files)])).hexdigest()[:16]


def _folder(kind: str) -> Path:
    home: Path = settings.RESERVO.home
    return home / "cache" / kind


def postings_file(collection: Collection) -> Path:
    return _folder("postings") / f"{collection.pk}-{collection.language}-{_code_digest()}.npz"


def vectors_file(collection: Collection, embedder: vectors.Embedder) -> Path:
    return _folder("vectors") / f"{collection.pk}-{embedder.identity}-{vectors.VERSION}.npz"


def has_vectors(collection: Collection) -> bool:
    return any(_folder("vectors").glob(f"{collection.pk}-*.npz"))


def load(path: Path) -> Arrays | None:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None


def save(path: Path, arrays: Arrays) -> None:
    """Replaces the collection's other files of this kind. Raises OSError."""
    pk = path.name.partition("-")[0]
    draft = path.with_name(f"{pk}-{uuid4().hex}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _remove(other for other in path.parent.glob(f"{pk}-*.npz") if other != path)


def forget(collection: Collection) -> None:
    for kind in ("postings", "vectors"):
        _remove(_folder(kind).glob(f"{collection.pk}-*"))


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):
            file.unlink()
