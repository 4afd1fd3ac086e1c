"""A document type as a JSON file."""

import json
import re
from collections import Counter
from typing import Any

from reservo_site.core.messages import N_
from reservo_site.core.reading import Unreadable
from reservo_site.core.reading.encoding import decode
from review.extraction.doctypes.schema import DocType, InvalidDocType

MAX_BYTES = 2 * 2**20
STRING = r'"(?:[^"\\\n]|\\.)*+"?'
FENCES = re.compile(r"(?m)()^```\w*$")
COMMENTS = re.compile(rf"({STRING})|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)")
TRAILING_COMMAS = re.compile(rf"({STRING})|,(?=\s*[\]}}])")


def dumps(doc_type: DocType, *, ascii_only: bool = False) -> str:
    return json.dumps(doc_type.to_json(), ensure_ascii=ascii_only, indent=2) + "\n"


def loads(data: bytes) -> DocType:
    """In any common encoding, with or without comments, trailing commas and a Markdown fence. Raises InvalidDocType."""
    parsed = _parsed(_text(data))
    if isinstance(parsed, list) and len(parsed) == 1:
        parsed = parsed[0]
    if not isinstance(parsed, dict):
        template = N_("The file must hold one document type: a JSON object with a name and fields.")
        raise InvalidDocType("no_object", template)
    return DocType.from_json(parsed)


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
    for ignored in (FENCES, COMMENTS, TRAILING_COMMAS):
        # Blanks keep everything else at its line and column.
        text = ignored.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    try:
        parsed = json.loads(text, object_pairs_hook=_without_repeats)
        json.dumps(parsed, ensure_ascii=False).encode()
        return parsed
    except UnicodeEncodeError as error:
        escape = ascii(error.object[error.start]).strip("'")
        raise InvalidDocType("no_json", N_("%(escape)s is only half a character."), escape=escape) from None
    except json.JSONDecodeError as error:
        raise InvalidDocType("no_json", _cause(error), line=error.lineno, column=error.colno, cause=error.msg) from None
    except (RecursionError, ValueError):
        raise InvalidDocType("no_json", N_("The JSON is nested too deeply, or holds an overlong number.")) from None


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].strip()
    if not rest:
        return N_("The JSON stops at line %(line)s before it is complete. Is the file cut off?")
    if rest[0] in "'“”„‘’«":
        return N_('Line %(line)s, column %(column)s: JSON needs straight double quotes (").')
    if error.msg == "Extra data":
        return N_("Line %(line)s, column %(column)s: more follows the document type. A file holds one type.")
    if error.msg.startswith(("Invalid control", "Unterminated string")):
        return N_("Line %(line)s, column %(column)s: a text lacks its closing quote, or holds a tab or line break.")
    return N_("Line %(line)s, column %(column)s is not JSON: %(cause)s.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep the last of two equal keys, which would drop the other without a word."""
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        template = N_("“%(key)s” appears twice in “%(place)s”. Keep one.")
        raise InvalidDocType("repeated_key", template, key=key, place=str(found.get("name", "{…}")))
    return found
