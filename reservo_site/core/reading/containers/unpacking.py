"""Unpacks an uploaded file into the documents that it holds."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from reservo_site.core.messages import N_
from reservo_site.core.reading.containers import archives, portfolios
from reservo_site.core.reading.containers.uploads import Upload
from reservo_site.core.reading.encoding import plain
from reservo_site.core.reading.formats import HEAD, ZIP_TAIL, Format, format_of
from reservo_site.core.reading.isolation import INTERACTIVE
from reservo_site.core.reading.limits import DEFAULT_LIMITS, MB, Limits
from reservo_site.core.reading.model import Unreadable

ZIP_START = b"PK"


def unpack(data: bytes, name: str, limits: Limits = DEFAULT_LIMITS) -> list[Upload]:
    """The documents in a container, or else the file itself. Never raises, and never gives an empty list."""
    try:
        if _may_be_container(data, name, limits):
            return INTERACTIVE.run(limits, contents, data, name, limits)
    except Unreadable as problem:
        return [Upload(name, data, problem)]
    return [Upload(name, data)]


def unpack_file(file: IO[bytes], name: str, size: int, limits: Limits) -> Iterator[Upload]:
    """Like `unpack`, with one document in memory at a time. A ZIP archive is unpacked into a temporary folder.

    A file that is too large is refused before it is loaded. Raises OSError if the file or that folder fails.
    """
    start = file.read(len(ZIP_START))
    may_be_zip = start == ZIP_START
    try:
        if may_be_zip:
            limits.check_unpacked(size)
        else:
            limits.check_file(size)
    except Unreadable as problem:
        yield Upload(name, b"", problem)
        return
    if not may_be_zip:
        yield from unpack(start + file.read(limits.file_mb * MB), name, limits)
        return
    with tempfile.TemporaryDirectory(prefix="reservo-") as folder:
        archive = Path(folder) / "archive"
        with archive.open("wb") as copy:
            copy.write(start)
            shutil.copyfileobj(file, copy)
        yield from _through_folder(archive, name, limits)


def _through_folder(archive: Path, name: str, limits: Limits) -> Iterator[Upload]:
    try:
        if not _is_zip(archive):
            limits.check_file(archive.stat().st_size)
            yield from unpack(archive.read_bytes(), name, limits)
            return
        written = INTERACTIVE.run(limits, written_beside, archive, limits)
    except Unreadable as problem:
        is_small = archive.stat().st_size <= limits.file_mb * MB
        yield Upload(name, archive.read_bytes() if is_small else b"", problem)
        return
    for upload, path in written:
        yield replace(upload, data=path.read_bytes())
        path.unlink()


def _is_zip(path: Path) -> bool:
    """A DOCX starts like any ZIP archive. The directory at its end tells them apart."""
    with path.open("rb") as file:
        head = file.read(HEAD)
        file.seek(max(len(head), path.stat().st_size - ZIP_TAIL))
        return format_of(head + file.read()) is Format.ZIP


def contents(data: bytes, name: str, limits: Limits) -> Iterator[Upload]:
    """Runs in a child process, which never holds all documents at once."""
    return _Unpacker(limits).contents(data, name, depth=1)


def written_beside(archive: Path, limits: Limits) -> Iterator[tuple[Upload, Path]]:
    """Runs in a child process. Each document comes without its bytes, and with the file that has them."""
    with archive.open("rb") as file:
        for number, upload in enumerate(_Unpacker(limits).members(file, depth=1)):
            path = archive.with_name(str(number))
            try:
                path.write_bytes(upload.data)
            except OSError as error:
                message = N_("The archive could not be unpacked: %(cause)s.")
                raise Unreadable("storage", message, cause=error.strerror) from None
            yield replace(upload, data=b""), path


def _may_be_container(data: bytes, name: str, limits: Limits) -> bool:
    """An archive may be larger than a document."""
    if data.startswith(ZIP_START) and format_of(data, name) is Format.ZIP:
        limits.check_unpacked(len(data))
        return True
    limits.check_file(len(data))
    found = format_of(data, name)
    if found is Format.PDF:
        return portfolios.may_be_one(data)
    return found in {Format.MAIL, Format.SIGNED}


class _Unpacker:
    """Counts across all levels, so that nesting does not multiply the limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.size = self.files = 0

    def contents(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        match format_of(data, name):
            case Format.ZIP:
                return self.members(io.BytesIO(data), depth)
            case Format.SIGNED:
                return self._signed(data, name, depth)
            case Format.PDF:
                return self._portfolio(data, name, depth)
            case _:
                return self._mail(data, name, depth)

    def _uploads(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        """The documents of a file that was found in a container at this depth."""
        try:
            if _may_be_container(data, name, self.limits):
                yield from self.contents(data, name, depth + 1)
            else:
                yield Upload(name, data)
        except Unreadable as problem:
            yield Upload(name, data, problem)

    def _count(self, size: int, files: int) -> None:
        self.limits.check_unpacked(self.size + size, self.files + files)
        self.size += size
        self.files += files

    def _mail(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        from reservo_site.core.reading.containers import mail

        letter, attachments = mail.opened(data, self.limits)
        # A winmail.dat that was saved alone may say nothing.
        letters = (letter,) if letter.sender or letter.subject or letter.body else ()
        if not attachments:
            yield Upload(name, data, letters=letters)
            return
        self.limits.check_nesting(depth)
        self._count(sum(len(content) for _, content in attachments), len(attachments))
        for attached, content in attachments:
            for upload in self._uploads(content, _base_name(attached), depth):
                yield replace(upload, letters=letters + upload.letters)

    def _signed(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        """A signed e-invoice stays in its envelope, since that is its legal original."""
        from reservo_site.core.reading.containers import signed

        content = signed.content_of(data)
        if format_of(content) is Format.XML:
            yield Upload(name, data)
            return
        self.limits.check_nesting(depth)
        self._count(len(content), 1)
        yield from self._uploads(content, re.sub(r"(?<=.)\.p7m$", "", name, flags=re.I), depth)

    def _portfolio(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        from reservo_site.core.reading.pdf import reader

        if not portfolios.is_one(data):
            yield Upload(name, data)
            return
        with reader.opened(data) as document:
            count = document.count_attachments()
            if count:
                self.limits.check_nesting(depth)
                self._count(0, count)
            for attached, content in portfolios.attachments(document):
                self._count(len(content), 0)
                yield from self._uploads(content, _base_name(attached), depth)
            if not count or portfolios.has_own_content(document):
                yield Upload(name, data)

    def members(self, file: IO[bytes], depth: int) -> Iterator[Upload]:
        self.limits.check_nesting(depth)
        archive = archives.opened(file, self.limits)
        entries = archives.documents_in(archive)
        sizes = [entry.file_size for entry in entries if entry.file_size <= self.limits.file_mb * MB]
        self._count(sum(sizes), len(entries))
        for entry in entries:
            folders = _folders(archives.path_of(entry))
            for upload in self._member(archive, entry, depth):
                yield replace(upload, folder="/".join(filter(None, [*folders, upload.folder])))

    def _member(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, depth: int) -> Iterator[Upload]:
        name = _base_name(archives.path_of(entry))
        try:
            self.limits.check_file(entry.file_size)
            yield from self._uploads(archives.content_of(archive, entry), name, depth)
        except Unreadable as problem:
            yield Upload(name, b"", problem)


def _base_name(path: str) -> str:
    name = re.split(r"[/\\]", path.encode(errors="replace").decode())[-1]
    return " ".join(plain(name).split()) or "file"


def _folders(path: str) -> list[str]:
    return [_base_name(step) for step in path.split("/")[:-1] if step not in {"", ".", ".."}]
