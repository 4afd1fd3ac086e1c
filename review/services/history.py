"""Records for the metrics what follows a run: automatic approvals, their corrections, holds and reviewers' time."""

from datetime import timedelta
from decimal import Decimal

from reservo_site import clock
from reservo_site.accounts.models import User
from review.extraction.errors import ErrorType
from review.extraction.results import Result
from review.models import AutoApproval, Document, FoundBy, Hold, Sitting, SpotCheck, traces
from review.queries.standing import Record
from review.services.suppliers.bills import bill_of

# A longer time without a sign of work is a break.
LONGEST_PAUSE = timedelta(minutes=5)
# A total from here on is a misreading, and would not fit the column.
LARGEST_AMOUNT = Decimal(10) ** 12


def note_automatic_approval(document: Document) -> None:
    sheet = document.sheet
    assert sheet.result
    if sheet.run_id:
        AutoApproval.objects.create(run_id=sheet.run_id, grounds=traces.write_grounds(sheet.result.grounds))


def judge_automatic_approval(document: Document, *, is_rejected: bool) -> None:
    """Compares a decision with the document's last automatic approval, if it had one.

    Call this for a locked document, before the decision changes its spot check or adds a revision.
    """
    if document.revision is None:
        return
    approval = AutoApproval.objects.filter(run__document=document).order_by("run").last()
    revision = document.revisions.filter(approved_by=None).order_by("number").last()
    if not (approval and revision) or approval.found_wrong_by == FoundBy.SPOT_CHECK:
        return
    is_spot_check = document.spot_check == SpotCheck.PENDING
    changed = [] if is_rejected else _changed_fields(document, revision.record)
    approval.wrong_values = traces.write_grounds(_grounds_of(changed, revision.record))
    is_wrong = is_rejected or bool(changed) or _has_another_type(document, revision.record["doc_type"])
    if not is_wrong:
        approval.found_wrong_by = FoundBy.NOBODY
    elif is_spot_check:
        approval.found_wrong_by = FoundBy.SPOT_CHECK
    else:
        approval.found_wrong_by = FoundBy.REOPENING
    approval.spot_checked |= is_spot_check
    approval.save()


def _changed_fields(document: Document, record: Record) -> list[str]:
    """Those whose current value differs from the approved record's."""
    if not document.sheet.result:
        return []
    approved = record["fields"]
    current = document.sheet.result.values
    return [name for name, value in current.items() if name in approved and approved[name] != value]


def _grounds_of(fields: list[str], record: Record) -> dict[str, list[str]]:
    """Why these fields were trusted when the record was approved."""
    grounds = record.get("grounds", {})
    with_grounds = {name: grounds[name] for name in fields if name in grounds}
    absent = {name: [traces.ABSENT] for name in fields if name in record["absent"]}
    return with_grounds | absent


def _has_another_type(document: Document, name: str) -> bool:
    return document.type_version is not None and document.type_version.doc_type.name != name


def note_holds(document: Document, result: Result) -> None:
    """For a locked, undecided document whose values are being stored."""
    assert document.type_version
    rules = {error.rule or error.code for error in result.errors if error.type is ErrorType.HOLD}
    document.holds.exclude(rule__in=rules).update(stands=False)
    if not rules:
        return
    bill = bill_of(document.type_version.doc_type, result.values, result.facts.kind)
    total = Decimal(bill.total or 0)
    amount = round(total, 3) if 0 < total < LARGEST_AMOUNT - 1 else None
    Hold.objects.bulk_create(
        [Hold(document=document, rule=rule, amount=amount, currency=bill.currency[:3]) for rule in sorted(rules)],
        update_conflicts=True,
        unique_fields=["document", "rule"],
        update_fields=["stands", "amount", "currency"],
    )


def note_work(document: Document, user: User) -> None:
    """A sign that the person has the document open and is using it."""
    if not prolong_sitting(document, user):
        now = clock.now()
        Sitting.objects.create(document=document, user=user, started_at=now, ended_at=now)


def prolong_sitting(document: Document, user: User) -> bool:
    """Only a person's latest sitting can go on, so no minute counts for two documents."""
    now = clock.now()
    latest = Sitting.objects.filter(user=user).order_by("-pk").values("pk")[:1]
    ongoing = Sitting.objects.filter(pk__in=latest, document=document, ended_at__range=(now - LONGEST_PAUSE, now))
    return bool(ongoing.update(ended_at=now))
