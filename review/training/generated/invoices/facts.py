"""An invoice's title, number and dates, among the other numbers and dates that invoices print."""

from datetime import timedelta
from itertools import chain

from review.training.generated.invoices.plan import Plan
from review.training.generated.printing import pairs
from review.training.generated.printing.blocks import CENTRE, LEFT, RIGHT, Block, Font, framed, paragraph, stack
from review.training.generated.wording import Pair

NUMBER_PLACES = {"facts": 68, "title": 21, "title_with_date": 5, "under_title": 6}
SHARE_WITH_DATED_NUMBERS = 0.05
FORMS = {"inline": 22, "tabbed": 26, "apart": 12, "flush_right": 10, "grid": 26, "stacked": 6}


class Facts:
    """The title and the block of facts share the number and the date between them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.draft = draft = plan.draft
        self.number_place = draft.chance.weighted(NUMBER_PLACES)
        if draft.words.happens("share_of_fiscal_boxes"):
            self.number_place = "box"
        self.has_dateline = self.number_place != "title_with_date" and draft.chance.happens(0.07)
        joiner = draft.words.say("series_joiner")
        self.number = f"{plan.series}{joiner}{plan.serial}" if plan.series else plan.serial

    def title(self, width: float, align: float) -> Block:
        draft, words, chance = self.draft, self.draft.words, self.draft.chance
        title = words.say("credit_title" if self.plan.is_credit_note else "invoice_title")
        if chance.happens(0.6):
            title = title.upper()
        font = draft.font.bold.scaled(chance.uniform(1.2, 2.4))
        if self.number_place == "box":
            return self._fiscal_box(title, width, align)
        if self.number_place in {"title", "title_with_date"}:
            text = words.say(f"numbered_{self.number_place}", title=title, number=self.number)
            return paragraph(text, draft.font.bold.scaled(chance.uniform(1.1, 1.5)), width, align)
        return self._plain_title(title, font, width, align)

    def _fiscal_box(self, title: str, width: float, align: float) -> Block:
        """A frame around the vendor's tax ID, the title and the number, as in Chile and Peru."""
        draft = self.draft
        lines = [draft.vendor_tax_line(), title.upper(), draft.words.say("number_alone", number=self.number)]
        box_width = min(width, 200)
        box = framed(paragraph("\n".join(lines), draft.font.bold.scaled(1.25), box_width, CENTRE), box_width)
        return box.moved((width - box_width) * align)

    def _plain_title(self, title: str, font: Font, width: float, align: float) -> Block:
        """A title in a line of its own. It may be letter-spaced, and some invoices have none."""
        draft, words, chance = self.draft, self.draft.words, self.draft.chance
        if " " not in title and chance.happens(0.06):
            title = " ".join(title.upper())
        blocks = [paragraph(title, font, width, align)]
        if self.number_place == "under_title":
            blocks.append(paragraph(words.say("number_alone", number=self.number), draft.font.bold, width, align))
        elif not self.plan.is_credit_note and chance.happens(0.12):
            return Block()
        if chance.happens(0.08):
            blocks.append(paragraph(words.say("copy_mark"), draft.font, width, align))
        return stack(blocks)

    def block(self, width: float, align: float) -> Block:
        draft = self.draft
        blocks = []
        if self.has_dateline:
            day = draft.day(draft.issued, draft.chance.choice(["date_format", "long_date_format"]))
            blocks.append(paragraph(draft.words.say("dateline", date=day), draft.font, width, align))
        if rows := self._pairs():
            blocks.append(self._set(rows, width, align))
        return stack(blocks, gap=6)

    def _set(self, rows: list[Pair], width: float, align: float) -> Block:
        draft, chance = self.draft, self.draft.chance
        form = "grid" if width > 300 and chance.happens(0.5) else chance.weighted(FORMS)
        fonts = chance.choice([(draft.font.bold, draft.font), (draft.font, draft.font.bold), (draft.font, draft.font)])
        if form == "grid":
            rows = [(draft.heading(label), value) for label, value in rows]
            return pairs.grids(rows, draft.font, width, chance.choice([LEFT, CENTRE]), is_ruled=chance.happens(0.7))
        rows = draft.labelled(rows)
        if form == "inline":
            return pairs.inline(rows, draft.font, width, align)
        if form == "stacked":
            return pairs.stacked(rows, fonts, width, align)
        if width > 300 and len(rows) > 3:
            half = (len(rows) + 1) // 2
            left = pairs.tabbed(rows[:half], fonts, width / 2 - 12, (LEFT, LEFT))
            right = pairs.tabbed(rows[half:], fonts, width / 2 - 12, (LEFT, LEFT))
            return Block(max(left.height, right.height), left.marks + right.moved(width / 2).marks)
        aligns = {"tabbed": (LEFT, LEFT), "apart": (LEFT, RIGHT), "flush_right": (RIGHT, RIGHT)}[form]
        return pairs.tabbed(rows, fonts, min(width, 260), aligns)

    def _pairs(self) -> list[Pair]:
        """The number and the date mostly come first. The series always stays beside its number."""
        chance = self.draft.chance
        has_number = self.number_place == "facts"
        if has_number and not self.has_dateline and chance.happens(SHARE_WITH_DATED_NUMBERS):
            return self._dated_numbers()
        groups = [self._number_pairs()] if has_number else []
        if self._prints_date():
            day = self._day_of_issue()
            groups.insert(chance.choice([0, 1, 1, 1]), [(self.draft.words.say("date_label"), day)])
        groups += [[pair] for pair in chance.shuffled(self._other_pairs())]
        if chance.happens(0.35):
            groups = chance.shuffled(groups)
        return list(chain.from_iterable(groups))

    def _prints_date(self) -> bool:
        """A date in the title is sometimes printed again, and one in a dateline never."""
        if self.number_place == "title_with_date":
            return self.draft.chance.happens(0.2)
        return not self.has_dateline

    def _day_of_issue(self) -> str:
        draft = self.draft
        day = draft.day(draft.issued)
        return f"{day} {draft.words.say('time')}" if draft.chance.happens(0.1) else day

    def _dated_numbers(self) -> list[Pair]:
        """As in "Number/Date  4711 / 04.03.2026", for the invoice and for the documents that led to it."""
        draft, words, chance = self.draft, self.draft.words, self.draft.chance
        date_word = words.say("bare_date_label")
        own_label = words.say(chance.choice(["serial_label", "number_label"]))
        rows = [(f"{own_label}/{date_word}", f"{self.number} / {draft.day(draft.issued)}")]
        for label, number in words.pairs("other_number", 1, 3):
            earlier = draft.issued - timedelta(chance.randint(1, 30))
            rows.append((f"{label}/{date_word}", f"{number} / {draft.day(earlier)}"))
        return rows

    def _number_pairs(self) -> list[Pair]:
        plan, words, chance = self.plan, self.draft.words, self.draft.chance
        if plan.series and chance.happens(0.4):
            return [(words.say("series_label"), plan.series), (words.say("serial_label"), plan.serial)]
        if chance.happens(0.25):
            return [(words.say("serial_label"), self.number)]
        return [(words.say("credit_number_label" if plan.is_credit_note else "number_label"), self.number)]

    def _other_pairs(self) -> list[Pair]:
        plan, draft, words, chance = self.plan, self.draft, self.draft.words, self.draft.chance
        rows = words.pairs("other_number", 0, 2) + words.pairs("other_fact", 0, 1) + words.pairs("fiscal_fact", 1, 3)
        if plan.kind == "hotel_goods":
            return rows[:1] + words.pairs("hotel_fact", 3, 6)
        if chance.happens(0.15):  # Forms keep the labels of what was not filled in.
            rows.append((words.say(chance.choice(["delivery_heading", "payment_label"])), ""))
        if chance.happens(0.4):
            rows += words.pairs("other_date", 1, 2)
        if plan.is_credit_note and chance.happens(0.7):
            corrected = words.say("number_shape").replace(" = ", "-")
            rows += words.pairs("corrected_fact", 1, 2, number=corrected)
        if plan.due_place == "facts":
            draft.fields["due_date"] = plan.due.isoformat()
            rows.append((words.say("due_label"), draft.day(plan.due)))
        if chance.happens(0.25):
            draft.fields["purchase_order"] = order = words.say("order_shape")
            rows.append((words.say("order_label"), order))
        if plan.kind == "services" and chance.happens(0.25):
            rows.append(self._period())
        return rows

    def _period(self) -> Pair:
        draft = self.draft
        end = draft.issued.replace(day=1) - timedelta(1)
        start = end.replace(day=1)
        draft.fields |= {"period_start": start.isoformat(), "period_end": end.isoformat()}
        return draft.words.say("period_label"), draft.words.say("period", start=draft.day(start), end=draft.day(end))
