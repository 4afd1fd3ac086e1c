"""Files, folders and BEIR corpora as documents."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Limits, Unreadable, read_markdown
from reservo_site.core.storable import storable_output
from retrieval.search.documents.chunking import Chunk, Section, chunk_markdown, chunk_sections
from retrieval.search.documents.plain_text import with_headings
from retrieval.search.documents.records import MAX_ID_LENGTH, cannot_open, read_records

PLAIN_SUFFIXES = (".txt", ".text")
SUFFIXES = (".md", ".markdown", ".mdx", *PLAIN_SUFFIXES, ".html", ".htm", ".pdf", ".docx")
# A corpus comes already cut into the passages that its judgments are about, so only a very long one is split.
MAX_RECORD_WORDS = 1000


@dataclass(frozen=True, slots=True)
class Source:
    """A document that is cut into chunks only if its digest shows that it changed."""

    path: str  # within its folder; for a record of a corpus, its id
    names: tuple[str, ...]  # ids that it could take, the best first
    digest: str
    chunks: Callable[[str], list[Chunk]]  # given its id; raises Unreadable
    is_record: bool = False

    def free_id(self, taken: set[str]) -> str:
        """The first of its names that is not taken, or else the best one with a number: `index~2`."""
        for name in self.names:
            if name not in taken:
                return name
        number = 2
        while f"{self.names[0]}~{number}" in taken:
            number += 1
        return f"{self.names[0]}~{number}"


def is_corpus(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl" and not path.is_dir()


def locate(path: str | Path) -> Path:
    """The absolute path. The folder of a BEIR set stands for its corpus."""
    found = Path(path).expanduser().resolve()
    if not found.exists():
        raise Problem("missing", N_("There is no file or folder %(path)s."), path=str(path))
    return found / "corpus.jsonl" if (found / "corpus.jsonl").is_file() else found


def sources_at(path: Path, limits: Limits) -> Iterator[Source]:
    if is_corpus(path):
        yield from map(record_source, read_records(path))
    elif path.is_dir():
        for file in filter(is_read, files_in(path)):
            yield _disk_source(file, file.relative_to(path).as_posix(), limits)
    else:
        yield _disk_source(path, path.name, limits)


def is_read(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES


def files_in(folder: Path) -> list[Path]:
    """Without hidden files and Word's lock files. The least nested come first, so they get the plain ids."""

    def refuse(error: OSError) -> None:
        # Going on would drop the folder's documents as if they had been removed.
        raise cannot_open(error)

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(filter(Path.is_file, files), key=lambda file: (len(file.parts), file))


def file_source(path: str, data: bytes, limits: Limits) -> Source:
    path = unicodedata.normalize("NFC", path.encode(errors="replace").decode())
    file = PurePosixPath(path)
    names = tuple(
        re.sub(r"\s+", "-", name)[-MAX_ID_LENGTH:] for name in (file.stem, str(file.parent / file.stem), path)
    )

    def chunks(doc_id: str) -> list[Chunk]:
        text = storable_output(read_markdown(data, file.name, limits)) if data.strip() else ""
        if file.suffix.lower() in PLAIN_SUFFIXES:
            text = with_headings(text)
        return chunk_markdown(doc_id, text, path)

    return Source(path, names, hashlib.sha256(data).hexdigest(), chunks)


def _disk_source(file: Path, path: str, limits: Limits) -> Source:
    try:
        limits.check_file(file.stat().st_size)
        return file_source(path, file.read_bytes(), limits)
    except OSError as error:
        return _unreadable_source(path, cannot_open(error), limits)
    except Unreadable as problem:
        return _unreadable_source(path, problem, limits)


def _unreadable_source(path: str, problem: Unreadable, limits: Limits) -> Source:
    """Keeps the file's place in the collection, and raises the problem when its chunks are asked for."""

    def chunks(doc_id: str) -> list[Chunk]:
        raise problem

    empty = file_source(path, b"", limits)
    return Source(empty.path, empty.names, "", chunks)


def record_source(record: dict[str, str]) -> Source:
    title, text = record["title"].strip(), record["text"].strip()
    digest = hashlib.sha256(f"{title}\0{text}".encode()).hexdigest()
    chunks = partial(chunk_sections, title=title, sections=[Section((), text or title)], max_words=MAX_RECORD_WORDS)
    return Source(record["_id"], (record["_id"],), digest, chunks, is_record=True)


def chunks_of(sources: Iterable[Source]) -> list[Chunk]:
    """Raises Problem, naming the first file that cannot be read."""
    taken: set[str] = set()
    chunks = []
    for source in sources:
        doc_id = source.free_id(taken)
        taken.add(doc_id)
        try:
            chunks += source.chunks(doc_id)
        except Unreadable as error:
            raise Problem(error.code, "%(path)s: %(cause)s", path=source.path, cause=str(error)) from error
    return chunks
