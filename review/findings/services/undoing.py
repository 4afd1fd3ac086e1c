"""Undoes an import, without losing what people or later imports have done since."""

import time
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.findings.models import Finding, Import, ImportStep
from review.findings.services import bulk
from review.findings.services.contexts import PAUSE_SECONDS, current_classifier, writing
from review.findings.services.triage import log_decisions

DECISION = ("status", "reason", "decided_by_id")


@dataclass
class Undone:
    removed: int = 0
    restored: int = 0
    kept: int = 0  # decided by a person, or reported again by a later import


def undo(user: User, record: Import) -> Undone:
    with writing():
        if not record.steps.exists():
            raise Problem("not_undoable", N_("This import is undone already, or too old to be undone."))
        _stop(record)
    return _undo_steps(user, record)


def undo_interrupted(record: Import) -> None:
    """Does nothing to an import that has been finished."""
    with writing():
        is_unfinished = _stop(record)
    if is_unfinished:
        _undo_steps(None, record)


def undo_abandoned() -> None:
    """Undoes the imports whose process has died."""
    for record in Import.objects.filter(lease_until__lt=timezone.now()):
        undo_interrupted(record)


def _stop(record: Import) -> bool:
    """Keeps an unfinished import from storing further steps. Returns whether it was unfinished."""
    return bool(Import.objects.filter(pk=record.pk, lease_until__isnull=False).update(was_interrupted=True))


def _undo_steps(user: User | None, record: Import) -> Undone:
    undone = Undone()
    for number, pk in enumerate(list(record.steps.values_list("pk", flat=True))):
        if number:
            time.sleep(PAUSE_SECONDS)
        with writing():
            if step := ImportStep.objects.filter(pk=pk).first():
                _undo_step(user, step, undone)
    with writing():
        if Import.objects.filter(pk=record.pk, undone_at=None).update(undone_at=timezone.now(), lease_until=None):
            audit.record(user, "findings_import_undone", record, after=vars(undone), note=record.name)
    return undone


def _undo_step(user: User | None, step: ImportStep, undone: Undone) -> None:
    created = set(step.created)
    replaced = {int(pk): values for pk, values in step.replaced.items()}
    touched = len(created) + len(replaced)
    for later in ImportStep.objects.filter(record__gt=step.record_id).order_by("pk").iterator():
        _hand_over(later, created, replaced)

    undecided = [pk for pk, finding in Finding.objects.in_bulk(created).items() if finding.decided_by_id is None]
    bulk.delete(undecided)
    restored = _restore(user, replaced)
    step.delete()
    undone.removed += len(undecided)
    undone.restored += restored
    undone.kept += touched - len(undecided) - restored


def _hand_over(later: ImportStep, created: set[int], replaced: dict[int, dict[str, Any]]) -> None:
    """Findings that a later import reported again become that import's, so that undoing both undoes everything."""
    shared = (created | replaced.keys()) & set(later.matched)
    for pk in shared:
        if pk in created:
            created.remove(pk)
            later.created.append(pk)
            later.replaced.pop(str(pk), None)
        else:
            later.replaced[str(pk)] = later.replaced.get(str(pk), {}) | replaced.pop(pk)
    if shared:
        later.save()


def _restore(user: User | None, replaced: dict[int, dict[str, Any]]) -> int:
    fields: dict[str, Any] = {field.attname: field for field in Finding._meta.fields}
    context_of = current_classifier()
    findings = Finding.objects.in_bulk(replaced)
    decisions = []
    for pk, finding in findings.items():
        status = finding.status
        left_alone = DECISION if finding.decided_by_id else ()
        for name, value in replaced[pk].items():
            if name not in left_alone:
                setattr(finding, name, fields[name].to_python(value))
        finding.context = context_of(finding.path)
        if finding.status != status:
            decisions.append((pk, status, finding.status, finding.reason))
    bulk.update(findings.values())
    log_decisions(user, decisions, imported=True)
    return len(findings)
