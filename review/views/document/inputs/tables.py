"""A table on the review screen.

Its rows come in small groups. A group's version covers everything that its rows show, and is cheap to work out. So
after a keystroke in a long table, only the group that changed is built, rendered and sent.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.errors import Error
from review.extraction.results import Place
from review.views.document.draft import row_edits
from review.views.document.grounds import grounds_of
from review.views.document.inputs.fields import Cell, Form
from review.views.document.inputs.issues import Issue, gravest, marks
from review.views.document.merging import Rows, is_spare, merge, unused_key, without_spares
from review.views.document.wording import heading

GROUP_SIZE = 8
# Widths, in characters.
TEXT_WIDTH = 18
MIN_WIDTHS = {Kind.MONEY: 8, Kind.DATE: 10}
MIN_WIDTH = 5
MAX_WIDTH = 20


@dataclass(frozen=True)
class Column:
    """A text column shares the room that the others leave, and is at least `width` wide."""

    field: Field
    label: str
    width: int
    unused: bool

    @property
    def style(self) -> str:
        grows = self.field.kind is Kind.TEXT and not self.unused
        return "" if grows else f"--characters: {self.width}"


@dataclass(frozen=True)
class Row:
    """`name` is its key within the table. It `is_new` until it has been saved."""

    key: str
    name: str
    label: str
    cells: list[Cell]
    issues: list[Issue]
    is_spare: bool
    is_new: bool

    @property
    def classes(self) -> str:
        classes = [gravest(self.issues)]
        if self.is_spare:
            classes.append("spare")
        if self.is_new:
            classes.append("new")
        return " ".join(filter(None, classes))

    @property
    def has_issues(self) -> bool:
        return bool(self.issues) or any(cell.issues for cell in self.cells)


@dataclass(frozen=True)
class Group:
    table: "Table"
    number: int
    # Each row's position in the form, and its key.
    members: Sequence[tuple[int, str]]

    @property
    def id(self) -> str:
        return f"group.{self.table.key}.{self.number}"

    @property
    def version(self) -> str:
        return repr([self.id, [self.table.version_of(*member) for member in self.members]])

    @property
    def rows(self) -> list[Row]:
        return [self.table.row(*member) for member in self.members]


class Table:
    """`shown` are the form's rows when it was posted. Its empty new rows stay, since someone may be typing in one."""

    def __init__(self, form: Form, field: Field, shown: Rows, context_version: object) -> None:
        self.form, self.field, self.key, self.label = form, field, field.name, heading(field)
        self.is_folded = False
        self.entry = form.result.entries[field.name]
        self.grounds = grounds_of(field.name, form.result)
        self.stored: Rows = form.stored[field.name]
        self.texts = self._texts(shown)
        self._context_version = context_version
        self._edits = list(row_edits(field.name, form.result, form.edits).values())
        self._causes = {where[1:]: cause for where, cause in form.causes.items() if where[0] == field.name}
        self._unreadable_rows = {position for position, _ in self._causes}
        # With an unreadable cell, the result still holds the stored table.
        checked = self.stored if self._causes else without_spares(self.texts)
        # By a row's key, its index in the result. Spare rows and unsaved ones may have none.
        self._indexes = dict(zip(checked, range(len(self._edits)), strict=False))

        self._places: dict[int | None, list[Place]] = defaultdict(list)
        for place in self.entry.places:
            self._places[place.row].append(place)
        self._errors: dict[int | None, list[Error]] = defaultdict(list)
        for error in form.issues.errors_of(field.name):
            is_in_row = error.row is not None and error.row < len(self._edits)
            self._errors[error.row if is_in_row else None].append(error)
        self.issues = form.issues.at(self.key, field, self._errors[None], filled=self.count > 0)

    def _texts(self, shown: Rows) -> Rows:
        if not self.form.editable:
            return self.stored
        blank = {column.name: "" for column in self.field.columns}
        if self.key in self.form.unsaved:
            rows = dict(self.form.unsaved[self.key])
        else:
            spares = {row: cells for row, cells in shown.items() if is_spare(row, cells)}
            rows = merge({}, spares, self.stored, blank, same_run=True).rows
        last = next(reversed(rows), None)
        if last is None or not is_spare(last, rows[last]):
            rows[unused_key([*rows, *self.stored])] = blank
        return rows

    @cached_property
    def count(self) -> int:
        return len(without_spares(self.texts))

    @property
    def removed(self) -> Rows:
        """The rows whose deletion is not saved yet."""
        return {row: cells for row, cells in self.stored.items() if row not in self.texts}

    @property
    def open_count(self) -> int:
        """How many issues it shows, also in the groups that are not built. Unreadable text hides its cell's errors."""
        rows = list(self.texts)
        hidden = {(self._indexes.get(rows[position or 0]), column) for position, column in self._causes}
        errors = [error for error in self.form.result.errors if error.field == self.key]
        shown = [error for error in errors if (error.row, error.column) not in hidden]
        unwaived = [error for error in shown if error.key not in self.form.issues.waivers]
        return len(self._causes) + len(unwaived)

    @property
    def starts_open(self) -> bool:
        """Whether it must be seen even if it is folded."""
        return self.entry.typed or bool(self._causes) or any(self._errors.values())

    @property
    def summary(self) -> str:
        """What a folded table holds."""
        return self.form.wording.said(self.field, self.entry.value) if self.entry.worked_out else ""

    @cached_property
    def columns(self) -> list[Column]:
        """Wide enough for the heading and the stored texts. A column that no row uses leaves its room to the others."""
        columns = []
        for field in self.field.columns:
            label = heading(field)
            longest = max((len(cells[field.name]) for cells in self.stored.values()), default=0)
            unused = bool(self.stored) and not longest
            if unused:
                width = MIN_WIDTH
            elif field.kind is Kind.TEXT:
                width = TEXT_WIDTH
            else:
                width = max(longest, MIN_WIDTHS.get(field.kind, MIN_WIDTH))
            longest_word = max(map(len, label.split()), default=0)
            columns.append(Column(field, label, min(max(width, longest_word), MAX_WIDTH), unused))
        return columns

    @property
    def style(self) -> str:
        return f"--characters: {sum(column.width for column in self.columns)}; --columns: {len(self.columns)}"

    @property
    def groups(self) -> list[Group]:
        members = list(enumerate(self.texts))
        starts = range(0, len(members), GROUP_SIZE)
        return [Group(self, start // GROUP_SIZE, members[start : start + GROUP_SIZE]) for start in starts]

    def version_of(self, position: int, row: str) -> object:
        """Everything that `row` uses."""
        version = [self._context_version, row, self.texts[row], self.stored.get(row)]
        if position in self._unreadable_rows:
            version.append([(where, str(cause)) for where, cause in self._causes.items() if where[0] == position])
        if (index := self._indexes.get(row)) is not None:
            errors = [(error.key, self.form.issues.waivers.get(error.key)) for error in self._errors[index]]
            places = [(place.column, place.file, place.span) for place in self._places[index]]
            # Sorted, because PostgreSQL does not keep the order of JSON keys.
            cells, entered = sorted(self.entry.value[index].items()), sorted(self._edits[index].cells)
            version += [cells, self.entry.typed and entered, errors, places]
        return version

    def row(self, position: int, row: str) -> Row:
        key, label = f"{self.key}.{row}", gettext("row %(number)s") % {"number": position + 1}
        index = self._indexes.get(row, -1)
        is_empty = is_spare(row, self.texts[row])
        cells = [self._cell(column, position, row, label) for column in self.columns]
        if is_empty:
            cells[0].placeholder = gettext("Add a row")
        errors = [error for error in self._errors[index] if error.column is None]
        issues = self.form.issues.at(key, self.field, errors, filled=True)
        return Row(key, row, label, cells, issues, is_empty, is_new=row not in self.stored)

    def _cell(self, column: Column, position: int, row: str, row_label: str) -> Cell:
        name, index = column.field.name, self._indexes.get(row, -1)
        text, stored = self.texts[row][name], self.stored.get(row, {}).get(name, "")
        key, label = f"{self.key}.{row}.{name}", f"{column.label}, {row_label}"
        cell = Cell(key, column.field, label, text, stored, self.form.editable)
        value = None
        if index >= 0:
            value = self.entry.value[index][name]
            cell.marks = marks(place for place in self._places[index] if place.column == name)
            cell.typed = self.entry.typed and bool(text) and name in self._edits[index].cells
        errors = [error for error in self._errors[index] if error.column == name]
        self.form.describe(cell, value, errors, (self.key, position, name))
        return cell
