"""Turns a URL's filters into documents. Lists, Next and bulk actions all use it, so they select the same ones."""

import re
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import partial
from typing import Any

from django.db import connection
from django.db.models import BooleanField, F, Func, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from reservo_site.accounts.models import User
from review.extraction.text.folding import bare
from review.models import (
    Document,
    DocumentType,
    FactKind,
    OpenError,
    Particulars,
    SpotCheck,
    Status,
    SupplierFact,
    TypeVersion,
)
from review.queries import full_text

Params = Mapping[str, Any]

TABS = {
    "review": Q(status=Status.NEEDS_REVIEW),
    "input": Q(status=Status.NEEDS_INPUT),
    "failed": Q(status=Status.FAILED),
    "spot": Q(spot_check=SpotCheck.PENDING, status=Status.APPROVED),
}
QUEUE_FILTERS = ("q", "type", "error", "field", "cause", "assignee", "age")
LIST_FILTERS = (
    *("q", "type", "status", "spot_check", "export", "supplier"),
    *("issued_from", "issued_to", "due_from", "due_to", "total_from", "total_to"),
)
# The search key starts with the vendor's name, without case or accents.
SORTS = {"vendor": "search_key", "total": "amount", "issued": "issue_date", "due": "due_date", "uploaded": "pk"}
NEWEST_FIRST = "-uploaded"
_NEW = Q(status=Status.APPROVED, revision__gt=F("exported_revision"), is_sample=False)
EXPORT_STATES = {
    "new": _NEW,
    "twin": _NEW & Q(twin__isnull=False) & ~Q(twin__status=Status.REJECTED),
    "done": Q(status=Status.APPROVED, revision=F("exported_revision")),
    "withdrawn": Q(exported_revision__gt=0) & ~Q(status=Status.APPROVED),
}
# No user name can be one of these, since user names have no colon.
ME, NOBODY = ":me", ":none"
# The failures that are no fault of the document, and that `cause=claude` stands for.
CLAUDE_FAULTS = ("no_key", "bad_key", "forbidden", "spend_limit", "outage", "daily_cap", "no_price")
MOST_SUPPLIERS = 5000
MOST_ID_DIGITS = 15
# A value that cannot be read selects nothing, so that a bulk action never reaches further than was meant.
NOTHING = Q(pk__in=[])
# The column of OpenError that each of these filters is about.
ERROR_COLUMNS = {"error": "type", "field": "field"}
AMOUNT = re.compile(r"-?[0-9]{0,18}\.?[0-9]{1,8}")
AGE = re.compile(r"(?P<less>-?)(?P<count>[0-9]{1,4})(?P<unit>[hd])")
AGE_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1)}
# Steps from each name in the index to the next, where DISTINCT would read every open error.
FIELDS_WITH_ERRORS = """
    WITH RECURSIVE names(name) AS (
        SELECT min(field) FROM review_openerror WHERE field > ''
        UNION ALL
        SELECT (SELECT min(field) FROM review_openerror WHERE field > name) FROM names WHERE name IS NOT NULL
    )
    SELECT name FROM names WHERE name IS NOT NULL ORDER BY name
"""


class _Common(Func):
    """A condition, with a hint for SQLite that half of all rows meet it. The hint never changes a result.

    SQLite keeps no statistics here, and assumes that ten rows have any one status. PostgreSQL needs no hint.
    """

    template = "%(expressions)s"
    output_field = BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="likelihood(%(expressions)s, 0.5)", **extra)


def is_id(text: str) -> bool:
    """Whether it is a number that is short enough for any database to compare with an id."""
    return text.isdecimal() and len(text) <= MOST_ID_DIGITS


def tab_of(params: Params) -> str:
    return str(params["tab"]) if params.get("tab") in TABS else "review"


def given(params: Params, names: tuple[str, ...]) -> dict[str, str]:
    """Those of the named parameters that have a value, as texts that a database accepts."""
    values = {name: str(params.get(name) or "").replace("\0", "\ufffd").strip() for name in names}
    return {name: value for name, value in values.items() if value}


def narrowed(documents: QuerySet[Document], user: User, filters: Mapping[str, str]) -> QuerySet[Document]:
    conditions = [_CONDITIONS[name](value) for name, value in filters.items() if name in _CONDITIONS]
    # One error must have both: "a conflict in the date" is not "a conflict, and something about the date".
    error = {column: filters[name] for name, column in ERROR_COLUMNS.items() if name in filters}
    if error:
        conditions.append(Q(pk__in=OpenError.objects.filter(**error).values("document")))
    if assignee := filters.get("assignee"):
        conditions.append(_assignee(assignee, user))
    return documents.filter(*conditions)


def in_queue(user: User, params: Params, tab: str = "") -> QuerySet[Document]:
    """One tab of the queue, in the order in which Next hands it out."""
    filters = given(params, QUEUE_FILTERS)
    documents = narrowed(Document.objects.filter(_in_tab(tab or tab_of(params), filters)), user, filters)
    if filters.get("age", "").startswith("-"):
        # The newest stand at the end of the queue, and sorting them is quicker than walking its index that far.
        # This is the same order, as an expression that no index has.
        return documents.order_by(Coalesce("queued_at", "queued_at"), "pk")
    return documents.order_by("queued_at", "pk")


def _in_tab(tab: str, filters: Mapping[str, str]) -> Q:
    """Looking up the few documents that a search finds is quicker than testing all that wait for review."""
    if tab == "review" and full_text.finds_few(filters.get("q", "")):
        return Q(_Common(TABS[tab]))
    return TABS[tab]


def count_in_queue(user: User, params: Params) -> int:
    """How many documents `in_queue` has."""
    tab, filters = tab_of(params), given(params, QUEUE_FILTERS)
    in_tab = _in_tab(tab, filters)
    if tab == "review" and filters.keys() & ERROR_COLUMNS:
        # Looking up the documents that have the error is quicker than testing all that wait for review.
        in_tab = Q(_Common(TABS[tab]))
    return narrowed(Document.objects.filter(in_tab), user, filters).count()


def fields_with_errors() -> list[str]:
    """The names of the fields that have an open error in any document, in order."""
    with connection.cursor() as cursor:
        cursor.execute(FIELDS_WITH_ERRORS)
        return [name for (name,) in cursor.fetchall()]


def sort_of(params: Params) -> str:
    sort = str(params.get("sort") or "")
    return sort if sort.removeprefix("-") in SORTS else NEWEST_FIRST


def ordered(documents: QuerySet[Document], sort: str) -> QuerySet[Document]:
    """A minus sorts downwards. Documents without a date or total come last either way."""
    column, is_downwards = SORTS[sort.removeprefix("-")], sort.startswith("-")
    by_id = "-pk" if is_downwards else "pk"
    if column == "pk":
        return documents.order_by(by_id)
    by_column = F(column).desc(nulls_last=True) if is_downwards else F(column).asc(nulls_last=True)
    return documents.order_by(by_column, by_id)


def _assignee(name: str, user: User) -> Q:
    if name == ME:
        return Q(assignee=user)
    if name == NOBODY:
        return Q(assignee=None)
    return Q(assignee__username=name)


def _supplier(text: str) -> Q:
    """A supplier's id, or a part of any name or tax ID that the register has for it."""
    if full_text.BY_ID.fullmatch(text):
        return Q(particulars__supplier=int(text[1:]))
    letters = bare(text)
    if not letters:
        return NOTHING
    facts = SupplierFact.objects.filter(kind__in=[FactKind.NAME, FactKind.TAX_ID]).values_list("supplier", "value")
    known = {supplier for supplier, value in facts if letters in bare(value)}
    # A vendor is in the register only once one of its documents is approved.
    by_name = Document.objects.filter(full_text.matching(letters), particulars__supplier=None).exclude(issuer="")
    names = [name for name in by_name.values_list("issuer", flat=True).distinct() if letters in bare(name)]
    in_register = Particulars.objects.filter(supplier__in=sorted(known)[:MOST_SUPPLIERS]).values("document")
    return Q(pk__in=in_register) | Q(pk__in=by_name.filter(issuer__in=names[:MOST_SUPPLIERS]).values("pk"))


def _day(lookup: str, text: str) -> Q:
    try:
        return Q((lookup, date.fromisoformat(text)))
    except ValueError:
        return NOTHING


def _amount(lookup: str, text: str) -> Q:
    return Q((lookup, float(text))) if AMOUNT.fullmatch(text) else NOTHING


def _type(name: str) -> Q:
    """With subqueries, since joins are slow on a long queue."""
    versions, types = TypeVersion.objects.filter(document_type__name=name), DocumentType.objects.filter(name=name)
    return Q(type_version__in=versions) | (Q(type_version=None) & Q(chosen_type__in=types))


def _age(text: str) -> Q:
    """`3d` has waited three days or more, and `-1h` less than an hour."""
    match = AGE.fullmatch(text)
    if not match:
        return NOTHING
    edge = timezone.now() - int(match["count"]) * AGE_UNITS[match["unit"]]
    return Q(status_since__gt=edge) if match["less"] else Q(status_since__lte=edge)


_CONDITIONS: dict[str, Callable[[str], Q]] = {
    "q": full_text.matching,
    "supplier": _supplier,
    "issued_from": partial(_day, "issue_date__gte"),
    "issued_to": partial(_day, "issue_date__lte"),
    "due_from": partial(_day, "due_date__gte"),
    "due_to": partial(_day, "due_date__lte"),
    "total_from": partial(_amount, "amount__gte"),
    "total_to": partial(_amount, "amount__lte"),
    "type": _type,
    "age": _age,
    "status": lambda status: Q(status=status),
    "spot_check": lambda state: ~Q(spot_check=SpotCheck.NONE) if state == "any" else Q(spot_check=state),
    "export": lambda state: EXPORT_STATES.get(state, NOTHING),
    "cause": lambda code: Q(failure_code__in=CLAUDE_FAULTS) if code == "claude" else Q(failure_code=code),
}
