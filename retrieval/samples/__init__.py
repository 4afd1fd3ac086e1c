"""The demo: Reservo's handbook, some saved questions, and two weeks of sample searches."""

import random
from datetime import timedelta
from pathlib import Path

import yaml
from django.db import transaction
from django.utils import timezone

from reservo_site.accounts.models import User
from reservo_site.limits import limits
from retrieval.models import Collection
from retrieval.search.documents.sources import sources_at
from retrieval.services import collections, indexing, questions, searching

NAME = "handbook"
HANDBOOK = Path(__file__).parent / "handbook"
# Not the folder's path, which changes with the installation.
ORIGIN = "samples:/"
DAYS, SEARCHES_A_DAY = 14, 7


@transaction.atomic
def load() -> None:
    """Leaves a collection of this name as it is. The searches are really run; only their dates are made up."""
    collection, created = Collection.objects.get_or_create(name=NAME, defaults={"is_sample": True})
    if not created:
        return
    indexing.index_sources(NAME, list(sources_at(HANDBOOK, limits())), ORIGIN, is_whole=True)
    collection.refresh_from_db()
    samples = yaml.safe_load((HANDBOOK.parent / "questions.yaml").read_text("utf-8"))
    for text, chunk_id in samples["saved"].items():
        questions.save(collection, text, chunk_id, None, is_sample=True)
    requests = [
        searching.Request(collection, text, collection.options) for text in (*samples["saved"], *samples["asked"])
    ]
    searches = [(request, searching.run(request).search) for request in requests]
    chance = random.Random(0)
    for days_ago in range(DAYS, 0, -1):
        for request, search in chance.sample(searches, SEARCHES_A_DAY):
            searching.log(request, search, None, timezone.now() - timedelta(days=days_ago), is_sample=True)


@transaction.atomic
def remove(user: User | None) -> None:
    """A collection that people have added documents to stays, with those and with their questions."""
    for collection in Collection.objects.filter(is_sample=True):
        if not collection.documents.exclude(origin=ORIGIN).exists():
            collections.delete(collection, user)
            continue
        collections.remove_documents(collection, collection.documents.filter(origin=ORIGIN), user)
        for rows in (collection.searches, collection.unanswered, collection.saved):
            rows.filter(is_sample=True).delete()
        Collection.objects.filter(pk=collection.pk).update(is_sample=False)
