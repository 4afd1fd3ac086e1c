"""A document as one line for a terminal."""

from rich.text import Text

from reservo_site.management.base import printable
from review.queries.records import Record

COLOURS = {"approved": "green", "needs_review": "yellow", "needs_input": "yellow", "failed": "red"}


def summary_of(record: Record) -> Text:
    fields, errors = record["fields"], record["errors"]
    details = [
        record["doc_type"],
        fields.get("vendor_name"),
        " ".join(filter(None, map(fields.get, ("stated_total", "currency")))),
    ]
    if record.get("duplicate"):
        details.append("already stored")
    if record["failure"]:
        details.append(record["failure"])
    elif errors:
        details.append(_first_of(errors))
    if record["unanswered"]:
        details.append(record["unanswered"])
    told = f"{record['file']}  {' · '.join(filter(None, details))}"
    status = (f"{record['status'].replace('_', ' '):<13}", COLOURS.get(record["status"], ""))
    return Text.assemble(f"{record['id']:>5}  ", status, printable(told))


def _first_of(errors: list[Record]) -> str:
    first, *others = errors
    text = ": ".join(filter(None, [first["field"], first["message"]]))
    return f"{text} (and {len(others)} more)" if others else text
