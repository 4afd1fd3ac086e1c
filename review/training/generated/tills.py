"""Receipts from the tills of shops, restaurants and petrol stations."""

from decimal import Decimal

from review.training.generated import parties
from review.training.generated.drafts import Draft, Generated
from review.training.generated.printing import pairs
from review.training.generated.printing.blocks import CENTRE, LEFT, RIGHT, Block, Font, paragraph, picture, stack
from review.training.generated.printing.pdf import pdf_of
from review.training.generated.sales import Row, draw_sale
from review.training.generated.wording import Pair, Wording

MARGIN = 10


def receipt(words: Wording) -> Generated:
    till = Till(words)
    chance = words.chance
    head, facts, sold, paid = till.head(), till.facts(), till.rows(), till.totals()
    parts = [head, facts, sold, paid] if chance.happens(0.65) else [head, sold, paid, facts]
    if chance.happens(0.3):
        parts.append(till.text(words.say("card_slip", amount=till.draft.money(till.sale.total))))
    parts.append(till.foot())
    divider = till.text(chance.choice("-=*_ ") * 28, CENTRE)
    blocks = []
    for part in parts:
        blocks += [part, divider]
    page = stack(blocks, gap=3).moved(MARGIN, 2 * MARGIN)
    pdf = pdf_of([page], till.width + 2 * MARGIN, page.height + 3 * MARGIN)
    return Generated(pdf, "receipt", till.draft.fields, tuple(till.draft.vendor_aliases))


class Till:
    def __init__(self, words: Wording) -> None:
        self.words, self.chance = words, words.chance
        self.font = Font(self.chance.choice(["Courier", "Courier", "Helvetica"]), 8, self.chance.uniform(1.1, 1.4))
        self.width = self.chance.uniform(195, 225)
        self.draft = draft = Draft(words, parties.shop(words, "shop_sign"), self.font)
        words.known["date_format"] = words.say("till_date_format")
        includes_tax = words.happens("share_of_tills_with_tax_included")
        row_count = self.chance.choice([1, 1, 2, 2, 3, 4, 5, 8, 13])
        self.sale = draw_sale(words, "till_goods", row_count, includes_tax=includes_tax)
        self.owner_place = self.chance.weighted({"nowhere": 4, "under_sign": 4, "alone": 1.5, "foot": 1.5})
        draft.fields |= {
            "vendor_name": draft.vendor.brand if self.owner_place == "nowhere" else draft.vendor.name,
            "issue_date": draft.issued.isoformat(),
            "vendor_tax_id": None,
            "receipt_number": None,
            "stated_total": str(self.sale.total),
            "line_items": [{"amount": str(row.amount)} for row in self.sale.rows],
        }

    def text(self, text: str, align: float = LEFT) -> Block:
        return paragraph(text, self.font, self.width, align)

    def _apart(self, rows: list[Pair], font: Font | None = None) -> Block:
        """Each pair in a line, at its two ends."""
        font = font or self.font
        return stack(pairs.tabbed([row], (font, font), self.width, (LEFT, RIGHT)) for row in rows)

    def head(self) -> Block:
        draft, chance, vendor = self.draft, self.chance, self.draft.vendor
        align = chance.weighted({CENTRE: 4, LEFT: 1})
        blocks = [self.text(self.words.say("till_greeting"), align)] if chance.happens(0.15) else []
        blocks.append(self._sign(align))
        lines = [vendor.trade, vendor.name if self.owner_place == "under_sign" else ""]
        if chance.happens(0.15):
            lines.append(vendor.town.upper())
        lines += [vendor.address, *self.words.some("contact", 0, 2)]
        if chance.happens(0.55):
            lines.insert(chance.choice([2, len(lines)]), draft.vendor_tax_line())
        return stack([*blocks, self.text("\n".join(filter(None, lines)), align)])

    def _sign(self, align: float) -> Block:
        """The shop's name. It may be a picture where the owner's name stands under it."""
        sign = self.draft.vendor.name if self.owner_place == "alone" else self.draft.brand()
        if self.owner_place == "under_sign" and self.chance.happens(0.25):
            return picture([sign], self.width, align)
        font = self.font.bold.scaled(self.chance.choice([1, 1, 1.3, 1.8]))
        return paragraph(sign.upper() if self.chance.happens(0.5) else sign, font, self.width, align)

    def facts(self) -> Block:
        draft, words, chance = self.draft, self.words, self.chance
        items = [f"{draft.label(label)} {value}" for label, value in words.pairs("till_fact", 1, 4)]
        day = words.say("till_date", date=draft.day(draft.issued))
        items.insert(chance.randint(0, len(items)), day)
        if chance.happens(0.75):
            draft.fields["receipt_number"] = number = words.say("till_number_shape")
            items.insert(chance.randint(0, 1), f"{draft.label(words.say('till_number_label'))} {number}")
        blocks = [self.text(words.say("receipt_title"), CENTRE)] if chance.happens(0.35) else []
        while items:
            left = items.pop(0)
            fits_two = items and max(self.font.width_of(left), self.font.width_of(items[0])) < self.width * 0.47
            blocks.append(self._apart([(left, items.pop(0))]) if fits_two else self.text(left))
        return stack(blocks)

    def rows(self) -> Block:
        form = self.chance.choice(["count_first", "count_first", "count_below", "count_above"])
        has_letters = self.sale.includes_tax and self.chance.happens(0.4)
        is_upper = self.chance.happens(0.5)
        blocks = []
        if self.chance.happens(0.3):
            blocks.append(self._apart([(self.words.say("description_column"), self.words.say("amount_column"))]))
        for row in self.sale.rows:
            name = row.description.upper() if is_upper else row.description
            amount = self.draft.figure(row.amount)
            if has_letters:
                amount += f" {self._letter(row.rate)}"
            blocks += self._row(row, name[:22].strip(), amount, form)
        return stack(blocks)

    def _row(self, row: Row, name: str, amount: str, form: str) -> list[Block]:
        if form == "count_first":
            return [self._apart([(f"{row.quantity} {name}", amount)])]
        line = self._apart([(name, amount)])
        if row.quantity == 1:
            return [line]
        count = self.text(f"{row.quantity} x {self.draft.figure(row.price)}").moved(12)
        return [line, count] if form == "count_below" else [count, line]

    def _letter(self, rate: Decimal) -> str:
        return "ABC"[self.sale.rates.index(rate)]

    def totals(self) -> Block:
        draft, words, sale, chance = self.draft, self.words, self.sale, self.chance
        total = draft.figure(sale.total)
        if chance.happens(0.6):
            total = draft.money(sale.total)
            draft.fields["currency"] = words.keep("currency")
        font = self.font.bold.scaled(chance.choice([1, 1.2, 1.5]))
        blocks = [self._apart([(draft.label(words.say("till_total_label")), total)], font), self._payment()]
        if not sale.includes_tax:
            blocks.insert(0, self._tax_rows("tax_label"))
        elif chance.happens(0.85):
            taxes = self._tax_table() if chance.happens(0.6) else self._tax_rows("included_tax_label")
            blocks.insert(chance.choice([1, 2, 2]), taxes)
        return stack(blocks, gap=4)

    def _tax_rows(self, labels: str) -> Block:
        draft = self.draft
        draft.fields |= self.sale.tax_fields()
        rows = [(self.words.say("base_label"), draft.figure(self.sale.base))]
        for line in self.sale.tax_lines:
            rows.append((self.words.say(labels, rate=draft.percent(line.rate)), draft.figure(line.amount)))
        return self._apart(rows)

    def _tax_table(self) -> Block:
        draft = self.draft
        draft.fields |= self.sale.tax_fields()
        order = self.chance.choice([(0, 1, 2), (0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2), (1, 0, 2)])
        has_letters = self.chance.happens(0.4)
        rows = [[self.words.say(title) for title in ("rate_column", "base_column", "tax_column", "gross_column")]]
        for line in self.sale.tax_lines:
            rate = draft.percent(line.rate)
            if has_letters:
                rate = f"{self._letter(line.rate)} {rate}"
            rows.append([rate, *map(draft.figure, (line.base, line.amount, line.base + line.amount))])
        table = [[row[column] for column in order] for row in rows]
        return pairs.grid(table, self.font, self.width, RIGHT, is_ruled=False)

    def _payment(self) -> Block:
        draft, words, total = self.draft, self.words, self.sale.total
        if self.chance.happens(0.5):
            return self._apart([(words.say("till_card"), draft.figure(total))])
        note = Decimal(words.keep("units_per_euro")) * self.chance.choice([5, 10, 20, 50])
        given = (total // note + 1) * note
        return self._apart(
            [(words.say("cash"), draft.figure(given)), (words.say("change"), draft.figure(given - total))]
        )

    def foot(self) -> Block:
        lines = self.words.some("till_farewell", 1, 3)
        if self.owner_place == "foot":
            lines.insert(
                self.chance.choice([0, len(lines)]), f"{self.draft.vendor.name}\n{self.draft.vendor_tax_line()}"
            )
        return self.text("\n".join(lines), CENTRE)
