"""The parts of an invoice that name its vendor and its buyer."""

from review.training.generated import parties
from review.training.generated.drafts import Draft
from review.training.generated.invoices.plan import Plan
from review.training.generated.printing import pairs
from review.training.generated.printing.blocks import (
    CENTRE,
    LEFT,
    PADDING,
    Block,
    Font,
    framed,
    overlay,
    paragraph,
    picture,
    rule,
    stack,
)

SEPARATORS = (" · ", " - ", " | ", ", ", " • ", " – ")
# Of letterheads: the name stands alone, and any address is in the footer.
SHARE_WITHOUT_DETAILS = 0.1


def letterhead(plan: Plan, width: float, align: float) -> Block:
    """The vendor's block. Where its name belongs elsewhere, a logo stands here, perhaps over a bare address."""
    draft, chance, vendor = plan.draft, plan.draft.chance, plan.draft.vendor
    if plan.name_place == "picture":
        if chance.happens(0.5):
            return picture([vendor.name, *vendor.address.split("\n"), draft.vendor_tax_line()], width, align)
        return stack([picture([vendor.name], width, align), _details(draft, width, align)])
    if plan.name_place == "sender_line":
        return logo(plan, width, align) if chance.happens(0.4) else Block()
    if plan.name_place != "head":
        details = _details(draft, width, align) if chance.happens(0.2) else Block()
        return stack([logo(plan, width, align), details])
    if chance.happens(0.07):
        return _as_form(draft, vendor, "vendor_heading", width)
    return _named_letterhead(plan, width, align)


def _named_letterhead(plan: Plan, width: float, align: float) -> Block:
    """The name, perhaps under a heading or a logo, and mostly over the vendor's details."""
    draft, chance, vendor = plan.draft, plan.draft.chance, plan.draft.vendor
    blocks = []
    if chance.happens(0.14):
        blocks.append(paragraph(draft.label(draft.words.say("vendor_heading")), draft.font.bold, width, align))
    elif vendor.brand and chance.happens(0.7):
        blocks.append(logo(plan, width, align))
    scale = chance.choice([1, 1, 1.15] if blocks else [1, 1, 1.15, 1.3, 1.5, 1.9])
    name_width = width * chance.choice([1, 1, 0.7])
    named = vendor.name
    if scale == 1 and chance.happens(0.1):
        named += chance.choice(SEPARATORS) + draft.vendor_tax_line()
    name = paragraph(named, draft.font.bold.scaled(scale), name_width, align)
    blocks += [name.moved((width - name_width) * align), paragraph(vendor.trade, draft.font, width, align)]
    if not vendor.is_person and chance.happens(SHARE_WITHOUT_DETAILS):
        return stack(blocks)
    return stack([*blocks, _details(draft, width, align)])


def logo(plan: Plan, width: float, align: float) -> Block:
    draft = plan.draft
    if draft.vendor.is_person or draft.has_logo:
        return Block()
    draft.has_logo = True
    if not draft.vendor.brand:
        return picture(["".join(word[0] for word in draft.vendor.name.split()[:2])], width, align)
    if draft.chance.happens(0.55):
        return picture([draft.brand()], width, align)
    return paragraph(draft.brand(), draft.font.bold.scaled(draft.chance.uniform(1.6, 2.6)), width, align)


def _details(draft: Draft, width: float, align: float) -> Block:
    chance = draft.chance
    address = draft.vendor.address
    if width > 300 or chance.happens(0.2):
        address = address.replace("\n", chance.choice(SEPARATORS))
    lines = [address, *draft.words.some("contact", 0, 3)]
    if chance.happens(0.6):
        lines.insert(chance.choice([0, 1, len(lines)]), draft.vendor_tax_line())
    elif chance.happens(0.3):
        lines.insert(chance.choice([0, 1]), draft.vendor_tax_id()[1])
    lines += draft.words.some("vendor_note", 0, 2)
    return paragraph("\n".join(lines), draft.font.scaled(chance.choice([0.85, 1, 1])), width, align)


def buyer_block(plan: Plan, width: float, align: float) -> Block:
    """Under a heading, as a form, or as the bare address that shows in an envelope's window."""
    draft, chance, words = plan.draft, plan.draft.chance, plan.draft.words
    has_sender_line = plan.name_place == "sender_line"
    if not has_sender_line and words.happens("share_of_forms"):
        draft.fields["customer_tax_id"] = plan.buyer.tax_id
        return _as_form(draft, plan.buyer, "buyer_heading", width)
    if chance.happens(0.75):
        align = LEFT
    inner = width - 2 * PADDING
    if plan.name_place != "picture" and words.happens("share_of_sender_lines"):
        has_sender_line = True
    blocks = _sender_line(draft, inner) if has_sender_line else [_buyer_heading(draft, inner, align)]
    name_font = chance.choice([draft.font, draft.font.bold]).scaled(chance.choice([1, 1, 1.15, 1.35]))
    if not plan.buyer.is_person and chance.happens(0.08):
        blocks.append(paragraph(words.say("person"), draft.font, inner, align))
    blocks.append(paragraph(plan.buyer.name, name_font, inner, align))
    blocks.append(paragraph("\n".join(_buyer_lines(plan)), draft.font, inner, align))
    block = stack(blocks).moved(PADDING)
    return framed(block, width) if chance.happens(0.3) else block


def _sender_line(draft: Draft, width: float) -> list[Block]:
    """The vendor's name and address in small print, ruled off above the buyer's."""
    sender = draft.chance.choice(SEPARATORS).join([draft.vendor.name, *draft.vendor.address.split("\n")[:2]])
    return [paragraph(sender, draft.font._replace(size=6), width), rule(width)]


def _buyer_heading(draft: Draft, width: float, align: float) -> Block:
    """A label such as "Bill to", a salutation, or nothing."""
    if draft.chance.happens(0.6):
        font = draft.chance.choice([draft.font, draft.font.bold, draft.font.scaled(0.85)])
        return paragraph(draft.label(draft.words.say("buyer_heading")), font, width, align)
    if draft.chance.happens(0.15):
        return paragraph(draft.words.say("salutation"), draft.font, width, align)
    return Block()


def _buyer_lines(plan: Plan) -> list[str]:
    draft, chance, words = plan.draft, plan.draft.chance, plan.draft.words
    lines = [plan.buyer.address]
    if not plan.buyer.is_person and chance.happens(0.2):
        lines.insert(0, words.say("attention"))
    if words.happens("share_of_buyer_tax_ids"):
        draft.fields["customer_tax_id"] = plan.buyer.tax_id
        label = chance.weighted({words.keep("tax_id_label"): 6, words.say("buyer_tax_id_label"): 2, "": 1.5})
        lines.insert(chance.choice([0, len(lines), len(lines)]), f"{draft.label(label)} {plan.buyer.tax_id}".strip())
    if chance.happens(0.2):
        lines.append(words.say("contact", domain=plan.buyer.domain))
    return lines


def _as_form(draft: Draft, party: parties.Party, headings: str, width: float) -> Block:
    """Each detail has a label of its own."""
    words, chance = draft.words, draft.chance
    is_vendor = party is draft.vendor
    has_heading = chance.happens(0.4)
    name_label = words.say("name_label" if has_heading or chance.happens(0.4) else headings)
    tax_id = draft.vendor_tax_id() if is_vendor else (words.keep("tax_id_label"), party.tax_id)
    rows = [(name_label, party.name), (words.say("address_label"), party.address.replace("\n", ", "))]
    rows.insert(chance.choice([0, 1, 1, 2]), tax_id)
    rows = draft.labelled(rows + words.pairs("party_fact", 0, 2))
    inner = width - 2 * PADDING
    heading = paragraph(draft.heading(words.say(headings)) if has_heading else "", draft.font.bold, inner)
    if chance.happens(0.6):
        body = pairs.tabbed(rows, (draft.font.bold, draft.font), inner, (LEFT, LEFT))
    else:
        body = pairs.inline(rows, draft.font, inner)
    block = stack([heading, body]).moved(PADDING)
    return framed(block, width) if chance.happens(0.5) else block


def delivery_block(plan: Plan, width: float, align: float) -> Block:
    """Where the goods went: to the buyer, or to a third business."""
    draft = plan.draft
    other = parties.business(draft.words)
    name = plan.buyer.name if draft.chance.happens(0.6) else other.name
    heading = paragraph(draft.label(draft.words.say("delivery_heading")), draft.font.bold, width)
    return stack([heading, paragraph(f"{name}\n{other.address}", draft.font, width)])


def payment_slip(plan: Plan, width: float) -> Block:
    """The part to tear off, which prints the buyer's address again, without a heading."""
    draft = plan.draft
    return stack([rule(width), paragraph(f"{plan.buyer.name}\n{plan.buyer.address}", draft.font, width / 2)], gap=6)


def legal_line(plan: Plan) -> str:
    """The vendor's name, register entry and tax ID in one run of small print."""
    draft, chance = plan.draft, plan.draft.chance
    entries = 0 if draft.vendor.is_person else 1
    parts = draft.words.some("register", entries, entries)
    if chance.happens(0.6):
        parts.append(draft.vendor.address.replace("\n", ", "))
    if not draft.fields["vendor_tax_id"] or chance.happens(0.4):
        parts.append(draft.vendor_tax_line())
    parts = chance.shuffled(parts)
    if plan.name_place in {"footer", "margin"} or (plan.name_place == "head" and chance.happens(0.5)):
        parts.insert(0, draft.vendor.name)
    return chance.choice(SEPARATORS).join(parts)


def footer(plan: Plan, width: float, bank_lines: list[str]) -> Block:
    """Small print at the foot of every page, in columns or as running text."""
    draft, chance = plan.draft, plan.draft.chance
    font = draft.font._replace(size=chance.choice([5.5, 6, 6.5, 7]), leading=1.2)
    if plan.may_name_vendor_in_footer and draft.words.happens("share_of_footer_columns"):
        return _footer_columns(draft, font, width, bank_lines)
    lines = [" ".join(bank_lines), *_small_print(plan)]
    return paragraph("\n".join(filter(None, lines)), font, width, chance.choice([LEFT, CENTRE, CENTRE]))


def _footer_columns(draft: Draft, font: Font, width: float, bank_lines: list[str]) -> Block:
    columns = [
        [draft.vendor.name, draft.vendor.address],
        draft.words.some("contact", 2, 3),
        [draft.vendor_tax_line(), *draft.words.some("register", 1, 1)],
        bank_lines,
    ]
    texts = ["\n".join(column) for column in columns if column]
    step = width / len(texts)
    placed = (paragraph(text, font, step - 8).moved(index * step) for index, text in enumerate(texts))
    return stack([rule(width), overlay(placed)])


def _small_print(plan: Plan) -> list[str]:
    draft, chance, words = plan.draft, plan.draft.chance, plan.draft.words
    lines = []
    if plan.name_place == "small_print":
        lines.append(f"{words.say('provider_lead')} {draft.vendor.name}, {draft.vendor_tax_line()}")
    if chance.happens(0.35):
        lines.append(words.say("small_print" if plan.may_name_vendor_in_footer else "nameless_small_print"))
    lacks_tax_id = not draft.fields["vendor_tax_id"]
    needs_legal_line = plan.name_place == "footer" or (lacks_tax_id and chance.happens(0.8))
    if plan.name_place != "margin" and (needs_legal_line or chance.happens(0.35)):
        lines.append(legal_line(plan))
    if chance.happens(0.12):
        lines.append(words.say("software_credit"))
    return lines
