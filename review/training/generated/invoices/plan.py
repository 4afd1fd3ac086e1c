"""Decides what an invoice says, before anything is laid out."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from review.training.generated import parties
from review.training.generated.chance import Chance
from review.training.generated.drafts import Draft
from review.training.generated.parties import Party
from review.training.generated.printing.blocks import Font
from review.training.generated.sales import Sale, draw_sale
from review.training.generated.wording import Wording

# Each is also the name of a list of descriptions.
KINDS = {"goods": 5, "services": 5, "hotel_goods": 1}
ROW_COUNTS = {1: 26, 2: 20, 3: 16, 4: 10, 6: 10, 9: 7, 14: 5, 30: 4, 55: 2}
# Where the vendor's legal name is printed.
NAME_PLACES = {"head": 67, "footer": 15, "small_print": 4, "margin": 4, "picture": 8, "sender_line": 4}
SHARE_OF_PLAIN_TEXT = 0.08
DUE_PLACES = {"nowhere": 38, "facts": 32, "payment": 8, "sentence": 10, "schedule": 12}
UNLESS_PRINTED = (
    "due_date",
    "period_start",
    "period_end",
    "vendor_tax_id",
    "customer_tax_id",
    "purchase_order",
    "iban",
    "discount_amount",
    "charge_amount",
    "withholding_amount",
    "untaxed_amount",
    "prepaid_amount",
    "amount_due",
)


@dataclass(frozen=True)
class Plan:
    draft: Draft
    kind: str
    buyer: Party
    sale: Sale
    is_credit_note: bool
    # The series is empty where the number has none.
    series: str
    serial: str
    due: date
    due_place: str
    name_place: str
    is_plain_text: bool

    @property
    def may_name_vendor_in_footer(self) -> bool:
        return self.name_place in {"head", "footer"}


def draw_plan(words: Wording, buyers_words: Wording) -> Plan:
    chance = words.chance
    kind = chance.weighted(KINDS)
    if words.has("only_kind"):
        kind = words.say("only_kind")
    font = _font(chance)
    draft = Draft(words, _vendor(words, kind), font)
    is_credit_note = kind != "hotel_goods" and chance.happens(0.09)
    buyer = parties.freelancer(buyers_words) if chance.happens(0.15) else parties.business(buyers_words)
    series, _, serial = words.say("number_shape").rpartition(" = ")
    sale = _sale(draft, kind, is_credit_note)
    draft.fields |= dict.fromkeys(UNLESS_PRINTED) | {
        "document_kind": "credit_note" if is_credit_note else "invoice",
        "invoice_number": f"{series}-{serial}" if series else serial,
        "issue_date": draft.issued.isoformat(),
        "vendor_name": draft.vendor.name,
        "customer_name": buyer.name,
        "payable_total": str(-abs(sale.payable) if is_credit_note else sale.payable),
    }
    due = draft.issued + timedelta(chance.choice([0, 7, 10, 14, 15, 30, 30, 30, 45, 60]))
    due_place = "nowhere" if is_credit_note or kind == "hotel_goods" else chance.weighted(DUE_PLACES)
    is_plain_text = chance.happens(SHARE_OF_PLAIN_TEXT)
    draft.has_logo = is_plain_text
    name_place = "head" if draft.vendor.is_person or is_plain_text else chance.weighted(NAME_PLACES)
    return Plan(draft, kind, buyer, sale, is_credit_note, series, serial, due, due_place, name_place, is_plain_text)


def _font(chance: Chance) -> Font:
    family = chance.weighted({"Helvetica": 8, "Times-Roman": 1.5, "Courier": 0.6})
    font = Font(family, chance.choice([7.5, 8, 8.5, 9, 9, 10]), chance.uniform(1.15, 1.55))
    return font.scaled(0.88) if family == "Courier" else font


def _vendor(words: Wording, kind: str) -> Party:
    if kind == "hotel_goods":
        return parties.shop(words, "hotel_sign")
    if kind == "services" and words.chance.happens(0.3):
        return parties.freelancer(words)
    return parties.business(words, "long_company" if words.chance.happens(0.15) else "company")


def _sale(draft: Draft, kind: str, is_credit_note: bool) -> Sale:
    chance = draft.chance
    row_count = chance.weighted(ROW_COUNTS)
    if kind != "goods":
        row_count = min(row_count, chance.randint(1, 7))
    includes_tax = chance.happens(0.85 if kind == "hotel_goods" else 0.12)
    sign = -1 if is_credit_note and chance.happens(0.6) else 1
    sale = draw_sale(draft.words, kind, row_count, includes_tax=includes_tax, sign=sign)
    if not (is_credit_note or includes_tax):
        _adjust(sale, draft, kind)
    return sale


def _adjust(sale: Sale, draft: Draft, kind: str) -> None:
    """Adds what may stand between the rows and the amount due."""
    chance = draft.chance
    if len(sale.rates) == 1 and chance.happens(0.12):
        sale.discount = sale.rounded(sale.rows_sum * chance.choice([2, 3, 5, 10]) / 100)
    if kind == "goods":
        _adjust_goods(sale, draft.words)
    elif kind == "services":
        _adjust_services(sale, draft.words, draft.vendor)
    if chance.happens(0.07):
        sale.prepaid = sale.rounded(round(float(sale.base) * chance.uniform(0.2, 0.6)))


def _adjust_goods(sale: Sale, words: Wording) -> None:
    chance = words.chance
    if len(sale.rates) == 1 and chance.happens(0.18):
        sale.charge = sale.rounded(chance.choice([4.95, 6, 8.5, 12, 25]) * float(words.keep("units_per_euro")))
    sale.has_surcharge = words.has("surcharge") and chance.happens(0.08)


def _adjust_services(sale: Sale, words: Wording, vendor: Party) -> None:
    chance = words.chance
    if words.has("withholding") and chance.happens(0.7 if vendor.is_person else 0.08):
        sale.withholding_rate = Decimal(words.say("withholding_rate"))
    if words.has("untaxed") and chance.happens(0.1):
        sale.untaxed = sale.rounded(chance.uniform(9, 240))
