import subprocess
import sys

import pytest

from retrieval import samples
from retrieval.search import search_with_retry
from retrieval.search.loop.attempts import Conclusion, Proposal

VAGUE = "What is Reservo's cancellation policy?"


class Scripted:
    def __init__(self, *queries):
        self.queries = list(queries)

    def propose(self, attempts):
        return Proposal(self.queries.pop(0), None)

    def conclude(self, attempts):
        return Conclusion()


def tops(search):
    return [(attempt.verdict, attempt.results and attempt.results[0].chunk_id) for attempt in search.attempts]


def test_a_pointer_is_retried_to_a_cancellation_window(handbook):
    search = search_with_retry(handbook, VAGUE)
    assert tops(search) == [("cross_reference", "cancellation-policy-003"), ("content", "cancellation-policy-000")]
    assert "24 hours before" in search.results[0].text
    assert search.outcome == "passed"


@pytest.mark.parametrize(
    ("question", "chunk_id"),
    [
        ("How many hours in advance is a pro tier cancellation free of charge?", "cancellation-policy-001"),
        ("What fee applies if a member does not show up for a booking?", "no-show-policy-001"),
    ],
)
def test_a_precise_question_needs_no_retry(handbook, question, chunk_id):
    assert tops(search_with_retry(handbook, question)) == [("content", chunk_id)]


def test_the_users_query_is_the_only_retry_and_only_when_needed(handbook):
    assert tops(search_with_retry(handbook, VAGUE, "pro tier cancel hours"))[1] == (
        "content",
        "cancellation-policy-001",
    )
    failed = search_with_retry(handbook, VAGUE, "xylophone", max_attempts=5)
    assert [attempt.query for attempt in failed.attempts] == [VAGUE, "xylophone"]
    assert (failed.outcome, failed.results[0].chunk_id) == ("exhausted", "cancellation-policy-003")
    assert len(search_with_retry(handbook, "vegan lunch", "xylophone").attempts) == 1


def test_a_query_is_never_repeated_even_in_other_words(handbook):
    search = search_with_retry(handbook, VAGUE, "POLICIES for cancelling, Reservo")
    assert (len(search.attempts), search.outcome) == (1, "exhausted")
    assert "same terms" in str(search.stop_reason)


@pytest.mark.parametrize("cap", [1, 2, 3])
def test_the_cap_holds(handbook, cap):
    search = search_with_retry(handbook, VAGUE, max_attempts=cap, reformulator=Scripted("aaa", "bbb", "ccc"))
    assert (len(search.attempts), search.outcome) == (cap, "exhausted")


def test_an_exhausted_search_returns_the_last_hits_not_the_highest(handbook):
    search = search_with_retry(handbook, "breakages breakages breakages", reformulator=Scripted("spills", "aaa"))
    assert search.results[0].heading == "Spills"
    assert search.results[0].score < search.attempts[0].results[0].score


def test_the_retry_follows_a_link_to_its_section(handbook):
    assert search_with_retry(handbook, "Is there Wi-Fi for visitors?").results[0].heading == "Internet"


def test_the_retry_follows_a_spanish_reference_to_an_annex(index_of):
    index = index_of(
        {
            "contrato.md": "# Contrato\n## Objeto\nEl alquiler de una sala.\n## Penalizaciones\nVéase el Anexo II.",
            "anexo-i.md": "# Anexo I\nLa sala tiene diez plazas.",
            "anexo-ii.md": "# Anexo II\nCada día de retraso cuesta 50 euros.",
        }
    )
    assert tops(search_with_retry(index, "¿Qué penalizaciones hay?")) == [
        ("cross_reference", "contrato-001"),
        ("content", "anexo-ii-000"),
    ]


def test_a_chain_of_pointers_is_followed_and_a_circle_ends(index_of):
    files = {"a.md": "## Zebras\nSee [next](b.md).", "b.md": "See [next](c.md).", "c.md": "They graze at dawn."}
    assert search_with_retry(index_of(files), "zebras").results[0].doc_id == "c"
    assert search_with_retry(index_of(files | {"c.md": "See [next](a.md)."}), "zebras").outcome == "exhausted"


def test_a_link_to_a_renamed_file_is_followed_and_still_listed_as_broken(index_of):
    index = index_of({"a.md": "## Zebras\nSee [this](animal-rules.md).", "general-animal-rules.md": "None may enter."})
    assert search_with_retry(index, "zebras").results[0].doc_id == "general-animal-rules"
    assert [row.reference.target for row in index.survey(2).broken] == ["animal-rules.md"]


def test_a_broken_pointer_is_exhausted_and_not_replaced_by_something_unrelated(handbook):
    search = search_with_retry(handbook, "Where can I park?")
    assert (search.outcome, search.results[0].heading) == ("exhausted", "Parking")


def test_a_misspelt_word_is_corrected(handbook):
    search = search_with_retry(handbook, "projetcors")
    assert [attempt.query for attempt in search.attempts] == ["projetcors", "projectors"]
    assert search.results[0].doc_id == "equipment-policy"


def test_a_missing_hyphen_is_restored(handbook):
    search = search_with_retry(handbook, "wifi")
    assert (search.attempts[1].query, search.results[0].heading) == ("wi-fi", "Internet")


def test_an_address_that_the_question_asks_for_is_not_traded_for_a_lesser_match(index_of):
    text = "## Privacy contact\nWrite to privacy@example.com.\n## Privacy\nWe store contact details for a year."
    search = search_with_retry(index_of({"a.md": text}), "Who do I contact about privacy?")
    assert (search.outcome, search.results[0].chunk_id) == ("exhausted", "a-000")


def test_the_core_runs_without_django():
    script = (
        "import sys; from retrieval.search import Index, search_docs;"
        "print(search_docs(Index.from_path(sys.argv[1]), 'vegan')[0].doc_id, 'django' in sys.modules)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, samples.HANDBOOK], capture_output=True, text=True, check=True
    )
    assert result.stdout == "catering-policy False\n"
