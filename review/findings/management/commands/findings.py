import json
import sys
from argparse import ArgumentParser
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from django.core.management.base import CommandError
from rich.table import Column, Table

from reservo_site.core.messages import Problem
from reservo_site.core.periods import PERIODS
from reservo_site.management.base import ReservoCommand, day, printable
from reservo_site.templatetags.site import percent
from review.findings.core.reported import Origin
from review.findings.core.schema import line_schema, reply_schema
from review.findings.prompt import criteria_markdown
from review.findings.queries import Selection, values_of
from review.findings.services.importing import import_file
from review.findings.services.undoing import undo_abandoned
from review.findings.shapes import report_json


class Command(ReservoCommand):
    help = "Import code-review findings, report why they are dismissed, and print the criteria for the reviewer."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importer = actions.add_parser("import", help="read SARIF 2.1.0 or JSON Lines")
        importer.add_argument("files", nargs="+", metavar="FILE", help="a file, or - for standard input")
        importer.add_argument("--repository", default="", help="replaces the repository that the file names")
        importer.add_argument("--root", default="", help="the checkout's folder, to take off absolute paths")
        importer.add_argument("--json", action="store_true")
        report = actions.add_parser("report", help="patterns by their share of dismissals")
        report.add_argument("--repository", default="")
        report.add_argument("--since", type=day, metavar="DATE")
        report.add_argument("--by", choices=PERIODS)
        report.add_argument("--json", action="store_true")
        actions.add_parser("criteria", help="the current criteria as Markdown")
        schema = actions.add_parser("schema", help="the JSON Schema of one line")
        schema.add_argument("--reply", action="store_true", help="of an AI reviewer's whole answer instead")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        undo_abandoned()  # No worker may be running to do it.
        if action == "import":
            root = str(Path(options["root"]).resolve()) if options["root"].startswith(".") else options["root"]
            self.import_files(options["files"], Origin(options["repository"], root), options["json"])
        elif action == "report":
            self.report(Selection(options["repository"], since=options["since"]), options)
        elif action == "criteria":
            self.stdout.write(criteria_markdown())
        else:
            self.stdout.write(json.dumps(reply_schema() if options["reply"] else line_schema(), indent=2))

    def import_files(self, names: list[str], origin: Origin, as_json: bool) -> None:
        refusals = []
        for name in names:
            try:
                with _opened(name) as file:
                    outcome = import_file(None, file, Path(name).name, origin)
            except OSError as error:
                refusals.append(f"{name}: {error.strerror}")
                continue
            except Problem as problem:
                refusals.append(f"{name}: {problem}")
                continue
            if as_json:
                self.write_json({"file": name, **outcome.as_json()})
            else:
                self.out.print(f"{name}: {outcome.summary}", soft_wrap=True)
            for note in outcome.notes:
                self.err.print(str(note), soft_wrap=True)
        if refusals:
            raise CommandError("\n".join(refusals))

    def report(self, selection: Selection, options: dict[str, Any]) -> None:
        if selection.repository and selection.repository not in (known := values_of("repository")):
            raise CommandError(f"No findings are from {selection.repository}. Known: {', '.join(known) or 'none'}.")
        report = report_json(selection, options["by"])
        if options["json"]:
            self.write_json(report)
        elif not report["findings"]:
            self.out.print("No findings. Import some with: reservo findings import FILE")
        else:
            self.out.print(
                "{findings} findings: {dismissed} dismissed, {accepted} accepted, {open} open\n".format(**report)
            )
            self.out.print(pattern_table(report["patterns"]))
            for sentence in sentences(report):
                self.out.print(f"\n{printable(sentence)}", soft_wrap=True)


def _opened(name: str) -> AbstractContextManager[BinaryIO]:
    if name == "-":
        return nullcontext(sys.stdin.buffer)
    return Path(name).open("rb")


def _title(pattern: dict[str, Any]) -> str:
    return str(pattern["detected_pattern"] or "(no pattern)")


def pattern_table(patterns: list[dict[str, Any]]) -> Table:
    numbers = (Column(name, justify="right") for name in ("Dismissed", "Accepted", "Open"))
    first = (Column("Pattern", overflow="fold"), Column("Share", justify="right"), "Context")
    table = Table(*first, *numbers, box=None, pad_edge=False)
    for pattern in patterns:
        lead = [printable(_title(pattern)), percent(pattern["share_of_dismissals"])]
        for context, counts in pattern["contexts"].items():
            if counts["findings"]:
                table.add_row(*lead, context, *(str(counts[name]) for name in ("dismissed", "accepted", "open")))
                lead = ["", ""]
    return table


def sentences(report: dict[str, Any]) -> list[str]:
    said = [f"{_title(pattern)}: {pattern['summary']}" for pattern in report["patterns"]]
    decisions = "{dismissed} dismissed and {accepted} accepted"
    for criterion in report["criteria"]:
        name = "Criterion for {detected_pattern} in {context}, version {version}".format(**criterion)
        before = decisions.format(**criterion["before"])
        after = decisions.format(**criterion["after"])
        said.append(f"{name}: {before} before, {after} after. {criterion['summary']}")
    return said
