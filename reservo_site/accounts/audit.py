from django.db.models import Model, QuerySet

from reservo_site import clock
from reservo_site.accounts.models import AuditEvent, User


def record(
    user: User | None,
    action: str,
    subject: Model,
    *,
    field: str = "",
    before: object = None,
    after: object = None,
    note: str = "",
) -> None:
    """Call this inside the transaction that makes the change."""
    AuditEvent(
        at=clock.now(),
        user=user,
        action=action,
        subject_type=subject._meta.label_lower,
        subject_id=subject.pk,
        field=field,
        before=before,
        after=after,
        note=note,
    ).save()


def trail(subject: Model) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.filter(subject_type=subject._meta.label_lower, subject_id=subject.pk)
    return events.select_related("user").order_by("at", "id")
