from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from django.conf import settings
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Message, Problem
from review.findings.core.files import read_findings
from review.findings.core.matching import match
from review.findings.core.reported import NAME_LENGTH, UNSTORABLE, Malformed, Origin, Reported, storable
from review.findings.models import Finding, Import, Status
from review.findings.services import bulk
from review.findings.services.contexts import current_classifier, writing
from review.findings.services.triage import log_decisions

ALWAYS_REPLACED = ("line", "column", "message", "pattern", "fingerprint")
REPLACED_IF_GIVEN = ("category", "snippet", "tool")
PATHS_A_QUERY = 500


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass
class Outcome:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    notes: list[Message] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return {"created": self.created, "updated": self.updated, "unchanged": self.unchanged}

    @property
    def summary(self) -> Message:
        return Message(N_("Imported: %(created)s new, %(updated)s updated, %(unchanged)s unchanged."), self.counts)

    def as_json(self) -> dict[str, Any]:
        return {"findings": sum(self.counts.values()), **self.counts, "notes": [str(note) for note in self.notes]}


def import_file(user: User | None, file: Readable, name: str, origin: Origin) -> Outcome:
    """Stores all of the file's findings, or raises a Problem and stores none."""
    if len(origin.repository) > NAME_LENGTH or UNSTORABLE.search(origin.repository):
        raise Malformed("repository", f"Input should be plain text of at most {NAME_LENGTH} characters")
    batch = read_findings(_content(file, name), origin)
    with writing():
        outcome = store(user, batch.findings)
        record = Import.objects.create(user=user, name=storable(name), **outcome.counts)
        audit.record(user, "findings_imported", record, after=outcome.counts, note=record.name)
    outcome.notes[:0] = batch.notes
    return outcome


def _content(file: Readable, name: str) -> bytes:
    limit = settings.RESERVO.max_findings_mb
    data = file.read(limit * 2**20 + 1)
    if len(data) > limit * 2**20:
        raise Problem("too_large", N_("The file is over %(limit)s MB (RESERVO_MAX_FINDINGS_MB)."), limit=limit)
    # A review may end with no lines, but a tool that leaves its log empty has crashed.
    if not data.strip() and name.lower().endswith(".sarif"):
        raise Malformed("line 1", "The file is empty")
    return data


def store(user: User | None, reported: Sequence[Reported], *, is_sample: bool = False) -> Outcome:
    """Call this inside `writing()`."""
    by_file: dict[tuple[str, str], list[Reported]] = defaultdict(list)
    for each in reported:
        if each.date and timezone.is_naive(each.date):
            each.date = timezone.make_aware(each.date, timezone.get_default_timezone())
        by_file[each.repository, each.path].append(each)
    stored = _stored(list(by_file), is_sample)
    pairs, new = [], []
    for key, findings in by_file.items():
        matches = match(stored.get(key, []), findings)
        pairs += matches.pairs
        new += matches.new
    context_of, now = current_classifier(), timezone.now()
    bulk.insert(_created(each, context_of, now, is_sample) for each in new)
    updated = _update(user, pairs)
    outcome = Outcome(len(new), updated, len(pairs) - updated)
    if kept := sum(bool(old.decided_by_id and each.status and each.status != old.status) for old, each in pairs):
        note = N_("Decisions made here that differ from the file were kept: %(count)s.")
        outcome.notes.append(Message(note, {"count": kept}))
    return outcome


def _stored(files: list[tuple[str, str]], is_sample: bool) -> dict[tuple[str, str], list[Finding]]:
    stored: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    files.sort()
    for start in range(0, len(files), PATHS_A_QUERY):
        wanted = set(files[start : start + PATHS_A_QUERY])
        repositories, paths = map(set, zip(*wanted, strict=True))
        near = Finding.objects.filter(repository__in=repositories, path__in=paths, is_sample=is_sample)
        for finding in near.order_by("id"):
            if (key := (finding.repository, finding.path)) in wanted:
                stored[key].append(finding)
    return stored


def _created(reported: Reported, context_of: Callable[[str], str], now: datetime, is_sample: bool) -> Finding:
    return Finding(
        **{name: getattr(reported, name) for name in ("repository", "path", *ALWAYS_REPLACED, *REPLACED_IF_GIVEN)},
        context=context_of(reported.path),
        found_at=reported.date or now,
        file_date=reported.date,
        file_status=reported.status or Status.OPEN.value,
        status=reported.status or Status.OPEN.value,
        reason=reported.reason,
        is_sample=is_sample,
    )


def _update(user: User | None, pairs: list[tuple[Finding, Reported]]) -> int:
    changed, decisions = [], []
    for finding, reported in pairs:
        before = vars(finding).copy()
        _refresh(finding, reported)
        if vars(finding) != before:
            changed.append(finding)
        if finding.status != before["status"]:
            decisions.append((finding.pk, before["status"], finding.status, finding.reason))
    bulk.update(changed)
    log_decisions(user, decisions, imported=True)
    return len(changed)


def _refresh(finding: Finding, reported: Reported) -> None:
    if reported.date:
        finding.found_at = min(finding.found_at, reported.date)
        if finding.file_date and reported.date < finding.file_date:
            return
        finding.file_date = reported.date
    for name in ALWAYS_REPLACED:
        setattr(finding, name, getattr(reported, name))
    for name in REPLACED_IF_GIVEN:
        setattr(finding, name, getattr(reported, name) or getattr(finding, name))
    if reported.status:
        _take_status(finding, reported.status, reported.reason)


def _take_status(finding: Finding, status: str, reason: str) -> None:
    """A person's decision stands. What a person has reopened yields only to a decision that is new in the file."""
    is_news, finding.file_status = status != finding.file_status, status
    if finding.decided_by_id and not (finding.status == Status.OPEN and is_news):
        return
    if reason or status != finding.status:
        finding.reason = reason
    finding.status, finding.decided_by_id = status, None
