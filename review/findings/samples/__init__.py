"""Invented findings for the demo. One pattern explains most dismissals; another shows a criterion at work."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

import yaml
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from review.findings.core.reported import Reported, Status
from review.findings.models import Criterion, Effect, Finding, Import
from review.findings.queries import latest_version
from review.findings.services.contexts import writing
from review.findings.services.criteria import example_of
from review.findings.services.storing import store

REPOSITORY = "sample/hotel-bookings"
STATUSES: tuple[Status, ...] = ("dismissed", "accepted", "open")
OPEN_FOR_DAYS = 10


def load() -> None:
    script = yaml.safe_load((files(__name__) / "groups.yaml").read_bytes())
    now = timezone.now()
    with writing():
        if Finding.objects.filter(is_sample=True).exists():
            return
        chance = random.Random(0)
        reported: list[Reported] = []
        for group in script["groups"]:
            reported += _group(group, script, now, chance)
        stored = store(None, reported, is_sample=True)
        Import.objects.create(name=REPOSITORY, is_sample=True, created=len(stored.created))
        _publish(script["criterion"], now)


def remove(user: User | None) -> int:
    """Returns how many findings went. Imported findings stay, and so do the criteria that people wrote."""
    with writing():
        count, _ = Finding.objects.filter(is_sample=True).delete()
        Criterion.objects.filter(is_sample=True).delete()
        for record in Import.objects.filter(is_sample=True):
            audit.record(user, "sample_findings_removed", record, before=count)
            record.delete()
    return count


def _group(group: dict[str, Any], script: dict[str, Any], now: datetime, chance: random.Random) -> Iterator[Reported]:
    for status in STATUSES:
        count = group.get(status, 0)
        oldest, newest = (OPEN_FOR_DAYS, 0) if status == "open" else group["days"]
        cases = group.get(f"{status}_cases", group["cases"])
        for index in range(count):
            area, thing = chance.choice(script["areas"]), chance.choice(script["things"])
            words = {"area": area, "Area": area.title(), "thing": thing, "THING": thing.upper()}
            message, snippet = cases[index % len(cases)]
            yield Reported(
                repository=REPOSITORY,
                path=group["path"].format(**words),
                line=chance.randint(8, 240),
                category=group["category"],
                pattern=group["pattern"],
                message=message,
                snippet=snippet.format(**words),
                status=status,
                reason=group["reasons"][index % len(group["reasons"])] if status == "dismissed" else "",
                date=now - timedelta(days=oldest - (oldest - newest) * (index + chance.random()) / count),
                tool="Sample reviewer",
            )


def _publish(script: dict[str, Any], now: datetime) -> None:
    where = {"pattern": script["pattern"], "context": script["context"]}
    if latest_version(**where):
        return
    past = Finding.objects.filter(is_sample=True, pattern=script["pattern"])
    picked = [past.filter(status=status).earliest("found_at") for status in ("accepted", "dismissed")]
    Criterion.objects.create(
        **where,
        version=1,
        effect=Effect.NARROW,
        text=script["text"],
        examples=[example_of(finding) | {"report": finding.status == "accepted"} for finding in picked],
        published_at=now - timedelta(days=script["days_ago"]),
        is_sample=True,
    )
