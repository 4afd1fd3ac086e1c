"""Which runs to count. The page, the command, the API and the document list all name them in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode

from django.db.models import Q, QuerySet
from django.utils import timezone

from reservo_site.core.messages import N_, Problem
from review.models import Run, Status, Trigger, TypeVersion
from review.services.tuning import doctypes

YEARS = range(1970, 3000)
YES, NO = {"1", "true", "on"}, {"", "0", "false"}


class BadSelection(Problem):
    pass


@dataclass(frozen=True)
class Selection:
    """`since` and `until` are days in the site's time zone, and both are included."""

    type: str = ""
    version: int | None = None
    since: date | None = None
    until: date | None = None
    engine: str = ""
    model: str = ""
    reruns: bool = False

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> "Selection":
        """Raises a Problem that names what cannot be used."""
        text = {name: str(params.get(name) or "").strip().replace("\0", "�") for name in vars(cls())}
        if text["reruns"].lower() not in YES | NO:
            raise BadSelection("bad_reruns", N_("“%(text)s” is neither true nor false."), text=text["reruns"])
        since, until = _day(text["since"]), _day(text["until"])
        if since and until and until < since:
            template = N_("The dates end on %(until)s, before they start on %(since)s.")
            raise BadSelection("bad_dates", template, since=since, until=until)
        version = _version(text["type"], text["version"])
        return cls(text["type"], version, since, until, text["engine"], text["model"], text["reruns"].lower() in YES)

    def query(self, **more: object) -> str:
        params = vars(self) | {"reruns": int(self.reruns)} | more
        return urlencode({name: value for name, value in params.items() if value})

    def versions(self) -> QuerySet[TypeVersion]:
        versions = TypeVersion.objects.order_by("document_type", "number")
        versions = versions.filter(document_type__name=self.type) if self.type else versions
        return versions.filter(number=self.version) if self.version else versions

    def of_type(self, path: str = "") -> Q:
        """For any model with a `type_version`, or with a path to one."""
        return Q(**{f"{path}type_version__in": self.versions().order_by()}) if self.type else Q()

    def dated(self, column: str) -> Q:
        within = Q()
        if self.since:
            within &= Q((f"{column}__gte", midnight(self.since)))
        if self.until:
            within &= Q((f"{column}__lt", midnight(self.until + timedelta(days=1))))
        return within

    def by_engine(self, path: str = "") -> Q:
        wanted = {f"{path}engine": self.engine, f"{path}model": self.model}
        return Q(**{lookup: value for lookup, value in wanted.items() if value})

    def all_runs(self) -> QuerySet[Run]:
        """Also those that no rate counts: they cost money and they fail."""
        return Run.objects.filter(self.matching_runs(""))

    def matching_runs(self, path: str) -> Q:
        """Like `all_runs`, for a model with this path to a run."""
        chosen = self.of_type(path) & self.dated(f"{path}finished_at") & self.by_engine(path)
        return chosen & ~Q(**{f"{path}trigger": Trigger.REPLAY})

    def runs(self) -> QuerySet[Run]:
        """Those that the rates count."""
        runs = self.all_runs()
        return runs.exclude(outcome=Status.FAILED) if self.reruns else runs.filter(is_first=True)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_default_timezone())


def day_of(moment: datetime) -> date:
    return timezone.localdate(moment, timezone.get_default_timezone())


def _day(text: str) -> date | None:
    if not text:
        return None
    try:
        if (day := date.fromisoformat(text)).year in YEARS:
            return day
    except ValueError:
        pass
    template = N_("“%(text)s” is no date in the form YYYY-MM-DD, from 1970 to 2999.")
    raise BadSelection("bad_date", template, text=text[:60])


def _version(name: str, number: str) -> int | None:
    if name:
        doctypes.live_version(name)  # Raises a Problem if there is no such type.
    if not number:
        return None
    if not name:
        raise BadSelection("version_of_what", N_("Choose a document type to go with the version."))
    if not (number.isdecimal() and len(number) < 10):
        raise BadSelection("bad_version", N_("“%(text)s” is no version number."), text=number[:60])
    return doctypes.numbered(name, int(number)).number
