from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from rich.progress import Progress

from reservo_site.core.messages import Problem
from retrieval.management.base import CollectionCommand
from retrieval.models import Collection, StoredChunk
from retrieval.search.documents.sources import SUFFIXES, is_corpus, locate
from retrieval.search.meaning import models
from retrieval.search.options import Ranking
from retrieval.services import collections, embedding, updating
from retrieval.services.indexing import Report, index_path, some_of


class Command(CollectionCommand):
    help = "Make or update a collection from a folder, a file or a BEIR corpus.jsonl."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH")
        parser.add_argument(
            "--ranking",
            choices=[str(ranking) for ranking in Ranking],
            help="saved for the collection; hybrid downloads an embedding model from Hugging Face, once",
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, path: str, collection: str, as_json: bool, **options: Any) -> None:
        name = collections.checked_name(collection)
        report = index_path(name, path)
        self.remark_on(path, report)
        problem = self.update(name, options["ranking"])
        self.summarise(name, report, as_json)
        if problem:
            raise CommandError(f"{problem} The documents are indexed, and can be searched by keywords.")
        if report.failed:
            raise CommandError(f"Files that could not be read: {len(report.failed)}. Any earlier version is kept.")

    def update(self, name: str, ranking: str | None) -> Problem | None:
        """Prepares the index for the next search. Returns what kept it from embedding the chunks."""
        collection = Collection.objects.filter(name=name).first()
        if collection is None:
            return None
        try:
            if ranking == Ranking.HYBRID:
                self.stderr.write(f"Embedding with {embedding.model_name(collection)}.", str)
                models.download(embedding.model_name(collection))
                models.load(embedding.model_name(collection))
            if ranking:
                collections.set_ranking(collection, ranking, None)
            with self.progress_bar() as advance:
                updating.update_here(collection, advance)
        except Problem as problem:
            return problem
        return None

    @contextmanager
    def progress_bar(self) -> Iterator[Callable[[float], None]]:
        """It appears with the first share that is reported, so not at all where nothing is embedded."""
        progress = Progress(console=self.err)
        bar = progress.add_task("Embedding", total=1)

        def advance(share: float) -> None:
            progress.start()
            progress.update(bar, completed=share)

        try:
            yield advance
        finally:
            if progress.live.is_started:
                progress.stop()

    def remark_on(self, path: str, report: Report) -> None:
        found = locate(path)
        if is_corpus(found) and not is_corpus(Path(path).expanduser()):
            self.stderr.write(f"The folder holds {found.name}, so only that was read.", str)
        if not (any(report.counts.values()) or report.failed):
            self.stderr.write(f"{path} holds no documents.", str)
        if report.skipped:
            self.stderr.write(f"Skipped {some_of(report.skipped)}: only {' '.join(SUFFIXES)} files are read.", str)
        if report.empty:
            self.stderr.write(f"No text was found in {some_of(report.empty)}.", str)
        for file, cause in report.failed:
            self.stderr.write(f"{file}: {cause}", str)

    def summarise(self, name: str, report: Report, as_json: bool) -> None:
        chunks = StoredChunk.objects.filter(document__collection__name=name).count()
        if as_json:
            failed = [{"file": file, "cause": str(cause)} for file, cause in report.failed]
            self.write_json({"collection": name, **report.counts, "chunks": chunks, "failed": failed})
        else:
            counts = ", ".join(f"{count} {change}" for change, count in report.counts.items())
            self.stdout.write(f"Documents in {name}: {counts}. Chunks: {chunks}.")
