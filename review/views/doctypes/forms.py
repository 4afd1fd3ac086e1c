"""A form for each part of a document type. `value` is the part as JSON."""

import keyword
import re
from collections.abc import Collection
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from review.extraction.doctypes import roles
from review.extraction.doctypes.diff import differences
from review.extraction.doctypes.expressions import ExpressionError
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.merge import Json, Part
from review.extraction.doctypes.names import field_name_for, type_name_for
from review.extraction.doctypes.schema import Cue, DocType
from review.extraction.examples.proposing import taken_names
from review.extraction.text.folding import tokens
from review.views.doctypes.words import ATTRIBUTES, DATE_ORDERS, KINDS, ROLES, SHAPES, cue_in_words

MAX_PHRASE = 200
MAX_PROSE = 4000
MAX_ROWS = 20
NAME = re.compile(r"[a-z][a-z0-9_]*")
COLUMN_KINDS = {kind: word for kind, word in KINDS.items() if kind not in {Kind.TABLE, Kind.TEXT_LIST}}
# A first field or column needs nothing but a name.
PLAIN_KINDS = {kind: word for kind, word in COLUMN_KINDS.items() if kind != Kind.CHOICE}
CODE = {"class": "mono", "spellcheck": "false", "autocapitalize": "none", "autocomplete": "off"}
# The inputs that only some kinds have.
ONLY_FOR = {
    "additive": {Kind.MONEY},
    "deducted": {Kind.MONEY},
    "shape": TEXTUAL,
    "choices": {Kind.CHOICE},
    "first_column": {Kind.TABLE},
    "first_kind": {Kind.TABLE},
}


class NameField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=60, widget=forms.TextInput(CODE), **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and not NAME.fullmatch(value):
            raise ValidationError(gettext("Use lower-case letters, digits and _, starting with a letter."))
        if keyword.iskeyword(value) or value in {"true", "false"}:
            raise ValidationError(gettext("Rules reserve this word. Choose another name."))


class ProseField(forms.CharField):
    def __init__(self, rows: int = 3, **options: Any) -> None:
        super().__init__(max_length=MAX_PROSE, required=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LinesField(ProseField):
    """A list, typed one item a line."""

    def __init__(self, rows: int = 3, *, are_labels: bool = True, **options: Any) -> None:
        forms.CharField.__init__(self, required=False, widget=forms.Textarea({"rows": rows}), **options)
        self.are_labels = are_labels

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        stripped = [line.strip() for line in super().clean(value).split("\n")]
        lines = [line for line in dict.fromkeys(stripped) if line]
        for line in lines:
            if len(line) > MAX_PHRASE:
                raise ValidationError(gettext("Put one on each line, in up to 200 characters."))
            if self.are_labels and not tokens(line):
                raise ValidationError(gettext("“%(label)s” has no letters or digits."), params={"label": line})
        return lines


class RoleSelect(forms.Select):
    """Each option names the kind that it needs, so that the script can hide the others."""

    def create_option(self, name: str, value: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *arguments, **options)
        if value:
            option["attrs"]["data-kind"] = roles.ASSIGNABLE[value][0]
        return option


class RoleField(forms.ChoiceField):
    """It offers the roles that no other field has."""

    def __init__(self, doc_type: DocType, own_name: str = "") -> None:
        taken = {field.acts_as for field in doc_type.fields if field.name != own_name} | {own_name}
        own = doc_type.by_name[own_name].role if own_name in doc_type.by_name else None
        free = {role: word for role, word in ROLES.items() if role not in taken or role == own}
        super().__init__(
            choices={"": gettext("None"), **free},
            required=False,
            widget=RoleSelect,
            label=ATTRIBUTES["role"],
            help_text=_("It is then read and checked as on an invoice, and counts for suppliers and duplicates."),
        )


def require_fitting_role(form: forms.Form) -> None:
    role, kind = form.cleaned_data.get("role"), form.cleaned_data.get("kind")
    if not (role and kind):
        return
    needed = roles.ASSIGNABLE[role][0]
    if kind != needed:
        form.add_error("role", gettext("This role needs the kind “%(kind)s”.") % {"kind": KINDS[needed]})


class PartForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, part: Part, doc_type: DocType) -> None:
        super().__init__(data, initial={**(part.of(doc_type) or {}), "seen": part.stamp(doc_type)})
        self.part, self.doc_type = part, doc_type
        for name, field in self.fields.items():
            field.label = field.label or ATTRIBUTES.get(name)
            if isinstance(field, LinesField):
                lines = min(len(self.initial.get(name, ())) + 1, MAX_ROWS)
                field.widget.attrs["rows"] = max(field.widget.attrs["rows"], lines)

    @property
    def value(self) -> Json:
        return {name: value for name, value in self.cleaned_data.items() if name != "seen"}

    def overtaken(self, message: str, now: DocType) -> None:
        """Show what saving again would do to the other person's version, and allow that."""
        self.theirs = self.part.of(now)
        self.would_change = differences(self.theirs, self.value) if self.theirs and not self.errors else ()
        self.add_error(None, ValidationError(message, "stale"))
        self.data = {**dict(self.data.items()), "seen": self.part.stamp(now)}
        self.is_overtaken = True

    def _unused_name(self, taken: Collection[str]) -> str:
        name: str = self.cleaned_data["name"]
        if name != self.part.name and name in taken:
            raise ValidationError(gettext("This name is taken."))
        return name


class SettingsForm(PartForm):
    title = forms.CharField(max_length=MAX_PHRASE, required=False, help_text=_("What you call these documents."))
    description = ProseField(help_text=_("What kind of document this is. Claude reads it."))
    max_attempts = forms.IntegerField(
        min_value=1, max_value=10, help_text=_("The first reading and its retries. After that, a person takes over.")
    )
    date_order = forms.ChoiceField(
        choices=DATE_ORDERS, required=False, help_text=_("For a date like 04/03/26, where the document gives no hint.")
    )
    titles = LinesField(6, help_text=_("One a line. Words like “Invoice”, by which an upload's type is recognised."))
    other_labels = LinesField(
        6, help_text=_("One a line. A value beside a label like “Order date” is never taken for a field.")
    )

    @property
    def value(self) -> Json:
        return super().value | {"date_order": self.cleaned_data["date_order"] or None}


class FieldForm(PartForm):
    """Also for a column."""

    name = NameField(required=False, help_text=_("As in exports and rules. Left empty, it is made from the title."))
    title = forms.CharField(max_length=MAX_PROSE, required=False, help_text=_("As reviewers see it."))
    kind = forms.ChoiceField(choices=KINDS)
    shape = forms.ChoiceField(choices=SHAPES, required=False)
    description = ProseField(help_text=_("For Claude: which value is meant, which is not, and in what form."))
    labels = LinesField(5, help_text=_("One a line, as printed beside the value. Case and accents do not matter."))
    weak_labels = LinesField(5, help_text=_("Such as “Date”. They count only where no printed label is found."))
    choices = LinesField(4, are_labels=False, help_text=_("One a line."))
    first_column = NameField(label=_("First column"), required=False, help_text=_("Add the others after saving."))
    first_kind = forms.ChoiceField(label=_("Its kind"), choices=PLAIN_KINDS, required=False)
    required = forms.BooleanField(required=False, help_text=_("A document without it goes to review."))
    additive = forms.BooleanField(required=False, help_text=_("The parts are added up, like taxes at two rates."))
    deducted = forms.BooleanField(required=False, help_text=_("Stored as positive, with or without a printed minus."))

    def __init__(self, data: Any, part: Part, doc_type: DocType) -> None:
        super().__init__(data, part, doc_type)
        if part.table:
            self.fields["kind"] = forms.ChoiceField(label=ATTRIBUTES["kind"], choices=COLUMN_KINDS)
            self.fields["labels"].help_text = _("One a line, as printed in the table's header.")
            self.fields["required"].help_text = _("A row without it sends the document to review.")
            del self.fields["additive"]
        else:
            self.fields["role"] = RoleField(doc_type, part.name)
        if cues := self.initial.get("cues"):
            self.fields["dropped_cues"] = forms.TypedMultipleChoiceField(
                choices=[(index, cue_in_words(Cue.model_validate(cue))) for index, cue in enumerate(cues)],
                coerce=int,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        if part.table or self.initial.get("kind") == Kind.TABLE:
            del self.fields["first_column"], self.fields["first_kind"]
        for name in ONLY_FOR.keys() & self.fields.keys():
            self.fields[name].widget.attrs["data-kinds"] = " ".join(sorted(ONLY_FOR[name]))

    def clean_name(self) -> str:
        table = self.doc_type.by_name.get(self.part.table)
        columns = [column.name for column in table.columns] if table else []
        if self.cleaned_data["name"]:
            return self._unused_name(columns if table else self.doc_type.by_name)
        title = self.data.get("title", "").strip()
        if not title:
            raise ValidationError(gettext("Give it a name or a title."))
        if self.part.name:
            return self.part.name
        return field_name_for(title, columns if table else taken_names(self.doc_type))

    def clean(self) -> None:
        given = self.cleaned_data
        require_fitting_role(self)
        if given.get("kind") == Kind.CHOICE and given.get("choices") == []:
            self.add_error("choices", gettext("List the choices."))
        if given.get("kind") == Kind.TABLE and given.get("first_column") == "":
            self.add_error("first_column", gettext("A table needs a column."))

    @property
    def value(self) -> Json:
        kind = self.cleaned_data["kind"]
        value = {name: given for name, given in super().value.items() if kind in ONLY_FOR.get(name, {kind})}
        first_column, first_kind = value.pop("first_column", None), value.pop("first_kind", None)
        if first_column:
            value["columns"] = [{"name": first_column, "kind": first_kind or Kind.TEXT}]
        value["shape"] = value.get("shape") or None
        value["role"] = value.get("role") or None
        dropped = value.pop("dropped_cues", ())
        # A cue says where a single value of one kind stands.
        keeps_cues = kind == self.initial.get("kind") and not value.get("additive")
        value["cues"] = self._cues_without(dropped) if keeps_cues else []
        return value

    def _cues_without(self, dropped: Collection[int]) -> list[Json]:
        return [cue for index, cue in enumerate(self.initial.get("cues", ())) if index not in dropped]


class RuleForm(PartForm):
    name = NameField()
    field = forms.ChoiceField(required=False, help_text=_("Where the reviewer sees the error."))
    check = forms.CharField(widget=forms.Textarea({"rows": 2, "placeholder": "amount <= limit", **CODE}))
    message = forms.CharField(max_length=MAX_PROSE, required=False, help_text=_("Says what is wrong when it fails."))
    required = forms.BooleanField(
        required=False, help_text=_("A document that lacks one of its values goes to review. Otherwise it is skipped.")
    )
    warning = forms.BooleanField(required=False, help_text=_("A failure is shown, but holds nothing up."))

    def __init__(self, data: Any, part: Part, doc_type: DocType) -> None:
        super().__init__(data, part, doc_type)
        field = self.fields["field"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", gettext("The first in the check")), *((name, name) for name in doc_type.by_name)]

    def clean_name(self) -> str:
        return self._unused_name([rule.name for rule in self.doc_type.rules])

    def clean_check(self) -> str:
        check: str = self.cleaned_data["check"].replace("\r\n", "\n")
        try:
            self.doc_type.expression(check)
        except ExpressionError as error:
            raise ValidationError(error.message.render(gettext)) from None
        return check

    @property
    def value(self) -> Json:
        first = self.doc_type.expression(self.cleaned_data["check"]).operands[0]
        return super().value | {"field": self.cleaned_data["field"] or first}


class NewTypeForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_PHRASE,
        label=_("What do you call these documents?"),
        widget=forms.TextInput({"placeholder": _("Delivery note"), "autofocus": True}),
    )
    description = ProseField(2, label=ATTRIBUTES["description"])
    copy = forms.ChoiceField(label=_("Start from"), required=False)
    first_field = NameField(label=_("First field"), required=False)
    first_kind = forms.ChoiceField(label=_("Its kind"), choices=PLAIN_KINDS, required=False)

    def __init__(self, data: Any, others: Collection[DocType]) -> None:
        super().__init__(data)
        self.others = {other.name: other for other in others}
        field = self.fields["copy"]
        assert isinstance(field, forms.ChoiceField)
        copies = [(other.name, gettext("A copy of %(name)s") % {"name": other.heading}) for other in others]
        field.choices = [("", gettext("Examples")), *copies]

    def clean_name(self) -> str:
        given: str = " ".join(self.cleaned_data["name"].split())
        if not tokens(given):
            raise ValidationError(gettext("“%(label)s” has no letters or digits."), params={"label": given})
        if type_name_for(given) == "auto":
            raise ValidationError(gettext("The name “auto” stands for detecting the type."))
        return given

    @property
    def doc_type(self) -> DocType:
        """A copy starts without the original's titles, so that it does not claim the original's documents."""
        given = self.cleaned_data
        name = type_name_for(given["name"])
        title = "" if name == given["name"] else given["name"]
        if given["copy"]:
            start = self.others[given["copy"]].to_json()
        elif given["first_field"]:
            start = {"fields": [{"name": given["first_field"], "kind": given["first_kind"] or Kind.TEXT}]}
        else:
            start = {"fields": []}
        own = {"name": name, "title": title, "description": given["description"], "titles": [title] if title else []}
        return DocType.from_json(start | own, may_be_empty=True)
