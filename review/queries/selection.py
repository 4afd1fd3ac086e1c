"""Which documents an address asks for. Lists, Next and bulk actions all go by the same reading of it."""

import re
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from reservo_site.accounts.models import User
from review.extraction.text.folding import bare
from review.models import Document, OpenError, SpotCheck, Status

Params = Mapping[str, Any]

TABS = {
    "review": Q(status=Status.NEEDS_REVIEW),
    "input": Q(status=Status.NEEDS_INPUT),
    "failed": Q(status=Status.FAILED),
    "spot": Q(spot_check=SpotCheck.PENDING, status=Status.APPROVED),
}
QUEUE_FILTERS = ("q", "type", "error", "field", "cause", "assignee", "age")
LIST_FILTERS = ("q", "type", "status", "spot_check", "export")
_NEW = Q(status=Status.APPROVED, revision__gt=F("exported_revision"), is_sample=False)
EXPORT_STATES = {
    "new": _NEW,
    "twin": _NEW & Q(twin__isnull=False) & ~Q(twin__status=Status.REJECTED),
    "done": Q(status=Status.APPROVED, revision=F("exported_revision")),
    "withdrawn": Q(exported_revision__gt=0) & ~Q(status=Status.APPROVED),
}
# No user name can be one of these, since it has no colon.
ME, NOBODY = ":me", ":none"
# The failures that are no fault of the document, and that `cause=claude` stands for.
CLAUDE_FAULTS = ("no_key", "bad_key", "spend_limit", "outage", "daily_cap", "no_price")
MAX_SEARCH_WORDS = 10
# A value that cannot be read selects nothing, so that a bulk action never reaches further than was meant.
NOTHING = Q(pk__in=[])


def tab_of(params: Params) -> str:
    return str(params["tab"]) if params.get("tab") in TABS else "review"


def given(params: Params, names: tuple[str, ...]) -> dict[str, str]:
    values = {name: str(params.get(name) or "").replace("\0", "\ufffd").strip() for name in names}
    return {name: value for name, value in values.items() if value}


def narrowed(documents: QuerySet[Document], user: User, filters: Mapping[str, str]) -> QuerySet[Document]:
    conditions = [_CONDITIONS[name](value) for name, value in filters.items() if name in _CONDITIONS]
    # One error must have both: "a conflict in the date" is not "a conflict, and something about the date".
    error = {column: filters[name] for name, column in (("error", "type"), ("field", "field")) if name in filters}
    if error:
        conditions.append(Q(pk__in=OpenError.objects.filter(**error).values("document")))
    if name := filters.get("assignee"):
        conditions.append({ME: Q(assignee=user), NOBODY: Q(assignee=None)}.get(name, Q(assignee__username=name)))
    return documents.filter(*conditions)


def in_queue(user: User, params: Params, tab: str = "") -> QuerySet[Document]:
    """One tab of the queue, in the order in which Next hands it out."""
    documents = Document.objects.filter(TABS[tab or tab_of(params)])
    return narrowed(documents, user, given(params, QUEUE_FILTERS)).order_by("queued_at", "pk")


def _search(text: str) -> Q:
    """Every word, in the file name, issuer, number or total, whatever its case, accents and punctuation."""
    words = [word for word in map(bare, text.split()) if word][:MAX_SEARCH_WORDS]
    found = Q(*(Q(search_key__contains=word[:200]) for word in words)) if words else NOTHING
    return found | Q(pk=int(text.lstrip("#"))) if re.fullmatch(r"#?[0-9]{1,15}", text) else found


def _type(name: str) -> Q:
    return Q(type_version__document_type__name=name) | Q(type_version=None, chosen_type__name=name)


def _age(text: str) -> Q:
    """`3d` has waited three days or more, and `-1h` less than an hour."""
    if not (match := re.fullmatch(r"(-?)([0-9]{1,4})([hd])", text)):
        return NOTHING
    edge = timezone.now() - timedelta(hours=int(match[2]) * (24 if match[3] == "d" else 1))
    return Q(status_since__gt=edge) if match[1] else Q(status_since__lte=edge)


_CONDITIONS: dict[str, Callable[[str], Q]] = {
    "q": _search,
    "type": _type,
    "age": _age,
    "status": lambda status: Q(status=status),
    "spot_check": lambda state: ~Q(spot_check=SpotCheck.NONE) if state == "any" else Q(spot_check=state),
    "export": lambda state: EXPORT_STATES.get(state, NOTHING),
    "cause": lambda code: Q(failure_code__in=CLAUDE_FAULTS) if code == "claude" else Q(failure_code=code),
}
