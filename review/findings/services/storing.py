"""Stores reported findings: those that are known are updated, and the others added."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, product
from typing import Any

from django.db.models import Max
from django.utils import timezone

from reservo_site.accounts.models import User
from review.findings.core.matching import match
from review.findings.core.reported import Reported, relative
from review.findings.models import Finding, Status
from review.findings.services import bulk
from review.findings.services.contexts import current_classifier
from review.findings.services.triage import log_decisions

ALWAYS_REPLACED = ("line", "column", "message", "pattern", "fingerprint")
REPLACED_IF_GIVEN = ("category", "snippet", "tool")
PATHS_A_QUERY = 500

Place = tuple[str, str]  # a repository and a path
Pair = tuple[Finding, Reported]


@dataclass
class Stored:
    created: list[int] = field(default_factory=list)
    matched: list[int] = field(default_factory=list)
    replaced: dict[int, dict[str, Any]] = field(default_factory=dict)  # by id, the values from before
    decisions_kept: int = 0  # people's decisions that the file disagrees with


def by_place(reported: Iterable[Reported]) -> dict[Place, list[Reported]]:
    places: dict[Place, list[Reported]] = defaultdict(list)
    for each in reported:
        places[each.repository, each.path].append(each)
    return places


def store(
    user: User | None, reported: Sequence[Reported], earlier_roots: Sequence[str] = (), *, is_sample: bool = False
) -> Stored:
    """Call this inside `writing()`, with all the findings of a place at once."""
    for each in reported:
        if each.date and timezone.is_naive(each.date):
            each.date = timezone.make_aware(each.date, timezone.get_default_timezone())
    pairs, new = _recognise(reported, earlier_roots, is_sample)

    context_of = current_classifier()
    now = timezone.now()
    last_id = Finding.objects.aggregate(last=Max("pk"))["last"] or 0
    bulk.insert(_created(each, context_of, now, is_sample) for each in new)
    return Stored(
        created=list(Finding.objects.filter(pk__gt=last_id).values_list("pk", flat=True)),
        matched=[finding.pk for finding, _ in pairs],
        replaced=_update(user, pairs, context_of),
        decisions_kept=sum(_is_overruled(*pair) for pair in pairs),
    )


def _recognise(
    reported: Sequence[Reported], earlier_roots: Sequence[str], is_sample: bool
) -> tuple[list[Pair], list[Reported]]:
    """The reported findings that are stored, each with its row, and those that are new."""
    groups = by_place(reported)
    searched = {place: _places_to_search(group[0], earlier_roots) for place, group in groups.items()}
    stored = _stored_at(set(chain.from_iterable(searched.values())), is_sample)
    pairs: list[Pair] = []
    new: list[Reported] = []
    for own_place, waiting in groups.items():
        for place in searched[own_place]:
            if place != own_place and place in groups:
                continue  # Those rows belong to other findings of this file.
            matches = match(stored[place], waiting)
            stored[place] = _unpaired(stored[place], matches.pairs)
            pairs += matches.pairs
            waiting = matches.new
        new += waiting
    return pairs, new


def _unpaired(findings: list[Finding], pairs: list[Pair]) -> list[Finding]:
    taken = {finding.pk for finding, _ in pairs}
    return [finding for finding in findings if finding.pk not in taken]


def _places_to_search(reported: Reported, earlier_roots: Sequence[str]) -> list[Place]:
    """Its place, and then where an import without this repository or root would have put it.

    `/ci/shop/pay.py`, sent with the root `/ci/shop` and the repository `acme/shop`, is looked for as `pay.py` and as
    `/ci/shop/pay.py`, both in `acme/shop` and among the findings that have no repository.
    """
    own_path = reported.own_path or reported.path
    repositories = [reported.repository, reported.own_repository]
    paths = [reported.path, own_path, *(relative(own_path, [root]) for root in earlier_roots)]
    return list(dict.fromkeys(product(repositories, paths)))


def _stored_at(places: set[Place], is_sample: bool) -> dict[Place, list[Finding]]:
    stored: dict[Place, list[Finding]] = defaultdict(list)
    ordered = sorted(places)
    for start in range(0, len(ordered), PATHS_A_QUERY):
        wanted = set(ordered[start : start + PATHS_A_QUERY])
        repositories = {repository for repository, _ in wanted}
        paths = {path for _, path in wanted}
        near = Finding.objects.filter(repository__in=repositories, path__in=paths, is_sample=is_sample)
        for finding in near.order_by("id"):
            if (place := (finding.repository, finding.path)) in wanted:
                stored[place].append(finding)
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


def _update(user: User | None, pairs: list[Pair], context_of: Callable[[str], str]) -> dict[int, dict[str, Any]]:
    """Returns, for each finding that changed, the values that were replaced."""
    replaced = {}
    changed = []
    decisions = []
    for finding, reported in pairs:
        before = vars(finding).copy()
        if finding.path != reported.path:
            finding.context = context_of(reported.path)
        finding.repository, finding.path = reported.repository, reported.path
        _refresh(finding, reported)
        if vars(finding) != before:
            changed.append(finding)
            replaced[finding.pk] = _differences(before, vars(finding))
        if finding.status != before["status"]:
            decisions.append((finding.pk, before["status"], finding.status, finding.reason))
    bulk.update(changed)
    log_decisions(user, decisions, imported=True)
    return replaced


def _differences(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """The earlier values that differ, fit for JSON."""
    differing = {}
    for name, value in before.items():
        if value != after[name]:
            differing[name] = value.isoformat() if isinstance(value, datetime) else value
    return differing


def _is_overruled(finding: Finding, reported: Reported) -> bool:
    return finding.decided_by_id is not None and reported.status not in {None, finding.status}


def _refresh(finding: Finding, reported: Reported) -> None:
    """Takes over what the file says. A file older than the stored one can only move the first date back."""
    if reported.date:
        finding.found_at = min(finding.found_at, reported.date)
        if finding.file_date and reported.date < finding.file_date:
            return
        finding.file_date = reported.date
    for name in ALWAYS_REPLACED:
        setattr(finding, name, getattr(reported, name))
    for name in REPLACED_IF_GIVEN:
        if value := getattr(reported, name):
            setattr(finding, name, value)
    if reported.status:
        _take_status(finding, reported.status, reported.reason)


def _take_status(finding: Finding, status: str, reason: str) -> None:
    """A person's decision stands. What a person has reopened yields only to a decision that is new in the file."""
    overrides_reopening = finding.status == Status.OPEN and status != finding.file_status
    finding.file_status = status
    if finding.decided_by_id and not overrides_reopening:
        return
    if reason or status != finding.status:
        finding.reason = reason
    finding.status, finding.decided_by_id = status, None
