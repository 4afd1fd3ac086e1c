"""Answers each field of a type with the reader that suits it."""

from collections.abc import Collection, Mapping

from review.extraction.answers import Answer, Answers, Reply, Row
from review.extraction.by_role import into_roles, out_of_roles
from review.extraction.candidates.amounts.search import has_totals, item_table, tax_table
from review.extraction.candidates.by_label import leading_cue
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines.local import by_label, contract, einvoice, single_values
from review.extraction.engines.local.finds import Find
from review.extraction.engines.local.invoice.totals import Totals, totals_of
from review.extraction.engines.local.rows import rows_of
from review.extraction.errors import Error, ErrorType
from review.extraction.feedback import Feedback
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source


class LocalEngine:
    name = "local"
    model = "local"

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        if doc_type.roles_by_name:
            reply = self.read(source, doc_type.in_roles, into_roles(doc_type).feedback(feedback))
            return out_of_roles(doc_type).reply(reply)
        attempt = _Attempt(Labels.of(source, doc_type), feedback)
        answers: list[Answer] = []
        for field in doc_type.asked_fields:
            is_cued = leading_cue(field, attempt.labels) is not None
            found = None if is_cued else contract.answers_for(field, source, doc_type, feedback)
            if found is None:
                found = attempt.table(field) if field.columns else attempt.field(field)
            answers += found or [Answer(field=field.name, status="absent")]
        return Reply(Answers(answers=tuple(answers), rows=tuple(attempt.rows), conflict_detected=attempt.conflict))


class _Attempt:
    """Reads the fields for one reply, without the values that the checks have refused."""

    def __init__(self, labels: Labels, feedback: Feedback | None) -> None:
        self.labels, self.source = labels, labels.source
        self.errors = [error for error in feedback.errors if error.type is ErrorType.UNGROUNDED] if feedback else []
        self.refused = _refused(self.errors)
        self.totals: Totals | None = totals_of(labels, self.refused) if has_totals(labels.doc_type) else None
        self.xml = einvoice.einvoice_of(self.source, labels.doc_type)
        self.rows: list[Row] = []
        self.conflict = False

    def field(self, field: Field) -> list[Answer]:
        finds = self._printed(field)
        if self.xml and einvoice.covers(field):
            finds = einvoice.with_xml(field, finds, self.xml, self.source)
        return [find.answer(field.name) for find in finds]

    def _printed(self, field: Field) -> list[Find]:
        if cued := by_label.cued(field, self.labels):
            return [cued]
        if self.totals and field.name in self.totals.finds:
            return self.totals.finds[field.name]
        if field.takes_many:
            read = by_label.parts if field.additive else by_label.items
            return read(field, self.labels)
        finds = single_values.finds_for(field, self.labels, against_xml=self.xml is not None)
        return _first_not_refused(finds, self.refused.get(field.name, ()))

    def table(self, table: Field) -> list[Answer]:
        """The table's own answer. Its rows are added to `rows`."""
        rows, sure = self._printed_rows(table)
        if self.xml and self.xml.rows and einvoice.covers(table):
            self.conflict = sure and einvoice.rows_disagree(rows, self.xml)
            rows, sure = einvoice.rows_of(table, self.xml), True
        elif self.xml and table.name == roles.TAX_LINES:
            rows, sure = einvoice.rows_of(table, self.xml), True
        self.rows += self._without_refused_cells(table, rows)
        if not sure:
            return [Answer(field=table.name, status="uncertain")]
        return [Answer(field=table.name, status="found")] if rows else []

    def _printed_rows(self, table: Field) -> tuple[list[Row], bool]:
        """Also whether they are sure."""
        if self.totals and table is tax_table(self.labels.doc_type):
            return self.totals.tax_rows, True
        if self.totals and table is item_table(self.labels.doc_type):
            return self.totals.rows, self.totals.rows_are_sure
        return rows_of(table, self.labels)

    def _without_refused_cells(self, table: Field, rows: list[Row]) -> list[Row]:
        refused = {(error.row, error.column) for error in self.errors if error.field == table.name}
        if not refused:
            return rows
        return [_without(row, index, refused) for index, row in enumerate(rows)]


def _first_not_refused(finds: list[Find], refused: Collection[str]) -> list[Find]:
    """With no other candidate, the refused one stays, and a person sees why it was refused."""
    for find in finds:
        if find.value not in refused:
            return [find]
    return [finds[0]] if finds else []


def _without(row: Row, index: int, refused: Collection[tuple[int | None, str | None]]) -> Row:
    """A quantity or a price that was worked out, and turns out to stand in another column, is left empty."""
    wrong = {column for column in ("quantity", "unit_price") if (index, column) in refused}
    return row.model_copy(update={"cells": tuple(cell for cell in row.cells if cell.column not in wrong)})


def _refused(errors: Collection[Error]) -> Mapping[str, set[str]]:
    refused: dict[str, set[str]] = {}
    for error in errors:
        if error.field and error.received:
            refused.setdefault(error.field, set()).add(error.received)
    return refused
