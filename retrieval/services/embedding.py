"""Gives an index the vectors that hybrid ranking needs."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from django.conf import settings

from reservo_site.core.messages import N_, Message, Problem
from retrieval.models import Collection
from retrieval.search.index import Index
from retrieval.search.meaning import models
from retrieval.search.meaning.similarity import Meaning
from retrieval.search.meaning.vectors import Embedder, Vectors
from retrieval.search.options import Options, Ranking
from retrieval.services import cache

# A search embeds this many new chunks itself, rather than do without meaning until a worker has.
AT_ONCE = 20
WORDS_AT_ONCE = 200
# An interrupted run loses at most this much work.
SAVE_EVERY_SECONDS = 120

NOT_EMBEDDED = N_("Some chunks are not embedded yet.")
NOT_SAVED = N_("The vectors cannot be saved: %(cause)s.")

_attaching: dict[int, threading.Lock] = {}


def model_name(collection: Collection) -> str:
    chosen: str | None = settings.RESERVO.embedding_model
    return chosen or models.default_for(collection.language)


def usable(options: Options, collection: Collection, index: Index) -> tuple[Options, Message | None]:
    """The options that a search can run with, and the cause if it has to fall back to keywords. Downloads nothing."""
    if options.ranking == Ranking.HYBRID and index.chunks:
        try:
            _attach(collection, index)
        except Problem as problem:
            return replace(options, ranking=Ranking.KEYWORDS), problem.message
    return options, None


def embed(collection: Collection, index: Index, on_progress: Callable[[float], None]) -> None:
    """Embeds what is new, and reports the share of it that is done. Raises Problem."""
    embedder = models.load(model_name(collection))
    stored = _stored(collection, embedder)
    vectors = stored.only(index.chunks, index.common_words)
    chunks, words = vectors.missing(index.chunks, index.common_words)
    saved_at = time.monotonic()
    for share in vectors.add(embedder, chunks, words):
        on_progress(share)
        if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
            _save(collection, embedder, vectors)
            saved_at = time.monotonic()
    if chunks or words or len(vectors.passages) != len(stored.passages):
        _save(collection, embedder, vectors)


def _attach(collection: Collection, index: Index) -> None:
    with _attaching.setdefault(collection.pk, threading.Lock()):
        if index.meaning is not None:
            return
        embedder = models.load(model_name(collection))
        vectors = _stored(collection, embedder).only(index.chunks, index.common_words)
        chunks, words = vectors.missing(index.chunks, index.common_words)
        if len(chunks) > AT_ONCE:
            raise Problem("not_embedded", NOT_EMBEDDED)
        for _share in vectors.add(embedder, chunks, words[:WORDS_AT_ONCE]):
            pass
        index.meaning = Meaning(embedder, vectors, index.chunks)


def _stored(collection: Collection, embedder: Embedder) -> Vectors:
    arrays = cache.load(cache.vectors_file(collection, embedder))
    return Vectors.from_arrays(arrays) if arrays else Vectors()


def _save(collection: Collection, embedder: Embedder, vectors: Vectors) -> None:
    try:
        cache.save(cache.vectors_file(collection, embedder), vectors.as_arrays())
    except OSError as error:
        raise Problem("not_saved", NOT_SAVED, cause=error.strerror) from error
