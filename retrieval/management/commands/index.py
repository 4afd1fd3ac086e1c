from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from retrieval.management.base import CollectionCommand
from retrieval.models import StoredChunk
from retrieval.search.documents.sources import SUFFIXES, is_corpus, locate
from retrieval.services import collections
from retrieval.services.indexing import index_path, some_of


class Command(CollectionCommand):
    help = "Make or update a collection from a folder, a file or a BEIR corpus.jsonl."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH")
        super().add_arguments(parser)

    def handle(self, *args: Any, path: str, collection: str, as_json: bool, **options: Any) -> None:
        name = collections.checked_name(collection)
        report = index_path(name, path)
        if is_corpus(found := locate(path)) and not is_corpus(Path(path).expanduser()):
            self.stderr.write(f"The folder holds {found.name}, so only that was read.", str)
        if not (any(report.counts.values()) or report.failed):
            self.stderr.write(f"{path} holds no documents.", str)
        if report.skipped:
            self.stderr.write(f"Skipped {some_of(report.skipped)}: only {' '.join(SUFFIXES)} files are read.", str)
        if report.empty:
            self.stderr.write(f"No text was found in {some_of(report.empty)}.", str)
        for file, cause in report.failed:
            self.stderr.write(f"{file}: {cause}", str)
        chunks = StoredChunk.objects.filter(document__collection__name=name).count()
        if as_json:
            failed = [{"file": file, "cause": str(cause)} for file, cause in report.failed]
            self.write_json({"collection": name, **report.counts, "chunks": chunks, "failed": failed})
        else:
            counts = ", ".join(f"{count} {change}" for change, count in report.counts.items())
            self.stdout.write(f"Documents in {name}: {counts}. Chunks: {chunks}.")
        if report.failed:
            raise CommandError(f"Files that could not be read: {len(report.failed)}. Any earlier version is kept.")
