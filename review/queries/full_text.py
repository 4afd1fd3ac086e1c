"""Finds documents by their words, in SQLite's FTS5 or PostgreSQL's text search. A migration made both indexes."""

import re
from collections.abc import Iterable

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Substr

from review.extraction.text import terms
from review.models import Document, DocumentText

BY_ID = re.compile(r"#[0-9]{1,15}")
NOTHING = Q(pk__in=[])


def matching(query: str) -> Q:
    """Every word, anywhere in the document. `#12` is document 12 alone, and `12` may be that document too."""
    if BY_ID.fullmatch(query):
        return Q(pk=int(query[1:]))
    words = terms.query_words(query)
    if not words:
        return NOTHING
    indexed, params = _matches(words)
    others, more_params = _not_yet_indexed(words).query.sql_with_params()
    # With an OR between the two, PostgreSQL would read every document.
    found = Q(pk__in=RawSQL(f"{indexed} UNION ALL {others}", [*params, *more_params]))
    return found | Q(pk=int(query)) if BY_ID.fullmatch(f"#{query}") else found


def newest(query: str, count: int) -> list[int]:
    """The ids of the last documents that `matching` selects. It stops early, however many there are."""
    words = terms.query_words(query)
    if BY_ID.fullmatch(query) or not words:
        return list(Document.objects.filter(matching(query)).values_list("pk", flat=True))
    sql, params = _matches(words)
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} ORDER BY 1 DESC LIMIT %s", [*params, count])
        ids = {row[0] for row in cursor.fetchall()}
    ids.update(_not_yet_indexed(words).order_by("-pk")[:count])
    if BY_ID.fullmatch(f"#{query}"):
        ids.update(Document.objects.filter(pk=int(query)).values_list("pk", flat=True))
    return sorted(ids, reverse=True)[:count]


def _matches(words: list[str]) -> tuple[str, list[str]]:
    """The words have only letters and digits, so none can be an operator."""
    if connection.vendor == "sqlite":
        query = " ".join(f'"{word}"' + "*" * terms.is_prefix(word) for word in words)
        return "SELECT rowid FROM review_fulltext WHERE review_fulltext MATCH %s", [query]
    query = " & ".join(f"'{word}'" + ":*" * terms.is_prefix(word) for word in words)
    return "SELECT document_id FROM review_documenttext WHERE terms @@ %s::tsquery", [query]


def _not_yet_indexed(words: list[str]) -> "QuerySet[Document, int]":
    """These are found by their name, vendor, number and total."""
    has_words = (Q(search_key__contains=word) for word in words)
    return Document.objects.filter(*has_words, indexed_at=None).values_list("pk", flat=True)


def passages(document_ids: Iterable[int], query: str) -> dict[int, list[terms.Piece]]:
    """For each document, where its text, or else one of its values, has the words."""
    words = [] if BY_ID.fullmatch(query) else terms.query_words(query)
    if not words:
        return {}
    rows = DocumentText.objects.filter(pk__in=document_ids).values_list(
        "pk", Substr("text", 1, terms.PASSAGE_REACH), Substr("values", 1, terms.PASSAGE_REACH)
    )
    return {pk: terms.passage(text, words) or terms.passage(values, words) for pk, text, values in rows}
