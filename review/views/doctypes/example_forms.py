"""The form that says what a value is, once an admin has pointed at it."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Self

from django import forms
from django.forms.boundfield import BoundWidget
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts.models import User
from reservo_site.core.messages import Problem
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.examples import pointing, proposing, tables
from review.extraction.page.labels.cues import trimmed
from review.extraction.page.source import Source, Span
from review.extraction.text.folding import tokens
from review.models import TypeExample
from review.services.tuning import building
from review.views.doctypes.forms import MAX_PHRASE, PLAIN_KINDS, RoleField, require_fitting_role
from review.views.doctypes.words import ATTRIBUTES

# The choices of `field` that are no field's name.
NEW_FIELD, NEW_TABLE = "+field", "+table"


class PickForm(forms.Form):
    field = forms.ChoiceField(label=_("This value is"))
    title = forms.CharField(label=ATTRIBUTES["title"], max_length=MAX_PHRASE, required=False)
    kind = forms.ChoiceField(label=ATTRIBUTES["kind"], choices=PLAIN_KINDS, required=False)
    table_title = forms.CharField(label=ATTRIBUTES["title"], max_length=MAX_PHRASE, required=False)

    def __init__(self, data: Any, span: Span, source: Source, doc_type: DocType, wanted: str = "") -> None:
        """`wanted` names the field that the admin is looking for. Raises a Problem if the words are too many."""
        super().__init__(data)
        self.span, self.source, self.doc_type = span, source, doc_type
        # The one word that was clicked, if the proposal is more than that.
        self.word: Span | None = None
        self.pieces = pointing.pieces_of(span, source)
        self.proposal = proposing.field_for(span, source, doc_type)
        self.table = tables.table_at(span, source)
        self.pointable = [field for field in doc_type.fields if building.takes_pointing(field)]
        self.fields["role"] = RoleField(doc_type)
        self._offer_fields()
        self._offer_readings()
        for index, column in enumerate(self.table.columns if self.table else ()):
            choices = {**PLAIN_KINDS, "": gettext("Leave it out")}
            field = forms.ChoiceField(label=column.heading, choices=choices, initial=column.kind, required=False)
            self.fields[f"column_{index}"] = field
        self.initial = {
            "field": self._likeliest(wanted),
            "title": self.proposal.title,
            "kind": self.proposal.kind,
            "role": self.proposal.role,
            "table_title": gettext("Lines"),
        }

    @classmethod
    def proposed(cls, query: Mapping[str, Any], source: Source, doc_type: DocType) -> Self | None:
        """With `around`, the place is one word, and stands for the value that it is part of."""
        if not (span := _span_in(query, source)):
            return None
        meant = pointing.value_around(span, source) if "around" in query else span
        form = cls(None, meant if meant.start < meant.end else span, source, doc_type, query.get("field", ""))
        was_widened = form.span != span and form.span.overlaps(span)
        if was_widened and form.proposal.kind is Kind.TEXT:
            form.word = span
        return form

    @classmethod
    def sent(cls, data: Any, source: Source, doc_type: DocType) -> Self | None:
        span = _span_in(data, source)
        try:
            return cls(data, span, source, doc_type) if span else None
        except Problem:
            return None

    @property
    def text(self) -> str:
        return pointing.text_of(self.pieces, self.source)

    @property
    def word_text(self) -> str:
        return self.source[self.word] if self.word else ""

    @property
    def spans(self) -> str:
        return " ".join(f"{start}-{end}" for start, end in self.pieces)

    @property
    def columns(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("column_")]

    @property
    def reading_choices(self) -> list[tuple[BoundWidget, str]]:
        """A date is spelled out, since its digits are what is in doubt."""
        is_date = self.proposal.kind is Kind.DATE
        choices = [(choice, str(choice.data["value"])) for choice in self["reading"].subwidgets]
        return [(choice, date_format(date.fromisoformat(text)) if is_date else text) for choice, text in choices]

    def _offer_fields(self) -> None:
        field = self.fields["field"]
        assert isinstance(field, forms.ChoiceField)
        choices = [(NEW_FIELD, gettext("A new field"))]
        if self.table:
            choices.append((NEW_TABLE, gettext("Part of a new table")))
        field.choices = choices + [(each.name, gettext(each.heading)) for each in self.pointable]

    def _offer_readings(self) -> None:
        """Only where the document leaves open what the words mean."""
        try:
            readings = pointing.pointed_at(self.proposal, self.span, self.source).readings
        except Problem:
            return
        if len(readings) > 1:
            choices = [(reading, reading) for reading in readings]
            label = gettext("It means")
            self.fields["reading"] = forms.ChoiceField(
                label=label, choices=choices, widget=forms.RadioSelect, required=False
            )

    def _likeliest(self, wanted: str) -> str:
        if any(field.name == wanted for field in self.pointable):
            return wanted
        if self.table and self.table.is_pointed_at and not self._has_table_of(self.table.columns):
            return NEW_TABLE
        title = tokens(self.proposal.title)
        for field in self.pointable:
            if field.kind is self.proposal.kind and title in field.ranked_labels():
                return field.name
        return NEW_FIELD

    def _has_table_of(self, columns: tuple[Field, ...]) -> bool:
        """Whether the type already has a table whose columns are all among these."""
        names = {column.name for column in columns}
        for field in self.doc_type.fields:
            if field.columns and all(column.name in names for column in field.columns):
                return True
        return False

    def clean(self) -> None:
        given = self.cleaned_data
        needed = {NEW_FIELD: "title", NEW_TABLE: "table_title"}.get(given.get("field", ""))
        if needed and given.get(needed) == "":
            self.add_error(needed, gettext("Say what it is called."))
        if given.get("field") == NEW_FIELD:
            require_fitting_role(self)

    def save(self, stored: TypeExample, user: User) -> None:
        given, reading = self.cleaned_data, self.cleaned_data.get("reading", "")
        if given["field"] == NEW_TABLE:
            kinds = [Kind(given[column.name]) if given[column.name] else None for column in self.columns]
            building.add_table(stored, user, self.span, given["table_title"], kinds)
        elif given["field"] == NEW_FIELD:
            kind, role = Kind(given["kind"] or self.proposal.kind), given["role"] or None
            building.add_field(stored, user, self.span, title=given["title"], kind=kind, role=role, reading=reading)
        else:
            building.point(stored, user, given["field"], self.span, reading)


def _span_in(query: Mapping[str, Any], source: Source) -> Span | None:
    try:
        span = Span(int(query["start"]), int(query["end"]))
    except (KeyError, ValueError):
        return None
    if not 0 <= span.start < span.end <= len(source.text):
        return None
    # A minus and a bracket belong to an amount, which is widened to its whole anyway.
    inner = trimmed(span, source)
    return inner if inner.start < inner.end else None
