"""What an admin has said about an example. A mark is stored as JSON, so a new attribute needs a default."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from review.extraction.checks.run import check
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation.matching import comparable
from review.extraction.page.source import Source, Span
from review.extraction.results import Result


class Mark(BaseModel):
    """A field's right value in one example. None says that the example lacks it."""

    model_config = ConfigDict(frozen=True)

    kind: Kind
    value: Any = None
    # Where it is printed: one span, or one for each line of a text that wraps in its column.
    spans: tuple[Span, ...] = ()
    # The label that it added to the field, which goes when the mark does.
    label: str = ""
    # For a table, the kinds of its columns.
    columns: dict[str, Kind] = {}

    def fits(self, field: Field) -> bool:
        """False once the field has been changed so much that the value says nothing about it."""
        return self.kind is field.kind and (self.value is None or self.columns == columns_of(field))

    def agrees_with(self, field: Field, value: object) -> bool:
        return comparable(field, self.value) == comparable(field, value)


def columns_of(field: Field) -> dict[str, Kind]:
    return {column.name: column.kind for column in field.columns}


class Example(NamedTuple):
    source: Source
    marks: Mapping[str, Mark]

    def mark_of(self, field: Field) -> Mark | None:
        mark = self.marks.get(field.name)
        return mark if mark and mark.fits(field) else None

    def placed_mark_of(self, field: Field) -> Mark | None:
        """The field's mark, if it says where the value is printed."""
        mark = self.mark_of(field)
        return mark if mark and mark.spans else None

    def lacks(self, field: Field) -> bool:
        """Whether the field is marked as absent."""
        mark = self.mark_of(field)
        return mark is not None and mark.value is None


def first_reading(source: Source, doc_type: DocType) -> Result:
    """The local engine's first attempt, checked. It takes no second look, since a person is waiting for it."""
    source = source.assuming(doc_type.date_order)
    answers = LocalEngine().read(source, doc_type, None).answers
    assert answers
    return check(answers, source, doc_type)
