"""Turns the likeliest combination of rows and amounts into the engine's answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain

from review.extraction.answers import Cell, Row
from review.extraction.candidates.amounts.breakdowns import Breakdown
from review.extraction.candidates.amounts.figures import Figure, sum_of
from review.extraction.candidates.amounts.options import Option
from review.extraction.candidates.amounts.outside import Outside, outside
from review.extraction.candidates.amounts.payable import payable_of
from review.extraction.candidates.amounts.search import Combination, combinations_of, item_table, tax_table
from review.extraction.candidates.amounts.tax_lines import PrintedTax
from review.extraction.candidates.by_label import printed_under
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.sums import ZERO, Sums
from review.extraction.doctypes.values import stored
from review.extraction.engines.local.finds import Find
from review.extraction.engines.local.invoice.item_rows import rows_from
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.values import Labelled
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
    table = item_table(labels.doc_type)
    # Stray amounts that add up to nothing are no rows. A person is told that the table could not be read.
    is_stray = not best.adds_up and best.items.is_stray()
    rows = rows_from(table, best.items, labels) if table and not is_stray else []
    tax_rows = _tax_rows(best, labels.source) if tax_table(labels.doc_type) else []
    return Totals(rows, best.items.sure and not is_stray, tax_rows, _finds(best, labels))


def _finds(best: Combination, labels: Labels) -> dict[str, list[Find]]:
    """For each amount and for the rate, if the type has such a field."""
    fields = labels.doc_type.by_name
    finds = {}
    for name, figures in _figures(best, labels).items():
        if name in fields and fields[name].kind is Kind.MONEY:
            finds[name] = [_find(figure, labels.source) for figure in figures]
    rate_field = fields.get(roles.VAT_RATE)
    if rate_field and rate_field.kind is Kind.RATE:
        rate = _single_rate(rate_field, best, labels)
        finds[roles.VAT_RATE] = [Find.at(labels.source, rate.span, str(rate.readings[0]))] if rate else []
    return finds


def _find(figure: Figure, source: Source) -> Find:
    return Find.at(source, figure.span, stored(Kind.MONEY, figure.value), figure.label)


def _figures(best: Combination, labels: Labels) -> dict[str, Sequence[Figure]]:
    figures: dict[str, Sequence[Figure]] = {name: option.figures for name, option in best.chosen.items()}
    if len(figures[roles.SUBTOTAL]) > 1:
        figures[roles.SUBTOTAL] = ()  # Code adds it up from the tax lines.
    figures |= {roles.RETENTION: (), roles.PREPAID: (), roles.AMOUNT_DUE: ()}
    if totals := best.chosen[roles.TOTAL].figures:
        figures |= _after_total(totals[0], best, outside(labels, best.items.lines))
    return figures


def _after_total(total: Figure, best: Combination, page: Outside) -> dict[str, Sequence[Figure]]:
    """The retention and the prepayment, with the sign of the total, and the amount due."""
    sums = best.sums
    used = {figure.span for option in best.chosen.values() for figure in option.figures}
    withheld = ZERO if sums.layout.total_after_withholding else sums[roles.WITHHOLDING]
    payable = payable_of(page, total, withheld, used)
    figures: dict[str, Sequence[Figure]] = {roles.AMOUNT_DUE: [payable.due] if payable.due else []}
    for name, parts in ((roles.RETENTION, payable.retention), (roles.PREPAID, payable.prepaid)):
        if sums.layout.total_after_payments:
            parts = _taken_off_total(name, sums, page)
        figures[name] = [part._replace(value=part.value.copy_sign(total.value)) for part in parts]
    return figures


def _taken_off_total(field: str, sums: Sums, page: Outside) -> tuple[Figure, ...]:
    """Where the page prints the deduction with which the sums hold."""
    for figure in page.under(field):
        if abs(figure.value) == sums.amount(field):
            return (figure.unsigned,)
    return ()


def _tax_rows(best: Combination, source: Source) -> list[Row]:
    """The printed breakdown. Code fills in a single line from the other fields, unless those cannot tell its base."""
    breakdown = best.chosen[roles.TAX].breakdown
    if not breakdown:
        return []
    subtotal = best.chosen[roles.SUBTOTAL]
    exempt = _exempt_parts(subtotal, breakdown)
    if len(breakdown.taxes) == 1 and not exempt and _says_nothing_more(breakdown.taxes[0], subtotal, source):
        return []
    rows = [_tax_row(source.lines[each.tax.line], each.rate, each.base, each.tax.value) for each in breakdown.taxes]
    return rows + [_tax_row(source.lines[base.line], ZERO, base, ZERO) for base in exempt]


def _exempt_parts(subtotal: Option, breakdown: Breakdown) -> Sequence[Figure]:
    """The exempt bases that the subtotal includes."""
    if subtotal.value == sum_of(breakdown.bases + breakdown.exempt):
        return breakdown.exempt
    if len(subtotal.figures) > 1:
        return [base for base in breakdown.exempt if base in subtotal.figures]
    return ()


def _says_nothing_more(only: PrintedTax, subtotal: Option, source: Source) -> bool:
    """Whether the fields for the rate and the subtotal hold all that the one tax line prints."""
    if not only.percent or "%" not in source[only.percent.span]:
        return False
    if only.base:
        return only.base.value == subtotal.value
    return not only.gross


def _tax_row(line: SourceLine, rate: Decimal | None, base: Figure | None, amount: Decimal) -> Row:
    cells = []
    if rate is not None:
        cells.append(Cell(column="rate", value=stored(Kind.RATE, rate)))
    if base:
        cells.append(Cell(column="base", value=stored(Kind.MONEY, base.value)))
    cells.append(Cell(column="amount", value=stored(Kind.MONEY, amount)))
    return Row(field=roles.TAX_LINES, quote=line.line.text, cells=tuple(cells))


def _single_rate(field: Field, best: Combination, labels: Labels) -> Printed | None:
    """The one rate that accounts for the tax. A lone printed rate is given even if it does not, so the rule says so."""
    source, sums = labels.source, best.sums
    breakdown = best.chosen[roles.TAX].breakdown
    taxes = breakdown.taxes if breakdown else ()
    confirmed = {each.rate for each in taxes if each.is_confirmed}
    if len(confirmed) > 1:
        return None
    labelled = list(printed_under(labels, field.name))
    others = _other_rates(field, _lines_with_rates(taxes, best, source), sums, source)
    for rate in chain((found.value for found in labelled), others):
        if _gives_the_tax(rate, sums):
            return rate
    if confirmed or len(sums.remarks.printed_rates) > 1:
        return None
    return _lone_rate(labelled, source)


def _lines_with_rates(taxes: Sequence[PrintedTax], best: Combination, source: Source) -> list[SourceLine]:
    """The tax lines and the first row. A row's rate may stand on the line over its amount."""
    lines = [source.lines[each.tax.line] for each in taxes]
    if best.items.rows:
        first_row = best.items.rows[0].line
        lines += [first_row, source.lines[max(first_row.index - 1, 0)]]
    return lines


def _lone_rate(labelled: Sequence[Labelled], source: Source) -> Printed | None:
    """The rate with a tight label and a percent sign, if all such are the same."""
    clear = [found.value for found in labelled if found.rank.tight and "%" in source[found.value.span]]
    return clear[-1] if len({rate.readings for rate in clear}) == 1 else None


def _other_rates(field: Field, near: Iterable[SourceLine], sums: Sums, source: Source) -> Iterator[Printed]:
    """On these lines, then anywhere. Without a tax, only a percentage on these lines counts."""
    has_tax = bool(sums[roles.TAX])
    for line in near:
        for rate in printed_values(field, Span(line.start, line.end), source):
            if has_tax or "%" in source[rate.span]:
                yield rate
    if not has_tax:
        return
    for number in source.numbers:
        if number.percent:
            yield from printed_values(field, Span(number.start, number.end), source)


def _gives_the_tax(printed: Printed, sums: Sums) -> bool:
    rate, tax = Decimal(str(printed.readings[0])), sums.amount(roles.TAX)
    if tax is None or bool(tax) != bool(rate):
        return False
    return any(sums.is_tax_on(base, rate, tax) for base in (*sums.tax_bases(), *sums.partial_bases()))
