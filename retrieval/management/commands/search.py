from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from reservo_site.claude import connection
from reservo_site.core.messages import Problem
from reservo_site.management.base import printable
from retrieval.management.base import CollectionCommand
from retrieval.models import Collection
from retrieval.search.documents.records import read_records
from retrieval.search.loop.attempts import Search, Verdict
from retrieval.search.options import Options
from retrieval.services import collections, embedding, searching
from retrieval.services.indexes import index_of
from retrieval.services.questions import checked_query

MAX_QUERIES = 100_000


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is no whole number of at least 1")
    return int(text)


class Command(CollectionCommand):
    help = "Search a collection, and search again if the top hit is no answer and another query could help."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="?", metavar="QUERY")
        parser.add_argument("--queries", type=Path, metavar="FILE.jsonl", help='lines of {"_id", "text"}; not logged')
        parser.add_argument("-k", type=positive, help="hits to give (3, or as saved for the collection)")
        parser.add_argument("--max-attempts", type=positive, help="the cap (3, or as saved for the collection)")
        parser.add_argument("--retry-query", default="", metavar="Q", help="the only retry, if one is needed")
        super().add_arguments(parser)

    def handle(self, *args: Any, query: str | None, queries: Path | None, as_json: bool, **options: Any) -> None:
        if (query is None) == (queries is None):
            raise CommandError("Give either a QUERY or --queries FILE.jsonl.")
        if query is not None and not query.strip():
            raise CommandError("The query is empty.")
        collection = collections.named(options["collection"])

        retry_query = checked_query(options["retry_query"])
        asked = self.read(queries) if queries else {None: checked_query(query or "")}
        chosen = self.search_options(collection, options["k"], options["max_attempts"])
        for query_id, text in asked.items():
            request = searching.Request(collection, text, chosen, retry_query, use_claude=connection.is_on())
            # Only a single query is logged.
            searched = searching.run(request) if queries else searching.ask(request, None)
            search = searched.search
            if search.conclusion.notice:
                self.stderr.write(str(search.conclusion.notice), str)
            if as_json:
                self.write_json({"_id": query_id, **search.as_json()})
            else:
                self.show(search, query_id)

    def search_options(self, collection: Collection, k: int | None, max_attempts: int | None) -> Options:
        """The collection's options with those that were given. Says so if it has to rank by keywords."""
        saved = collection.options
        chosen = replace(saved, k=k or saved.k, max_attempts=max_attempts or saved.max_attempts)
        usable, fallback = embedding.usable(chosen, collection, index_of(collection))
        if fallback:
            self.stderr.write(f"Ranking by keywords alone. {fallback} Run reservo index with --ranking hybrid.", str)
        return usable

    def read(self, path: Path) -> dict[str | None, str]:
        records = read_records(path.expanduser(), settings.RESERVO.max_file_mb)
        if len(records) > MAX_QUERIES:
            raise CommandError(f"{path.name} holds {len(records)} queries; the limit is {MAX_QUERIES}. Split the file.")
        asked: dict[str | None, str] = {}
        for record in records:
            try:
                asked[record["_id"]] = checked_query(record["text"])
            except Problem as problem:
                raise CommandError(f"{path.name}, query {record['_id']}: {problem}") from None
        if not asked:
            self.stderr.write(f"{path.name} holds no queries.", str)
        return asked

    def show(self, search: Search, query_id: str | None) -> None:
        lines = [f"Query {query_id}"] if query_id else []
        for number, loop in enumerate(search.loops, start=1):
            if search.parts:
                lines.append(f"Part {number}: {loop.query}")
            lines += _attempt_lines(loop)
        self.out.print("\n".join(map(printable, lines)), end="\n\n", soft_wrap=True)
        for rank, hit in enumerate(search.results, start=1):
            title = f"{rank}. {hit.chunk_id}  {hit.heading}  {hit.score:.2f}"
            self.show_chunk(title, hit.text, is_pointer=hit.cross_reference)


def _attempt_lines(search: Search) -> Iterator[str]:
    for number, attempt in enumerate(search.attempts, start=1):
        if attempt.reason:
            yield f"    {attempt.reason}"
        top = f" ({attempt.results[0].chunk_id})" if attempt.results else ""
        yield f"Attempt {number}: {attempt.query} -> {attempt.verdict}{top}"
        if attempt.doubt:
            yield f"    {attempt.doubt}"
    yield f"{search.outcome.title()}. {search.stop_reason}"
    if search.conclusion.answer:
        yield f"Answer: {search.conclusion.answer}"
    elif search.returned.verdict == Verdict.OFF_TOPIC:
        yield "The collection probably has no answer. The nearest passages follow."
