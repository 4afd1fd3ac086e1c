"""Lines of `{"_id", "text"}` with an optional `title`: a BEIR corpus, or a file of queries."""

import json
import re
from functools import partial
from itertools import islice
from pathlib import Path

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Unreadable
from reservo_site.core.reading.encoding import characters
from reservo_site.core.reading.limits import MB
from reservo_site.core.storable import storable_output

MAX_ID_LENGTH = 400
MAX_CORPUS_MB = 1000
LINE_END = re.compile(r"\r*\n|\r")

TOO_LARGE = N_("%(file)s is larger than the limit of %(limit)s MB.")
NOT_JSON = N_("%(file)s, line %(line)s, column %(column)s: this is not valid JSON. Write one object a line.")
NO_OBJECT = N_('%(file)s, line %(line)s: expected a JSON object with "_id" and "text".')
ARRAY = N_("%(file)s, line %(line)s: this is a JSON array. Write one object a line, without brackets or commas.")
NO_KEY = N_('%(file)s, line %(line)s: "%(key)s" is missing.')
NO_TEXT = N_('%(file)s, line %(line)s: "%(key)s" must be text in quotes.')
BAD_ID = N_('%(file)s, line %(line)s: "_id" must have 1 to %(limit)s characters.')
SAME_ID = N_("%(file)s, line %(line)s: the id %(id)s is used twice.")


def read_records(path: Path, max_mb: int = MAX_CORPUS_MB) -> list[dict[str, str]]:
    try:
        with path.open("rb") as file:
            # In pieces, since one read would first reserve memory for the whole limit.
            data = b"".join(islice(iter(partial(file.read, MB), b""), max_mb + 1))
    except OSError as error:
        raise cannot_open(error) from None
    if len(data) > max_mb * MB:
        raise Problem("too_large", TOO_LARGE, file=path.name, limit=max_mb)
    return parse_records(data, path.name)


def cannot_open(error: OSError) -> Unreadable:
    return Unreadable("unreadable", N_("Cannot open %(path)s: %(cause)s."), path=error.filename, cause=error.strerror)


def parse_records(data: bytes, name: str) -> list[dict[str, str]]:
    """Raises Problem, naming the first line that is no record, and why."""
    records: dict[str, dict[str, str]] = {}
    for number, line in enumerate(LINE_END.split(characters(data)), start=1):
        # Files that were joined together bring their byte order marks along.
        line = line.removeprefix("\ufeff")
        if not line.strip():
            continue
        record = _record(line, file=name, line=number)
        if record["_id"] in records:
            raise Problem("bad_line", SAME_ID, id=record["_id"], file=name, line=number)
        records[record["_id"]] = record
    return list(records.values())


def _record(text: str, **where: object) -> dict[str, str]:
    if text.lstrip().startswith("["):
        raise Problem("bad_line", ARRAY, **where)
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Problem("bad_line", NOT_JSON, column=getattr(error, "colno", 1), **where) from None
    if not isinstance(given, dict):
        raise Problem("bad_line", NO_OBJECT, **where)
    given["title"] = given.get("title") or ""
    if type(given.get("_id")) is int:
        given["_id"] = str(given["_id"])
    record = {}
    for key in ("_id", "text", "title"):
        if not isinstance(given.get(key), str):
            raise Problem("bad_line", NO_TEXT if key in given else NO_KEY, key=key, **where)
        record[key] = storable_output(given[key])
    if not 0 < len(record["_id"]) <= MAX_ID_LENGTH:
        raise Problem("bad_line", BAD_ID, limit=MAX_ID_LENGTH, **where)
    return record
