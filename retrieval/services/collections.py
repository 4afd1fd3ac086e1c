"""Finding, tuning and deleting collections."""

from dataclasses import asdict, replace
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable_output
from retrieval.models import Collection, Document, IndexJob, StoredChunk
from retrieval.search.index import LANGUAGE_SAMPLE, language_of
from retrieval.search.options import Options, Ranking
from retrieval.services import cache, updating

MAX_NAME_LENGTH = 100


def checked_name(name: str) -> str:
    name = " ".join(storable_output(name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise Problem("bad_name", N_("A collection's name has 1 to %(limit)s characters."), limit=MAX_NAME_LENGTH)
    return name


def named(name: str) -> Collection:
    name = checked_name(name)
    if collection := Collection.objects.filter(name=name).first():
        return collection
    if names := ", ".join(Collection.objects.values_list("name", flat=True)):
        raise Problem("unknown", N_("There is no collection “%(name)s”. There are: %(names)s."), name=name, names=names)
    raise Problem("unknown", N_("There is no collection “%(name)s”. Make it with reservo index."), name=name)


def lock(collection: Collection) -> Collection:
    """Inside a transaction: the current row, which nobody else can change until the end."""
    return Collection.objects.select_for_update().get(pk=collection.pk)


def mark_changed(collection: Collection) -> None:
    """Call this in the transaction that changes the chunks."""
    chunks = StoredChunk.objects.filter(document__collection=collection)
    ids = list(chunks.order_by("pk").values_list("pk", flat=True))
    sample = StoredChunk.objects.filter(pk__in=ids[:: len(ids) // LANGUAGE_SAMPLE + 1])
    collection.language = language_of(list(sample.values_list("text", flat=True)))
    collection.revision, collection.indexed_at = uuid4(), timezone.now()
    collection.save(update_fields=["language", "revision", "indexed_at"])
    updating.request(collection)


@transaction.atomic
def save_options(collection: Collection, options: Options, user: User | None, *, may_download: bool = False) -> None:
    """Hybrid ranking has the collection embedded. Its model is downloaded only with `may_download`."""
    before = lock(collection).options
    Collection.objects.filter(pk=collection.pk).update(**asdict(options))
    collection.refresh_from_db()
    if options != before:
        audit.record(user, "collection_tuned", collection, before=asdict(before), after=asdict(options))
    if options.ranking == Ranking.HYBRID:
        updating.request(collection, may_download=may_download)
    elif before.ranking == Ranking.HYBRID:
        IndexJob.objects.filter(collection=collection).delete()


@transaction.atomic
def set_ranking(collection: Collection, ranking: str, user: User | None) -> None:
    """Choosing hybrid ranking here is what asks for the model to be downloaded."""
    save_options(collection, replace(lock(collection).options, ranking=ranking), user, may_download=True)


@transaction.atomic
def remove_documents(collection: Collection, documents: QuerySet[Document], user: User | None) -> None:
    lock(collection)
    if removed := list(documents.values_list("doc_id", flat=True)):
        documents.delete()
        mark_changed(collection)
        audit.record(user, "collection_documents_removed", collection, before=removed)


@transaction.atomic
def delete(collection: Collection, user: User | None) -> None:
    audit.record(user, "collection_deleted", collection, before=collection.name)
    cache.forget(collection)
    collection.delete()
