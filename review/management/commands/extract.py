import time
from argparse import ArgumentParser
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from rich.progress import MofNCompleteColumn, Progress

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Unreadable, Upload
from reservo_site.management.base import ReservoCommand
from review.management.summaries import summary_of
from review.models import Document, Status
from review.queries import records
from review.services.pipeline import batch, engines, intake
from review.services.tuning import doctypes

REPORT_SECONDS = 0.5


class Command(ReservoCommand):
    help = "Store documents, run them through the loop and print a line for each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files and folders")
        parser.add_argument("--type", default=doctypes.AUTO, dest="type_name", metavar="auto|NAME")
        parser.add_argument("--engine", choices=engines.NAMES, default="")
        parser.add_argument("--no-wait", action="store_true", help="leave them to the workers")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json, self.waits = options["as_json"], not options["no_wait"]
        try:
            document_type = doctypes.chosen(options["type_name"])
        except Problem as problem:
            raise CommandError(str(problem)) from None
        how = intake.Options(document_type=document_type, engine=options["engine"], wake=not self.waits)
        self.counts: Counter[str] = Counter()
        paths = [file for path in options["paths"] for file in self.files_in(path)]
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        shown = self.err.is_terminal
        with Progress(
            *columns, console=self.err, transient=True, disable=not shown, redirect_stdout=self.out.is_terminal
        ) as progress:
            received = [one for path in progress.track(paths, description="Storing") for one in self.receive(path, how)]
            self.process(received, how.engine, progress)
        totals = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in self.counts.most_common())
        (self.err if self.as_json else self.out).print(f"{self.counts.total()} in all: {totals}")
        if self.counts[Status.FAILED]:
            raise SystemExit(1)

    def files_in(self, path: Path) -> list[Path]:
        if not path.is_dir():
            return [path]
        visible = (file for file in path.rglob("*") if not any(p.startswith(".") for p in file.relative_to(path).parts))
        files = sorted(file for file in visible if file.is_file() and not _is_beside_documents(file))
        if not files:
            self.refuse(f"{path}: the folder holds no documents.")
        return files

    def refuse(self, message: str) -> None:
        self.counts[Status.FAILED] += 1
        self.err.print(message, soft_wrap=True)

    def receive(self, path: Path, how: intake.Options) -> list[intake.Received]:
        try:
            return _received(path, how)
        except FileNotFoundError:
            self.refuse(f"{path}: there is no such file or folder.")
        except Problem as problem:
            self.refuse(f"{path}: {problem}")
        return []

    def report(self, finished: list[tuple[int, bool]]) -> None:
        """Each is a document's id, and whether it was stored before."""
        documents = Document.objects.filter(pk__in=[document_id for document_id, _ in finished])
        by_id = {record["id"]: record for record in records.records(documents)}
        for document_id, duplicate in finished:
            record = by_id[document_id] | {"duplicate": duplicate}
            self.counts[str(record["status"])] += 1
            if self.as_json:
                self.write_json(record)
            else:
                self.out.print(summary_of(record), soft_wrap=True)

    def process(self, received: list[intake.Received], engine: str, progress: Progress) -> None:
        """Lines that follow each other quickly are printed in groups, which takes fewer queries."""
        ids = [one.document.pk for one in received]
        finished = batch.in_order(ids, engine) if self.waits else ([document_id] for document_id in ids)
        unreported: list[tuple[int, bool]] = []
        reported_at = 0.0
        with closing(finished):
            for one, parts in zip(received, progress.track(finished, len(ids), description="Extracting"), strict=True):
                unreported += [(document_id, one.duplicate) for document_id in parts]
                if time.monotonic() - reported_at > REPORT_SECONDS or len(unreported) >= records.BATCH:
                    self.report(unreported)
                    unreported, reported_at = [], time.monotonic()
        self.report(unreported)


def _is_beside_documents(file: Path) -> bool:
    """What file managers leave in a folder, and the labels that `evaluate` reads."""
    return file.name.lower() in {"thumbs.db", "desktop.ini"} or file.name.startswith("~$") or file.suffix == ".jsonl"


def _received(path: Path, how: intake.Options) -> list[intake.Received]:
    try:
        with path.open("rb") as file:
            return intake.receive_file(file, path.name, path.stat().st_size, how)
    except FileNotFoundError:
        raise
    except OSError as error:
        problem = Unreadable("no_access", N_("The file cannot be opened: %(cause)s."), cause=error.strerror)
        return [intake.receive_one(Upload(path.name, b"", problem), how)]
