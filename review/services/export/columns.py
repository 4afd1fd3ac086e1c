"""A document's cells by their columns' names, and the order of the columns in the default CSV and XLSX.

People's imports count columns, so an upgrade must not move any. The fields in `roles.added_fields` therefore stand
after all the others, and `tax_lines` is one cell of the CSV instead of rows of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text, for_rules
from review.models import TypeVersion
from review.services.export.batches import Export, Item

ABOUT = ("id", "file", "doc_type", "type_version", "revision", "approved_at", "approved_by")
REMARKS = ("waivers", "warnings")
ROW = "row"
# The dot keeps these names apart from those of fields.
OF_THE_SITE = ("supplier.name", "supplier.code", "export.batch", "export.replaces_batch")
Cells = dict[str, object]


def heading(of: Field) -> str:
    return f"fields.{of.name}" if of.name in {*ABOUT, *REMARKS, ROW} else of.name


def cell(of: Field, value: object) -> object:
    if of.kind in {*NUMERIC, Kind.DATE, Kind.BOOLEAN}:
        return for_rules(of, value)
    return as_text(value) or None


def own_cells(item: Item) -> Cells:
    """Those that are the same in all of a document's rows."""
    record = item.record
    waivers = [f"{waiver['message']} Waived by {waiver['by']}: {waiver['reason']}" for waiver in record["waivers"]]
    cells: Cells = {name: record[name] for name in ABOUT}
    for own in item.doc_type.fields:
        if not own.columns:
            cells[heading(own)] = cell(own, record["fields"][own.name])
    cells["waivers"] = " | ".join(waivers) or None
    cells["warnings"] = " | ".join(warning["message"] for warning in record["warnings"]) or None
    cells["supplier.name"] = record["supplier"]["name"] if record["supplier"] else None
    cells["supplier.code"] = item.supplier_code or None
    cells["export.batch"] = item.batch
    cells["export.replaces_batch"] = item.replaces_batch
    return cells


def table_rows(item: Item, table: Field) -> Iterator[Cells]:
    for number, row in enumerate(item.record["fields"][table.name] or (), start=1):
        yield {ROW: number} | {heading(column): cell(column, row[column.name]) for column in table.columns}


def of_table(table: str, row: Cells) -> Cells:
    """The row with the table's name before each column's, as in "line_items.amount"."""
    return {name if name == ROW else f"{table}.{name}": value for name, value in row.items()}


def taxes_in_one_cell(item: Item) -> str | None:
    """For example "21% of 100.00 = 21.00 | 10% of 50.00 = 5.00"."""
    lines = []
    for row in item.record["fields"][roles.TAX_LINES] or ():
        rate = f"{(Decimal(row['rate']) * 100).normalize():f}" if row.get("rate") else "?"
        lines.append(f"{rate}% of {row.get('base') or '?'} = {row.get('amount') or '?'}")
    return " | ".join(lines) or None


@dataclass
class Columns:
    """The headings of an export's columns, for all of its types. The dictionaries serve as ordered sets."""

    own: dict[str, None] = field(default_factory=dict)
    added_own: dict[str, None] = field(default_factory=dict)
    tables: dict[str, dict[str, None]] = field(default_factory=dict)
    added_tables: dict[str, dict[str, None]] = field(default_factory=dict)
    # By the name of a type, the fields that it has gained from an upgrade.
    added: dict[str, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, export: Export) -> "Columns":
        columns = cls(added=_added_fields(export))
        for doc_type in export.types.values():
            for each in doc_type.fields:
                columns._place(each, columns.is_added(doc_type, each))
        return columns

    def is_added(self, doc_type: DocType, of: Field) -> bool:
        return of.name in self.added[doc_type.name]

    def _place(self, of: Field, is_added: bool) -> None:
        if of.columns:
            tables = self.added_tables if is_added else self.tables
            tables.setdefault(of.name, {}).update(dict.fromkeys(map(heading, of.columns)))
        else:
            (self.added_own if is_added else self.own)[heading(of)] = None

    @property
    def first(self) -> list[str]:
        return [*ABOUT, *self.own, *REMARKS]

    @property
    def last(self) -> list[str]:
        return [*(name for name in self.added_own if name not in self.own), *OF_THE_SITE]


def _added_fields(export: Export) -> dict[str, set[str]]:
    """A field that an admin had given a type before the upgrade is not among them, whatever its name."""
    added = {doc_type.name: set(roles.added_fields(doc_type.name)) for doc_type in export.types.values()}
    for version in TypeVersion.objects.filter(document_type__name__in=added):
        doc_type = version.doc_type
        if not _has_booking_fields(doc_type):
            added[doc_type.name] -= doc_type.by_name.keys()
    return added


def _has_booking_fields(doc_type: DocType) -> bool:
    if doc_type.name == "receipt":
        return set(roles.added_fields(doc_type.name)) <= doc_type.by_name.keys()
    return any(each.worked_out for each in doc_type.fields)
