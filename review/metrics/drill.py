"""From a number on the metrics page to the documents that it counts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reservo_site.core.messages import N_, Problem
from review.extraction.errors import FIXABLE
from review.extraction.looks import MISREADINGS, Step
from review.metrics import counting, names, people
from review.metrics.questions import approvals, holds
from review.metrics.questions.suppliers import UNKNOWN
from review.metrics.selection import BadSelection, Selection
from review.models import Attempt, AttemptError, Document, FoundBy, Run, SpotCheck, Status, Supplier, Trigger
from review.queries.selection import is_id

LONGEST_PARAMETER = 120
PASSED, APPROVED = Q(passed_last=True), Q(approval__isnull=False)
OUTCOMES = {
    "": Q(),
    "passed": PASSED,
    "at_once": Q(passed_first=True),
    "rescued": Q(passed_first=False, passed_last=True),
    "review": Q(passed_last=False, outcome=Status.NEEDS_REVIEW),
    "input": Q(passed_last=False, outcome=Status.NEEDS_INPUT),
    "approved": APPROVED,
    "approved_at_once": APPROVED & Q(passed_first=True),
    "approved_after_retry": APPROVED & Q(passed_first=False),
    "held": PASSED & ~APPROVED,
    "with_retries": Q(attempt_count__gt=1),
}
_WAS_RETRIED = Q(attempt__lt=F("run__attempt_count"))
_NEXT_ATTEMPT = Attempt.objects.filter(run=OuterRef("run"), number=OuterRef("attempt") + 1)
_LOOKED_AGAIN = Q(Exists(_NEXT_ATTEMPT.exclude(step__in=["", Step.FEEDBACK.value])))
# For errors. It says what `tallies.causes_of` says.
CAUSED_A_RETRY = _WAS_RETRIED & (Q(type__in=sorted(FIXABLE)) | (Q(type__in=sorted(MISREADINGS)) & _LOOKED_AGAIN))
ATTEMPTS: dict[str, Q] = {
    "first": Q(attempt=1),
    "last": Q(attempt=F("run__attempt_count")),
    "retried": CAUSED_A_RETRY,
    "retried_with": _WAS_RETRIED,
    "any": Q(),
}
# What `show` can be.
SHOWN = {
    "": N_("Documents with a finished run"),
    "passed": N_("Passed, at once or after retries"),
    "approved": N_("Approved without a person"),
    "first": N_("Failed at the first attempt"),
    "last": N_("Still failing after retries"),
    "with_retries": N_("Retried"),
    "retried": N_("Retried"),
    "retried_with": N_("Retried"),
    "fixed": N_("Fixed by a retry"),
    "took_step": N_("Retried"),
    "rescued_by": N_("Rescued by a retry"),
    "any": N_("With an error in any attempt"),
    "absent": N_("Answered as absent"),
    "run_again": N_("Failed, and were run again"),
    "passed_again": N_("Failed, and passed when they were run again"),
    "api_failure": N_("With a run that failed"),
    "unanswered": N_("Left to a person because Claude gave no answer"),
    "failed_now": N_("Failed documents now"),
    "reviewed": N_("Approved by a person"),
    "corrected": N_("Corrected by a reviewer"),
    "spot_checked": N_("Spot-checked"),
    "wrong": N_("Found wrong by a spot check"),
    "reopened": N_("Approved automatically, then reopened and corrected"),
    "wrong_value": N_("Found wrong by a spot check"),
    "hold": N_("Held"),
    **{f"hold_{end}": N_("Held") for end in holds.ENDS},
}


@dataclass(frozen=True)
class Asked:
    """The parameters of a link, beside its selection. `on_field` and `error_type` narrow what is about errors."""

    show: str = ""
    on_field: str = ""
    error_type: str = ""
    # Depending on `show`: an error's "code:rule", a retry's "engine:step", a ground, a hold's cause or a version's id.
    about: str = ""
    of_supplier: str = ""
    # Only errors from this id on count.
    from_error: str = ""

    @classmethod
    def parse(cls, params: Mapping[str, Any]) -> "Asked":
        texts = {name: str(params.get(name) or "").replace("\0", "�")[:LONGEST_PARAMETER] for name in vars(cls())}
        asked = cls(**texts)
        ids = [asked.of_supplier, asked.from_error]
        if asked.show.endswith("_again"):
            ids.append(asked.about)
        for text in ids:
            if text and not is_id(text):
                raise _unknown(text)
        if asked.show not in SHOWN and asked.show not in OUTCOMES:
            raise _unknown(asked.show)
        if asked.error_type and asked.error_type not in names.ERROR_TYPES:
            raise _unknown(asked.error_type)
        return asked


def _unknown(name: str) -> BadSelection:
    return BadSelection("bad_link", N_("The metrics count nothing called “%(name)s”."), name=name[:60])


def link(selection: Selection, show: str = "", field: str = "", error_type: str = "", **more: object) -> str:
    """`more` are the other attributes of `Asked`."""
    return f"/documents/?{selection.query(runs=1, show=show, on_field=field, error_type=error_type, **more)}"


def documents_for(params: Mapping[str, Any]) -> tuple[QuerySet[Document], str]:
    """The documents that a `link` stands for, and their description. Unusable parameters give none, and the cause."""
    try:
        selection, asked = Selection.parse(params), Asked.parse(params)
    except Problem as problem:
        return Document.objects.none(), problem.message.render(_)
    words = [*_describe_asked(selection, asked), *_describe_selection(selection)]
    if asked.show in OF_DOCUMENTS:
        ids = OF_DOCUMENTS[asked.show](selection, asked)
    else:
        runs = _runs(selection, asked).filter(_of_supplier(asked))
        ids = runs.values("document")
        if selection.reruns or asked.show in {"api_failure", "unanswered"}:  # A document may have several of these.
            count = runs.count()
            words.append(ngettext("%(count)s run", "%(count)s runs", count) % {"count": count})
    return Document.objects.filter(pk__in=ids), " · ".join(words)


def _of_supplier(asked: Asked) -> Q:
    if not asked.of_supplier:
        return Q()
    if int(asked.of_supplier) == UNKNOWN:
        return Q(document__particulars__supplier__isnull=True)
    return Q(document__particulars__supplier=int(asked.of_supplier))


def _runs(selection: Selection, asked: Asked) -> QuerySet[Run]:
    runs = selection.runs()
    if asked.show in OUTCOMES:
        return runs.filter(OUTCOMES[asked.show])
    if asked.show in ATTEMPTS:
        return runs.filter(_with_error(ATTEMPTS[asked.show], asked))
    if asked.show == "fixed":
        # For a field, only what caused a retry can be fixed by it. For an error type, any error before a retry.
        earlier = ATTEMPTS["retried" if asked.on_field else "retried_with"]
        unusable = Attempt.objects.filter(run=OuterRef("pk"), number=OuterRef("attempt_count"), usable=False)
        return runs.filter(_with_error(earlier, asked), ~_with_error(ATTEMPTS["last"], asked), ~Exists(unusable))
    if asked.show == "took_step":
        return runs.filter(Exists(_retries(asked)))
    if asked.show == "rescued_by":
        return runs.filter(OUTCOMES["rescued"], Exists(_retries(asked).filter(number=OuterRef("attempt_count"))))
    if asked.show == "absent":
        types = {version.pk: version.doc_type for version in selection.versions()}
        return counting.with_absence(selection, types, asked.on_field).filter(flag="1")
    if asked.show == "unanswered":
        return selection.all_runs().exclude(unanswered_code="")
    return counting.failed_runs(selection)


def _with_error(when: Q, asked: Asked) -> Q:
    """For runs."""
    about = {name: value for name, value in [("field", asked.on_field), ("type", asked.error_type)] if value}
    errors = AttemptError.objects.filter(when, **about)
    if asked.about:
        code, _colon, rule = asked.about.partition(":")
        errors = errors.filter(code=code, rule=rule, pk__gte=int(asked.from_error or 0))
    return Q(pk__in=errors.values("run"))


def _retries(asked: Asked) -> QuerySet[Attempt]:
    """Those of the outer run. An attempt from before steps were kept was told its errors, by the run's engine."""
    engine, _colon, step = asked.about.partition(":")
    steps = [step, ""] if step == Step.FEEDBACK else [step]
    by_engine = Q(engine=engine) | Q(engine="", run__engine=engine)
    return Attempt.objects.filter(by_engine, run=OuterRef("pk"), number__gt=1, step__in=steps)


def _run_again(selection: Selection, asked: Asked) -> QuerySet[Any, Any]:
    """The documents that `second_runs` counts."""
    error = Asked(on_field=asked.on_field)
    failing = _with_error(ATTEMPTS["first" if asked.on_field else "last"], error)
    firsts = replace(selection, reruns=False).runs().filter(failing)
    later = Run.objects.filter(is_first=False).exclude(outcome=Status.FAILED).exclude(trigger=Trigger.REPLAY)
    newer = later.filter(document=OuterRef("document"), pk__gt=OuterRef("pk"))
    latest = later.filter(~Exists(newer), document__in=firsts.values("document"))
    if asked.about:
        latest = latest.filter(type_version=int(asked.about))
    if asked.show == "passed_again":
        latest = latest.filter(~failing)
    if asked.show == "passed_again" and asked.on_field:
        everything = Selection(reruns=True)
        types = {version.pk: version.doc_type for version in everything.versions()}
        with_value = counting.with_absence(everything, types, asked.on_field).filter(flag="0", pk=OuterRef("pk"))
        unusable = Attempt.objects.filter(run=OuterRef("pk"), number=1, usable=False)
        latest = latest.filter(Exists(with_value), ~Exists(unusable))
    return latest.values("document")


def _corrected(selection: Selection, asked: Asked) -> QuerySet[Any, Any]:
    return people.corrections(selection).filter(Q(field=asked.on_field) if asked.on_field else Q()).values("document")


def _found_wrong(by: FoundBy, selection: Selection, asked: Asked) -> QuerySet[Any, Any]:
    of_ground = Q(wrong_values__contains=f":{asked.about} ") if asked.about else Q()
    return approvals.automatic(selection).filter(of_ground, found_wrong_by=by).values("run__document")


def _held(end: Q, selection: Selection, asked: Asked) -> QuerySet[Any, Any]:
    chosen = holds.raised(selection).filter(rule=asked.about) if asked.about else holds.one_a_document(selection)
    return chosen.filter(end).values("document")


OF_DOCUMENTS: dict[str, Callable[[Selection, Asked], QuerySet[Any, Any]]] = {
    "failed_now": lambda selection, asked: people.failed_now(selection).values("pk"),
    "reviewed": lambda selection, asked: people.approved_by_people(selection).values("pk"),
    "corrected": _corrected,
    "spot_checked": lambda selection, asked: people.spot_checked(selection).values("pk"),
    "wrong": lambda selection, asked: people.spot_checked(selection).filter(spot_check=SpotCheck.WRONG).values("pk"),
    "wrong_value": partial(_found_wrong, FoundBy.SPOT_CHECK),
    "reopened": partial(_found_wrong, FoundBy.REOPENING),
    "run_again": _run_again,
    "passed_again": _run_again,
    "hold": partial(_held, Q()),
    **{f"hold_{name}": partial(_held, end) for name, end in holds.ENDS.items()},
}


def _describe_asked(selection: Selection, asked: Asked) -> Iterator[str]:
    outcomes = names.STAGES | names.ENDS
    yield str(outcomes[asked.show]) if asked.show in outcomes else _(SHOWN[asked.show])
    yield from map(str, _about(asked))
    if asked.on_field:
        titles = names.field_titles(version.doc_type for version in selection.versions())
        yield _("field %(name)s") % {"name": titles.get(asked.on_field, asked.on_field)}
    if asked.error_type:
        yield _("error type %(name)s") % {"name": str(names.ERROR_TYPES[asked.error_type]).lower()}
    if asked.show == "first" and asked.about:
        yield _("one kind of error")
    if asked.of_supplier:
        yield str(Supplier.objects.filter(pk=int(asked.of_supplier)).first() or _("No known supplier"))


def _about(asked: Asked) -> list[object]:
    """The words for `about`, where it names a hold, a retry or a ground."""
    if asked.show.startswith("hold"):
        cause, end = names.HOLDS.get(asked.about), names.HOLD_ENDS.get(asked.show.removeprefix("hold_"))
        return [words for words in (cause, end) if words]
    if asked.show in {"took_step", "rescued_by"}:
        engine, _colon, step = asked.about.partition(":")
        return [names.STEPS.get(step, step), names.ENGINES.get(engine, engine)]
    if asked.show in {"wrong_value", "reopened"} and asked.about:
        return [names.GROUNDS.get(asked.about, asked.about)]
    return []


def _describe_selection(selection: Selection) -> Iterator[str]:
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
    yield from filter(None, [selection.engine, selection.model])
    if selection.reruns:
        yield _("with reruns")
