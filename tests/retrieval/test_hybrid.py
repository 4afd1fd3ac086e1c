"""Hybrid ranking through the commands, the pages and the worker, with a tiny model."""

import io
import json
import shutil
from datetime import timedelta

import huggingface_hub
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from reservo_site.core.reading import Upload
from retrieval.models import Collection, IndexJob
from retrieval.search.meaning import vectors
from retrieval.services import collections, embedding, indexes, questions, updating
from retrieval.services.indexing import index_path, index_uploads
from tests.retrieval.tiny_model import FILLERS

pytestmark = pytest.mark.usefixtures("prepared")
FILES = {
    "a.md": "The lift is slow. A dog may stay. Stairs are near.",
    "b.md": "Your spouse is invited to the party.",
    "c.md": "Lunch is served at one.",
    "d.md": FILLERS,
}


@pytest.fixture(autouse=True)
def model(configure, tiny_model, monkeypatch, settings):
    configure(embedding_model=str(tiny_model))
    monkeypatch.setattr(embedding, "AT_ONCE", 0)
    shutil.rmtree(settings.RESERVO.home / "cache" / "vectors", ignore_errors=True)


@pytest.fixture
def hybrid(folder):
    run("index", folder(FILES), "--ranking", "hybrid")
    return Collection.objects.get()


@pytest.fixture
def workers(django_capture_on_commit_callbacks):
    """Does what a worker would, after the first call for it was lost."""

    def work():
        with django_capture_on_commit_callbacks(execute=True):
            updating.wake_forgotten()

    return work


def run(*arguments, stderr=None):
    out = io.StringIO()
    call_command(*arguments, "--collection", "c", "--json", stdout=out, stderr=stderr or io.StringIO())
    return json.loads(out.getvalue())


def top(question):
    search = run("search", question)
    return search["outcome"], search["results"] and search["results"][0]["doc_id"]


def test_meaning_finds_what_keywords_cannot_and_still_knows_what_is_missing(folder):
    run("index", folder(FILES))
    assert top("puppy") == ("exhausted", [])
    run("index", folder(FILES), "--ranking", "hybrid")
    assert top("puppy") == ("passed", "a")
    search = run("search", "bike")
    assert ([attempt["verdict"] for attempt in search["attempts"]], len(search["results"])) == (["off_topic"], 3)
    run("index", folder(FILES), "--ranking", "keywords")
    assert top("puppy") == ("exhausted", [])


def test_an_off_topic_question_is_retried_in_the_collections_own_words(folder):
    run("index", folder(FILES | {"c.md": f"Lunch is served at one. {FILLERS}"}), "--ranking", "hybrid")
    attempts = run("search", "Is a meal served?")["attempts"]
    assert [(each["query"], each["verdict"]) for each in attempts[1:]] == [("Is a lunch served?", "content")]


def test_only_changed_chunks_are_embedded_again(hybrid, folder, monkeypatch):
    embedded = []
    monkeypatch.setattr(vectors, "passages_of", lambda chunk: embedded.append(chunk.text) or [chunk.text])
    run("index", folder({"c.md": "A car is at hand."}))
    assert (embedded, top("automobile")) == (["A car is at hand."], ("passed", "c"))
    assert not IndexJob.objects.exists()


def test_without_the_model_keywords_work_and_nothing_is_downloaded(hybrid, folder, configure, monkeypatch):
    def refuse(name):
        asked.append(name)
        raise OSError("No route")

    asked, stderr = [], io.StringIO()
    monkeypatch.setattr(huggingface_hub, "model_info", refuse)
    configure(embedding_model="acme/not-here")
    indexes._indexes.clear()
    assert run("search", "lunch", stderr=stderr)["results"][0]["doc_id"] == "c"
    assert "not on this machine" in stderr.getvalue()
    with pytest.raises(CommandError, match="not on this machine"):
        run("index", folder({"e.md": "Figs."}))
    assert (asked, top("figs")) == ([], ("passed", "e"))
    with pytest.raises(CommandError, match="could not be downloaded from Hugging Face: No route"):
        run("index", folder(FILES), "--ranking", "hybrid")


def test_the_button_has_a_worker_embed_and_the_page_explains_the_hit(folder, client_for, admin, workers):
    index_path("c", folder(FILES))
    client = client_for(admin)
    assert "Rank by meaning too" in client.get("/playground/").text
    client.post("/playground/ranking/", {"collection": "c", "ranking": "hybrid"})
    waiting = client.get("/playground/", {"q": "lunch"}).text
    assert "<progress" in waiting and "served at one" in waiting
    workers()
    assert client.get("/playground/ranking/progress/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    page = client.get("/playground/", {"q": "puppy"}).text
    assert "1.00 for meaning" in page and "puppy ≈ dog" in page
    assert '<span class="answering">A <mark>dog</mark> may stay.</span>' in page


def test_a_failed_job_says_why_and_can_be_tried_again(
    folder, client_for, admin, configure, tmp_path, tiny_model, workers
):
    configure(embedding_model=str(tmp_path / "model"))
    index_path("c", folder(FILES))
    collections.set_ranking(Collection.objects.get(), "hybrid", admin)
    workers()
    assert "holds no embedding model" in client_for(admin).get("/playground/").text
    shutil.copytree(tiny_model, tmp_path / "model")
    collections.set_ranking(Collection.objects.get(), "hybrid", admin)
    workers()
    assert top("puppy") == ("passed", "a")


def test_a_job_is_left_to_its_worker_until_the_lease_runs_out(hybrid, admin, workers):
    index_uploads("c", [Upload("e.md", b"A car.")], admin)
    for seconds, remains in ((60, True), (-1, False)):
        IndexJob.objects.update(lease_until=timezone.now() + timedelta(seconds=seconds))
        workers()
        assert IndexJob.objects.exists() is remains
    assert top("automobile") == ("passed", "e")


def test_a_change_made_during_the_job_is_embedded_too(hybrid, admin, workers, monkeypatch):
    embed = embedding.embed

    def interrupted(*arguments):
        monkeypatch.setattr(embedding, "embed", embed)
        index_uploads("c", [Upload("f.md", b"A bike.")], admin)
        embed(*arguments)

    monkeypatch.setattr(embedding, "embed", interrupted)
    index_uploads("c", [Upload("e.md", b"A car.")], admin)
    workers()
    assert (top("automobile"), IndexJob.objects.count()) == (("passed", "e"), 0)


def test_a_search_embeds_a_few_new_chunks_itself(hybrid, admin, monkeypatch):
    monkeypatch.setattr(embedding, "AT_ONCE", 1)
    index_uploads("c", [Upload("e.md", b"A car.")], admin)
    assert top("automobile") == ("passed", "e")


def test_saved_questions_compare_the_two_rankings(hybrid, client_for, admin):
    questions.save(hybrid, "puppy", "a-000", admin)
    scores = client_for(admin).get("/playground/saved/").context["scores"]
    assert {score.options.ranking: score.final.count for score, _ in scores} == {"hybrid": 1, "keywords": 0}


def test_a_saved_chunk_answers_a_question_that_means_the_same(hybrid, admin):
    questions.save(hybrid, "Is my automobile safe?", "c-000", admin)
    assert top("Somewhere for the car?") == ("passed", "c")


def test_deleting_a_collection_deletes_its_vectors(hybrid, settings):
    files = settings.RESERVO.home / "cache" / "vectors"
    assert list(files.glob(f"{hybrid.pk}-*"))
    pk = hybrid.pk
    collections.delete(hybrid, None)
    assert not list(files.glob(f"{pk}-*"))
