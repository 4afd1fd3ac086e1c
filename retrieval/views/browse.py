"""A collection's documents and chunks, its pointers and its broken references."""

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.storable import storable_output
from retrieval import display
from retrieval.models import Collection
from retrieval.search.index import Index
from retrieval.services.indexes import index_of
from retrieval.views.frame import PAGE_SIZE, in_collection, page


@requires(Ability.READ)
@require_GET
@in_collection
def documents(request: UserRequest, collection: Collection) -> HttpResponse:
    rows = collection.documents.annotate(chunk_count=Count("chunks")).order_by("doc_id")
    if wanted := storable_output(request.GET.get("filter", "")).strip()[:500]:
        rows = rows.filter(Q(doc_id__icontains=wanted) | Q(title__icontains=wanted))
    shown = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return page(request, collection, "documents", page=shown, wanted=wanted)


@requires(Ability.READ)
@require_GET
@in_collection
def document(request: UserRequest, collection: Collection) -> HttpResponse:
    found = get_object_or_404(collection.documents, doc_id=storable_output(request.GET.get("doc", "")))
    index = index_of(collection)
    chunks = [_chunk(index, at, collection.min_refs) for at in index.outline.documents.get(found.doc_id, ())]
    return page(request, collection, "document", document=found, chunks=chunks)


@requires(Ability.READ)
@require_GET
@in_collection
def pointers(request: UserRequest, collection: Collection) -> HttpResponse:
    index = index_of(collection)
    shown = Paginator(index.survey(collection.min_refs).pointers, PAGE_SIZE).get_page(request.GET.get("page"))
    chunks = [_chunk(index, at, collection.min_refs) for at in shown]
    return page(request, collection, "pointers", page=shown, chunks=chunks)


@requires(Ability.READ)
@require_GET
@in_collection
def broken(request: UserRequest, collection: Collection) -> HttpResponse:
    index = index_of(collection)
    shown = Paginator(index.survey(collection.min_refs).broken, PAGE_SIZE).get_page(request.GET.get("page"))
    return page(request, collection, "broken", page=shown, rows=[(index.chunks[row.position], row) for row in shown])


def _chunk(index: Index, position: int, min_refs: int) -> dict[str, object]:
    chunk, check = index.chunks[position], index.check(position, min_refs)
    references = [*check.targets, *(broken.reference for broken in index.pointers.broken_in(position, min_refs))]
    return {
        "chunk": chunk,
        "check": check,
        "body": display.rendered(chunk.text, (), index.analyzer),
        "targets": display.targets_of(index, position, references),
    }
