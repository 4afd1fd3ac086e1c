"""What a type calls its fields. That is in its definition, a long column, so a process reads each version once."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from django.utils.translation import gettext

from review.extraction.doctypes.schema import BUILT_IN, built_in
from review.models import TypeVersion

# All that `titles_of` reads of a version.
VERSION_COLUMNS = ("published_at", "shipped")
BUILT_IN_TITLES = {field.name: field.heading for name in BUILT_IN for field in built_in(name).fields}

# A version never changes, but after a restore its id may be another's.
_known: dict[tuple[int, datetime], dict[str, str]] = {}


def titles_of(versions: Iterable[TypeVersion]) -> dict[int, Mapping[str, str]]:
    """By the version's id. Those that came with the product need no entry."""
    keys = [(version.pk, version.published_at) for version in versions if not version.shipped]
    unread = {pk for pk, published_at in keys if (pk, published_at) not in _known}
    for version in TypeVersion.objects.filter(pk__in=unread):
        _known[version.pk, version.published_at] = {field.name: field.heading for field in version.doc_type.fields}
    return {pk: _known.get((pk, published_at), {}) for pk, published_at in keys}


def heading(name: str, titles: Mapping[str, str]) -> str:
    return gettext(titles.get(name) or BUILT_IN_TITLES.get(name) or name.replace("_", " ").capitalize())
