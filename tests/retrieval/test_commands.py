import io
import json

import pytest
from django.core.management import CommandError, call_command

from retrieval.models import Collection
from tests.support.claude_server import error

VAGUE = "What is Reservo's cancellation policy?"
HIT = {"chunk_id", "doc_id", "heading", "text", "score", "cross_reference"}


def run(*arguments, collection="handbook"):
    output = io.StringIO()
    call_command(*map(str, arguments), "--collection", collection, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def lines(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).splitlines()]


def test_search_prints_the_documented_shape(collection):
    [search] = lines("search", VAGUE, "-k", 2)
    assert (search["query"], search["outcome"], len(search["results"])) == (VAGUE, "passed", 2)
    assert set(search["results"][0]) == HIT
    assert [attempt["verdict"] for attempt in search["attempts"]] == ["cross_reference", "content"]
    assert "Attempt 1: " + VAGUE + " -> cross_reference (cancellation-policy-003)" in run("search", VAGUE)


def test_flags_override_the_collections_settings(collection):
    Collection.objects.update(k=1, max_attempts=1)
    [saved] = lines("search", VAGUE)
    [flagged] = lines("search", VAGUE, "--max-attempts", 2, "--retry-query", "vegan")
    assert (saved["outcome"], len(saved["results"])) == ("exhausted", 1)
    assert flagged["results"][0]["doc_id"] == "catering-policy"


def test_a_file_of_queries_gives_a_line_each_and_logs_nothing(collection, folder):
    queries = folder({"q.jsonl": '{"_id": "a", "text": "vegan"}\n{"_id": "b", "text": ""}'}) / "q.jsonl"
    assert [(line["_id"], line["outcome"]) for line in lines("search", "--queries", queries)] == [
        ("a", "passed"),
        ("b", "exhausted"),
    ]
    assert not collection.searches.exists()


def test_chunks_are_results_without_a_score(collection):
    chunks = {chunk["chunk_id"]: chunk for chunk in lines("chunks")}
    assert set(chunks["cancellation-policy-003"]) == HIT - {"score"}
    assert [chunks[f"cancellation-policy-00{n}"]["cross_reference"] for n in range(4)] == [False, False, False, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search"], "either a QUERY"),
        (["search", " "], "empty"),
        (["search", "a", "-k", "0"], "at least 1"),
        (["search", "x" * 21], "21 characters; the limit is 20"),
        (["search", "a", "--retry-query", "x" * 21], "the limit is 20"),
        (["search", "--queries", "nowhere.jsonl"], "Cannot open nowhere.jsonl"),
        (["index", "nowhere"], "no file or folder nowhere"),
    ],
)
def test_bad_input_names_its_cause(collection, configure, arguments, cause):
    configure(max_query_characters=20)
    with pytest.raises(CommandError, match=cause):
        run(*arguments)


def test_an_unknown_collection_lists_the_known_ones(collection):
    with pytest.raises(CommandError, match="There are: handbook"):
        run("chunks", collection="handbok")


def test_index_does_the_rest_before_it_fails(prepared, folder):
    with pytest.raises(CommandError, match="could not be read: 1"):
        run("index", folder({"a.pdf": b"%PDF-1.7", "b.md": "Bananas."}))
    assert [chunk["text"] for chunk in lines("chunks")] == ["Bananas."]


def test_an_empty_collection_can_be_searched(prepared, folder):
    run("index", folder({}))
    assert (lines("chunks"), lines("search", "anything")[0]["results"]) == ([], [])


def test_a_fallback_from_claude_is_in_the_output(collection, claude_on):
    claude_on.script(error(401))
    [search] = lines("search", VAGUE)
    assert (search["outcome"], "ANTHROPIC_API_KEY" in search["notice"]) == ("passed", True)


@pytest.mark.parametrize(
    ("arguments", "files", "note"),
    [
        (["index", "."], {}, "holds no documents"),
        (["index", "."], {"corpus.jsonl": '{"_id": "a", "text": "x"}', "b.md": "Bananas."}, "only that was read"),
        (["search", "--queries", "q.jsonl"], {"q.jsonl": "\n"}, "q.jsonl holds no queries"),
    ],
)
def test_input_that_gives_less_than_expected_is_remarked_on(collection, folder, arguments, files, note):
    *command, path = arguments
    notes = io.StringIO()
    call_command(*command, str(folder(files) / path), "--collection", "handbook", stdout=io.StringIO(), stderr=notes)
    assert note in notes.getvalue()


def test_a_file_of_questions_has_limits(collection, tmp_path, configure, monkeypatch):
    file = tmp_path / "questions.jsonl"
    arguments = ("search", "--queries", file, "--collection", "handbook")
    file.write_text('{"_id": 1, "text": "a"}\n{"_id": 2, "text": "b"}')
    monkeypatch.setattr("retrieval.management.commands.search.MAX_QUERIES", 1)
    with pytest.raises(CommandError, match="holds 2 queries; the limit is 1"):
        call_command(*arguments)
    configure(max_file_mb=1)
    file.write_text(" " * 2**21)
    with pytest.raises(CommandError, match="limit of 1 MB"):
        call_command(*arguments)
