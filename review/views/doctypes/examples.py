"""A type's examples: adding them, what the type reads from them, and the page on which values are pointed at."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_POST, require_safe

from reservo_site.accounts.roles import UserRequest
from reservo_site.claude import connection
from reservo_site.core.messages import Problem
from reservo_site.core.rates import Rate
from reservo_site.limits import limits
from review.models import TypeExample
from review.services.pipeline import files, pages
from review.services.tuning import building, drafts, examples
from review.services.tuning.drafts import Working
from review.services.tuning.examples import Tested
from review.views.doctypes import example_viewer
from review.views.doctypes.example_forms import PickForm
from review.views.doctypes.frame import page, refusals_shown, said, type_page
from review.views.document.files import image_response


@type_page
def overview(request: UserRequest, working: Working) -> HttpResponse:
    if "title" in request.POST:
        with refusals_shown(request):
            building.add_title(working.name, request.user, request.POST["title"])
        return redirect("doctypes:examples", working.name)
    if request.method == "POST":
        return after_upload(request, working.name)
    stored = list(examples.of(working.name))
    tested = examples.tested(working.doc_type, stored)
    is_recognised = all(each.is_recognised for each in tested) or not working.doc_type.fields
    context = {
        "tested": tested,
        "rows": list(zip(working.doc_type.asked_fields, _by_field(tested), strict=False)),
        "right": _share_right(tested),
        "proposed_title": "" if is_recognised else building.proposed_title(working.doc_type, stored),
        "has_room": len(tested) < building.MAX_EXAMPLES,
        "claude_is_on": connection.is_on(working.name),
        "lacks_descriptions": any(not field.description for field in working.doc_type.asked_fields),
    }
    return page(request, working, "examples", 200, **context)


def _share_right(tested: list[Tested]) -> Rate:
    """Of the marked values, those that the type reads rightly."""
    states = [read.state for each in tested for read in each.reads if read.mark]
    return Rate(states.count("right"), len(states))


def _by_field(tested: list[Tested]) -> list[tuple[examples.Read, ...]]:
    return list(zip(*(each.reads for each in tested), strict=True))


def after_upload(request: UserRequest, name: str) -> HttpResponse:
    """Adds the request's files. For a type that has no fields yet, the next step is to point at values."""
    added = []
    for file in request.FILES.getlist("files"):
        try:
            data = file.read(limits().file_mb * 2**20 + 1)
            added.append(building.add_example(name, request.user, data, file.name or ""))
        except Problem as problem:
            messages.error(request, f"{files.shown_name(file.name or '')}: {said(problem)}")
    working = drafts.find(name)
    if added and working and not working.doc_type.fields:
        return redirect(added[0])
    return redirect("doctypes:examples", name)


@require_POST
@type_page
def describe(request: UserRequest, working: Working) -> HttpResponse:
    with refusals_shown(request):
        count = building.describe(working.name, request.user)
        text = ngettext(
            "Claude drafted %(count)s description. Read it before you publish.",
            "Claude drafted %(count)s descriptions. Read them before you publish.",
            count,
        )
        messages.success(request, text % {"count": count})
    return redirect("doctypes:examples", working.name)


def _stored(working: Working, number: int) -> TypeExample:
    return get_object_or_404(TypeExample, type_name=working.name, pk=number)


@require_POST
@type_page
def remove(request: UserRequest, working: Working, number: int) -> HttpResponse:
    examples.remove(_stored(working, number), request.user)
    return redirect("doctypes:examples", working.name)


@type_page
@require_safe
def image(request: UserRequest, working: Working, number: int, position: int) -> HttpResponse:
    stored = _stored(working, number)
    shown = example_viewer.page_of(stored, position)
    if not shown or not shown.has_image:
        raise Http404
    return image_response(stored.file, shown, pages.WIDTHS[0])


@type_page
def example(request: UserRequest, working: Working, number: int) -> HttpResponse:
    """With htmx, a click on the page gets only the proposal, and a mark only the panel beside the page."""
    stored = _stored(working, number)
    source = examples.opened(stored).source.assuming(working.doc_type.date_order)
    context: dict[str, Any] = {"example": stored}
    if request.method == "POST":
        context |= _marked(request, working, stored, PickForm.sent(request.POST, source, working.doc_type))
        was_refused = context.get("error") or context.get("pick")
        if not request.htmx and not was_refused:
            return redirect(request.get_full_path())
        working = drafts.find(working.name) or working
    else:
        try:
            context["pick"] = PickForm.proposed(request.GET, source, working.doc_type)
        except Problem as problem:
            context["error"] = said(problem)
        if request.htmx:
            return page(request, working, "parts/pick", 200, **context)
    tested = examples.tested(working.doc_type, list(examples.of(working.name)))
    context |= _panel(stored, tested)
    if request.htmx:
        return page(request, working, "parts/marks", 200, **context)
    context |= example_viewer.shown(stored, source, request.GET)
    return page(request, working, "example", 400 if request.POST else 200, **context)


def _marked(request: UserRequest, working: Working, stored: TypeExample, form: PickForm | None) -> dict[str, Any]:
    """What is left to show: a refusal, and the form that it is about."""
    post, user = request.POST, request.user
    try:
        if form:
            if not form.is_valid():
                return {"pick": form}
            form.save(stored, user)
        elif "absent" in post:
            building.mark_absent(stored, user, post["absent"])
        elif "unmark" in post:
            building.unmark(stored, user, post["unmark"])
        elif "remove_field" in post:
            building.remove_field(stored, user, post["remove_field"])
        elif "confirm" in post:
            building.confirm(stored, user, post["confirm"].split())
        else:
            return {"error": gettext("Click a value on the page first.")}
    except Problem as problem:
        return {"error": said(problem), "pick": form}
    return {}


def _panel(stored: TypeExample, tested: list[Tested]) -> dict[str, Any]:
    """For each field, what is read here and in the other examples."""
    rows, unconfirmed = [], []
    for reads in _by_field(tested):
        for read in reads:
            if read.stored != stored:
                continue
            rows.append(_panel_row(read, reads))
            if read.state == "unconfirmed":
                unconfirmed.append(read.stamp)
    all_examples = [each.stored for each in tested]
    later = [example for example in all_examples if example.pk > stored.pk]
    return {
        "rows": rows,
        "unconfirmed": " ".join(unconfirmed),
        "all_examples": all_examples,
        "next_example": later[0] if later else None,
    }


def _panel_row(own: examples.Read, of_field: tuple[examples.Read, ...]) -> dict[str, Any]:
    spans = own.mark.spans if own.mark and own.mark.spans else own.spans
    return {
        "read": own,
        "others": [read for read in of_field if read is not own],
        "spans": " ".join(f"{start}-{end}" for start, end in spans),
        "points": building.takes_pointing(own.field),
    }
