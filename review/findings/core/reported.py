"""A finding as a file reports it, and what both formats need to read one."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationError

from reservo_site.core.messages import N_, Message, Problem
from reservo_site.core.storable import storable_output

Status = Literal["open", "accepted", "dismissed"]

NAME_LENGTH = 300
PATH_LENGTH = 1000
ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
WINDOWS = re.compile(r"[A-Za-z]:/|//")  # a drive or a share, where case makes no difference
REMOTE = re.compile(r"(?:[a-z][\w+.-]*://[^/]*/|[\w.-]+@[\w.-]+:)([^?#]+)", re.I)


class Malformed(Problem):
    def __init__(self, place: object, cause: object) -> None:
        super().__init__("malformed", N_("%(place)s: %(cause)s. Nothing was imported."), place=place, cause=cause)

    @classmethod
    def invalid(cls, error: ValidationError, within: str = "") -> "Malformed":
        """For the first of pydantic's errors. `within` is the place of the value that was validated."""
        first = error.errors(include_url=False)[0]
        cause = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        cause = cause.removeprefix("Value error, ")
        if not isinstance(first["input"], dict | list):
            cause += f", not {first['input']!r:.60}"
        return cls(_place(within, first["loc"]), cause)


def _place(within: str, steps: Iterable[int | str]) -> str:
    """Such as `line 7, status` or `runs[0].results[12].message`."""
    path = ""
    for step in steps:
        path += f"[{step}]" if isinstance(step, int) else f".{step}"
    separator = "." if within.endswith("]") else ", "
    return separator.join(filter(None, [within, path.lstrip(".")]))


@dataclass(slots=True)
class Reported:
    repository: str
    path: str
    line: int | None
    category: str
    pattern: str
    message: str
    snippet: str = ""
    status: Status | None = None  # None: the file does not say.
    reason: str = ""
    date: datetime | None = None  # Naive where the file names no time zone.
    tool: str = ""
    column: int | None = None
    fingerprint: str = ""
    fixed_wording: bool = False  # A linter words one finding the same way each time; a model does not.
    # The repository and the path as the file itself gives them, without what the sender adds.
    own_repository: str = ""
    own_path: str = ""


@dataclass(frozen=True)
class Origin:
    """What the sender knows and the file may not."""

    repository: str = ""
    root: str = ""


@dataclass
class Batch:
    findings: list[Reported] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)


def _name(text: str) -> str:
    name = " ".join(storable_output(text).split())
    if len(name) > NAME_LENGTH:
        raise ValueError(f"Input should have at most {NAME_LENGTH} characters")
    return name


def _path(text: str) -> str:
    if len(text) > PATH_LENGTH:
        raise ValueError(f"Input should have at most {PATH_LENGTH} characters")
    return storable_output(text)


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(value.strip() if isinstance(value, str) else "")
    except ValueError:
        raise ValueError("Input should be an ISO date such as 2026-03-04 or 2026-03-04T09:30:00Z") from None
    if not 1970 <= moment.year < 2100:
        raise ValueError("Input should be a date from 1970 to 2099")
    return moment


def _whole(value: object) -> object:
    """Scripts and data frames write a line number as "10" or 10.0."""
    if isinstance(value, str) and value.strip().isdecimal():
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


Text = Annotated[str, AfterValidator(storable_output)]
Name = Annotated[str, AfterValidator(_name)]
Path = Annotated[str, AfterValidator(_path)]
Moment = Annotated[datetime, PlainValidator(_moment)]
Position = Annotated[int, Field(ge=0, lt=2**31), BeforeValidator(_whole)]


def repository_name(address: str) -> str:
    """`owner/name` from a clone address, so that HTTPS and SSH agree and no token in the address is stored."""
    remote = REMOTE.match(address.strip())
    return remote[1].strip("/").removesuffix(".git") if remote else address.strip()


@lru_cache(maxsize=4096)
def tidy(path: str) -> str:
    path = path.strip().replace("\\", "/")
    return posixpath.normpath(path) if path and "://" not in path else path


def relative(path: str, roots: Iterable[str]) -> str:
    """The path below the first root that holds it, so that checkouts in different folders agree."""
    path = tidy(path)
    for root in filter(None, roots):
        prefix = tidy(root).rstrip("/") + "/"
        start = path[: len(prefix)]
        if start == prefix or (WINDOWS.match(prefix) and start.lower() == prefix.lower()):
            return path[len(prefix) :]
    return path
