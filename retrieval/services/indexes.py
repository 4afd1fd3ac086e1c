"""Each process keeps the indexes that it used last, and builds one again when its collection's revision changes."""

import threading
from collections.abc import Iterator
from uuid import UUID

from retrieval.models import Collection, StoredChunk
from retrieval.search.chunking import Chunk
from retrieval.search.index import Index

KEPT = 4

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
            kept = collection.revision, Index(chunks_in(collection), collection.language)
        with _keeping:
            _indexes.pop(collection.pk, None)
            _indexes[collection.pk] = kept
            if len(_indexes) > KEPT:
                del _indexes[next(iter(_indexes))]
        return kept[1]
