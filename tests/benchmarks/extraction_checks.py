"""Feeds the checks the gold values of invoices, and lists the errors that they raise.

python -m tests.benchmarks.extraction_checks DATA [SET...]

Each value is quoted as the page prints it. Gold files have no discounts, charges or withholding, without which a
right answer would not add up, so a field that the gold does not cover gets the local engine's answer if it is sure.
"""

import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

from reservo_site.core.reading import read
from review.extraction import gold
from review.extraction.answers import Answer, Answers, Cell, Row
from review.extraction.checks import check
from review.extraction.doctypes import BUILT_IN, built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.kinds import NUMERIC, TEXTUAL
from review.extraction.source import Source, Span
from review.extraction.support import supports
from review.extraction.values import stored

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
    """Each row is the fewest lines, after the last row, that print the most of its cells and its amount."""
    lines = [line for line in source.lines if line.page.origin == source.lines[-1].page.origin]
    after = 0
    for cells in expected:
        wanted = {table.column(name): plain(table.column(name), value) for name, value in cells.items() if value}
        windows = ((first, last) for first in range(after, len(lines)) for last in range(first, first + LINES_IN_ROW))
        best = None
        for first, last in (window for window in windows if window[1] < len(lines)):
            span = Span(lines[first].start, lines[last].end)
            found = {column.name: value for column, value in wanted.items() if supports(column, value, [span], source)}
            merit = "amount" in found, len(found), first - last
            if not best or merit > best[0]:
                best = merit, last, span, found
        if best:
            _, last, span, found = best
            after = last + 1
            shown = tuple(Cell(column=name, value=value) for name, value in found.items())
            yield Row(field=table.name, quote=source[span], cells=shown)


def answers_from(example, source):
    local = LocalEngine().read(source, example.doc_type, None).answers
    answers, table_rows = [], []
    for field in example.doc_type.answered_fields:
        if field.name not in example.fields:
            sure = [found for found in local.about(field.name) if found.status == "found"]
            answers += sure or [Answer(field=field.name, status="absent")]
            table_rows += local.rows if field.columns and sure else ()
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
            part = "held out" if example.is_held_out else "development"
            counts[name, part, "all"] += 1
            counts[name, part, "clean"] += not errors
            for error in errors if show_held_out or not example.is_held_out else ():
                print(f"{name}/{example.path.name} ({part}): {error.field}: {error.render()}")
    for name, part in sorted({key[:2] for key in counts}):
        print(f"{name}, {part}: {counts[name, part, 'clean']} of {counts[name, part, 'all']} raise no error")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or SETS)
