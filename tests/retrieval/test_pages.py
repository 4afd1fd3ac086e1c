import io
import re
import zipfile
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.claude import choices
from reservo_site.core.rates import Rate
from reservo_site.core.reading import Upload
from retrieval import reports, samples
from retrieval.models import Collection
from retrieval.search.options import Options
from retrieval.services import searching
from retrieval.services.indexing import index_path, index_uploads
from tests.support.claude_server import message

VAGUE = "What is Reservo's cancellation policy?"
PAGES = [
    "",
    "documents/",
    "documents/pointers/",
    "documents/broken/",
    "unanswered/",
    "saved/",
    "rates/",
    "collections/",
]


@pytest.fixture
def client(client_for, admin):
    return client_for(admin)


def get(client, path="", **parameters):
    response = client.get(f"/playground/{path}", parameters)
    assert response.status_code == 200
    return response


def post(client, path, **fields):
    return client.post(f"/playground/{path}", {"collection": "handbook", **fields}, follow=True)


@pytest.mark.parametrize("path", PAGES)
def test_every_page_opens_with_no_collection_an_empty_one_and_the_demo(client_for, analyst, folder, path):
    client = client_for(analyst)
    assert "Ask an admin to make a collection" in get(client, path).text
    index_path("empty", folder({}))
    get(client, path, q="anything")
    samples.load()
    assert "handbook" in get(client, path, collection="handbook").text


def test_attempts_show_changed_words_matches_scores_and_reasons(client, collection):
    page = get(client, q=VAGUE).text
    for shown in ("<mark>cancellation</mark>", "<ins>", "<del>policy</del>", "Margin over the second hit"):
        assert shown in page
    for shown in ("It only sends the reader elsewhere.", "Retried: the top hit is only a pointer.", "not proof"):
        assert shown in page


def test_the_link_holds_every_setting_and_gives_the_same_search(client, collection):
    first = get(client, q=VAGUE, retry="vegan", k=1)
    Collection.objects.update(k1=0.2)
    again = client.get(first.context["permalink"])
    assert again.context["search"].as_json() == first.context["search"].as_json()
    assert first.context["loops"][0][0].attempts[0].margin > 0


def test_a_typed_retry_runs_even_after_a_pass(client, collection):
    assert get(client, q="vegan", retry="camera").context["search"].results[0].doc_id == "privacy-policy"


@pytest.mark.parametrize(
    "bad", [{"k": "0"}, {"k1": "nan"}, {"b": "2"}, {"min_refs": "x"}, {"q": "a\0"}, {"q": "x" * 10_001}]
)
def test_bad_input_is_explained_and_not_searched(client, collection, bad):
    response = get(client, **{"q": "vegan"} | bad)
    assert list(response.context["form"].errors) == list(bad)
    assert 'role="alert"' in response.text
    assert not collection.searches.exists()


def test_documents_text_stays_text(client, admin):
    text = b"# <i onclick=x>T\n## <script>h</script>\nZebra <script>1</script> ![p](http://x/y.png) [l](javascript:2)"
    index_uploads("<b>c", [Upload("<u>.md", text)], admin)
    for page in (get(client, q="zebra <script>").text, get(client, "documents/chunks/", doc="<u>").text):
        assert "Zebra" in page
        assert not [tag for tag in ("<script>", "<i on", "<u>", "<b>", 'src="http', 'href="java') if tag in page]


def test_an_admin_saves_settings_for_the_collection(client, collection):
    post(client, "settings/", k=5, b=0)
    assert len(get(client, q="booking").context["search"].results) == 5
    assert audit.trail(collection).last().after == asdict(Options(k=5, b=0))


def test_roles(client_for, analyst, reviewer, demo):
    for_admins = ["settings/", "collections/", "collections/delete/", f"documents/{demo.documents.first().pk}/remove/"]
    for_reviewers = ["unanswered/add/", "saved/add/", f"unanswered/{demo.unanswered.first().pk}/"]
    for_reviewers.append(f"saved/{demo.saved.first().pk}/remove/")
    assert {post(client_for(analyst), path).status_code for path in for_admins + for_reviewers} == {403}
    assert {post(client_for(reviewer), path).status_code for path in for_admins} == {403}
    assert {post(client_for(reviewer), path).status_code for path in for_reviewers} == {200}


def test_an_exhausted_search_is_listed_once_and_saving_its_chunk_resolves_it(client, collection):
    for question in ("Can I smoke?", "can i  SMOKE", "vegan"):
        get(client, q=question)
    [(question, _)] = get(client, "unanswered/").context["rows"]
    assert (question.text, question.cause) == ("Can I smoke?", "no_match")
    post(client, "saved/add/", q=question.text, chunk_id="guest-policy-000")
    get(client, q=question.text)
    assert collection.unanswered.get().state == "resolved"


@pytest.mark.parametrize(("state", "after"), [("resolved", "open"), ("dismissed", "dismissed")])
def test_asking_in_vain_again_reopens_only_a_resolved_question(client, client_for, reviewer, collection, state, after):
    get(client, q="xylophone")
    post(client, f"unanswered/{collection.unanswered.get().pk}/", state=state)
    get(client_for(reviewer), q="xylophone")
    assert collection.unanswered.get().state == after


def test_a_passing_search_can_be_marked_unhelpful_and_next_stays_on_the_site(client, collection):
    response = post(client, "unanswered/add/", q="vegan", next="//example.com/")
    assert collection.unanswered.get().cause == "unhelpful"
    assert response.redirect_chain == [("/playground/unanswered/?collection=handbook", 302)]


def test_an_unknown_chunk_is_refused_and_the_question_stays_in_the_form(client, collection):
    page = post(client, "saved/add/", q="My long question", chunk_id="nope-000").text
    assert ("no chunk “nope-000”" in page, "My long question" in page, collection.saved.count()) == (True, True, 0)


def test_the_saved_set_compares_settings(client, collection):
    post(client, "saved/add/", q=VAGUE, chunk_id="cancellation-policy-000")
    post(client, "saved/add/", q="vegan", chunk_id="catering-policy-000")
    context = get(client, "saved/", max_attempts=1).context
    assert [score.final for score, _ in context["scores"]] == [Rate(2, 2), Rate(1, 2)]
    assert (context["better"], context["worse"]) == (0, 1)


def test_a_saved_question_follows_its_chunk_when_ids_move(client, folder):
    index_path("handbook", folder({"a.md": "## Pets\nDogs are welcome."}))
    post(client, "saved/add/", q="dogs", chunk_id="a-000")
    index_path("handbook", folder({"a.md": "## Hours\nWe open at nine.\n## Pets\nSmall dogs may come."}))
    assert get(client, "saved/").context["page"][0].chunk.chunk_id == "a-001"
    index_path("handbook", folder({"a.md": "## Hours\nWe open at nine."}))
    assert "its chunk is gone" in get(client, "saved/").text


def test_rates_count_a_question_once_a_day_in_the_sites_zone_with_gaps(collection, settings):
    settings.TIME_ZONE = "America/Los_Angeles"
    day = timezone.localdate() - timedelta(days=2)
    evening = datetime.combine(day + timedelta(days=1), datetime.min.time(), UTC) + timedelta(hours=3)
    for query, retry in ((VAGUE, ""), (VAGUE, "xylophone"), ("vegan", ""), ("xylophone", "")):
        request = searching.Request(collection, query, collection.options, retry)
        searching.log(request, searching.run(request).search, None, evening)
    rates = reports.pass_rates(collection, "day")
    assert rates.periods[0] == day
    assert (rates.first, rates.after_retries[0]) == ([Rate(1, 3), Rate(0, 0), Rate(0, 0)], Rate(2, 3))


def test_claudes_answer_is_shown_and_a_reload_costs_no_call(client, collection, claude_on):
    call = {"type": "tool_use", "id": "c", "name": "search_docs", "input": {"query": "pro tier cancel hours"}}
    claude_on.script(message(call, stop_reason="tool_use"), message("Four hours [cancellation-policy-001]."))
    for _ in range(2):
        assert "Four hours" in get(client, q=VAGUE).text
    assert "Four hours" not in get(client, q=VAGUE, reformulator="local").text
    assert len(claude_on.requests) == 2


def test_another_model_is_asked_again(client, admin, collection, claude_on):
    claude_on.script(message("Yes [catering-policy-000]."), message("Gladly [catering-policy-000]."))
    assert "Yes [" in get(client, q="vegan").text
    choices.save(admin, replace(choices.current(), model="another-model"))
    assert "Gladly [" in get(client, q="vegan").text


def test_uploads_are_indexed_and_bad_ones_named(client):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("x/b.md", "Bananas.")
    files = {
        "a.md": b"Apples.",
        "b.zip": archive.getvalue(),
        "c.jsonl": b'{"_id": "c", "text": "Figs"}',
        "d.pdf": b"%PDF-1",
        "e.jsonl": b"{}",
    }
    response = post(client, "collections/", files=[SimpleUploadedFile(*file) for file in files.items()])
    assert "<li>d.pdf: " in response.text and "<li>e.jsonl, line 1: " in response.text
    assert [document.doc_id for document in get(client, "documents/").context["page"]] == ["a", "b", "c"]


def test_a_removed_document_and_a_deleted_collection_are_gone(client, collection):
    get(client, q="vegan")
    post(client, f"documents/{collection.documents.get(doc_id='catering-policy').pk}/remove/")
    assert get(client, q="vegan").context["search"].results == []
    post(client, "collections/delete/")
    assert client.get("/playground/", {"collection": "handbook"}).status_code == 404


def test_pointers_and_broken_references_are_listed(client, collection):
    assert "cancellation-policy-003" in get(client, "documents/pointers/").text
    rows = get(client, "documents/broken/").context["rows"]
    assert [row.reference.label for _, row in rows] == ["community-rates-policy", "Annex B"]


@pytest.mark.parametrize("path", PAGES)
def test_query_counts_do_not_grow(client, demo, admin, path):
    def count():
        get(client, path)
        with CaptureQueriesContext(connection) as queries:
            get(client, path)
        return len(queries)

    before = count()
    index_uploads("handbook", [Upload(f"{n}.md", b"See [x](gone.md).") for n in range(5)], admin)
    for n in range(5):
        get(client, q=f"xylophone{n}")
        post(client, "saved/add/", q=f"question {n}", chunk_id=f"{n}-000")
    assert count() == before


def test_an_off_topic_search_says_so_shows_the_nearest_passages_and_is_listed(client, collection):
    page = get(client, q="Do members get a gym subsidy or a pension?").text
    assert "probably has no answer. These are the nearest passages." in page
    assert ("Passed" in page, page.count('<article class="hit')) == (False, 3)
    assert collection.unanswered.get().cause == "off_topic"


def test_a_trial_leaves_no_trace_and_keeps_the_typed_retry(client, collection):
    tried = get(client, q=VAGUE, max_attempts=1)
    assert tried.context["search"].outcome == "exhausted"
    assert (collection.searches.count(), collection.unanswered.count()) == (0, 0)
    retry = {"retry": "vegan", "retry_of": VAGUE, "k": 1}
    assert get(client, q=VAGUE, **retry).context["search"].attempts[1].query == "vegan"
    assert len(get(client, q="camera", **retry).context["search"].attempts) == 1


def test_a_saved_chunk_answers_its_question_but_no_comparison(client, client_for, reviewer, collection):
    get(client, q="Can I smoke?")
    post(client, "saved/add/", q="Can I smoke?", chunk_id="guest-policy-000")
    again = get(client_for(reviewer), q="May we smoke")
    assert (again.context["search"].results[0].chunk_id, "Saved answer" in again.text) == ("guest-policy-000", True)
    get(client_for(reviewer), q="Can I smoke?")
    assert collection.unanswered.get().state == "resolved"
    assert get(client, q="Can I smoke?", k1=1).context["search"].results == []
    assert get(client, "saved/").context["scores"][0][0].among_hits == Rate(0, 1)


def test_the_demos_saved_question_still_shows_its_pointer_and_its_retry(client, demo):
    attempts = get(client, q=VAGUE).context["search"].attempts
    assert [attempt.verdict for attempt in attempts] == ["cross_reference", "content"]


def test_where_claude_finds_no_answer_the_question_is_unanswered(client, collection, claude_on):
    claude_on.script(message("NO_ANSWER"))
    for _ in range(2):
        page = get(client, q="vegan").text
        assert "Passed" not in page and "Claude found no answer" in page
    assert (collection.unanswered.get().cause, collection.searches.get().passed_first) == ("no_answer", False)
    assert len(claude_on.requests) == 1


def test_each_part_is_shown_and_claude_answers_each(client, collection, claude_on):
    claude_on.script(message("Yes [catering-policy-000]."), message("Soon [privacy-policy-001]."))
    for _ in range(2):
        page = get(client, q="Can I order a vegan lunch? When are camera recordings erased?").text
        assert page.index("Part 1") < page.index("Yes [") < page.index("Part 2") < page.index("Soon [")
    assert len(claude_on.requests) == 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Doors open. **Zebras graze.** Bye.", '<strong><span class="answering"><mark>Zebras</mark> graze.</span>'),
        ("- Doors open\n- Zebras graze\n- Bye", '<li><span class="answering"><mark>Zebras</mark> graze</span></li>'),
        ("| A | B |\n|-|-|\n| Zebras | graze |\n| x | y |", '<td><span class="answering">graze</span></td>'),
    ],
)
def test_the_answering_sentence_is_highlighted(client, admin, text, shown):
    index_uploads("c", [Upload("a.md", text.encode())], admin)
    page = get(client, q="zebras").text
    assert shown in page
    assert not re.search(r'"answering">(?:Doors| ?Bye|x)', page)
