"""How and when an invoice is to be paid."""

from stdnum import iban

from review.training.generated import parties
from review.training.generated.invoices.plan import Plan
from review.training.generated.printing import pairs
from review.training.generated.printing.blocks import LEFT, Block, paragraph, stack

WAYS = {"transfer": 55, "debit": 20, "card": 12, "unsaid": 13}


class Payment:
    """Only the vendor's whole account is the `iban`. For a direct debit, the buyer's is printed, often masked."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.draft, self.words, self.chance = plan, plan.draft, plan.draft.words, plan.draft.chance
        self.way = "card" if plan.kind == "hotel_goods" else self.chance.weighted(WAYS)
        self.has_ibans = self.words.has("iban_country")
        if self.way == "debit" and not self.has_ibans:
            self.way = "transfer"
        self.has_bank_in_footer = self.words.happens("share_of_footer_columns")

    def footer_lines(self) -> list[str]:
        return self._bank_lines() if self.has_bank_in_footer else []

    def block(self, width: float) -> Block:
        draft, words, plan = self.draft, self.words, self.plan
        lines = self._way_lines()
        if plan.due_place in {"payment", "sentence", "schedule"}:
            draft.fields["due_date"] = plan.due.isoformat()
        due, amount = draft.day(plan.due), draft.money(plan.sale.payable)
        schedule = Block()
        match plan.due_place:
            case "payment":
                lines.insert(1, f"{draft.label(words.say('due_label'))} {due}")
            case "sentence":
                lines.insert(0, words.say("due_sentence", date=due, amount=amount))
            case "schedule":
                schedule = self._schedule(due, amount, width)
            case "nowhere" if self.way == "transfer" and self.chance.happens(0.4):
                lines.append(words.say("terms"))
        return stack([paragraph("\n".join(lines), draft.font, width), schedule], gap=5)

    def _way_lines(self) -> list[str]:
        """The way of paying, with the account that it needs."""
        if self.way == "unsaid":
            return []
        lines = [f"{self.draft.label(self.words.say('payment_label'))} {self.words.say(self.way)}"]
        if self.way == "transfer" and not self.has_bank_in_footer:
            lines += self._bank_lines()
        elif self.way == "debit":
            lines.append(self.words.say("debited_account", iban=self._buyers_account()))
        return lines

    def _schedule(self, due: str, amount: str, width: float) -> Block:
        draft, words = self.draft, self.words
        if self.chance.happens(0.6):
            titles = [draft.heading(words.say(name)) for name in ("schedule_heading", "amount_column")]
            return pairs.grid([titles, [due, amount]], draft.font, min(width, 200), is_ruled=self.chance.happens(0.6))
        heading = paragraph(draft.label(words.say("schedule_heading")), draft.font.bold, width)
        return stack([heading, pairs.tabbed([(due, amount)], (draft.font, draft.font), width, (LEFT, LEFT))])

    def _bank_lines(self) -> list[str]:
        if not self.has_ibans:
            return [self.words.say("bank_without_iban")]
        self.draft.fields["iban"] = account = parties.account(self.words)
        lines = [self.words.say("own_account", iban=self._spaced(account))]
        if self.chance.happens(0.5):
            lines.insert(0, self.words.say("bank"))
        if self.chance.happens(0.4):
            lines.append(self.words.say("bic"))
        if self.plan.name_place != "picture" and self.chance.happens(0.15):
            lines.insert(0, self.words.say("account_holder"))
        return lines

    def _buyers_account(self) -> str:
        account = parties.account(self.words)
        if self.chance.happens(0.55):
            mask = self.chance.choice("*X")
            end_masked = account[:-4] + mask * 4
            middle_masked = account[:8] + mask * (len(account) - 12) + account[-4:]
            account = self.chance.choice([end_masked, middle_masked])
            return " ".join(account[start : start + 4] for start in range(0, len(account), 4))
        return self._spaced(account)

    def _spaced(self, account: str) -> str:
        return str(iban.format(account, self.chance.weighted({" ": 7, "": 3, "-": 0.5})))
