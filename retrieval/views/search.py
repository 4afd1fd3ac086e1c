from dataclasses import asdict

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
from retrieval.services import collections, questions, searching
from retrieval.services.indexes import index_of
from retrieval.views.frame import back, in_collection, link, page, report_errors

SUGGESTIONS = 5


@requires(Ability.READ)
@require_GET
@in_collection
def search(request: UserRequest, collection: Collection) -> HttpResponse:
    form = SearchForm(request.GET, collection.options)
    context: dict[str, object] = {"form": form, "claude_is_on": connection.is_on(), "index": index_of(collection)}
    if form.is_valid():
        context |= {"options": asdict(form.options), "is_trial": form.options != collection.options}
        if form.cleaned_data["q"]:
            context |= _results(request, collection, form)
        else:
            context["suggestions"] = collection.saved.order_by("pk")[:SUGGESTIONS]
    return page(request, collection, "search", **context)


def _results(request: UserRequest, collection: Collection, form: SearchForm) -> dict[str, object]:
    query, retry, index = form.cleaned_data["q"], form.cleaned_data["retry"], index_of(collection)
    use_claude = connection.is_on() and form.cleaned_data["reformulator"] != "local"
    # Somebody who types a retry wants to see it, even if the first attempt passed the check.
    asked = searching.Request(collection, query, form.options, retry, use_claude, min_attempts=2 if retry else 1)
    found = searching.ask(asked, request.user, reuse=True)
    key = questions.key_of(query)
    saved = collection.saved.filter(key=key).first()
    given = {name: value for name, value in form.cleaned_data.items() if value != ""}
    hits = {hit.chunk_id: hit for attempt in found.attempts for hit in attempt.results}
    return {
        "query": query,
        "search": found,
        "attempts": display.shown_attempts(index, found),
        "cited": [hits[chunk_id] for chunk_id in found.conclusion.citations],
        "right_chunk": reports.right_chunk(index, saved) if saved else None,
        "is_unanswered": collection.unanswered.filter(key=key, state=UnansweredQuestion.State.OPEN).exists(),
        "permalink": link("search", collection, **given),
    }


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
