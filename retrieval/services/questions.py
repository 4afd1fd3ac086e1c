"""Unanswered questions, and the saved ones that have their right chunk."""

import hashlib

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable_output
from retrieval.models import Collection, LoggedSearch, SavedQuestion, UnansweredQuestion
from retrieval.search.documents.chunking import Chunk
from retrieval.search.loop.memory import Saved, wording_of
from retrieval.services import collections
from retrieval.services.indexes import index_of

State, Cause = UnansweredQuestion.State, UnansweredQuestion.Cause


def checked_query(query: str) -> str:
    limit = settings.RESERVO.max_query_characters
    if len(query) > limit:
        message = N_("The query has %(length)s characters; the limit is %(limit)s (RESERVO_MAX_QUERY_CHARACTERS).")
        raise Problem("too_long", message, length=len(query), limit=limit)
    return storable_output(query)


def key_of(question: str) -> str:
    return hashlib.sha256(wording_of(question).encode()).hexdigest()


def as_saved(question: SavedQuestion) -> Saved:
    return Saved(question.text, question.doc_id, question.chunk_id, question.chunk_heading, question.chunk_text)


def learnt(collection: Collection) -> list[Saved]:
    """The saved questions that answer searches, latest first. The demo's do not: they are there to show the loop."""
    return list(map(as_saved, collection.saved.filter(is_sample=False).order_by("-pk")))


def note_exhausted(collection: Collection, text: str, cause: str, search: LoggedSearch) -> None:
    """A resolved question opens again when a new search for it is exhausted. A dismissed one stays dismissed."""
    defaults = {"text": text, "cause": cause, "is_sample": search.is_sample}
    question, _ = collection.unanswered.get_or_create(key=search.question_key, defaults=defaults)
    if search.counts and question.state == State.RESOLVED:
        question.state, question.cause = State.OPEN, cause
    question.last_asked, question.is_sample = search.at, question.is_sample and search.is_sample
    question.save()


@transaction.atomic
def mark_unhelpful(collection: Collection, text: str, user: User) -> None:
    values = {"text": text, "cause": Cause.UNHELPFUL, "state": State.OPEN, "last_asked": timezone.now()}
    question, _ = collections.lock(collection).unanswered.update_or_create(
        key=key_of(text), defaults=values | {"is_sample": False}
    )
    audit.record(user, "search_marked_unhelpful", question)


@transaction.atomic
def set_state(question: UnansweredQuestion, state: str, user: User | None) -> None:
    audit.record(user, "question_state_changed", question, before=question.state, after=state)
    question.state = state
    question.save(update_fields=["state"])


def save(
    collection: Collection, text: str, chunk_id: str, user: User | None, *, is_sample: bool = False
) -> SavedQuestion:
    """Saves a question with its right chunk. That resolves the question, if it was unanswered."""
    chunk = _chunk_with_id(collection, chunk_id)
    values = {"doc_id": chunk.doc_id, "chunk_id": chunk_id, "chunk_heading": chunk.heading, "chunk_text": chunk.text}
    with transaction.atomic():
        saved, _ = collections.lock(collection).saved.update_or_create(
            key=key_of(text), defaults={**values, "text": text, "is_sample": is_sample}
        )
        audit.record(user, "question_saved", saved, after=chunk_id)
        for question in collection.unanswered.filter(key=saved.key, state=State.OPEN):
            set_state(question, State.RESOLVED, user)
    return saved


def _chunk_with_id(collection: Collection, chunk_id: str) -> Chunk:
    for chunk in index_of(collection).chunks:
        if chunk.chunk_id == chunk_id:
            return chunk
    raise Problem("unknown", N_("This collection has no chunk “%(id)s”."), id=chunk_id)


@transaction.atomic
def forget(saved: SavedQuestion, user: User) -> None:
    audit.record(user, "saved_question_removed", saved, before={"question": saved.text, "chunk": saved.chunk_id})
    saved.delete()
