"""Finds the stored originals that are damaged or missing, and says whose they are."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.utils.module_loading import import_string

from reservo_site import originals

MISSING = "missing"
DAMAGED = "damaged"
UNREADABLE = "unreadable"
HOW_TO_REPAIR = "To repair a file, upload it again, or pass it to `reservo extract`. Add an annex or an example again."


class Use(NamedTuple):
    """A document needs this original, and knows it by this name. Without a document, an example of a type does."""

    digest: str
    document: int | None
    name: str

    def __str__(self) -> str:
        return f"{self.name} (document {self.document})" if self.document else f"{self.name} (an example of a type)"


@dataclass(frozen=True)
class Fault:
    digest: str
    state: str
    uses: tuple[Use, ...]

    def __str__(self) -> str:
        users = ", ".join(map(str, self.uses))
        return f"{self.state.capitalize()}: {users or 'a file that no document needs'}, stored as {self.digest}"


def all_uses() -> Iterator[Use]:
    for lister in settings.ORIGINAL_USES:
        yield from import_string(lister)()


def examine(digest: str) -> tuple[bytes, str | None]:
    """The file's bytes, and what is wrong with them, if anything."""
    try:
        data = originals.path_of(digest).read_bytes()
    except FileNotFoundError:
        return b"", MISSING
    except OSError:
        return b"", UNREADABLE
    if originals.digest_of(data) != digest:
        return data, DAMAGED
    return data, None


def faults(states: Mapping[str, str | None]) -> list[Fault]:
    """`states` has what `examine` said of some files. Every other file that a document needs is examined here.

    The site may be running, so a file counts as missing only if a document still needs it after it was looked for.
    """
    states = dict(states)
    for use in all_uses():
        if use.digest not in states:
            _, states[use.digest] = examine(use.digest)
    bad = {digest: state for digest, state in states.items() if state}
    if not bad:
        return []
    uses = _uses_of(bad)
    found = []
    for digest, state in sorted(bad.items()):
        if uses[digest] or state != MISSING:
            found.append(Fault(digest, state, tuple(uses[digest])))
    return found


def _uses_of(digests: Container[str]) -> defaultdict[str, list[Use]]:
    uses = defaultdict(list)
    for use in all_uses():
        if use.digest in digests:
            uses[use.digest].append(use)
    return uses
