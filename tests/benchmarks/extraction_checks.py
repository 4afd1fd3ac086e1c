"""Feeds the checks the gold values of invoices, and lists the errors that they raise.

python -m tests.benchmarks.extraction_checks DATA [SET...]

Each value is quoted as the page prints it. Gold files have no discounts, charges or withholding, without which a
right answer would not add up. So a field that the gold does not cover gets the local engine's answer, if that is
sure and adds up, and is otherwise absent, which for such a field counts as no error.
"""

import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

from reservo_site.core.reading import read
from review.extraction.answers import Answer, Answers, Cell, Row
from review.extraction.checks.run import check
from review.extraction.doctypes.kinds import NUMERIC, TEXTUAL
from review.extraction.doctypes.schema import BUILT_IN, built_in
from review.extraction.doctypes.values import stored
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation import gold
from review.extraction.loop import run
from review.extraction.page.printed_values import supports
from review.extraction.page.source import Source, Span

SETS = ("invoice2data", "einvoice-printed", "einvoice-embedded", "gobl", "cfdi-es", "idsem-es")
LINES_IN_ROW = 4


def plain(field, value):
    return stored(field.kind, Decimal(value)) if field.kind in NUMERIC else value


def answer(field, value, source):
    """A value that is not printed gets itself as its quote, and so an error."""
    printed = supports(field, value, [Span(0, len(source.text))], source)
    quotes = [source[found.span] for found in printed] or [value]
    # The checks look wherever the quote stands. A bare number has more places than "21%" or "1.200,00".
    quote = quotes[0] if field.kind in TEXTUAL else max(quotes, key=len)
    return Answer(field=field.name, status="found", quote=quote, value=value)


def rows(table, expected, source):
    """From the printed pages or from an e-invoice's XML, whichever has more of the cells."""
    sides = ([line for line in source.lines if (line.page.origin == "xml") == is_xml] for is_xml in (True, False))
    found = (list(rows_among(lines, table, expected, source)) for lines in sides if lines)
    return max(found, key=lambda rows: sum(len(row.cells) - row.quote.count("\n") / 2 for row in rows))


def rows_among(lines, table, expected, source):
    """Each row is the fewest lines, after the last row, that print the most of its cells and its amount."""
    after = 0
    for cells in expected:
        wanted = {table.column(name): plain(table.column(name), value) for name, value in cells.items() if value}
        order = [*range(after, len(lines)), *range(after)]
        windows = [(first, last) for first in order for last in range(first, min(first + LINES_IN_ROW, len(lines)))]
        spans = {window: Span(lines[window[0]].start, lines[window[1]].end) for window in windows}
        found = {window: cells_in(span, wanted, source) for window, span in spans.items()}
        best = max(windows, key=lambda w: ("amount" in found[w], len(found[w]), w[0] >= after, w[0] - w[1]))
        after = best[1] + 1
        shown = tuple(Cell(column=name, value=value) for name, value in found[best].items())
        yield Row(field=table.name, quote=source[spans[best]], cells=shown)


def cells_in(span, wanted, source):
    """One printed figure is one cell."""
    found, used = {}, set()
    for column in sorted(wanted, key=lambda column: column.name != "amount"):
        places = [printed.span for printed in supports(column, wanted[column], [span], source)]
        if free := [place for place in places if place not in used]:
            found[column.name] = wanted[column]
            used.add(free[-1])
    return found


def answers_from(example, source):
    done = run(source, example.doc_type, LocalEngine())
    local, adds_up = done.attempts[-1].reply.answers, all(error.type != "rule" for error in done.result.errors)
    answers, table_rows = [], []
    for field in example.doc_type.answered_fields:
        if field.name not in example.fields:
            sure = [found for found in local.about(field.name) if found.status == "found" and adds_up]
            answers += sure or [Answer(field=field.name, status="absent")]
            table_rows += [row for row in local.rows if row.field == field.name and sure]
        elif field.columns:
            answers.append(Answer(field=field.name, status="found"))
            table_rows += rows(field, example.fields[field.name], source)
        else:
            answers.append(answer(field, plain(field, example.fields[field.name]), source))
    return Answers(answers=answers, rows=table_rows)


def main(data, sets, show_held_out=True):
    counts = Counter()
    for name in sets:
        for example in gold.load(data / name / gold.GOLD_FILE, {name: built_in(name) for name in BUILT_IN}):
            source = Source([read(example.path.read_bytes(), example.path.name)])
            errors = check(answers_from(example, source), source, example.doc_type).errors
            errors = [error for error in errors if error.code != "required" or error.field in example.fields]
            part = "held out" if example.is_held_out else "development"
            counts[name, part, "all"] += 1
            counts[name, part, "clean"] += not errors
            for error in errors if show_held_out or not example.is_held_out else ():
                print(f"{name}/{example.path.name} ({part}): {error.field}: {error.render()}")
    for name, part in sorted({key[:2] for key in counts}):
        print(f"{name}, {part}: {counts[name, part, 'clean']} of {counts[name, part, 'all']} raise no error")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or SETS)
