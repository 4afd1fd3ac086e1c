"""Unanswered and saved questions, and pass rates."""

from dataclasses import asdict, replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from reservo_site import charts
from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Message, Problem
from reservo_site.core.periods import PERIODS
from retrieval import reports
from retrieval.forms import RANKINGS, OptionsForm, QuestionForm, SavedQuestionForm
from retrieval.models import Collection, UnansweredQuestion
from retrieval.search.index import Index
from retrieval.search.loop.retry import Loop
from retrieval.search.options import Options
from retrieval.services import cache, embedding, questions
from retrieval.services.indexes import index_of
from retrieval.views.frame import PAGE_SIZE, back, in_collection, link, page, report_errors, trial_context

State = UnansweredQuestion.State


@requires(Ability.READ)
@require_GET
@in_collection
def unanswered(request: UserRequest, collection: Collection) -> HttpResponse:
    wanted = request.GET.get("state", "")
    state = State(wanted) if wanted in State.values else State.OPEN
    searches = collection.searches.filter(question_key=OuterRef("key"), counts=True).values("question_key")
    times = Subquery(searches.annotate(times=Count("pk")).values("times"))
    rows = collection.unanswered.filter(state=state).annotate(times=times).order_by("-last_asked", "pk")
    shown = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    index = index_of(collection)
    options, _fallback = embedding.usable(collection.options, collection, index)
    loop = Loop(index, options, questions.learnt(collection))
    today = [(question, loop.run_in_parts(question.text)) for question in shown]
    return page(request, collection, "unanswered", page=shown, rows=today, state=state, states=State.choices)


@requires(Ability.REVIEW)
@require_POST
@in_collection
def mark_unhelpful(request: UserRequest, collection: Collection) -> HttpResponse:
    form = QuestionForm(request.POST)
    if form.is_valid():
        questions.mark_unhelpful(collection, form.cleaned_data["q"], request.user)
        messages.success(request, _("Added to the unanswered questions."))
    else:
        report_errors(request, form)
    return back(request, link("unanswered", collection))


@requires(Ability.REVIEW)
@require_POST
@in_collection
def set_state(request: UserRequest, collection: Collection, pk: int) -> HttpResponse:
    question = get_object_or_404(collection.unanswered, pk=pk)
    if (state := request.POST.get("state", "")) in State.values:
        questions.set_state(question, state, request.user)
        messages.success(request, _("The question is now under “%(state)s”.") % {"state": State(state).label})
    else:
        messages.error(request, _("A question is open, resolved or dismissed."))
    return back(request, link("unanswered", collection))


@requires(Ability.READ)
@require_GET
@in_collection
def saved(request: UserRequest, collection: Collection) -> HttpResponse:
    return _saved_page(request, collection, SavedQuestionForm())


def _saved_page(request: UserRequest, collection: Collection, new: SavedQuestionForm) -> HttpResponse:
    form = OptionsForm(request.GET, collection.options)
    index = index_of(collection)
    tried = form.options if form.is_valid() else collection.options
    compared, fallback = _compared(collection, index, tried)
    trials, scores = reports.run_saved(collection, index, compared)
    changed_first = sorted(trials, key=lambda trial: not trial.change)
    return page(
        request,
        collection,
        "saved",
        **trial_context(request, collection, tried),
        form=form,
        new=new,
        page=Paginator(changed_first, PAGE_SIZE).get_page(request.GET.get("page")),
        scores=[(score, RANKINGS[score.options.ranking]) for score in scores],
        is_compared=len(compared) > 1,
        fallback=fallback,
        search_url=link("search", collection, **asdict(tried), q=""),
        better=sum(trial.change > 0 for trial in trials),
        worse=sum(trial.change < 0 for trial in trials),
    )


def _compared(collection: Collection, index: Index, tried: Options) -> tuple[list[Options], Message | None]:
    """The saved options and the trial. Without a trial, the other ranking, if the collection has been embedded."""
    if tried == collection.options and cache.has_vectors(collection):
        [other] = RANKINGS.keys() - {tried.ranking}
        tried = replace(tried, ranking=other)
    saved, saved_fallback = embedding.usable(collection.options, collection, index)
    tried, tried_fallback = embedding.usable(tried, collection, index)
    return list(dict.fromkeys([saved, tried])), saved_fallback or tried_fallback


@requires(Ability.REVIEW)
@require_POST
@in_collection
def save_question(request: UserRequest, collection: Collection) -> HttpResponse:
    form = SavedQuestionForm(request.POST)
    if form.is_valid():
        try:
            question = questions.save(collection, form.cleaned_data["q"], form.cleaned_data["chunk_id"], request.user)
        except Problem as problem:
            form.add_error("chunk_id", problem.message.render(_))
        else:
            messages.success(request, _("Saved the question with %(id)s.") % {"id": question.chunk_id})
            return back(request, link("saved", collection))
    return _saved_page(request, collection, form)


@requires(Ability.REVIEW)
@require_POST
@in_collection
def forget_question(request: UserRequest, collection: Collection, pk: int) -> HttpResponse:
    questions.forget(get_object_or_404(collection.saved, pk=pk), request.user)
    messages.success(request, _("Removed the saved question."))
    return back(request, link("saved", collection))


@requires(Ability.READ)
@require_GET
@in_collection
def rates(request: UserRequest, collection: Collection) -> HttpResponse:
    wanted = request.GET.get("by")
    by = wanted if wanted in PERIODS else "day"
    found = reports.pass_rates(collection, by)
    chart = charts.rates_over_time(
        "search-rates",
        _("Searches that passed the check"),
        found.periods,
        {_("First attempt"): found.first, _("After retries"): found.after_retries},
        note=_("A question counts once a day for each person. A pass is a useful signal, not proof of an answer."),
    )
    totals = {"first": reports.total(found.first), "after_retries": reports.total(found.after_retries)}
    has_samples = collection.searches.filter(is_sample=True).exists()
    return page(request, collection, "rates", by=by, chart=chart, has_samples=has_samples, **totals)
