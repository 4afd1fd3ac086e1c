"""The table of an invoice's rows."""

from datetime import timedelta
from decimal import Decimal

from review.training.generated.invoices.plan import Plan
from review.training.generated.printing.blocks import LEFT, PADDING, RIGHT, Block, cells, framed, paragraph, rule, stack
from review.training.generated.sales import Row

TEXT_COLUMNS = {"position", "code", "day", "description", "unit"}


class Table:
    def __init__(self, plan: Plan, width: float) -> None:
        self.plan, self.draft, self.width = plan, plan.draft, width
        chance = self.draft.chance
        self.columns = self._columns()
        self.font = self.draft.font.scaled(0.85 if len(self.columns) > 6 else 1)
        self.amount_text = self.draft.money if chance.happens(0.35) else self.draft.figure
        self.has_long_quantities = chance.happens(0.3)
        self.titles = [self.draft.heading(self.draft.words.say(f"{column}_column")) for column in self.columns]
        self.texts = [
            [self._cell(column, row, index) for column in self.columns] for index, row in enumerate(plan.sale.rows)
        ]
        self.widths = self._widths()
        self.aligns = [LEFT if column in TEXT_COLUMNS else RIGHT for column in self.columns]
        self.draft.fields["line_items"] = [self._right_values(row) for row in plan.sale.rows]
        header = cells(self.titles, self.font.bold, self.widths, self.aligns)
        self.header = framed(header, width, is_shaded=True) if chance.happens(0.6) else stack([header, rule(width)])

    def _columns(self) -> list[str]:
        item_columns = self._item_columns()  # The order of the draws decides which documents a seed gives.
        return self._leading_columns() + item_columns + self._amount_columns()

    def _item_columns(self) -> list[str]:
        """The description, for goods always with a quantity and a price."""
        chance = self.draft.chance
        columns = ["description"]
        if self.plan.kind == "goods" or chance.happens(0.65):
            columns.insert(chance.choice([0, 1, 1, 1]), "quantity")
            if chance.happens(0.2):
                columns.insert(columns.index("quantity") + 1, "unit")
            columns.append("price")
        return columns

    def _leading_columns(self) -> list[str]:
        chance = self.draft.chance
        if self.plan.kind == "hotel_goods" or chance.happens(0.05):
            return ["day"]
        if chance.happens(0.55 if self.plan.kind == "goods" else 0.15):
            return [chance.choice(["code", "code", "position"])]
        return []

    def _amount_columns(self) -> list[str]:
        chance, sale = self.draft.chance, self.plan.sale
        columns = ["discount", "amount"] if any(row.discount for row in sale.rows) else ["amount"]
        if chance.happens(0.7 if len(sale.rates) > 1 else 0.2):
            columns.insert(len(columns) - chance.choice([0, 1, 1]), "rate")
        elif chance.happens(0.08) and not sale.includes_tax:
            columns.insert(len(columns) - chance.choice([0, 1]), "tax")
        return columns

    def _cell(self, column: str, row: Row, index: int) -> str:
        draft = self.draft
        match column:
            case "position":
                return str(index + 1)
            case "code":
                return draft.chance.characters(draft.words.keep("code_shape"))
            case "day":
                days_before = (len(self.plan.sale.rows) - index) // 2
                return draft.day(draft.issued - timedelta(days_before))
            case "description":
                return row.description
            case "quantity":
                return draft.figure(row.quantity, 2) if self.has_long_quantities else draft.short_figure(row.quantity)
            case "unit":
                return draft.words.say("unit")
            case "price":
                return self.amount_text(row.price)
            case "discount":
                return draft.percent(row.discount) if row.discount else ""
            case "rate":
                return draft.percent(row.rate)
            case "tax":
                return self.amount_text(self.plan.sale.rounded(row.amount * row.rate / 100))
        return self.amount_text(row.amount)

    def _widths(self) -> list[float]:
        """The description gets what the other columns leave."""
        widths = []
        for index, title in enumerate(self.titles):
            texts = [*title.split(), *(row[index] for row in self.texts)]
            widths.append(max(self.font.bold.width_of(text) for text in texts) + 2 * PADDING + 3)
        description = self.columns.index("description")
        widths[description] = 0
        air = max(0.0, min(22.0, (self.width * 0.6 - sum(widths)) / len(widths)))
        widths = [width + air for width in widths]
        widths[description] += self.width - sum(widths)
        return widths

    def _right_values(self, row: Row) -> dict[str, str]:
        values = {"description": row.description, "amount": str(row.amount)}
        if "quantity" in self.columns:
            values |= {"quantity": str(row.quantity), "unit_price": str(row.price)}
        return values

    def rows(self) -> list[tuple[Block, Decimal]]:
        """Each row with its amount. Some stand under the number and the date of their delivery note."""
        draft, chance = self.draft, self.draft.chance
        has_groups = self.plan.kind == "goods" and chance.happens(0.25)
        has_notes = chance.happens(0.2)
        indent = sum(self.widths[: self.columns.index("description")]) + PADDING
        note_width = self.widths[self.columns.index("description")]
        gap = Block(chance.choice([0.5, 2, 4, 7]))
        rows = []
        for index, (texts, row) in enumerate(zip(self.texts, self.plan.sale.rows, strict=True)):
            blocks = [gap, cells(texts, self.font, self.widths, self.aligns)]
            if has_groups and (index == 0 or chance.happens(0.3)):
                blocks.insert(1, paragraph(draft.words.say("row_group"), self.font.bold, 330).moved(indent))
            if has_notes and chance.happens(0.5):
                blocks.append(paragraph(draft.words.say("row_note"), self.font.scaled(0.85), note_width).moved(indent))
                del draft.fields["line_items"][index]["description"]
            rows.append((stack(blocks), row.amount))
        return rows

    def carry(self, labels: str, amount: Decimal) -> Block:
        text = f"{self.draft.words.keep(labels)} {self.draft.figure(amount)}"
        return paragraph(text, self.font.bold, self.width - PADDING, RIGHT)
