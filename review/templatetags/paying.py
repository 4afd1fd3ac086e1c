"""What the review screen and the lists show about holds, suppliers and batches."""

from typing import Any

from django import template
from django.utils.translation import gettext

from review.extraction.errors import Error
from review.extraction.text.printed import ibans
from review.models import Company, Document, FactKind, Particulars
from review.queries import batches, suppliers
from review.services.suppliers import companies
from review.services.tuning import new_fields
from review.services.tuning.drafts import Working

register = template.Library()
Context = dict[str, Any]


@register.filter
def in_groups(account: str) -> str:
    return ibans.in_groups(account)


@register.inclusion_tag("holds/other_side.html")
def other_side(document: Document, error: Error | None) -> Context:
    """What a hold compares the document with: the earlier invoice, the known accounts, or our companies."""
    if error is None:
        return {}
    match error.rule or error.code:
        case "other_customer":
            return {"companies": Company.objects.all()}
        case "duplicate":
            own, other = _compared(document, error)
            return {"pair": [other, own] if own and other else []}
        case "account_changed":
            return _accounts(document, error)
    return {}


def _compared(document: Document, error: Error) -> tuple[Particulars | None, Particulars | None]:
    """Those of the document, and of the other one that the error names."""
    particulars = Particulars.objects.select_related("document")
    own = particulars.filter(pk=document.pk).first()
    if "document" not in error.params:
        return own, None
    return own, particulars.filter(pk=int(error.params["document"])).first()


def _accounts(document: Document, error: Error) -> Context:
    own, other = _compared(document, error)
    found = suppliers.match(own.name_key, own.tax_key) if own else suppliers.Match()
    return {
        "new_account": error.received,
        "accounts": [fact for fact in found.facts if fact.kind == FactKind.ACCOUNT],
        "supplier": found.supplier or found.namesake,
        "is_namesake": bool(found.namesake),
        "waiting": other,
        "own_account": own.account if own and own.account != error.received else "",
    }


@register.inclusion_tag("holds/standing.html")
def standing(document: Document) -> Context:
    """Its supplier, and the batches that have held it."""
    own = Particulars.objects.select_related("supplier").filter(pk=document.pk).first()
    held = batches.batches_of(document.pk) if document.exported_revision else []
    is_current = document.status == "approved" and document.revision == document.exported_revision
    return {
        "supplier": own.supplier if own else None,
        "batch": held[-1][0] if held else None,
        "earlier_batch": held[-2][0] if len(held) > 1 else None,
        "is_current": is_current,
    }


@register.inclusion_tag("suppliers/who_we_are.html", takes_context=True)
def ask_who_we_are(context: template.Context) -> Context:
    """For admins, until one of our companies has been entered."""
    if not context["user"].may["administer"] or Company.objects.exists():
        return {}
    return {"asks": True, "offer": next(iter(companies.offers()), None), "csrf_token": context.get("csrf_token")}


@register.simple_tag
def new_fields_for(working: Working) -> list[str]:
    return [gettext(field.heading) for field in new_fields.offered(working)]
