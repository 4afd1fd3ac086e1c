"""Builds a type's draft from examples. Each mark is stored with the example, and teaches its field at once."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Limits, read
from reservo_site.limits import limits
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.names import field_name_for
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.examples import pointing, proposing, tables, teaching, titles
from review.extraction.examples.marks import Example, Mark, first_reading
from review.extraction.page.source import Source, Span
from review.extraction.text.folding import tokens
from review.models import TypeExample
from review.services.pipeline import files
from review.services.tuning import descriptions, drafts, examples
from review.services.tuning.drafts import Stale

# Every mark reads all the examples again while an admin waits.
MAX_EXAMPLES = 10
MAX_PAGES = 30
MAX_CHARACTERS = 150_000


def add_example(name: str, user: User, data: bytes, file_name: str) -> TypeExample:
    """Raises a Problem if the file cannot be one. Adding the same file again repairs its stored copy."""
    file_name, digest = files.shown_name(file_name), files.digest_of(data)
    if known := examples.of(name).filter(digest=digest).first():
        files.store(data)
        return known
    _require_room(name)
    reading = read(data, file_name, _limits())
    if not reading.text.strip():
        raise Problem("no_words", N_("No words could be read in this file."))
    files.store(data)
    try:
        with transaction.atomic():
            drafts.lock(name)
            _require_room(name)
            columns = {"name": file_name, "pages": len(reading.pages), "reading": reading.to_json(), "added_by": user}
            stored, is_new = TypeExample.objects.get_or_create(type_name=name, digest=digest, defaults=columns)
            if is_new:
                audit.record(user, "example_added", stored, note=f"{name}: {file_name}")
    except Problem:
        files.remove_if_unused(digest)
        raise
    return stored


def _limits() -> Limits:
    site = limits()
    return replace(site, pages=min(site.pages, MAX_PAGES), text_characters=min(site.text_characters, MAX_CHARACTERS))


def _require_room(name: str) -> None:
    if examples.of(name).count() >= MAX_EXAMPLES:
        raise Problem("full", N_("A type may have %(limit)s examples. Remove one first."), limit=MAX_EXAMPLES)


def add_field(
    stored: TypeExample, user: User, span: Span, *, title: str, kind: Kind, role: str | None = None, reading: str = ""
) -> Field:
    """A new field, for the value at this place. `reading` chooses among the meanings of a date such as 03/04/26."""
    with _editing(stored, user) as edit:
        name = field_name_for(title, proposing.taken_names(edit.doc_type))
        pieces = pointing.pieces_of(span, edit.source)
        shape = None
        if kind is Kind.TEXT and not role:
            shape = proposing.shape_of(pieces, edit.source, edit.doc_type)
        edit.append({"name": name, "kind": kind, "title": title, "shape": shape, "role": role, "required": True})
        edit.mark(name, _mark_at(edit.field(name), span, edit.source, reading))
        return edit.field(name)


def add_table(stored: TypeExample, user: User, span: Span, title: str, kinds: Sequence[Kind | None] = ()) -> Field:
    """The table at this place. `kinds` has each proposed column's kind, or None to leave that column out."""
    with _editing(stored, user) as edit:
        table = tables.table_at(span, edit.source)
        if not table or (kinds and len(kinds) != len(table.columns)):
            raise Problem("no_table", N_("There is no table at that place."))
        kinds = kinds or [column.kind for column in table.columns]
        chosen = zip(table.columns, kinds, strict=True)
        columns = [column.model_dump() | {"kind": kind} for column, kind in chosen if kind]
        if len(columns) < 2:
            raise Problem("few_columns", N_("A table is found by its headings, so it needs two columns."))
        name = field_name_for(title, proposing.taken_names(edit.doc_type))
        edit.append({"name": name, "kind": Kind.TABLE, "title": title, "columns": columns, "required": True})
        return edit.field(name)


def point(stored: TypeExample, user: User, name: str, span: Span, reading: str = "") -> None:
    """The value at this place is the field's."""
    with _editing(stored, user) as edit:
        field = edit.field(name)
        if not takes_pointing(field):
            raise Problem("many", N_("This field holds several values, so it cannot be set by pointing at one."))
        edit.mark(name, _mark_at(field, span, edit.source, reading))


def takes_pointing(field: Field) -> bool:
    return not (field.columns or field.kind is Kind.TEXT_LIST or field.worked_out or field.is_calculated)


def confirm(stored: TypeExample, user: User, seen: Collection[str]) -> None:
    """What the type reads is right. `seen` has the stamps of the reads that are meant."""
    with _editing(stored, user) as edit:
        reads = examples.reads_of(edit.doc_type, stored, edit.example, first_reading(edit.source, edit.doc_type))
        meant = [found for found in reads if found.stamp in seen]
        if len(meant) < len(set(seen)):
            raise Stale("stale", N_("The type now reads something else there. Look at it again."))
        for found in meant:
            edit.mark(found.field.name, found.as_mark())


def mark_absent(stored: TypeExample, user: User, name: str) -> None:
    """The field is then no longer required."""
    with _editing(stored, user) as edit:
        edit.mark(name, Mark(kind=edit.field(name).kind))


def unmark(stored: TypeExample, user: User, name: str) -> None:
    with _editing(stored, user) as edit:
        edit.mark(edit.field(name).name, None)


def remove_field(stored: TypeExample, user: User, name: str) -> None:
    with _editing(stored, user) as edit:
        drafts.require_unused(edit.doc_type, edit.field(name).name)
        edit.doc_type = edit.doc_type.revised(fields=[field for field in edit.doc_type.fields if field.name != name])


def proposed_title(doc_type: DocType, stored: Sequence[TypeExample]) -> str:
    return titles.shared_title([examples.opened(each).source for each in stored], doc_type)


@transaction.atomic
def add_title(name: str, user: User, title: str) -> None:
    working = drafts.lock(name)
    extended = dict.fromkeys([*working.doc_type.titles, title])
    drafts.store(working, working.doc_type.revised(titles=list(extended)), user)


def describe(name: str, user: User) -> int:
    """Claude drafts a description for each field that has none. Returns how many went into the draft."""
    working = drafts.find(name)
    assert working
    written = descriptions.from_examples(working.doc_type, [examples.opened(stored) for stored in examples.of(name)])
    with transaction.atomic():
        working = drafts.lock(name)
        fields, count = [], 0
        for field in working.doc_type.fields:
            if written.get(field.name) and not field.description:  # Someone may have written one while Claude did.
                fields.append(field.model_copy(update={"description": written[field.name]}))
                count += 1
            else:
                fields.append(field)
        drafts.store(working, working.doc_type.revised(fields=fields), user)
    return count


def _mark_at(field: Field, span: Span, source: Source, reading: str) -> Mark:
    spans, readings = pointing.pointed_at(field, span, source)
    if len(readings) == 1:
        return Mark(kind=field.kind, value=readings[0], spans=spans)
    if reading not in readings:
        template = N_("“%(text)s” can mean %(one)s or %(other)s. Choose one.")
        raise Problem("ambiguous", template, text=source[spans[0]], one=readings[0], other=readings[1])
    return Mark(kind=field.kind, value=reading, spans=spans)


class _Edit:
    """A type and its examples in memory, while one example is being marked."""

    def __init__(self, doc_type: DocType, stored: Sequence[TypeExample], index: int) -> None:
        self.doc_type = doc_type
        self.marks = [examples.marks_of(each) for each in stored]
        self.examples = [examples.opened(each)._replace(marks=it) for each, it in zip(stored, self.marks, strict=True)]
        self.index = index

    @property
    def example(self) -> Example:
        return self.examples[self.index]

    @property
    def source(self) -> Source:
        return self.example.source.assuming(self.doc_type.date_order)

    def field(self, name: str) -> Field:
        if name not in self.doc_type.by_name:
            raise Stale("no_field", N_("The type no longer has the field %(name)s."), name=name)
        return self.doc_type.by_name[name]

    def append(self, field: dict[str, object]) -> None:
        """A removed field of the same name may have left marks."""
        self.doc_type = self.doc_type.revised(fields=[*self.doc_type.fields, field])
        for marks in self.marks:
            marks.pop(str(field["name"]), None)

    def mark(self, name: str, mark: Mark | None) -> None:
        own = self.marks[self.index]
        replaced = own.pop(name, None)
        if mark:
            own[name] = mark
        self._teach(name, [replaced.label] if replaced else [])
        if mark:  # What was taken for another field's label may turn out to be this value.
            for other in self._labelled_with(str(mark.value)):
                self._teach(other, [])

    def _labelled_with(self, text: str) -> list[str]:
        """The fields for which some example has this text as the label."""
        words = tokens(text)
        if not words:
            return []
        names: set[str] = set()
        for marks in self.marks:
            names |= {name for name, mark in marks.items() if tokens(mark.label) == words}
        return sorted(names & self.doc_type.by_name.keys())

    def _teach(self, name: str, withdrawn: list[str]) -> None:
        """Works the field's labels out again from all of its marks, in place of those that they gave it before."""
        withdrawn += [marks[name].label for marks in self.marks if name in marks]
        self.doc_type, labels = teaching.taught(self.doc_type, name, self.examples, withdrawn)
        for index, marks in enumerate(self.marks):
            if name in marks:
                marks[name] = marks[name].model_copy(update={"label": labels.get(index, "")})


@contextmanager
def _editing(example: TypeExample, user: User) -> Iterator[_Edit]:
    """Teaching takes a moment, so it happens outside the transaction. It is refused if anything changed meanwhile."""
    name = example.type_name
    working, stored = drafts.find(name), list(examples.of(name))
    if not working or example not in stored:
        raise Stale("gone", N_("This example has been removed."))
    edit = _Edit(working.doc_type, stored, stored.index(example))
    yield edit
    with transaction.atomic():
        locked, now = drafts.lock(name, working.stamp), dict(examples.of(name).values_list("pk", "marks"))
        if any(now.get(each.pk) != each.marks for each in stored):
            raise Stale("stale", N_("This document type has changed since you opened the page. Look at it again."))
        drafts.store(locked, edit.doc_type, user)
        for each, marks in zip(stored, edit.marks, strict=True):
            as_json = {field: mark.model_dump(mode="json", exclude_defaults=True) for field, mark in marks.items()}
            if as_json != each.marks:
                examples.of(name).filter(pk=each.pk).update(marks=as_json)
