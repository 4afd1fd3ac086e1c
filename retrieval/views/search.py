from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.claude import connection
from retrieval import display, reports
from retrieval.forms import OptionsForm, SearchForm
from retrieval.models import Collection, UnansweredQuestion
from retrieval.search.documents.chunking import Chunk
from retrieval.search.index import Index
from retrieval.services import collections, questions, searching
from retrieval.services.indexes import index_of
from retrieval.views import ranking
from retrieval.views.frame import back, in_collection, link, page, report_errors, trial_context

SUGGESTIONS = 5


@requires(Ability.READ)
@require_GET
@in_collection
def search(request: UserRequest, collection: Collection) -> HttpResponse:
    form = SearchForm(request.GET, collection.options)
    context: dict[str, object] = {
        "form": form,
        "claude_is_on": connection.is_on(),
        "is_empty": not index_of(collection).chunks,
        "controls_are_open": any(field.errors for field in form.controls),
    }
    if form.is_valid():
        context |= trial_context(request, collection, form.options)
        context["controls_are_open"] = context["is_trial"]
        if form.cleaned_data["q"]:
            context |= _results(request, collection, form)
        else:
            context["suggestions"] = collection.saved.order_by("pk")[:SUGGESTIONS]
    return page(request, collection, "search", **ranking.status(collection), **context)


def _results(request: UserRequest, collection: Collection, form: SearchForm) -> dict[str, object]:
    query, retry = form.cleaned_data["q"], form.cleaned_data["retry"]
    asked = searching.Request(
        collection,
        query,
        form.options,
        retry,
        use_claude=connection.is_on() and form.cleaned_data["reformulator"] != "local",
        # Somebody who types a retry wants to see it, even if the first attempt passed the check.
        min_attempts=2 if retry else 1,
        is_trial=form.options != collection.options,
    )
    searched = searching.ask(asked, request.user, reuse=True)
    found, index = searched.search, searched.index
    key = questions.key_of(query)
    loops = display.shown_loops(index, found)
    given = {name: value for name, value in form.cleaned_data.items() if value != ""}
    return {
        "query": query,
        "key": key,
        "retry": retry,
        "search": found,
        "fallback": searched.fallback,
        "loops": [(loop, _right_chunk(collection, index, loop.search.query)) for loop in loops],
        "is_unanswered": collection.unanswered.filter(key=key, state=UnansweredQuestion.State.OPEN).exists(),
        "permalink": link("search", collection, **given),
    }


def _right_chunk(collection: Collection, index: Index, question: str) -> Chunk | None:
    saved = collection.saved.filter(key=questions.key_of(question)).first()
    return reports.right_chunk(index, saved) if saved else None


@requires(Ability.ADMINISTER)
@require_POST
@in_collection
def save_options(request: UserRequest, collection: Collection) -> HttpResponse:
    form = OptionsForm(request.POST, collection.options)
    if form.is_valid():
        collections.save_options(collection, form.options, request.user)
        messages.success(request, _("Saved the settings for %(name)s.") % {"name": collection.name})
    else:
        report_errors(request, form)
    return back(request, link("search", collection))
