"""The options for a discount, a charge, a disbursement, a withholding or a rounding.

These fields share their features' weights, under the name "adjustment".
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from review.extraction.candidates.amounts.figures import Figure, amounts_in, figure_of, has_words
from review.extraction.candidates.amounts.item_lines import Item
from review.extraction.candidates.amounts.item_variants import Items
from review.extraction.candidates.amounts.options import Option, groups_of, option, rank_of
from review.extraction.candidates.amounts.outside import Outside
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import ZERO
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import Source, within

ADJUSTMENT = "adjustment"
# Pages print these with or without a minus, so their figures count by size.
DEDUCTIONS = (roles.DISCOUNT, roles.WITHHOLDING)
# Under so many of the last labelled figures, further parts without words are looked for.
MAX_COLUMNS = 3
MAX_PARTS_WITHOUT_WORDS = 4
MAX_NUMBERS_IN_ROW = 6


def adjustment_options(field: str, items: Items, page: Outside) -> list[Option]:
    labelled = _outside_the_table(field, page.under(field), items)
    charged = [figure for figure in labelled if figure.value]
    hinted = _outside_the_table(field, page.hinted(field), items)
    among_rows = _among_rows(field, items)

    options = list(_printed_options(labelled, charged, hinted, page.source))
    options += _wordless_options(charged, page.source)
    if among_rows:
        options.append(option(ADJUSTMENT, among_rows, "among_rows"))
        for figure in charged:
            options.append(option(ADJUSTMENT, [*among_rows, figure], "among_rows", "and_under_them"))
    if _may_be_absent(field, among_rows, items, page):
        options.append(option(ADJUSTMENT, [], "absent", absent_but_printed=bool(charged or among_rows)))
    return options


def _outside_the_table(field: str, figures: Sequence[Figure], items: Items) -> list[Figure]:
    if not figures:
        return []
    in_table = {item.line.index for item in items.all}
    return [_as_counted(field, figure) for figure in figures if figure.line not in in_table]


def _among_rows(field: str, items: Items) -> list[Figure]:
    """The field's amounts between the rows, unless this reading counts them as rows."""
    if items.with_adjustments:
        return []
    return [_as_counted(field, item.amount) for item in items.all if item.adjusts == field and item.amount.value]


def _as_counted(field: str, figure: Figure) -> Figure:
    return figure.unsigned if field in DEDUCTIONS else figure


def _printed_options(
    labelled: Sequence[Figure], charged: Sequence[Figure], hinted: Sequence[Figure], source: Source
) -> Iterator[Option]:
    """`charged` holds those of the labelled figures that are not zero."""
    for figure in charged:
        yield option(ADJUSTMENT, [figure], rank_of(figure))
    for figure in hinted:
        if figure.value:
            yield option(ADJUSTMENT, [figure], "hinted")
    for group in groups_of(charged, source):
        yield option(ADJUSTMENT, group, "parts", rank_of(*group))
    for figure in labelled:
        if not figure.value:
            yield option(ADJUSTMENT, [figure], "zero", zero_beside_another=bool(charged))


def _wordless_options(charged: Sequence[Figure], source: Source) -> Iterator[Option]:
    """A label may be printed only once for a column of amounts."""
    for figure in charged[-MAX_COLUMNS:]:
        parts = [figure]
        for line in source.lines[figure.line + 1 : figure.line + 1 + MAX_PARTS_WITHOUT_WORDS]:
            amounts = amounts_in(line, source)
            if len(amounts) != 1 or has_words(line, source):
                break
            parts.append(amounts[0].unsigned)
        if len(parts) > 1:
            yield option(ADJUSTMENT, parts, "parts", "wordless")


def _may_be_absent(field: str, among_rows: Sequence[Figure], items: Items, page: Outside) -> bool:
    """Not if it is plainly printed under the rows, unless it is a discount that the rows have taken off."""
    plain = [figure for figure in page.under(field) if _is_plain(figure, page)]
    if not plain:
        return True
    if field != roles.DISCOUNT:
        return False
    # A discount right under the last row, like those under the others, may be in its amount already.
    if len(among_rows) > 1 and all(figure.line == page.last_row + 1 for figure in plain):
        return True
    return all(_is_in_rows(abs(figure.value), items, page.source) for figure in plain)


def _is_plain(figure: Figure, page: Outside) -> bool:
    return bool(figure.value) and figure.rank is Rank.STRONG_TIGHT and figure.line > page.last_row


def _is_in_rows(discount: Decimal, items: Items, source: Source) -> bool:
    """Whether a discount only repeats what the rows have already taken off, in one of them or in all together."""
    taken_off = negative_rows = ZERO
    for item in items.rows:
        amount = item.amount.value
        if amount < 0:
            negative_rows -= amount
        if item.product:
            continue
        values, gross_amounts = _numbers_and_products(item, source)
        if amount + discount in gross_amounts:
            return True
        for value in values:
            if value and amount + value in gross_amounts:
                taken_off += value
                break
    return discount in (taken_off, negative_rows)


def _numbers_and_products(item: Item, source: Source) -> tuple[list[Decimal], set[Decimal]]:
    """A row's numbers, and what its amount before a discount could be: one of them, or the product of two."""
    numbers = within(source.numbers, item.line)[-MAX_NUMBERS_IN_ROW:]
    values = [abs(figure_of(number, source).value) for number in numbers]
    products = {one * other for one, other in combinations(values, 2)}
    return values, products.union(values)
