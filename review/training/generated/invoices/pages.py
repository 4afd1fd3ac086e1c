"""Puts an invoice's parts on pages."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from review.extraction.page.knowledge import Company
from review.training.generated.drafts import Generated
from review.training.generated.invoices import names
from review.training.generated.invoices.facts import Facts
from review.training.generated.invoices.payment import Payment
from review.training.generated.invoices.plan import Plan, draw_plan
from review.training.generated.invoices.table import Table
from review.training.generated.invoices.totals import Totals
from review.training.generated.printing.blocks import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    Mark,
    Text,
    overlay,
    paragraph,
    stack,
)
from review.training.generated.printing.pdf import pdf_of
from review.training.generated.printing.plain_text import text_of
from review.training.generated.wording import Wording

GUTTER = 24
SHARE_PRINTED_BY_BROWSER = 0.05
SHARE_WITH_A_SLIP = 0.05


class Paper(NamedTuple):
    width: float
    height: float
    margin: float

    @property
    def text_width(self) -> float:
        return self.width - 2 * self.margin


def invoice(words: Wording, buyers_words: Wording) -> Generated:
    plan = draw_plan(words, buyers_words)
    draft, chance = plan.draft, words.chance
    paper_width, paper_height = map(float, words.say("paper").split("x"))
    paper = Paper(paper_width, paper_height, margin=chance.uniform(28, 52))
    width = paper.text_width

    facts, payment = Facts(plan), Payment(plan)
    head = _head(plan, facts, width)
    table = Table(plan, width)
    closing = stack([Totals(plan).block(width, payment.block(width - 255)), _remarks(plan, width)], gap=14)
    if chance.happens(SHARE_WITH_A_SLIP):
        closing = stack([closing, names.payment_slip(plan, width)], gap=14)
    footer = names.footer(plan, width, payment.footer_lines())
    buyer = Company((plan.buyer.name,), (plan.buyer.tax_id,))
    if plan.is_plain_text:
        page = stack([head, table.header, stack(row for row, _ in table.rows()), closing, footer], gap=14)
        return Generated(text_of([page]), "invoice", draft.fields, buyer=buyer, suffix=".txt")

    fixtures = _fixtures(plan, footer, paper)
    repeats_head = head.height < 260 and chance.happens(0.5)
    later_head = head if repeats_head else _short_head(plan, facts, width)
    bodies = _paginate(plan, (head, later_head), table, closing, paper.height - paper.margin - footer.height - 44)
    pdf = pdf_of(_pages(plan, bodies, fixtures, paper), paper.width, paper.height)
    return Generated(pdf, "invoice", draft.fields, tuple(draft.vendor_aliases), buyer)


def _fixtures(plan: Plan, footer: Block, paper: Paper) -> list[Block]:
    """What stands at the same place on every page."""
    fixtures = [footer.moved(paper.margin, paper.height - 26 - footer.height)]
    if plan.name_place == "margin":
        line = Text(names.legal_line(plan), plan.draft.font._replace(size=5), is_turned=True)
        fixtures.append(Block(0, (Mark(paper.margin - 12, paper.height - 40, line),)))
    if plan.draft.chance.happens(SHARE_PRINTED_BY_BROWSER):
        fixtures.append(_browser_header(plan, paper.text_width).moved(paper.margin, 12))
    return fixtures


def _pages(plan: Plan, bodies: list[Block], fixtures: list[Block], paper: Paper) -> list[Block]:
    draft = plan.draft
    has_page_numbers = len(bodies) > 1 or draft.chance.happens(0.3)
    pages = []
    for number, body in enumerate(bodies, start=1):
        blocks = [body.moved(paper.margin, paper.margin), *fixtures]
        if has_page_numbers:
            count = draft.words.say("page_count", page=str(number), pages=str(len(bodies)))
            foot = paragraph(count, draft.font.scaled(0.8), paper.text_width, RIGHT)
            blocks.append(foot.moved(paper.margin, paper.height - 24))
        pages.append(overlay(blocks))
    return pages


def _head(plan: Plan, facts: Facts, width: float) -> Block:
    """Follows an arrangement such as "vendor title+facts / buyer -", whose notation `common.toml` explains."""
    chance = plan.draft.chance
    parts: dict[str, Callable[[float, float], Block]] = {
        "vendor": partial(names.letterhead, plan),
        "logo": partial(names.logo, plan),
        "buyer": partial(names.buyer_block, plan),
        "delivery": partial(names.delivery_block, plan),
        "title": facts.title,
        "facts": facts.block,
        "-": lambda width, align: Block(),
    }
    bands = []
    for band in _arrangement(plan, facts).split(" / "):
        columns = band.split()
        step = (width + GUTTER) / len(columns)
        placed = []
        for index, column in enumerate(columns):
            align = _alignment(plan, columns, index)
            block = stack((parts[name](step - GUTTER, align) for name in column.split("+")), gap=8)
            placed.append(block.moved(index * step, chance.choice([0, 0, 0, 3, 14])))
        bands.append(overlay(placed))
    bands.append(paragraph(_line_under_head(plan), plan.draft.font, width))
    return stack(bands, gap=chance.uniform(8, 28))


def _arrangement(plan: Plan, facts: Facts) -> str:
    words = plan.draft.words
    if plan.is_plain_text:
        return words.say("plain_arrangement")
    return words.say("boxed_arrangement" if facts.number_place == "box" else "arrangement")


def _alignment(plan: Plan, columns: list[str], index: int) -> float:
    """A band's only column may be set in any way, and the last of several to the right."""
    chance = plan.draft.chance
    if len(columns) > 1:
        is_last = index == len(columns) - 1
        return RIGHT if is_last and chance.happens(0.55) else LEFT
    if plan.is_plain_text:
        return LEFT
    return chance.weighted({LEFT: 5, CENTRE: 0 if columns[0] == "facts" else 3, RIGHT: 1})


def _line_under_head(plan: Plan) -> str:
    """Mostly empty."""
    words, chance = plan.draft.words, plan.draft.chance
    if plan.is_credit_note and chance.happens(0.4):
        return _correction(plan)
    if chance.happens(0.12):
        label, value = words.pairs("other_fact", 1, 1)[0]
        return f"{label}: {value}"
    return words.say("introduction") if chance.happens(0.2) else ""


def _browser_header(plan: Plan, width: float) -> Block:
    """A browser prints the day and time of printing over a web page."""
    draft = plan.draft
    printed = draft.issued + timedelta(draft.chance.randint(1, 60))
    return paragraph(f"{draft.day(printed)}, {draft.words.say('time')}", draft.font._replace(size=7), width)


def _short_head(plan: Plan, facts: Facts, width: float) -> Block:
    words = plan.draft.words
    title = words.say("credit_title" if plan.is_credit_note else "invoice_title")
    return paragraph(words.say("numbered_title", title=title, number=facts.number), plan.draft.font, width)


def _correction(plan: Plan) -> str:
    words = plan.draft.words
    return words.say("corrected_sentence", number=words.say("number_shape").replace(" = ", "-"))


def _remarks(plan: Plan, width: float) -> Block:
    draft, words = plan.draft, plan.draft.words
    lines = words.some("remark", 0, 2) + words.some("fiscal_remark", 1, 3)
    if not plan.sale.tax:
        lines += words.some("exemption", 1, 1)
    if plan.is_credit_note and draft.chance.happens(0.4):
        lines.insert(0, _correction(plan))
    if plan.name_place == "head" and draft.chance.happens(0.1):
        lines.append(words.say("signature"))
    return stack((paragraph(line, draft.font.scaled(0.9), width) for line in lines), gap=4)


def _paginate(plan: Plan, heads: tuple[Block, Block], table: Table, closing: Block, height: float) -> list[Block]:
    """Rows flow over the pages. The closing part follows them, or stands at the foot of the last page."""
    chance = plan.draft.chance
    carries_sums = chance.happens(0.5)
    pages, carried = [], Decimal(0)
    page = stack([heads[0], table.header], gap=16)
    for row, amount in table.rows():
        if page.height + row.height > height - 16:
            pages.append(stack([page, table.carry("carried_label", carried) if carries_sums else Block()], gap=4))
            page = stack([heads[1], table.header], gap=16)
            if carries_sums:
                page = stack([page, table.carry("brought_label", carried)])
        page = stack([page, row])
        carried += amount
    if page.height + closing.height + 14 > height:
        pages.append(page)
        page = heads[1]
    gap = max(14, height - page.height - closing.height) if chance.happens(0.4) else 14
    return [*pages, stack([page, closing], gap)]
