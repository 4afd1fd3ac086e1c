"""Records for the metrics what follows a run: automatic approvals, their corrections, holds and reviewers' time."""

from datetime import timedelta
from decimal import Decimal

from reservo_site import clock
from reservo_site.accounts.models import User
from review.extraction.errors import ErrorType
from review.extraction.results import Result
from review.models import AutoApproval, Document, FoundBy, Hold, Sitting, SpotCheck, traces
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
    approved, result = revision.record["fields"], document.sheet.result
    now = result.values if result and not is_rejected else {}
    changed = [name for name in now if name in approved and now[name] != approved[name]]
    grounds = revision.record.get("grounds", {})
    wrong = {name: grounds[name] for name in changed if name in grounds}
    wrong |= {name: [traces.ABSENT] for name in changed if name in revision.record["absent"]}
    approval.wrong_values = traces.write_grounds(wrong)
    if is_rejected or changed or _has_another_type(document, revision.record["doc_type"]):
        approval.found_wrong_by = FoundBy.SPOT_CHECK if is_spot_check else FoundBy.REOPENING
    else:
        approval.found_wrong_by = FoundBy.NOBODY
    approval.spot_checked = approval.spot_checked or is_spot_check
    approval.save()


def _has_another_type(document: Document, name: str) -> bool:
    return bool(document.type_version and document.type_version.doc_type.name != name)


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
