"""Where a document stands in the file that it was split from."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Prefetch, QuerySet

from reservo_site.backups.damage import Use
from reservo_site.compiled import Given, compiled
from review.models import Document, DocumentFile, Part, Stack


def prefetches() -> "list[str | Prefetch[Any]]":
    """What `record_keys` reads."""
    own_file = DocumentFile.objects.filter(position=0).only("document", "pages")
    return [
        "part",
        Prefetch("part__stack", Stack.objects.only("first")),
        "part__stack__parts",
        Prefetch("files", own_file, to_attr="own_files"),
    ]


def part_of(document: Document) -> Part | None:
    part: Part | None = getattr(document, "part", None)
    return part


@compiled
def _part(given: Given) -> QuerySet[Part]:
    return Part.objects.filter(pk=given["document_id"])


def record_keys(document: Document) -> dict[str, Any]:
    """The keys `pages`, `split_from` and `parts` of the document's record."""
    part = part_of(document) if Document.part.is_cached(document) else _part.first(document_id=document.pk)
    if part is None:
        return {"pages": list(range(1, _page_count(document) + 1)), "split_from": None, "parts": []}
    # Without the prefetch, `part.stack` would load the reading of the whole file.
    stack = part.stack if Part.stack.is_cached(part) else Stack.objects.only("first").get(pk=part.stack_id)
    if stack.first_id != document.pk:
        return {"pages": part.pages, "split_from": stack.first_id, "parts": []}
    others = sorted((each for each in stack.parts.all() if each.pk != document.pk), key=lambda each: each.pages)
    return {"pages": part.pages, "split_from": None, "parts": [each.pk for each in others]}


@compiled
def _later_parts(given: Given) -> QuerySet[Part]:
    return Part.objects.filter(stack__first=given["document_id"]).exclude(pk=given["document_id"])


def later_part_ids(document_id: int) -> list[int]:
    """The documents that were split from this one, in the order of their pages."""
    parts = _later_parts.objects(document_id=document_id)
    return [part.pk for part in sorted(parts, key=lambda part: part.pages)]


def originals() -> Iterator[Use]:
    """The whole files that parts were split from."""
    for row in Part.objects.order_by("document").values_list("stack__digest", "document", "stack__name").iterator():
        yield Use(*row)


@compiled
def _own_file(given: Given) -> QuerySet[DocumentFile]:
    return DocumentFile.objects.filter(document=given["document_id"], position=0).only("pages")


def _page_count(document: Document) -> int:
    own_files = getattr(document, "own_files", None)
    if own_files is None:
        own_files = _own_file.objects(document_id=document.pk)
    return sum(file.pages for file in own_files)
