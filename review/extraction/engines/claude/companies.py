"""Tells Claude who we are. The suppliers that the site knows are left out, so that they can confirm its answer."""

from review.extraction.page.knowledge import Company, Knowledge

INTRODUCTION = (
    "These are our own companies. Most documents are addressed to one of them, which is then the customer and not the "
    "vendor, however prominent its name is. One of them is the vendor only on a document that it has issued itself. "
    "Report names and tax IDs as the document prints them, never from this list."
)


def about_us(knowledge: Knowledge) -> str:
    """Empty if no company has been entered."""
    if not knowledge.companies:
        return ""
    return "\n".join([INTRODUCTION, *map(_described, knowledge.companies)])


def _described(company: Company) -> str:
    names = ", also called ".join(company.names)
    return f"- {names}; tax ID {', '.join(company.tax_ids)}" if company.tax_ids else f"- {names}"
