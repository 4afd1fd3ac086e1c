"""Turns the likeliest combination of rows and amounts into the engine's answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from review.extraction.answers import Cell, Row
from review.extraction.candidates.amounts.figures import Figure
from review.extraction.candidates.amounts.outside import outside
from review.extraction.candidates.amounts.payable import payable_of
from review.extraction.candidates.amounts.search import Combination, combinations_of, item_table, tax_table
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.sums import ZERO, Sums
from review.extraction.doctypes.values import stored
from review.extraction.engines.local.finds import Find
from review.extraction.engines.local.invoice.item_rows import rows_from
from review.extraction.page.labels.index import Labels
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, SourceLine, Span


@dataclass(frozen=True)
class Totals:
    rows: list[Row]
    rows_are_sure: bool
    tax_rows: list[Row]
    finds: Mapping[str, list[Find]]


def totals_of(labels: Labels, refused: Mapping[str, Collection[str]]) -> Totals:
    """`refused` holds the values that the checks did not accept for each field."""
    best = combinations_of(labels, refused)[0]
    fields, table = labels.doc_type.by_name, item_table(labels.doc_type)
    finds = {}
    for name, figures in _figures(best, labels).items():
        if name in fields and fields[name].kind is Kind.MONEY:
            finds[name] = [_find(figure, labels.source) for figure in figures]
    if roles.VAT_RATE in fields and fields[roles.VAT_RATE].kind is Kind.RATE:
        finds[roles.VAT_RATE] = _single_rate(fields[roles.VAT_RATE], best, labels)
    # Stray amounts that add up to nothing are no rows. A person is told that the table could not be read.
    is_stray = not best.adds_up and best.items.is_stray()
    rows = rows_from(table, best.items, labels) if table and not is_stray else []
    tax_rows = list(_tax_rows(best, labels.source)) if tax_table(labels.doc_type) else []
    return Totals(rows, best.items.sure and not is_stray, tax_rows, finds)


def _find(figure: Figure, source: Source) -> Find:
    return Find.at(source, figure.span, stored(Kind.MONEY, figure.value), figure.label)


def _figures(best: Combination, labels: Labels) -> dict[str, Sequence[Figure]]:
    figures: dict[str, Sequence[Figure]] = {name: option.figures for name, option in best.chosen.items()}
    used = {figure.span for parts in figures.values() for figure in parts}
    if len(figures[roles.SUBTOTAL]) > 1:
        figures[roles.SUBTOTAL] = ()  # Code adds it up from the tax lines.
    figures |= {roles.RETENTION: (), roles.PREPAID: (), roles.AMOUNT_DUE: ()}
    for total in best.chosen[roles.TOTAL].figures:
        sums = best.sums
        withheld = ZERO if sums.layout.total_after_withholding else sums[roles.WITHHOLDING]
        page = outside(labels, best.items.lines)
        payable = payable_of(page, total, withheld, used)
        figures[roles.AMOUNT_DUE] = [payable.due] if payable.due else []
        for name, parts in ((roles.RETENTION, payable.retention), (roles.PREPAID, payable.prepaid)):
            if sums.layout.total_after_payments:
                parts = tuple(f.unsigned for f in page.under(name) if abs(f.value) == sums.amount(name))[:1]
            figures[name] = [part._replace(value=part.value.copy_sign(total.value)) for part in parts]
    return figures


def _tax_rows(best: Combination, source: Source) -> Iterator[Row]:
    """The printed breakdown. Code fills in a single line from the other fields, unless those cannot tell its base."""
    breakdown = best.chosen[roles.TAX].breakdown
    if not breakdown:
        return
    subtotal = best.chosen[roles.SUBTOTAL]
    exempt = [base for base in breakdown.exempt if base in subtotal.figures and len(subtotal.figures) > 1]
    if subtotal.value == sum(base.value for base in (*breakdown.bases, *breakdown.exempt)):
        exempt = list(breakdown.exempt)
    if len(breakdown.taxes) == 1 and not exempt:
        (only,) = breakdown.taxes
        is_plain = only.percent and "%" in source[only.percent.span]
        is_the_subtotal = only.base and only.base.value == subtotal.value
        if is_plain and (is_the_subtotal or not (only.base or only.gross)):
            return
    for each in breakdown.taxes:
        yield _tax_row(source.lines[each.tax.line], each.rate, each.base, each.tax.value)
    for base in exempt:
        yield _tax_row(source.lines[base.line], ZERO, base, ZERO)


def _tax_row(line: SourceLine, rate: Decimal | None, base: Figure | None, amount: Decimal) -> Row:
    cells = [] if rate is None else [Cell(column="rate", value=stored(Kind.RATE, rate))]
    cells += [Cell(column="base", value=stored(Kind.MONEY, base.value))] if base else []
    cells.append(Cell(column="amount", value=stored(Kind.MONEY, amount)))
    return Row(field=roles.TAX_LINES, quote=line.line.text, cells=tuple(cells))


def _single_rate(field: Field, best: Combination, labels: Labels) -> list[Find]:
    """The one rate that accounts for the tax. A lone printed rate is given even if it does not, so the rule says so."""
    source, sums = labels.source, best.sums
    breakdown = best.chosen[roles.TAX].breakdown
    taxes = breakdown.taxes if breakdown else ()
    if len({each.rate for each in taxes if each.is_confirmed}) > 1:
        return []
    labelled = [f for f in labels.by_field[field.name] if source.line_at(f.label.start).page.origin != "xml"]
    near = [source.lines[each.tax.line] for each in taxes]
    # A row's rate may stand on the line over its amount.
    near += (line for row in best.items.rows[:1] for line in (row.line, source.lines[row.line.index - 1]))
    printed = (*(found.value for found in labelled), *_other_rates(field, near, sums, source))
    rate = next((rate for rate in printed if _gives_the_tax(rate, sums)), None)
    if not rate and not any(each.is_confirmed for each in taxes) and len(sums.remarks.printed_rates) <= 1:
        clear = {f.value.readings: f.value for f in labelled if f.rank.tight and "%" in source[f.value.span]}
        rate = next(iter(clear.values())) if len(clear) == 1 else None
    return [Find.at(source, rate.span, str(rate.readings[0]))] if rate else []


def _other_rates(field: Field, near: Iterable[SourceLine], sums: Sums, source: Source) -> Iterator[Printed]:
    """Beside the tax or in the first row, then anywhere."""
    for line in near:
        for rate in printed_values(field, Span(line.start, line.end), source):
            if sums[roles.TAX] or "%" in source[rate.span]:
                yield rate
    for number in source.numbers if sums[roles.TAX] else ():
        if number.percent:
            yield from printed_values(field, Span(number.start, number.end), source)


def _gives_the_tax(printed: Printed, sums: Sums) -> bool:
    rate, tax = Decimal(str(printed.readings[0])), sums.amount(roles.TAX)
    if tax is None or bool(tax) != bool(rate):
        return False
    return any(sums.is_tax_on(base, rate, tax) for base in (*sums.tax_bases(), *sums.partial_bases()))
