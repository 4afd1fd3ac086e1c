"""A document type as a JSON file."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import json5

from reservo_site.core.messages import N_
from reservo_site.core.reading import Unreadable
from reservo_site.core.reading.encoding import decode
from review.extraction.doctypes.names import type_name_for
from review.extraction.doctypes.schema import DocType, InvalidDocType

MAX_BYTES = 2 * 2**20
FENCE = re.compile(r"(?m)^```\w*$")
CURLY_QUOTES = "“”„‘’«"


def dumps(doc_type: DocType, *, ascii_only: bool = False) -> str:
    return json.dumps(doc_type.to_json(), ensure_ascii=ascii_only, indent=2) + "\n"


def loads(data: bytes) -> DocType:
    """Reads JSON5, which allows comments and trailing commas, also inside a Markdown fence. Raises InvalidDocType."""
    parsed = _parsed(_text(data))
    if isinstance(parsed, list) and len(parsed) == 1:
        parsed = parsed[0]
    if not isinstance(parsed, dict):
        template = N_("The file must hold one document type: a JSON object with a name and fields.")
        raise InvalidDocType("no_object", template)
    return DocType.from_json(_with_a_name(parsed))


def _with_a_name(parsed: dict[str, Any]) -> dict[str, Any]:
    """A name in someone's own words, such as "Albarán", becomes the title."""
    given = parsed.get("name")
    if not isinstance(given, str) or not given.strip() or type_name_for(given) == given:
        return parsed
    return {"title": given, **parsed, "name": type_name_for(given)}


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        template = N_("A document type's file may have %(limit)s MB at most.")
        raise InvalidDocType("too_large", template, limit=MAX_BYTES // 2**20)
    try:
        text = decode(data)
    except Unreadable:
        raise InvalidDocType("no_text", N_("The file is not text. Save the document type as JSON.")) from None
    if not text.strip():
        raise InvalidDocType("empty", N_("The file is empty."))
    return text


def _parsed(text: str) -> Any:
    text = FENCE.sub("", text)
    try:
        parsed, failure, position = json5.parse(text, object_pairs_hook=_without_repeats)
        if failure:
            raise _syntax_error(text, position)
        # JSON escapes an emoji as two halves, which json5 leaves apart and json joins.
        parsed = json.loads(json.dumps(parsed))
        json.dumps(parsed, ensure_ascii=False).encode()  # It fails on a half that is left over.
    except UnicodeEncodeError as error:
        escape = ascii(error.object[error.start]).strip("'")
        raise InvalidDocType("no_json", N_("%(escape)s is only half a character."), escape=escape) from None
    except RecursionError:
        raise InvalidDocType("no_json", N_("The JSON is nested too deeply.")) from None
    return parsed


def _syntax_error(text: str, position: int) -> InvalidDocType:
    """`position` is where the parser gave up. After a curly quote, that is one character further on."""
    if position and text[position - 1] in CURLY_QUOTES:
        position -= 1
    found = text[position : position + 1]
    if not text[position:].strip():
        template = N_("The JSON stops at line %(line)s before it is complete. Is the file cut off?")
    elif found in CURLY_QUOTES:
        template = N_('Line %(line)s, column %(column)s: JSON needs straight double quotes (").')
    elif found == "\n":
        template = N_("Line %(line)s, column %(column)s: a text lacks its closing quote, or holds a line break.")
    elif found == "{" and text[:position].rstrip().endswith("\n}"):
        template = N_("Line %(line)s, column %(column)s: more follows the document type. A file holds one type.")
    else:
        template = N_("Line %(line)s, column %(column)s is not JSON: “%(found)s” cannot stand there.")
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return InvalidDocType("no_json", template, line=line, column=column, found=found)


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep the last of two equal keys, which would drop the other without a word."""
    pairs = list(pairs)
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        template = N_("“%(key)s” appears twice in “%(place)s”. Keep one.")
        raise InvalidDocType("repeated_key", template, key=key, place=str(found.get("name", "{…}")))
    return found
