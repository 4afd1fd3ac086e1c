"""Chooses the lines and the amounts under them together, so that the arithmetic holds where the page allows it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from heapq import nsmallest
from itertools import product

from review.extraction.answers import Row
from review.extraction.checks.run import facts_of
from review.extraction.checks.sums import ADJUSTMENTS, ZERO, Sums, to_cents
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import stored
from review.extraction.engines.local.finds import UNREAD, Find, has_empty_label
from review.extraction.engines.local.invoice.amount_candidates import Option, Options
from review.extraction.engines.local.invoice.item_rows import rows_from
from review.extraction.engines.local.invoice.items import Items, readings_of
from review.extraction.engines.local.invoice.taxes import is_tax_charged, single_rate
from review.extraction.page.analysis import remembered
from review.extraction.page.labels import Labels
from review.extraction.page.rank import Rank

TOTAL, TAX = "stated_total", "tax_amount"
MONEY = (TOTAL, "subtotal", *ADJUSTMENTS)
# What a failed sum costs, what one costs that only nearly holds, and what is gained where base and tax make the total.
FAILED_SUM, NEAR_MISS, EXACT = 2.0, 1.1, 1.0
USED_TWICE, ABSURD, NO_TOTAL = 8.0, 3.0, 4.0
MAX_READINGS, MAX_TRIED, MAX_COMBINED = 8, 60, 60
Chosen = dict[str, Option]


@dataclass(frozen=True)
class Totals:
    rows: list[Row]
    rows_are_sure: bool
    finds: Mapping[str, list[Find]]


def has_totals(doc_type: DocType) -> bool:
    return TOTAL in doc_type.by_name and doc_type.by_name[TOTAL].kind is Kind.MONEY


def item_table(doc_type: DocType) -> Field | None:
    table = doc_type.by_name.get("line_items")
    amount = table and table.column("amount")
    return table if amount and amount.kind is Kind.MONEY else None


def totals_of(labels: Labels, refused: Mapping[str, Collection[str]]) -> Totals:
    """`refused` holds the values that the checks did not accept for each field."""
    return _searched(labels, tuple((name, frozenset(refused[name])) for name in MONEY if name in refused))


@remembered
def _searched(labels: Labels, refused: tuple[tuple[str, frozenset[str]], ...]) -> Totals:
    return _Search(labels, dict(refused)).best()


class _Search:
    def __init__(self, labels: Labels, refused: Mapping[str, Collection[str]]) -> None:
        self.labels, self.source, self.refused = labels, labels.source, refused
        self.fields = {f.name: f for f in labels.doc_type.fields if f.name in MONEY and f.kind is Kind.MONEY}
        self.facts = facts_of(self.source, labels.doc_type)

    def best(self) -> Totals:
        table = item_table(self.labels.doc_type)
        best: tuple[float, Options, Chosen, Sums] | None = None
        for items in readings_of(table, self.labels)[:MAX_READINGS] if table else [Items()]:
            options = Options(self.labels, items)
            rows = [{"amount": item.amount.value} for item in items.rows]
            for cost, chosen in nsmallest(MAX_TRIED, self._combinations(options), key=lambda found: found[0]):
                if best and cost + items.cost >= best[0]:
                    break
                sums = Sums({name: option.value for name, option in chosen.items()} | {"line_items": rows}, self.facts)
                cost += items.cost + FAILED_SUM * sums.mismatches + NEAR_MISS * _is_inexact(sums)
                if not best or cost < best[0]:
                    best = cost, options, chosen, sums
            if best and not _is_inexact(best[3]) and not best[3].mismatches and best[1].items.sure:
                break
        assert best  # Every field has an option, if only to be absent.
        _, options, chosen, sums = best
        # Stray amounts that add up to nothing are no rows. A person is told that the table could not be read.
        is_stray = sums.mismatches and options.items.is_stray()
        read = rows_from(table, options.items, self.labels) if table and not is_stray else []
        return Totals(read, options.items.sure and not is_stray, self._finds(options, chosen, sums))

    def _allowed(self, name: str, options: list[Option]) -> list[Option]:
        if name not in self.fields:
            return [Option()]
        whole = [option for option in options if len(option.figures) <= 1 or self.fields[name].additive]
        refused = {value.lstrip("-") for value in self.refused.get(name, ())}
        kept = [o for o in whole if not any(stored(Kind.MONEY, abs(figure.value)) in refused for figure in o.figures)]
        return kept or whole or [Option(cost=NO_TOTAL * (name == TOTAL))]

    def _combinations(self, options: Options) -> Iterator[tuple[float, Chosen]]:
        adjusting = [name for name in ADJUSTMENTS if name != TAX]
        each = [
            self._allowed(TAX, options.taxes()),
            *(self._allowed(n, options.adjustments(n)) for n in adjusting),
        ]
        adjustments = nsmallest(MAX_COMBINED, product(*each), key=lambda chosen: sum(option.cost for option in chosen))
        subtotals = self._allowed("subtotal", options.subtotals())
        for total in self._allowed(TOTAL, options.totals()):
            for combination in adjustments:
                chosen = dict(zip([TAX, *adjusting], combination, strict=True)) | {TOTAL: total}
                yield from self._with_subtotals(_signed(chosen), subtotals, options)

    def _with_subtotals(
        self, chosen: Chosen, subtotals: list[Option], options: Options
    ) -> Iterator[tuple[float, Chosen]]:
        total, tax, rounding = (chosen[name].value or ZERO for name in (TOTAL, TAX, "rounding_amount"))
        base = total - tax - rounding
        other = (
            options.base_for(base, chosen[TOTAL].figures[0]) if tax and total and "subtotal" in self.fields else None
        )
        for subtotal in [*subtotals, *(self._allowed("subtotal", [other, *subtotals])[:1] if other else ())]:
            every = chosen | {"subtotal": subtotal}
            spans = [figure.span for option in every.values() for figure in option.figures]
            cost = sum(option.cost for option in every.values()) + USED_TWICE * (len(spans) - len(set(spans)))
            cost += ABSURD * (abs(tax) * 2 > abs(total) > 0)
            cost += ABSURD * (abs(chosen["charge_amount"].value or ZERO) >= abs(total) > 0)
            yield cost - EXACT * (subtotal.value == base) * (1 if tax else 0.5), every

    def _finds(self, options: Options, chosen: Chosen, sums: Sums) -> dict[str, list[Find]]:
        finds = {
            name: [figure.find(self.source).sure_if(chosen[name].sure) for figure in chosen[name].figures]
            for name in self.fields
        }
        finds[TOTAL] = [find.sure_if(self._is_confirmed(chosen[TOTAL], options, sums)) for find in finds[TOTAL]]
        rate = self.labels.doc_type.by_name.get("vat_rate")
        if rate and rate.kind is Kind.RATE:
            finds[rate.name] = single_rate(rate, self.labels, options.items, options.tax_rows, sums)
        if finds.get(TAX):
            is_clear = not options.contradicts(chosen[TAX], [option.value for option in chosen.values()])
            finds[TAX] = [find.sure_if(is_clear) for find in finds[TAX]]
        elif TAX in finds and (
            options.prints_a_tax(chosen[TOTAL].value) or (rate and is_tax_charged(rate, self.labels))
        ):
            finds[TAX] = [UNREAD]
        return finds

    def _is_confirmed(self, total: Option, options: Options, sums: Sums) -> bool:
        """A scan's total needs a sum or a second printing, and a payment must not say otherwise unexplained."""
        (figure,) = total.figures
        if options.is_outdone(figure) or options.may_be_net_of(sums["withholding_amount"], figure):
            return False
        if options.may_be_handed_over(figure):
            return False
        is_vague = figure.rank < Rank.STRONG and all(other.rank < Rank.STRONG for other in options.under(TOTAL))
        if is_vague and has_empty_label(self.labels, TOTAL) and figure.value not in options.payments:
            return False
        is_summed = not sums.mismatches and (sums.lines is not None or sums.amount("subtotal") is not None)
        if is_summed or figure.value in options.payments or sums.mismatches:
            return True
        is_repeated = sum(other.value == figure.value for other in options.under(TOTAL)) > 1
        return is_repeated or not (options.payments or self.source.lines[figure.line].page.origin == "ocr")


def _is_inexact(sums: Sums) -> bool:
    calculated = sums.total_from_lines(sums.layout)
    return calculated is not None and to_cents(calculated) != sums[TOTAL]


def _signed(chosen: Chosen) -> Chosen:
    """A deduction is positive when it lowers the total, so on a credit note it is negative."""
    if (chosen[TOTAL].value or 0) >= 0:
        return chosen
    turned = {
        name: chosen[name]._replace(figures=tuple(f._replace(value=-f.value) for f in chosen[name].figures))
        for name in ("discount_amount", "withholding_amount")
    }
    return chosen | turned
