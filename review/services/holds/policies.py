"""The holds that an admin chooses for a type."""

from decimal import Decimal

from django.db import transaction
from django.db.models import Q

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from review.models import DocumentType, HoldPolicy
from review.services.reviewing import sheets
from review.services.suppliers import facts
from review.services.suppliers.locking import lock_register


@transaction.atomic
def choose(
    document_type: DocumentType,
    user: User,
    *,
    review_all: bool = False,
    new_supplier: bool = False,
    limit: Decimal | None = None,
) -> None:
    """It applies to the documents that wait and to those to come. Approved ones stay approved."""
    lock_register()
    policy = HoldPolicy.objects.filter(document_type=document_type).first() or HoldPolicy(document_type=document_type)
    before = _described(policy)
    policy.review_all, policy.new_supplier, policy.limit = review_all, new_supplier, limit
    if _described(policy) != before:
        policy.save()
        audit.record(user, "hold_policy_changed", document_type, before=before, after=_described(policy))
        facts.mark_waiting(Q(document__type_version__document_type=document_type))
        sheets.recheck_marked()


def _described(policy: HoldPolicy) -> dict[str, object]:
    limit = None if policy.limit is None else f"{policy.limit:.2f}"
    return {"review_all": policy.review_all, "new_supplier": policy.new_supplier, "over_limit": limit}
