"""ZIP archives, read one member at a time."""

import lzma
import re
import zipfile
import zlib
from typing import IO

from reservo_site.core.messages import N_
from reservo_site.core.reading.limits import MB, Limits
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
DIRECTORY_ENTRY = b"PK\x01\x02"
# Folders, litter and stored inner archives have directory entries too, but do not count against the limit on files.
ENTRIES_PER_FILE = 20


def opened(file: IO[bytes], limits: Limits) -> zipfile.ZipFile:
    """Entries are counted first, because a parsed directory takes far more memory than it has bytes."""
    entries = 0
    while chunk := file.read(MB):
        entries += chunk.count(DIRECTORY_ENTRY)
    limits.check_unpacked(file.tell(), entries // ENTRIES_PER_FILE)
    try:
        return zipfile.ZipFile(file)
    except ZIP_ERRORS as error:
        raise Unreadable("damaged", N_("The ZIP archive is damaged and cannot be opened.")) from error


def documents_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The members, without folders and without what file managers leave behind."""
    entries = []
    for entry in archive.infolist():
        path = path_of(entry)
        if path and not path.endswith("/") and not LITTER.search(path):
            entries.append(entry)
    if not entries:
        raise Unreadable("empty", N_("The ZIP archive holds no documents."))
    return entries


def content_of(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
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


def path_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    path = entry.filename.replace("\\", "/")
    if entry.flag_bits & UTF8_NAMES:
        return path
    try:
        return path.encode("cp437").decode()
    except UnicodeError:
        return path
