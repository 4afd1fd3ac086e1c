import sys
from argparse import ArgumentParser
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from reservo_site.core.messages import Problem
from reservo_site.management.base import ReservoCommand, day
from reservo_site.management.output import written_whole
from review.queries.batches import changes
from review.services.export import batches
from review.services.export.batches import Export
from review.services.export.files import ExportFile
from review.services.export.formats import FORMATS


class Command(ReservoCommand):
    help = "Write the approved documents."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=list(FORMATS), help="by default the output's extension, or else jsonl")
        parser.add_argument("--layout", default="", metavar="NAME", help="a saved layout, or taxes; by default as csv")
        parser.add_argument("--output", type=Path, metavar="FILE", help="by default standard output")
        parser.add_argument("--originals", action="store_true", help="a ZIP with the originals, as for FILE.zip")
        parser.add_argument("--since", type=day, metavar="DATE", help="approved on this day or later")
        parser.add_argument("--new", action="store_true", help="only what the last --new did not give")
        parser.add_argument("--json", action="store_const", const="jsonl", dest="format", help="same as --format jsonl")

    def handle(self, *args: Any, output: Path | None, since: date | None, new: bool, **options: Any) -> None:
        extension = output.suffix.lower().lstrip(".") if output else ""
        format = options["format"] or (extension if extension in FORMATS else None)
        try:
            wanted = ExportFile.of(format, options["layout"], options["originals"] or extension == "zip")
            self.export(wanted, output, since, new)
        except Problem as problem:
            raise CommandError(str(problem)) from None

    def export(self, wanted: ExportFile, output: Path | None, since: date | None, new: bool) -> None:
        is_binary = wanted.format == "xlsx" or wanted.with_originals
        if is_binary and not output and sys.stdout.isatty():
            raise CommandError("An XLSX or ZIP file is not text. Name a file with --output.")
        revisions = wanted.narrowed(batches.approved(since))
        chosen: AbstractContextManager[Export] = (
            batches.of_new(revisions, None) if new else nullcontext(Export(revisions))
        )
        with chosen as records, written_whole(output) if output else nullcontext(sys.stdout.buffer) as file:
            wanted.write(records, file)
            file.flush()
        self.report(records)
        if count := revisions.filter(document__is_sample=True).count():
            self.err.print(f"The demo's samples {'left out' if new else 'among them'}: {count}")

    def report(self, records: Export) -> None:
        if not records.batch:
            self.err.print(f"Approved documents exported: {len(records.given)}")
            return
        self.err.print(f"Approved documents exported as batch {records.batch.pk}: {len(records.given)}")
        for change in changes([records.batch.pk]):
            self.err.print(f"Document {change.document_id} corrects batch {change.batch}, which may have been booked.")
