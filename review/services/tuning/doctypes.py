"""Versions of document types. A published one never changes."""

import json

from django.db import transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable
from review.extraction.doctypes.names import type_name_for
from review.extraction.doctypes.schema import BUILT_IN, DocType, built_in
from review.models import DocumentType, TypeVersion

AUTO = "auto"


class UnknownType(Problem):
    pass


def live_versions() -> list[TypeVersion]:
    return [found.live for found in DocumentType.objects.select_related("live") if found.live]


def detectable_versions() -> list[TypeVersion]:
    """The demo's type would compete with the one that it copies, so it is used only when it is chosen."""
    return [found.live for found in DocumentType.objects.filter(is_sample=False).select_related("live") if found.live]


def live_version(name: str) -> TypeVersion:
    versions = {version.doc_type.name: version for version in live_versions()}
    version = versions.get(name) or versions.get(type_name_for(name))  # The second as in --type Albarán.
    if version is None:
        template = N_("There is no document type “%(name)s”. The types are: %(names)s.")
        raise UnknownType("unknown_type", template, name=name, names=", ".join(versions))
    return version


def numbered(name: str, number: int) -> TypeVersion:
    live = live_version(name)
    version: TypeVersion | None = live.document_type.versions.filter(number=number).first()
    if not version:
        template = N_("%(name)s has the versions 1 to %(last)s.")
        raise UnknownType("unknown_version", template, name=name, last=live.number)
    return version


def chosen(name: str | None) -> DocumentType | None:
    """None stands for detecting the type."""
    return None if not name or name == AUTO else live_version(name).document_type


def definition_of(doc_type: DocType) -> str:
    """As it is stored. Equal types give equal text."""
    return json.dumps(doc_type.to_json(), ensure_ascii=False)


@transaction.atomic
def publish(doc_type: DocType, user: User | None, note: str = "", *, shipped: bool = False) -> TypeVersion:
    note = storable(note)
    DocumentType.objects.get_or_create(name=doc_type.name)
    document_type = DocumentType.objects.select_for_update().get(name=doc_type.name)
    version = TypeVersion(
        document_type=document_type,
        number=document_type.versions.count() + 1,
        definition=definition_of(doc_type),
        note=note,
        shipped=shipped,
        published_by=user,
    )
    version.save()
    document_type.live = version
    document_type.save(update_fields=["live"])
    audit.record(user, "published", document_type, after=version.number, note=note)
    return version


def install_built_in() -> None:
    """An upgrade replaces a built-in type only while nobody has published a version of their own."""
    live = {version.doc_type.name: version for version in live_versions()}
    for name in BUILT_IN:
        if name not in live or _is_outdated(live[name]):
            publish(built_in(name), None, shipped=True)


def _is_outdated(version: TypeVersion) -> bool:
    return version.shipped and version.doc_type.to_json() != built_in(version.doc_type.name).to_json()
