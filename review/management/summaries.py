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
        first = ": ".join(filter(None, [errors[0]["field"], errors[0]["message"]]))
        details.append(first + (f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""))
    if record["unanswered"]:
        details.append(record["unanswered"])
    told = f"{record['file']}  {' · '.join(filter(None, details))}"
    status = (f"{record['status'].replace('_', ' '):<13}", COLOURS.get(record["status"], ""))
    return Text.assemble(f"{record['id']:>5}  ", status, printable(told))
