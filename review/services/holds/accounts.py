"""The hold on a bank account that is new for its supplier."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from reservo_site.compiled import Given, compiled
from review.extraction.doctypes import roles
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Result
from review.extraction.text.printed.ibans import all_ibans_in
from review.models import Document, OpenError, Particulars, Status
from review.models.documents import BUSY, OPEN
from review.queries.mails import mails_of
from review.queries.suppliers import ACCOUNTS, Match
from review.services.suppliers.approvals import printed_accounts
from review.services.suppliers.bills import Bill

RULE = "account_changed"
MAX_ANNOUNCED = 10
# A document keeps its particulars while it is run again, and if that run fails.
UNDECIDED = (*OPEN, *BUSY, Status.FAILED)


def account_holds(document: Document, bill: Bill, result: Result, found: Match) -> Iterator[Error]:
    """One for each unknown account, whether it is the one to pay, stands elsewhere on a page, or came in the mail."""
    known = found.keys(*ACCOUNTS)
    others = printed_accounts(result, bill)
    if found.has_had_an_account:
        yield from _unknown_on_the_pages(bill, others, known)
    elif bill.account and (waiting := _waiting_with_another_account(document, bill)):
        yield _hold("account_differs", roles.IBAN, bill.account, document=waiting.pk)
    accounted_for = {*known, bill.account, *others}
    for account in _announced(document):
        if account not in accounted_for:
            yield _hold("account_announced", None, account)


def _unknown_on_the_pages(bill: Bill, others: list[str], known: set[str]) -> Iterator[Error]:
    if bill.account and bill.account not in known:
        yield _hold("account_changed", roles.IBAN, bill.account)
    for account in others:
        if account not in known:
            yield _hold("account_also_printed", None, account)


def _hold(code: str, field: str | None, account: str, **params: object) -> Error:
    return Error.of(code, field, account, **params).model_copy(update={"rule": RULE})


@compiled
def _earlier_with_another_account(own: Given) -> QuerySet[Particulars]:
    same_issuer = Q(tax_key=own["tax_key"]) | Q(name_key=own["name_key"])
    earlier = Particulars.objects.filter(same_issuer, pk__lt=own["document_id"], document__status__in=UNDECIDED)
    held = Exists(OpenError.objects.filter(type=ErrorType.HOLD, document=OuterRef("pk")))
    return earlier.exclude(account="").exclude(account=own["account"]).exclude(held).order_by("pk")[:1]


def _waiting_with_another_account(document: Document, bill: Bill) -> Particulars | None:
    """While a supplier's first invoice waits for a person, a later one must not make its own account the known one."""
    issuer = issuer_keys(bill.tax_key, bill.name_key)
    return _earlier_with_another_account.first(document_id=document.pk, account=bill.account, **issuer)


def issuer_keys(tax_key: str, name_key: str) -> dict[str, str | None]:
    """For a compiled query. An issuer is known by its tax ID, and only without one by its name."""
    if tax_key:
        return {"tax_key": tax_key, "name_key": None}
    return {"tax_key": None, "name_key": name_key or None}


def _announced(document: Document) -> list[str]:
    """The accounts in the mails that the document came in."""
    accounts: list[str] = []
    for _sender, subject, body in mails_of(document.pk):
        accounts += [printed.account for printed in all_ibans_in(f"{subject}\n\n\n\n{body}")]
    return list(dict.fromkeys(accounts))[:MAX_ANNOUNCED]
