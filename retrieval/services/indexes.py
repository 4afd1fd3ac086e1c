"""Each process keeps the indexes that it used last, and builds one again when its collection's revision changes."""

import threading
from collections.abc import Iterator
from uuid import UUID

from retrieval.models import Collection, StoredChunk
from retrieval.search.documents.chunking import Chunk
from retrieval.search.index import Index
from retrieval.services import postings_cache

KEPT = 4
# Fewer chunks than this are analysed in a moment.
CACHED_FROM = 2000

_indexes: dict[int, tuple[UUID, Index]] = {}
_building: dict[int, threading.Lock] = {}
_keeping = threading.Lock()


def chunks_in(collection: Collection) -> Iterator[Chunk]:
    """One query, so that it never mixes two revisions."""
    columns = ("chunk_id", "document__doc_id", "document__title", "heading", "text", "parents", "continues")
    rows = StoredChunk.objects.filter(document__collection=collection).order_by("pk").values_list(*columns)
    for chunk_id, doc_id, title, heading, text, parents, continues in rows:
        yield Chunk(chunk_id, doc_id, title, heading, text, tuple(parents), continues)


def index_of(collection: Collection) -> Index:
    # A lock each, so that building a large index holds up only those who need it.
    with _building.setdefault(collection.pk, threading.Lock()):
        kept = _indexes.get(collection.pk)
        if kept is None or kept[0] != collection.revision:
            kept = _build(collection)
        with _keeping:
            _indexes.pop(collection.pk, None)
            _indexes[collection.pk] = kept
            if len(_indexes) > KEPT:
                del _indexes[next(iter(_indexes))]
        return kept[1]


def _build(collection: Collection) -> tuple[UUID, Index]:
    chunks = list(chunks_in(collection))
    current = Collection.objects.filter(pk=collection.pk).first()
    if current and current.revision != collection.revision:
        return _build(current)  # The chunks may be of either revision, and cached postings fit only one.
    if len(chunks) < CACHED_FROM:
        return collection.revision, Index(chunks, collection.language)
    arrays = postings_cache.load(collection)
    index = Index(chunks, collection.language, arrays)
    if arrays is None:
        postings_cache.save(collection, index.postings.arrays)
    return collection.revision, index
