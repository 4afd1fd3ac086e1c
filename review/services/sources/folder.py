"""Takes in the files that appear in the watched folder.

The folder is listed every few seconds, since network shares send no events. A file is taken once its size and time have
stayed the same for a while, by our clock and not the share's. One that does not end as its format must, such as a PDF
without its trailer, is given much longer. It is moved aside only after its documents are stored, so a crash in between
costs nothing: it is taken again, as a duplicate.
"""

import itertools
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading.containers.archives import LITTER
from reservo_site.work import jobs
from review.models import Source, SourceKind, Status
from review.services.pipeline import intake
from review.services.sources import checks

DONE, FAILED = "done", "failed"
# What programs call a file while they write it.
UNFINISHED_NAMES = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", "~")
# How a file starts, and what its last bytes then hold.
ENDINGS = {
    b"%PDF": b"%%EOF",
    b"\xff\xd8\xff": b"\xff\xd9",
    b"\x89PNG": b"IEND",
    b"PK\x03\x04": b"PK\x05\x06",
}
TAIL_BYTES = 2048
UNFINISHED_PATIENCE = 30
# More files wait for a later check.
FILES_AT_ONCE = 2000


class Sighting(NamedTuple):
    """How a file looked at the last check."""

    size: int
    modified: int
    # Since when it has looked like this.
    since: float
    # Once it is stored: the folder that it is still to be moved to.
    goes_to: str = ""

    def matches(self, found: os.stat_result) -> bool:
        return (found.st_size, found.st_mtime_ns) == (self.size, self.modified)


def wake() -> None:
    if settings.RESERVO.watch_folder:
        Source.objects.get_or_create(kind=SourceKind.FOLDER)
        checks.wake_if_due(SourceKind.FOLDER, check_job)


def check(source_id: int) -> None:
    if settings.RESERVO.watch_folder:
        checks.run(source_id, _take_finished_files, pause_seconds=0)


check_job = jobs.Job(check)


def _take_finished_files(turn: checks.Turn) -> None:
    root = settings.RESERVO.watch_folder
    assert root
    before = {name: Sighting(*stored) for name, stored in turn.source.progress.items()}
    problems: list[Problem] = []
    now: dict[str, Sighting] = {}
    for path, found in itertools.islice(_files_in(root, root, problems), FILES_AT_ONCE):
        # A name need not be valid text.
        key = os.fsencode(path.relative_to(root)).hex()
        seen = _sighting(found, before.get(key))
        try:
            if not seen.goes_to and _is_finished(path, seen):
                seen = seen._replace(goes_to=_take(path, seen))
            if seen.goes_to and seen.matches(path.lstat()):
                _move(path, root / seen.goes_to / path.relative_to(root))
                continue
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(_problem(path, error, is_stored=bool(seen.goes_to)))
        now[key] = seen
    turn.save_progress(now)
    if problems:
        raise problems[0]


def _sighting(found: os.stat_result, earlier: Sighting | None) -> Sighting:
    """The earlier one, unless the file has changed since."""
    if earlier and earlier.matches(found):
        return earlier
    return Sighting(found.st_size, found.st_mtime_ns, time.time())


def _files_in(folder: Path, root: Path, problems: list[Problem]) -> Iterator[tuple[Path, os.stat_result]]:
    """Also in subfolders. Links are not followed, since they could lead to any file of this machine."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        problems.append(_problem(folder, error))
        return
    for path in paths:
        if LITTER.search(path.name) or path.name.lower().endswith(UNFINISHED_NAMES):
            continue
        try:
            found = path.lstat()
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(_problem(path, error))
            continue
        if stat.S_ISREG(found.st_mode):
            yield path, found
        elif stat.S_ISDIR(found.st_mode) and path not in {root / DONE, root / FAILED, settings.RESERVO.home}:
            yield from _files_in(path, root, problems)


def _is_finished(path: Path, seen: Sighting) -> bool:
    waited, settle = time.time() - seen.since, settings.RESERVO.watch_settle_seconds
    if waited < settle:
        return False
    return waited >= settle * UNFINISHED_PATIENCE or _has_its_ending(path, seen.size)


def _has_its_ending(path: Path, size: int) -> bool:
    with path.open("rb") as file:
        head = file.read(8)
        file.seek(max(0, size - TAIL_BYTES))
        tail = file.read(TAIL_BYTES)
    for start, ending in ENDINGS.items():
        if head.startswith(start):
            return ending in tail
    # A copy over the network may reserve the whole size first, as zeros.
    return any(head)


def _take(path: Path, seen: Sighting) -> str:
    """Stores the file's documents, and gives the folder that it belongs in. That is none if it has changed again."""
    if not seen.matches(path.lstat()):
        return ""
    with path.open("rb") as file:
        if not os.path.samestat(os.fstat(file.fileno()), path.lstat()):  # It has just been replaced by a link.
            return ""
        received = intake.receive_file(file, path.name, seen.size, intake.Options())
    checks.record_arrival(SourceKind.FOLDER, received)
    return FAILED if any(each.document.status == Status.FAILED for each in received) else DONE


def _move(path: Path, wanted: Path) -> None:
    """A scanner may give every file the same name, and none may replace another."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    target = wanted
    while target.exists():
        target = wanted.with_name(f"{wanted.stem[:50]} {time.time_ns()}{wanted.suffix[:20]}")
    path.rename(target)


def _problem(path: Path, error: OSError, *, is_stored: bool = False) -> Problem:
    name = os.fsencode(path).decode(errors="replace")
    if is_stored:
        template = N_("%(name)s is stored, but cannot be moved aside: %(cause)s.")
    else:
        template = N_("%(name)s cannot be opened: %(cause)s.")
    return Problem("folder", template, name=name, cause=error.strerror)
