"""From what somebody hands in to the documents in it."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from reservo_site.core.messages import N_
from reservo_site.core.reading.encoding import plain
from reservo_site.core.reading.formats import Format, format_of
from reservo_site.core.reading.isolation import INTERACTIVE
from reservo_site.core.reading.limits import DEFAULT_LIMITS, MB, Limits
from reservo_site.core.reading.model import Unreadable

LITTER = re.compile(r"(^|/)(__MACOSX/|\.(?!\.?/)|~\$|(thumbs\.db|desktop\.ini|Icon\r)$)", re.I)
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    OverflowError,
)
ENCRYPTED, UTF8_NAMES = 0x1, 0x800


@dataclass(frozen=True)
class Upload:
    """One future document. `name` has no folder in it. With a `problem`, `data` may be empty."""

    name: str
    data: bytes = field(repr=False)
    problem: Unreadable | None = None


def unpack(data: bytes, name: str, limits: Limits = DEFAULT_LIMITS) -> list[Upload]:
    """A ZIP's members, a mail's attachments, or else the file itself. Never raises, and never gives an empty list."""
    try:
        if _is_container(data, name, limits):
            return INTERACTIVE.run(limits, contents, data, name, limits)
    except Unreadable as problem:
        return [Upload(name, data, problem)]
    return [Upload(name, data)]


def contents(data: bytes, name: str, limits: Limits) -> Iterator[Upload]:
    """One at a time, so that the child process never holds them all."""
    return _Unpacker(limits).contents(data, name, depth=1)


def _is_container(data: bytes, name: str, limits: Limits) -> bool:
    """An archive may be larger than a document."""
    if data.startswith(b"PK") and format_of(data, name) is Format.ZIP:
        limits.check_unpacked(len(data))
        return True
    limits.check_file(len(data))
    return format_of(data, name) is Format.MAIL


class _Unpacker:
    """Counts across all levels, so that nesting does not multiply the limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.size = self.files = 0

    def contents(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        is_zip = format_of(data, name) is Format.ZIP
        return self._members(data, depth) if is_zip else self._attachments(data, name, depth)

    def _uploads(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        try:
            is_container = _is_container(data, name, self.limits)
            yield from self.contents(data, name, depth + 1) if is_container else [Upload(name, data)]
        except Unreadable as problem:
            yield Upload(name, data, problem)

    def _count(self, size: int, files: int) -> None:
        self.limits.check_unpacked(self.size + size, self.files + files)
        self.size += size
        self.files += files

    def _attachments(self, data: bytes, name: str, depth: int) -> Iterator[Upload]:
        from reservo_site.core.reading import mail

        found = mail.attachments(data)
        if not found:
            yield Upload(name, data)
            return
        self.limits.check_nesting(depth)
        self._count(sum(len(content) for _, content in found), len(found))
        for attached, content in found:
            yield from self._uploads(content, _base_name(attached), depth)

    def _members(self, data: bytes, depth: int) -> Iterator[Upload]:
        self.limits.check_nesting(depth)
        # Before the directory is parsed, which takes far more memory than it has bytes. Litter may double the count.
        self.limits.check_unpacked(len(data), data.count(b"PK\x01\x02") // 20)
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except ZIP_ERRORS as error:
            raise Unreadable("damaged", N_("The ZIP archive is damaged and cannot be opened.")) from error
        entries = [entry for entry in archive.infolist() if not re.search(r"/$|^$", _path(entry))]
        entries = [entry for entry in entries if not LITTER.search(_path(entry))]
        if not entries:
            raise Unreadable("empty", N_("The ZIP archive holds no documents."))
        self._count(sum(entry.file_size for entry in entries if self._fits(entry)), len(entries))
        for entry in entries:
            yield from self._member(archive, entry, depth)

    def _fits(self, entry: zipfile.ZipInfo) -> bool:
        return entry.file_size <= self.limits.file_mb * MB

    def _member(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, depth: int) -> Iterator[Upload]:
        name = _base_name(_path(entry))
        try:
            self.limits.check_file(entry.file_size)
            yield from self._uploads(_content(archive, entry), name, depth)
        except Unreadable as problem:
            yield Upload(name, b"", problem)


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & ENCRYPTED:
        raise Unreadable("password", N_("The file is protected by a password in its ZIP archive."))
    # Only Deflate is unpacked a bounded piece at a time; the other methods would ignore the stated size.
    if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise Unreadable("unsupported", N_("The file is compressed by an unusual method. Make a standard ZIP archive."))
    try:
        with archive.open(entry) as member:
            return member.read(entry.file_size + 1)
    except ZIP_ERRORS as error:
        raise Unreadable("damaged", N_("The file is damaged in its ZIP archive.")) from error


def _path(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    path = entry.filename.replace("\\", "/")
    try:
        return path if entry.flag_bits & UTF8_NAMES else path.encode("cp437").decode()
    except UnicodeError:
        return path


def _base_name(path: str) -> str:
    name = re.split(r"[/\\]", path.encode(errors="replace").decode())[-1]
    return " ".join(plain(name).split()) or "file"
