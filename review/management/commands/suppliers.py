from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.core.paginator import Paginator

from reservo_site.core.messages import Problem
from reservo_site.management.base import ReservoCommand, printable
from review.queries import supplier_figures
from review.services.reviewing import sheets
from review.services.suppliers import importing, lists

READ_AT_ONCE = 500


class Command(ReservoCommand):
    help = "List the suppliers, or import a CSV or XLSX file with the columns name, tax_id, iban and code."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", nargs="?", choices=["list", "import"], default="list")
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *args: Any, action: str, file: Path | None, as_json: bool, **options: Any) -> None:
        if (action == "import") != bool(file):
            raise CommandError("Give a file with import, and none otherwise: reservo suppliers import FILE")
        if file:
            self.import_from(file, as_json)
        else:
            self.show_all(as_json)

    def show_all(self, as_json: bool) -> None:
        pages, out = Paginator(supplier_figures.searched(""), READ_AT_ONCE), self.out
        for page in pages:
            for supplier in supplier_figures.described(list(page)):
                if as_json:
                    self.write_json(supplier)
                else:
                    parts = [supplier["name"], *supplier["tax_ids"], *supplier["accounts"], supplier["code"]]
                    line = f"#{supplier['id']} {'  '.join(filter(None, parts))}  ({supplier['documents']} approved)"
                    out.print(printable(line), soft_wrap=True)
        if not pages.count and not as_json:
            out.print("No suppliers. Approvals add them, and so does: reservo suppliers import FILE")

    def import_from(self, path: Path, as_json: bool) -> None:
        try:
            with path.open("rb") as file:
                report = importing.import_list(file.read(lists.MAX_MB * 2**20 + 1), None)
        except OSError as error:
            raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
        except Problem as problem:
            self.show_notes(problem.notes if isinstance(problem, importing.BadRows) else [])
            raise CommandError(printable(f"{path}: {problem}")) from None
        sheets.sweep_marked()
        self.show_notes(report.notes)
        if report.unused_headings:
            self.err.print(printable(f"Columns that were not used: {', '.join(report.unused_headings)}"))
        if as_json:
            self.write_json({"added": report.added, "changed": report.changed, "unchanged": report.unchanged})
        else:
            self.out.print(f"Suppliers added: {report.added}, changed: {report.changed}, unchanged: {report.unchanged}")

    def show_notes(self, notes: list[importing.Note]) -> None:
        for line, message in notes:
            self.err.print(printable(f"Row {line}: {message}"), soft_wrap=True)
