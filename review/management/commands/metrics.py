from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.management.base import CommandError
from django.utils.html import strip_tags
from rich.table import Table
from rich.text import Text

from reservo_site.core.messages import Problem
from reservo_site.core.periods import PERIODS
from reservo_site.core.rates import Rate
from reservo_site.management.base import ReservoCommand
from reservo_site.templatetags.site import percent, with_count
from review.extraction.errors import OF_READING
from review.metrics import names, run_table, shapes
from review.metrics.diagnosis import Diagnosis, diagnose, next_to_fix
from review.metrics.questions.holds import STOPPED, Money
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.metrics.tallies import STAGES, WHENS
from review.templatetags.metrics import dollars_each, money, working_time

PASSED = ("First attempt", "After retries")
DIRECTIONS = {"better": "Improving", "worse": "Getting worse", "unclear": "No clear change"}
SUPPLIERS_SHOWN = 10
PIPED_WIDTH = 200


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
            self.answer_questions(report)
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
            if trend := report.trends[when]:
                compared = f"{_plain(trend.after)} in the last {trend.days} days, {_plain(trend.before)} before"
                out.print(f"  {DIRECTIONS[trend.direction]}: {compared}", soft_wrap=True)
        out.print(", ".join(f"{names.STAGES[s]} {report.whole.stage(s).count}" for s in STAGES), soft_wrap=True)
        held = report.whole.end("held").count
        out.print(f"Approved without a person: {_plain(report.whole.approved)}; passed but held: {held}")
        if report.passed_again.total:
            out.print(f"Failed, and passed when run again: {_plain(report.passed_again)}")
        wrong = f"{_plain(report.wrong_approvals)} in spot checks; {report.reopened.count} reopened and corrected"
        out.print(f"Wrong approvals: {wrong}", soft_wrap=True)
        diagnoses = diagnose(report)
        for diagnosis in diagnoses:
            out.print(_hotspot(diagnosis), soft_wrap=True)
        if to_fix := next_to_fix(report, diagnoses):
            out.print(f"Fix next: {to_fix.field} in {to_fix.selection.type}", soft_wrap=True)

    def break_down(self, report: Report) -> None:
        whole = report.whole
        fields = sorted(report.fields.items(), key=lambda item: item[1].first.count - item[1].first.total)
        rows = ([name, rates.first, rates.last, rates.absent, rates.corrected] for name, rates in fields)
        self.table(["Field", *PASSED, "Absent", "Corrected"], rows)
        kinds = (
            [kind, *(whole.passed(when, kind) for when in WHENS), whole.fixed_by_retry(kind)] for kind in OF_READING
        )
        self.table(["Error type", *PASSED, "Fixed by a retry"], kinds)
        periods = zip(report.periods, report.series, strict=True)
        self.table([report.by.capitalize(), *PASSED], ([day, *map(tally.passed, WHENS)] for day, tally in periods))

    def answer_questions(self, report: Report) -> None:
        steps = ([step, engine, rate] for (engine, step), rate in report.retries.by_step.items())
        self.table(["Retry", "Engine", "Rescued"], steps)
        causes = ([each.name, each.behind.count, each.fixed] for each in report.retries.by_field)
        self.table(["Retried for", "Retries", "Fixed"], causes)
        worst = report.suppliers.worst[:SUPPLIERS_SHOWN]
        self.table(["Supplier", *PASSED, "Approved"], ([s.name, s.first, s.last, s.approved] for s in worst))
        grounds = ([each.ground, each.values, each.wrong, each.by_reopening.values] for each in report.grounds)
        self.table(["Ground", "Values", "Wrong in spot checks", "Corrected after reopening"], grounds)
        holds = (
            [cause, held.documents, *(_money(held.money[end]) for end in STOPPED)]
            for cause, held in report.holds.by_cause.items()
        )
        self.table(["Hold", "Documents", "Money stopped", "Money still held"], holds)
        out, effort, cost = self.out, report.effort, report.cost
        out.line()
        if effort.documents:
            times = f"median {working_time(effort.median)}, mean {working_time(effort.mean)}"
            out.print(f"Work on a reviewed document: {times} ({effort.documents} documents)", soft_wrap=True)
        if cost.read:
            each = f"{dollars_each(cost.per_document)} a document, {dollars_each(cost.per_read)} for each that it read"
            out.print(f"Claude's cost: {'no price is set' if cost.total is None else each}", soft_wrap=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Prints nothing without rows."""
        table = Table(box=None, pad_edge=False)
        for index, heading in enumerate(headings):
            table.add_column(heading, justify="right" if index else "left", overflow="fold")
        for row in rows:
            table.add_row(*(Text(_plain(cell)) for cell in row))
        if not table.row_count:
            return
        out = self.out
        if not out.is_terminal:
            out.width = PIPED_WIDTH
        out.line()
        out.print(table)


def _plain(cell: object) -> str:
    return strip_tags(str(with_count(cell))) if isinstance(cell, Rate) else str(cell)


def _money(stopped: Money) -> str:
    return ", ".join(money(amount, currency) for currency, amount in stopped.amounts.items()) or "–"


def _hotspot(diagnosis: Diagnosis) -> str:
    spot = diagnosis.spots[0]
    words = f"Hotspot in {spot.doc_type}: {spot.field} is behind {percent(spot.share.value)} of {spot.cause}"
    words += f" ({', '.join(each.words for each in diagnosis.evidence)})"
    if diagnosis.usual_value:
        words += f"; the usual value is {diagnosis.usual_value!r}"
    change = diagnosis.change
    if change and change.helped:
        words += f". Under {change.version}, {_plain(change.after.first)} pass at once"
    if change and change.again.total:
        words += f". Run again under {change.version}, {_plain(change.again)} pass"
    return f"{words}."
