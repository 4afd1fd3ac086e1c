"""What the queue and the document list share. They read short columns only, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext

from review.models import Document, DocumentType, OpenError, Status, TypeVersion
from review.models.documents import BUSY, OPEN
from review.queries import selection
from review.views.queue import labels
from review.views.queue.titles import BUILT_IN_TITLES, VERSION_COLUMNS, heading, titles_of
from review.views.queue.trouble import claude_trouble

PAGE_SIZE = 50
SHOWN_ERRORS = 2
RELATED = ("assignee", "claimed_by", "type_version__document_type", "chosen_type")
COLUMNS = (
    *("name", "issuer", "number", "total", "currency", "twin", "attached_to", "is_sample", "uploaded_at"),
    *("issue_date", "due_date"),
    *("status", "status_since", "open_errors", "failure_code", "spot_check", "decided_by", "claimed_until"),
    *("assignee__username", "claimed_by__username", "type_version__document_type__name", "chosen_type__name"),
    *(f"type_version__{column}" for column in VERSION_COLUMNS),
)


def type_heading(name: str) -> str:
    return str(labels.TYPES.get(name) or name.replace("_", " ").capitalize())


@dataclass(frozen=True)
class Row:
    document: Document
    # The type and the field of each open error.
    errors: list[tuple[str, str]]
    titles: Mapping[str, str]

    @cached_property
    def type(self) -> str:
        version = self.document.type_version
        known = version.document_type if version else self.document.chosen_type
        return type_heading(known.name) if known else ""

    @property
    def tone(self) -> str:
        return labels.TONES[self.document.status]

    @property
    def is_busy(self) -> bool:
        return self.document.status in BUSY

    @cached_property
    def total(self) -> str:
        try:
            return number_format(Decimal(self.document.total), force_grouping=True)
        except InvalidOperation:
            return self.document.total

    @property
    def problems(self) -> list[tuple[object, str]]:
        shown = self.errors[:SHOWN_ERRORS]
        return [(labels.ERROR_TYPES.get(type_, type_), field and heading(field, self.titles)) for type_, field in shown]

    @property
    def more_problems(self) -> int:
        return len(self.errors[SHOWN_ERRORS:])

    @property
    def failure(self) -> object:
        if self.document.status != Status.FAILED:
            return ""
        return labels.FAILURES.get(self.document.failure_code, labels.OTHER_FAILURE)

    @property
    def waited(self) -> str:
        minutes = max(0, (timezone.now() - self.document.status_since) // timedelta(minutes=1))
        if minutes < 60:
            return gettext("%(count)s min") % {"count": minutes}
        if minutes < 24 * 60:
            return gettext("%(count)s h") % {"count": minutes // 60}
        return gettext("%(count)s d") % {"count": minutes // (24 * 60)}


def rows_of(ids: Iterable[int]) -> list[Row]:
    """In the order given, without those that no longer exist."""
    ids = list(ids)
    by_id = Document.objects.select_related(*RELATED).only(*COLUMNS).in_bulk(ids)
    documents = [by_id[pk] for pk in ids if pk in by_id]
    errors = _open_errors(documents)
    titles = titles_of(each.type_version for each in documents if each.type_version and errors[each.pk])
    return [Row(each, errors[each.pk], titles.get(each.type_version_id or 0, {})) for each in documents]


def _open_errors(documents: list[Document]) -> dict[int, list[tuple[str, str]]]:
    """By the document's id. One that does not wait for a person has none."""
    waiting = [document.pk for document in documents if document.status in OPEN]
    found = OpenError.objects.filter(document__in=waiting).order_by("pk")
    errors = defaultdict(list)
    for document_id, type_, field in found.values_list("document", "type", "field"):
        errors[document_id].append((type_, field))
    return errors


def page_of(documents: QuerySet[Document], number: str | None, total: int | None = None) -> Page[Any]:
    """Pages through the ids alone, so that a late page does not join and then drop all the rows before it."""
    paginator = Paginator(documents.values_list("pk", flat=True), PAGE_SIZE)
    if total is not None:
        paginator.count = total
    page: Page[Any] = paginator.get_page(number)
    page.object_list = rows_of(page.object_list)
    return page


@dataclass(frozen=True)
class Choice:
    """A filter's list of options. A value from the address that is none of them is still shown."""

    name: str
    label: object
    options: Mapping[str, object]
    chosen: str

    @property
    def shown(self) -> list[tuple[str, object]]:
        shown = list(self.options.items())
        if self.chosen and self.chosen not in self.options:
            shown.append((self.chosen, self.chosen))
        return shown


def live_types() -> dict[str, TypeVersion]:
    types = DocumentType.objects.select_related("live").only("name", *(f"live__{each}" for each in VERSION_COLUMNS))
    return {each.name: each.live for each in types if each.live}


def type_options(names: Iterable[str]) -> dict[str, str]:
    return {name: type_heading(name) for name in names}


def field_options(live: Mapping[str, TypeVersion], chosen_type: str) -> dict[str, str]:
    """The fields with open errors. Where types give one name different titles, the chosen type's stands."""
    titles = _field_titles(live, chosen_type)
    return {name: heading(name, titles) for name in selection.fields_with_errors()}


def _field_titles(live: Mapping[str, TypeVersion], chosen_type: str) -> Mapping[str, str]:
    if version := live.get(chosen_type):
        return titles_of([version]).get(version.pk, {})
    titles: dict[str, str] = {}
    for of_version in titles_of(live.values()).values():
        titles.update(of_version)
    # One custom type must not rename a built-in field for all types.
    return titles | BUILT_IN_TITLES


def frame() -> dict[str, Any]:
    """The context that the queue and the document list both need: banners, counts and types."""
    live = live_types()
    return {
        "troubles": claude_trouble(),
        "busy": Document.objects.filter(status__in=BUSY).count(),
        "live": live,
        "types": type_options(live),
        "as_of": timezone.now().isoformat(),
    }
