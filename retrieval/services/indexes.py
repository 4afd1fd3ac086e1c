"""Each process keeps the indexes that it used last. After a change, it loads and analyses only what changed."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from retrieval.models import Collection, StoredChunk
from retrieval.search.documents.chunking import Chunk
from retrieval.search.index import Index
from retrieval.services import cache

KEPT = 4
# Fewer chunks than this are analysed in a moment.
CACHED_FROM = 2000
# With more changed documents than this, one query for everything is simpler.
MOST_FETCHED_BY_ID = 500

logger = logging.getLogger(__name__)


class Version(NamedTuple):
    """One state of a document."""

    pk: int
    digest: str
    path: str


@dataclass
class Kept:
    revision: UUID
    index: Index
    documents: dict[Version, list[Chunk]]


_indexes: dict[int, Kept] = {}
_building: dict[int, threading.Lock] = {}
_keeping = threading.Lock()


def chunks_in(collection: Collection) -> Iterator[Chunk]:
    return (chunk for _, chunk in _loaded(StoredChunk.objects.filter(document__collection=collection)))


def index_of(collection: Collection) -> Index:
    # A lock each, so that building a large index holds up only those who need it.
    with _building.setdefault(collection.pk, threading.Lock()):
        kept = _indexes.get(collection.pk)
        if kept is None or kept.revision != collection.revision:
            kept = _build(collection, kept)
        _keep(collection.pk, kept)
        return kept.index


def _keep(pk: int, kept: Kept) -> None:
    """Stores an index as the last used, and drops the least recently used one if there are too many."""
    with _keeping:
        _indexes.pop(pk, None)
        _indexes[pk] = kept
        if len(_indexes) > KEPT:
            oldest = next(iter(_indexes))
            del _indexes[oldest]


def save_postings(collection: Collection, index: Index) -> None:
    """Caches a large collection's postings on disk, so that another process need not analyse it again."""
    if len(index.chunks) < CACHED_FROM or index.language != collection.language:
        return
    try:
        cache.save(cache.postings_file(collection), index.arrays)
    except OSError as error:
        logger.warning("Cannot cache the index of %s: %s", collection, error)


def _build(collection: Collection, earlier: Kept | None) -> Kept:
    documents = _documents_of(collection, earlier.documents if earlier else {})
    current = Collection.objects.filter(pk=collection.pk).first()
    if current and current.revision != collection.revision:
        return _build(current, earlier)  # The chunks may be of either revision.
    chunks = [chunk for document in documents.values() for chunk in document]
    if earlier and earlier.index.language == collection.language:
        return Kept(collection.revision, Index(chunks, collection.language, earlier.index.arrays), documents)
    cached = cache.load(cache.postings_file(collection)) if len(chunks) >= CACHED_FROM else None
    index = Index(chunks, collection.language, cached)
    if cached is None:
        save_postings(collection, index)
    return Kept(collection.revision, index, documents)


def _documents_of(collection: Collection, known: dict[Version, list[Chunk]]) -> dict[Version, list[Chunk]]:
    """The chunks of each document. Those of a known version are taken over."""
    versions = [Version(*row) for row in collection.documents.values_list("pk", "digest", "path")]
    changed = [version.pk for version in versions if version not in known]
    if len(changed) <= MOST_FETCHED_BY_ID:
        rows = StoredChunk.objects.filter(document__in=changed)
    else:
        rows = StoredChunk.objects.filter(document__collection=collection)
    fetched: dict[int, list[Chunk]] = defaultdict(list)
    for pk, chunk in _loaded(rows):
        fetched[pk].append(chunk)
    return {version: known[version] if version in known else fetched[version.pk] for version in versions}


def _loaded(rows: QuerySet[StoredChunk]) -> Iterator[tuple[int, Chunk]]:
    """Each chunk, after the id of its document's row."""
    of_document = ("document", "document__doc_id", "document__title", "document__path")
    values = rows.order_by("pk").values_list(*of_document, "chunk_id", "heading", "text", "parents", "continues")
    for pk, doc_id, title, path, chunk_id, heading, text, parents, continues in values:
        yield pk, Chunk(chunk_id, doc_id, title, heading, text, tuple(parents), continues, path)
