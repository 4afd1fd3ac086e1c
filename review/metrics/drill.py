"""From a number on the metrics page to the documents that it counts."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from reservo_site.core.messages import N_, Problem
from review.extraction.errors import FIXABLE
from review.metrics import counting, names, people
from review.metrics.selection import BadSelection, Selection
from review.models import AttemptError, Document, Run, SpotCheck, Status

# What `show` can be. `on_field` and `error_type` narrow those that are about errors.
SHOWN = {
    "": N_("Documents with a finished run"),
    "passed": N_("Passed, at once or after retries"),
    "first": N_("Failed at the first attempt"),
    "last": N_("Still failing after retries"),
    "retried": N_("Retried"),
    "any": N_("With an error in any attempt"),
    "absent": N_("Answered as absent"),
    "corrected": N_("Corrected by a reviewer"),
    "wrong": N_("Found wrong by a spot check"),
    "api_failure": N_("With a run that failed"),
}
OUTCOMES = {
    "passed": Q(passed_last=True),
    "at_once": Q(passed_first=True),
    "rescued": Q(passed_first=False, passed_last=True),
    "review": Q(passed_last=False, outcome=Status.NEEDS_REVIEW),
    "input": Q(passed_last=False, outcome=Status.NEEDS_INPUT),
}
ATTEMPTS = {
    "first": Q(attempt=1),
    "last": Q(attempt=F("run__attempt_count")),
    "retried": Q(attempt__lt=F("run__attempt_count"), type__in=sorted(FIXABLE)),
    "any": Q(),
}


def link(selection: Selection, show: str = "", field: str = "", error_type: str = "") -> str:
    return f"/documents/?{selection.query(runs=1, show=show, on_field=field, error_type=error_type)}"


def documents_for(params: Mapping[str, Any]) -> tuple[QuerySet[Document], str]:
    """The documents that a `link` stands for, and their description. Unusable parameters give none, and the cause."""
    show, field, error_type = (
        str(params.get(name) or "").replace("\0", "�")[:60] for name in ("show", "on_field", "error_type")
    )
    try:
        selection = Selection.parse(params)
        for name, known in (show, [*SHOWN, *OUTCOMES]), (error_type, ["", *names.ERROR_TYPES]):
            if name not in known:
                raise BadSelection("bad_link", N_("The metrics count nothing called “%(name)s”."), name=name)
    except Problem as problem:
        return Document.objects.none(), problem.message.render(_)
    documents = Document.objects.filter(pk__in=_ids(selection, show, field, error_type))
    return documents, " · ".join(_description(selection, show, field, error_type))


def _ids(selection: Selection, show: str, field: str, error_type: str) -> QuerySet[Any, Any]:
    if show == "wrong":
        return people.spot_checked(selection).filter(spot_check=SpotCheck.WRONG).values("pk")
    if show == "corrected":
        return people.corrections(selection).filter(Q(field=field) if field else Q()).values("document")
    return _runs(selection, show, field, error_type).values("document")


def _runs(selection: Selection, show: str, field: str, error_type: str) -> QuerySet[Run]:
    if show == "api_failure":
        return counting.failed_runs(selection)
    if show == "absent":
        types = {version.pk: version.doc_type for version in selection.versions()}
        return counting.with_absence(selection, types, field).filter(flag="1")
    if show in ATTEMPTS:
        about = {name: value for name, value in [("field", field), ("type", error_type)] if value}
        return selection.runs().filter(pk__in=AttemptError.objects.filter(ATTEMPTS[show], **about).values("run"))
    return selection.runs().filter(OUTCOMES.get(show, Q()))


def _description(selection: Selection, show: str, field: str, error_type: str) -> Iterator[str]:
    yield str(names.STAGES[show]) if show in names.STAGES else _(SHOWN[show])
    if field:
        yield _("field %(name)s") % {"name": field}
    if error_type:
        yield _("error type %(name)s") % {"name": str(names.ERROR_TYPES[error_type]).lower()}
    if selection.type:
        yield f"{selection.type} v{selection.version}" if selection.version else selection.type
    if selection.since and selection.since == selection.until:
        yield str(selection.since)
    elif selection.since and selection.until:
        yield _("%(since)s to %(until)s") % {"since": selection.since, "until": selection.until}
    elif selection.since:
        yield _("since %(day)s") % {"day": selection.since}
    elif selection.until:
        yield _("until %(day)s") % {"day": selection.until}
    yield from filter(None, [selection.engine, selection.model, selection.reruns and _("with reruns")])
