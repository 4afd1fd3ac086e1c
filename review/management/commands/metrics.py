from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.management.base import CommandError
from django.utils.html import strip_tags
from rich.table import Table

from reservo_site.core.messages import Problem
from reservo_site.core.periods import PERIODS
from reservo_site.core.rates import Rate
from reservo_site.management.base import ReservoCommand
from reservo_site.templatetags.site import percent, with_count
from review.extraction.errors import OF_READING
from review.metrics import names, run_table, shapes
from review.metrics.diagnosis import Diagnosis, diagnose
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.metrics.tallies import STAGES, WHENS

PASSED = ("First attempt", "After retries")


class Command(ReservoCommand):
    help = "Show pass rates overall, by field, by error type and over time, and the fields behind most failures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--type", metavar="NAME", help="only this document type")
        parser.add_argument("--type-version", metavar="N", help="only this version of that type")
        parser.add_argument("--since", metavar="DATE", help="the first day, YYYY-MM-DD")
        parser.add_argument("--until", metavar="DATE", help="the last day")
        parser.add_argument("--engine", metavar="NAME", help="only runs by this engine")
        parser.add_argument("--model", metavar="ID", help="only runs by this model")
        parser.add_argument("--reruns", action="store_true", help="count every finished run, not only the first")
        parser.add_argument("--by", choices=PERIODS, default="week")
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", dest="as_json")
        form.add_argument("--csv", action="store_true", dest="as_csv")

    @run_table.held_still()
    def handle(self, *args: Any, by: str, as_json: bool, as_csv: bool, **options: Any) -> None:
        try:
            report = Report(Selection.parse(options | {"version": options["type_version"]}), by)
        except Problem as problem:
            raise CommandError(str(problem)) from None
        if as_json:
            self.write_json(shapes.to_json(report))
        elif as_csv:
            self.stdout.write(shapes.to_csv(report), ending="")
        elif report.whole.runs:
            self.summarise(report)
            self.break_down(report)
        elif report.selection == Selection():
            self.out.print("No finished runs yet. Add documents with: reservo extract PATH")
        else:
            self.out.print("No finished run matches.")

    def summarise(self, report: Report) -> None:
        out = self.out
        if report.has_samples:
            out.print("This includes the demo's sample documents.")
        for heading, when in zip(PASSED, WHENS, strict=True):
            rate = report.whole.passed(when)
            low, high = map(percent, rate.interval or (None, None))
            out.print(f"{heading}: {_plain(rate)} pass; 95% interval {low} to {high}")
        out.print(", ".join(f"{names.STAGES[s]} {report.whole.stage(s).count}" for s in STAGES), soft_wrap=True)
        for diagnosis in diagnose(report):
            out.print(_hotspot(diagnosis), soft_wrap=True)

    def break_down(self, report: Report) -> None:
        whole = report.whole
        fields = sorted(report.fields.items(), key=lambda item: item[1].first.count - item[1].first.total)
        rows = ([name, r.first, r.last, r.absent, r.corrected] for name, r in fields)
        self.table(["Field", *PASSED, "Absent", "Corrected"], rows)
        kinds = (
            [kind, *(whole.passed(when, kind) for when in WHENS), whole.fixed_by_retry(kind)] for kind in OF_READING
        )
        self.table(["Error type", *PASSED, "Fixed by a retry"], kinds)
        periods = zip(report.periods, report.series, strict=True)
        self.table([report.by.capitalize(), *PASSED], ([day, *map(tally.passed, WHENS)] for day, tally in periods))

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        table = Table(box=None, pad_edge=False)
        for index, heading in enumerate(headings):
            table.add_column(heading, justify="right" if index else "left", overflow="fold")
        for row in rows:
            table.add_row(*map(_plain, row))
        out = self.out
        out.width = out.width if out.is_terminal else 200
        out.line()
        out.print(table)


def _plain(cell: object) -> str:
    return strip_tags(str(with_count(cell))) if isinstance(cell, Rate) else str(cell)


def _hotspot(diagnosis: Diagnosis) -> str:
    spot = diagnosis.spots[0]
    words = f"Hotspot in {spot.doc_type}: {spot.field} is behind {percent(spot.share.value)} of {spot.cause}"
    words += f" ({', '.join(text for text, _ in diagnosis.counts)})"
    if diagnosis.usual_value:
        words += f"; the usual value is {diagnosis.usual_value!r}"
    if diagnosis.change and diagnosis.solved:
        words += f". Under {diagnosis.change.version}, {_plain(diagnosis.change.after.first)} pass at once"
    return f"{words}."
