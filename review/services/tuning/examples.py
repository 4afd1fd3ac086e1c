"""A type's stored examples, and what the type reads from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.reading import Reading
from review.extraction.detect_type import detect
from review.extraction.doctypes.merge import digest
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.errors import Error
from review.extraction.examples.marks import Example, Mark, columns_of, first_reading
from review.extraction.page.source import Source, Span
from review.extraction.results import Result
from review.models import TypeExample
from review.services.pipeline import files
from review.services.tuning import doctypes


def of(type_name: str) -> QuerySet[TypeExample]:
    return TypeExample.objects.filter(type_name=type_name)


def marks_of(stored: TypeExample) -> dict[str, Mark]:
    return {name: Mark.model_validate(mark) for name, mark in stored.marks.items()}


def opened(stored: TypeExample) -> Example:
    return Example(Source([Reading.from_json(stored.name, stored.reading)]), marks_of(stored))


@transaction.atomic
def remove(stored: TypeExample, user: User) -> None:
    """What it has taught stays in the type."""
    audit.record(user, "example_removed", stored, note=f"{stored.type_name}: {stored.name}")
    transaction.on_commit(partial(files.remove_if_unused, stored.digest))
    stored.delete()


def remove_all(type_name: str, user: User) -> None:
    for stored in of(type_name).defer("reading"):
        remove(stored, user)


def copy_marks(type_name: str, old: str, new: str) -> None:
    """For a field that is renamed. The old marks stay, since the draft may be discarded."""
    for stored in of(type_name).defer("reading"):
        if old in stored.marks:
            of(type_name).filter(pk=stored.pk).update(marks=stored.marks | {new: stored.marks[old]})


@dataclass(frozen=True)
class Read:
    """What the offline engine reads for one field of one example, beside what an admin has marked there."""

    stored: TypeExample
    field: Field
    value: Any
    spans: tuple[Span, ...]
    page: int | None
    # Why a document like this would go to review.
    errors: tuple[Error, ...]
    mark: Mark | None

    @property
    def state(self) -> Literal["right", "wrong", "unconfirmed", "missing"]:
        if self.mark:
            return "right" if self.mark.agrees_with(self.field, self.value) else "wrong"
        return "missing" if self.value is None else "unconfirmed"

    @property
    def stamp(self) -> str:
        """So that an admin confirms only the value that they saw."""
        return f"{self.field.name}:{digest(self.value)}"

    def as_mark(self) -> Mark:
        """A table or a list is known by its value alone."""
        spans = () if self.field.columns or self.field.takes_many else self.spans
        return Mark(kind=self.field.kind, value=self.value, spans=spans, columns=columns_of(self.field))


@dataclass(frozen=True)
class Tested:
    stored: TypeExample
    reads: list[Read]
    passes: bool
    # Whether an upload of it would be taken for this type.
    is_recognised: bool


def tested(doc_type: DocType, examples: Sequence[TypeExample]) -> list[Tested]:
    others = [version.doc_type for version in doctypes.detectable_versions() if version.doc_type.name != doc_type.name]
    found = []
    for stored in examples:
        example = opened(stored)
        result = first_reading(example.source, doc_type)
        detected = detect(example.source, [*others, doc_type])
        is_recognised = detected.sure and detected.doc_type is doc_type
        found.append(Tested(stored, reads_of(doc_type, stored, example, result), not result.errors, is_recognised))
    return found


def reads_of(doc_type: DocType, stored: TypeExample, example: Example, result: Result) -> list[Read]:
    reads = []
    for field in doc_type.asked_fields:
        entry = result.entries[field.name]
        spans = tuple(Span(*place.span) for place in entry.places)
        page = entry.places[0].page if entry.places else None
        errors = tuple(error for error in result.errors if error.field == field.name)
        reads.append(Read(stored, field, entry.value, spans, page, errors, example.mark_of(field)))
    return reads
