"""Fills the metrics' history from the revisions and sheets that a site already has."""

from decimal import Decimal
from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Subquery

CHUNK = 500
HOLDS = {
    *("not_payable", "duplicate", "account_changed", "other_customer"),
    *("bad_check_digits", "new_supplier", "over_limit", "review_all"),
}


def note_approvals(apps, schema_editor):  # type: ignore[no-untyped-def]
    Revision, Run, AutoApproval = (apps.get_model("review", name) for name in ("Revision", "Run", "AutoApproval"))
    earlier = Run.objects.filter(document=OuterRef("document"), finished_at__lte=OuterRef("approved_at"))
    automatic = Revision.objects.filter(approved_by=None).annotate(
        run=Subquery(earlier.order_by("-pk").values("pk")[:1]),
        spot_check=F("document__spot_check"),
        status=F("document__status"),
        latest=F("document__revision"),
    )
    last_id = 0
    while revisions := list(automatic.filter(pk__gt=last_id).order_by("pk")[:CHUNK]):
        approvals = [AutoApproval(**_approval(Revision, revision)) for revision in revisions if revision.run]
        AutoApproval.objects.bulk_create(approvals, ignore_conflicts=True)
        last_id = revisions[-1].pk


def _approval(Revision: Any, revision: Any) -> dict[str, Any]:
    approved, wrong_fields = revision.record["fields"], []
    if revision.latest and revision.latest > revision.number:
        now = Revision.objects.get(document=revision.document_id, number=revision.latest).record["fields"]
        wrong_fields = sorted(name for name in now if name in approved and now[name] != approved[name])
    found_wrong_by = ""
    if revision.spot_check == "wrong":
        found_wrong_by = "spot_check"
    elif wrong_fields or revision.status == "rejected":
        found_wrong_by = "reopening"
    grounds = revision.record.get("grounds", {})
    wrong = {name: grounds[name] for name in wrong_fields if name in grounds}
    wrong |= {name: ["absent"] for name in wrong_fields if name in revision.record["absent"]}
    return {
        "run_id": revision.run,
        "grounds": _written(grounds),
        "spot_checked": revision.spot_check in {"confirmed", "wrong"},
        "found_wrong_by": found_wrong_by,
        "wrong_values": _written(wrong),
    }


def _written(grounds: dict[str, list[str]]) -> str:
    return "".join(f"{field}:{ground} " for field, own in grounds.items() for ground in own or ["none"])


def note_holds(apps, schema_editor):  # type: ignore[no-untyped-def]
    """Only those that still stand: a hold that was cleared has left no trace."""
    Sheet, Hold = apps.get_model("review", "Sheet"), apps.get_model("review", "Hold")
    columns = ("pk", "checked_json", "document__uploaded_at", "document__particulars__total", "document__currency")
    checked = Sheet.objects.filter(checked_json__isnull=False).order_by("pk").values_list(*columns)
    last_id = 0
    while sheets := list(checked.filter(pk__gt=last_id)[:CHUNK]):
        holds = []
        for pk, result, at, total, currency in sheets:
            amount = round(Decimal(total), 3) if total and 0 < Decimal(total) < 10**12 - 1 else None
            rules = {error.get("rule") or error["code"] for error in (result or {}).get("errors", ())} & HOLDS
            holds += [Hold(document_id=pk, rule=rule, raised_at=at, amount=amount, currency=currency) for rule in rules]
        Hold.objects.bulk_create(holds)
        last_id = sheets[-1][0]


class Migration(migrations.Migration):
    dependencies = [("review", "0012_history")]
    operations = [
        migrations.RunPython(note_approvals, migrations.RunPython.noop),
        migrations.RunPython(note_holds, migrations.RunPython.noop),
    ]
