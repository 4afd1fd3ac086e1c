import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from reservo_site.core.messages import Problem
from reservo_site.management.base import ReservoCommand
from review.extraction.doctypes import files
from review.services.tuning import doctypes


class Command(ReservoCommand):
    help = "List the document types, export one as JSON, or publish a JSON file as a type's next version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", dest="as_json")
        actions = parser.add_subparsers(dest="action")
        exporting = actions.add_parser("export", help="print a type's live version as JSON")
        exporting.add_argument("name", metavar="NAME")
        exporting.add_argument("--number", type=int, help="an earlier version instead")
        importing = actions.add_parser("import", help="publish a new version, or a new type")
        importing.add_argument("file", metavar="FILE", help="- reads standard input")
        importing.add_argument("--note", default="", help="what changed, for the history")
        for action in (exporting, importing):
            action.add_argument("--json", action="store_true", dest="one_line")

    def handle(self, *args: Any, action: str | None, as_json: bool, **options: Any) -> None:
        as_json = as_json or options.get("one_line", False)
        try:
            if action == "export":
                self._export(options["name"], options["number"], as_json)
            elif action == "import":
                self._import(options["file"], options["note"], as_json)
            else:
                self._list(as_json)
        except Problem as problem:
            raise CommandError(f"{options['file']}: {problem}" if action == "import" else str(problem)) from None

    def _list(self, as_json: bool) -> None:
        for version in doctypes.live_versions():
            name, fields, rules = version.doc_type.name, len(version.doc_type.fields), len(version.doc_type.rules)
            if as_json:
                self.write_json({"name": name, "version": version.number, "fields": fields, "rules": rules})
            else:
                self.out.print(f"{name:<20} version {version.number:<4} fields: {fields:<4} rules: {rules}")

    def _export(self, name: str, number: int | None, as_json: bool) -> None:
        doc_type = (doctypes.live_version(name) if number is None else doctypes.numbered(name, number)).doc_type
        if as_json:
            self.write_json(doc_type.to_json())
        else:
            # Another encoding may lack a label's letters.
            is_utf8 = (getattr(self.stdout, "encoding", None) or "utf-8").lower() == "utf-8"
            self.stdout.write(files.dumps(doc_type, ascii_only=not is_utf8))

    def _import(self, file: str, note: str, as_json: bool) -> None:
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as opened:
                data = opened.read(files.MAX_BYTES + 1)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from None
        version = doctypes.publish(files.loads(data), None, note or f"Imported from {Path(file).name}")
        if as_json:
            self.write_json({"name": version.doc_type.name, "version": version.number})
        else:
            self.out.print(f"Published {version.doc_type.name}, version {version.number}.")
