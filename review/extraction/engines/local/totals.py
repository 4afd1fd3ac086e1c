"""Chooses the lines and the amounts under them together, so that the arithmetic holds where the page allows it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from heapq import nsmallest
from itertools import product

from review.extraction.checks import facts_of
from review.extraction.doctypes import DocType, Field
from review.extraction.engines.local.finds import UNREAD, Find, printed_lines, printed_under
from review.extraction.engines.local.items import Items, readings_of
from review.extraction.engines.local.options import Option, Options
from review.extraction.kinds import Kind
from review.extraction.labels import Labelled, Labels
from review.extraction.languages import pattern
from review.extraction.source import Span
from review.extraction.sums import ADJUSTMENTS, ZERO, Sums, to_cents
from review.extraction.support import Printed, printed_values
from review.extraction.values import stored
from review.extraction.vocabulary import is_prose

TOTAL = "stated_total"
MONEY = (TOTAL, "subtotal", *ADJUSTMENTS)
# What a failed sum costs, and what is gained where base and tax make the total to the cent.
FAILED_SUM, EXACT = 2.0, 1.0
MAX_READINGS, MAX_TRIED, MAX_COMBINED = 8, 60, 60
Chosen = dict[str, Option]


@dataclass(frozen=True)
class Totals:
    items: Items
    finds: Mapping[str, list[Find]]


def has_totals(doc_type: DocType) -> bool:
    return TOTAL in doc_type.by_name and doc_type.by_name[TOTAL].kind is Kind.MONEY


def item_table(doc_type: DocType) -> Field | None:
    table = doc_type.by_name.get("line_items")
    amount = table and table.column("amount")
    return table if amount and amount.kind is Kind.MONEY else None


def totals_of(labels: Labels, refused: Mapping[str, Collection[str]]) -> Totals:
    """`refused` holds the values that the checks did not accept for each field."""
    key = ("totals", id(labels), *((name, *sorted(refused[name])) for name in MONEY if name in refused))
    if key not in labels.source.cache:
        labels.source.cache[key] = _Search(labels, refused).best()
    totals: Totals = labels.source.cache[key]
    return totals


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
                cost += items.cost + FAILED_SUM * sums.mismatches
                if not best or cost < best[0]:
                    best = cost, options, chosen, sums
            if best and not best[3].mismatches and best[1].items.sure:
                break
        assert best  # Every field has an option, if only to be absent.
        _, options, chosen, sums = best
        # Stray amounts that add up to nothing are no rows. A person is told that the table could not be read.
        is_stray = sums.mismatches and options.items.is_stray()
        return Totals(Items(sure=False) if is_stray else options.items, self._finds(options, chosen, sums))

    def _allowed(self, name: str, options: list[Option]) -> list[Option]:
        if name not in self.fields:
            return [Option()]
        whole = [option for option in options if len(option.figures) <= 1 or self.fields[name].additive]
        refused = {value.lstrip("-") for value in self.refused.get(name, ())}
        kept = [o for o in whole if not any(stored(Kind.MONEY, abs(figure.value)) in refused for figure in o.figures)]
        return kept or whole or [Option()]

    def _combinations(self, options: Options) -> Iterator[tuple[float, Chosen]]:
        adjusting = [name for name in ADJUSTMENTS if name != "tax_amount"]
        each = [
            self._allowed("tax_amount", options.taxes()),
            *(self._allowed(n, options.adjustments(n)) for n in adjusting),
        ]
        adjustments = nsmallest(MAX_COMBINED, product(*each), key=lambda chosen: sum(option.cost for option in chosen))
        subtotals = self._allowed("subtotal", options.subtotals())
        for total in self._allowed(TOTAL, options.totals()):
            for combination in adjustments:
                chosen = dict(zip(["tax_amount", *adjusting], combination, strict=True)) | {TOTAL: total}
                yield from self._with_subtotals(_signed(chosen), subtotals, options)

    def _with_subtotals(
        self, chosen: Chosen, subtotals: list[Option], options: Options
    ) -> Iterator[tuple[float, Chosen]]:
        total, tax, rounding = (chosen[name].value or ZERO for name in (TOTAL, "tax_amount", "rounding_amount"))
        base = total - tax - rounding
        other = (
            options.base_for(base, chosen[TOTAL].figures[0]) if tax and total and "subtotal" in self.fields else None
        )
        for subtotal in [*subtotals, *(self._allowed("subtotal", [other, *subtotals])[:1] if other else ())]:
            every = chosen | {"subtotal": subtotal}
            spans = [figure.span for option in every.values() for figure in option.figures]
            if len(set(spans)) == len(spans) or len(subtotals) == 1:
                cost = sum(option.cost for option in every.values()) + 5 * (len(spans) - len(set(spans)))
                cost += 3 * (abs(tax) * 2 > abs(total) > 0)
                yield cost - EXACT * (subtotal.value == base) * (1 if tax else 0.5), every

    def _finds(self, options: Options, chosen: Chosen, sums: Sums) -> dict[str, list[Find]]:
        finds = {
            name: [figure.find(self.source).sure_if(chosen[name].sure) for figure in chosen[name].figures]
            for name in self.fields
        }
        finds[TOTAL] = [find.sure_if(self._is_confirmed(chosen[TOTAL], options, sums)) for find in finds[TOTAL]]
        rate = self.labels.doc_type.by_name.get("vat_rate")
        if rate and rate.kind is Kind.RATE:
            finds[rate.name] = self._rate(rate, options, sums)
            if finds.get("tax_amount") == [] and any(map(self._is_charged, printed_under(self.labels, rate.name))):
                finds["tax_amount"] = [UNREAD]
        return finds

    def _is_charged(self, rate: Labelled) -> bool:
        """A rate that is printed, and not said to be included, has its amount somewhere."""
        line = self.source.line_at(rate.label.start)
        is_plain = (
            "%" in self.source[rate.value.span]
            and not is_prose(self.source, line.start)
            and not self.labels.in_rows(line.start)
        )
        return (
            is_plain
            and rate.value.readings[0] != "0"
            and not pattern("tax_included").search(self.source.folded, line.start, line.end)
        )

    def _is_confirmed(self, total: Option, options: Options, sums: Sums) -> bool:
        """A scan's total needs a sum or a second printing, and a payment must not say otherwise unexplained."""
        (figure,) = total.figures
        if options.is_outdone(figure):
            return False
        is_summed = not sums.mismatches and (sums.lines is not None or sums.amount("subtotal") is not None)
        if is_summed or figure.value in options.payments or sums.mismatches:
            return True
        is_repeated = sum(other.value == figure.value for other in options.under(TOTAL)) > 1
        return is_repeated or not (options.payments or self.source.lines[figure.line].page.origin == "ocr")

    def _rate(self, field: Field, options: Options, sums: Sums) -> list[Find]:
        """The one rate that accounts for all the tax. A lone printed rate is given even if it does not."""
        source, lines = self.source, printed_lines(self.source)
        labelled = [found for found in printed_under(self.labels, field.name)]
        tax, bases = sums.amount("tax_amount"), sums.tax_bases()
        printed: list[Printed] = [found.value for found in labelled]
        if lines and tax is not None:
            near = [source.lines[row.base.line] for row in options.tax_rows] + [
                item.line for item in options.items.rows[:1]
            ]
            printed += [
                rate
                for line in near
                for rate in printed_values(field, Span(line.start, line.end), source)
                if tax or "%" in source[rate.span]
            ]
            printed += (
                [
                    rate
                    for rate in printed_values(field, Span(0, min(lines[-1].end, 30_000)), source)
                    if "%" in source[rate.span] and (tax or not labels_at(self.labels, rate))
                ]
                if not _fitting(printed, bases, tax, sums)
                else []
            )
        if len({row.rate for row in options.tax_rows}) > 1 and not _fitting(printed, bases[:1], tax, sums):
            return []
        fitting = _fitting(printed, bases, tax, sums)
        tight = {
            found.value.readings[0]: found.value
            for found in labelled
            if found.rank.tight and "%" in source[found.value.span]
        }
        lone = (
            list(tight.values())
            if len(tight) == 1 and not options.tax_rows and len(self.facts.printed_rates) <= 1
            else []
        )
        return [Find.at(source, rate.span, str(rate.readings[0])) for rate in (fitting or lone)[:1]]


def labels_at(labels: Labels, rate: Printed) -> bool:
    return bool(labels.at(rate.span))


def _fitting(rates: list[Printed], bases: list[Decimal], tax: Decimal | None, sums: Sums) -> list[Printed]:
    if tax is None:
        return []
    return [
        r
        for r in rates
        if bool(tax) == bool(rate := Decimal(str(r.readings[0])))
        and any(sums.close(to_cents(base * rate), tax) for base in bases)
    ]


def _signed(chosen: Chosen) -> Chosen:
    """A deduction is positive when it lowers the total, so on a credit note it is negative."""
    if (chosen[TOTAL].value or 0) >= 0:
        return chosen
    turned = {
        name: chosen[name]._replace(figures=tuple(f._replace(value=-f.value) for f in chosen[name].figures))
        for name in ("discount_amount", "withholding_amount")
    }
    return chosen | turned
