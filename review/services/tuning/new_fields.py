"""An upgrade leaves an admin's own version of a built-in type alone. Its new fields are offered as a draft."""

from django.db import transaction

from reservo_site.accounts.models import User
from review.extraction.doctypes.merge import Json, list_in
from review.extraction.doctypes.schema import BUILT_IN, DocType, Field, InvalidDocType, built_in
from review.models import TypeVersion
from review.services.tuning import drafts
from review.services.tuning.drafts import Working


def offered(working: Working) -> list[Field]:
    """The built-in fields that no version of the type has had. One that an admin has removed is not offered again."""
    if working.name not in BUILT_IN or not working.live:
        return []
    missing = [field for field in built_in(working.name).fields if field.name not in working.doc_type.by_name]
    if not missing:
        return []
    ever = {name for doc_type in _published(working) for name in doc_type.by_name}
    return [field for field in missing if field.name not in ever]


def _published(working: Working) -> list[DocType]:
    return [version.doc_type for version in TypeVersion.objects.filter(document_type__name=working.name)]


@transaction.atomic
def add_to_draft(name: str, user: User, seen: str) -> list[Field]:
    """With the rules that are new too. The admin's fields, labels and rules stay as they are."""
    working = drafts.lock(name, seen)
    if fields := offered(working):
        doc_type = _with_fields(working.doc_type, built_in(name), fields)
        ever = {rule.name for earlier in _published(working) for rule in earlier.rules}
        for rule in built_in(name).rules:
            if rule.name not in ever:
                doc_type = _with_rule(doc_type, rule.model_dump(mode="json"))
        drafts.store(working, doc_type, user)
    return fields


def _with_fields(own: DocType, shipped: DocType, fields: list[Field]) -> DocType:
    definition = own.to_json()
    for field in fields:
        _insert(list_in(definition, "fields"), field, shipped)
    # A label that belonged to no field may now be a new field's.
    taken = {label for field in fields for label in (*field.labels, *field.weak_labels)} - set(shipped.other_labels)
    definition["other_labels"] = [label for label in own.other_labels if label not in taken]
    return DocType.from_json(definition)


def _insert(own_fields: list[Json], field: Field, shipped: DocType) -> None:
    """After the nearest field that comes before it in the built-in type."""
    names = [each["name"] for each in own_fields]
    earlier = [each.name for each in shipped.fields[: shipped.fields.index(field)] if each.name in names]
    position = names.index(earlier[-1]) + 1 if earlier else 0
    own_fields.insert(position, field.model_dump(mode="json"))


def _with_rule(doc_type: DocType, rule: Json) -> DocType:
    """A rule is left out if it needs a field that the admin has removed, or its name is taken."""
    definition = doc_type.to_json()
    try:
        return DocType.from_json(definition | {"rules": [*definition["rules"], rule]})
    except InvalidDocType:
        return doc_type
