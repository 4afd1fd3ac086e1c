from collections.abc import Iterable

from django.db.models import Max, QuerySet

from reservo_site.accounts.models import AuditEvent, User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable_output
from review.findings.models import Finding, Status
from review.findings.services.contexts import writing


def decide(user: User, findings: QuerySet[Finding], status: Status, reason: str = "") -> int:
    """Accept, dismiss or reopen. Returns how many findings there were."""
    reason = " ".join(storable_output(reason).split()) if status == Status.DISMISSED else ""
    if status == Status.DISMISSED and not reason:
        raise Problem("no_reason", N_("Give a reason for dismissing. The report learns from it."))
    with writing():
        changing = findings.exclude(status=status, reason=reason).values_list("pk", "status")
        log_decisions(user, ((pk, before, status.value, reason) for pk, before in changing))
        return findings.update(status=status, reason=reason, decided_by=user)


def last_event() -> int:
    """A page notes this when it is drawn, for `undecided_since`."""
    return AuditEvent.objects.aggregate(last=Max("pk"))["last"] or 0


def undecided_since(event: int, user: User, findings: QuerySet[Finding]) -> QuerySet[Finding]:
    """Without the findings that a colleague or an import has decided after that event."""
    since = AuditEvent.objects.filter(pk__gt=event, subject_type=Finding._meta.label_lower)
    return findings.exclude(pk__in=since.exclude(user=user, action="finding_triaged").values("subject_id"))


def log_decisions(user: User | None, decisions: Iterable[tuple[int, str, str, str]], *, imported: bool = False) -> None:
    """An audit event for each id, old status, new status and reason. One decision can cover thousands."""
    common = {
        "user": user,
        "action": "finding_updated" if imported else "finding_triaged",
        "subject_type": Finding._meta.label_lower,
        "field": "status",
    }
    events = [
        AuditEvent(subject_id=pk, before=before, after=after, note=reason, **common)
        for pk, before, after, reason in decisions
    ]
    AuditEvent.objects.bulk_create(events, batch_size=1000)
