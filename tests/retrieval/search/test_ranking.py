import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.search import Tuning, search_docs, search_with_retry
from retrieval.search.bm25 import PositiveBM25, Postings, arrays_of
from retrieval.search.documents.chunking import Chunk
from retrieval.search.index import Index, terms_of
from retrieval.search.text.analysis import Vocabulary

CASES = list((Path(__file__).parents[2] / "cases" / "reported").glob("retrieval-*/cases.jsonl"))
words = st.lists(st.sampled_from("abcdefgh"), max_size=12)


@given(
    st.lists(words, min_size=1, max_size=30).filter(any),
    words,
    st.floats(0.1, 4),
    st.floats(0, 0.99),
    st.integers(1, 40),
)
def test_scores_and_order_equal_the_librarys(corpus, query, k1, b, k):
    query = [*query, "unknown"]
    expected, postings = (
        PositiveBM25(corpus, k1=k1, b=b).get_scores(query),
        Postings(arrays_of(dict(enumerate(corpus)))),
    )
    np.testing.assert_allclose(postings.scores(query, k1, b), expected)
    top = postings.top(query, k, k1, b)
    np.testing.assert_allclose([score for _, score in top], sorted(expected[expected > 0], reverse=True)[:k])
    np.testing.assert_allclose([score for _, score in top], [expected[position] for position, _ in top])


def test_a_hits_score_is_the_librarys_and_the_sum_of_its_terms(handbook):
    query = "refund of a refund fee for a cancelled booking"
    library = PositiveBM25([terms_of(chunk, Vocabulary(handbook.analyzer)) for chunk in handbook.chunks], k1=0.9, b=0.4)
    expected = library.get_scores(handbook.analyzer.terms(query))
    hits = search_docs(handbook, query, 10, tuning=Tuning(k1=0.9, b=0.4))
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected, reverse=True)[:10])
    assert [sum(hit.query.score_by_word(hit.position).values()) for hit in hits] == pytest.approx(
        [hit.score for hit in hits]
    )


@pytest.mark.parametrize("size", [0, 1, 2])
def test_a_tiny_corpus_gives_positive_scores_and_k_may_exceed_it(index_of, size):
    index = index_of({f"{n}.md": "Rooms have windows." for n in range(size)})
    hits = search_docs(index, "window", k=50)
    assert [hit.doc_id for hit in hits] == [str(n) for n in range(size)]
    assert all(hit.score > 0 for hit in hits)
    assert search_with_retry(index, "window").outcome == ("passed" if size else "exhausted")


@pytest.mark.parametrize("query", ["xylophone", "", "the of and", "?!", "\0", "日本語"])
def test_a_query_with_no_match_has_no_hits(handbook, query):
    search = search_with_retry(handbook, query)
    assert (search.results, search.outcome, search.attempts[0].verdict) == ([], "exhausted", "no_match")


@pytest.mark.parametrize(
    "query", ["cancelación", "CANCELACION", "cancelaciones", "cancelacio\u0301n", "cancelar", "cancelaría"]
)
def test_spanish_is_detected_stemmed_and_found_without_accents(index_of, query):
    index = index_of(
        {"a.md": "La cancelación de una sala es gratuita.", "b.md": "El pago de la sala se hace al final."}
    )
    assert index.language == "es"
    assert [hit.doc_id for hit in search_docs(index, f"¿Cuál es la {query}?")] == ["a"]


def test_a_title_or_heading_outweighs_the_same_word_in_the_text(index_of):
    files = {
        "a": "# One\n## Two\nParking three.",
        "b": "# One\n## Parking\nTwo three.",
        "c": "# Parking\n## Two\nOne three.",
    }
    index = index_of({f"{name}.md": text for name, text in files.items()})
    assert search_docs(index, "parking")[-1].doc_id == "a"


def test_irregular_forms_match(index_of):
    assert search_docs(index_of({"a.md": "Rooms are paid monthly."}), "When do I pay?")[0].doc_id == "a"


def test_a_links_address_is_not_searched(index_of):
    assert search_docs(index_of({"a.md": "Read [this](https://example.com/zebra)."}), "zebra") == []


@pytest.mark.parametrize("tuning", [{"k1": -1}, {"k1": float("nan")}, {"b": 1.1}, {"min_refs": 0}])
def test_impossible_settings_are_refused(tuning):
    with pytest.raises(ValueError, match="must be"):
        Tuning(**tuning)


texts = st.lists(st.lists(st.sampled_from(["apple", "pear", "fig", "the"]), max_size=3).map(" ".join), max_size=6)


@given(texts, texts)
def test_an_index_that_starts_from_an_earlier_one_equals_a_new_one(before, after):
    def index(texts, earlier=None):
        return Index([Chunk(f"{n}-000", str(n), "", "", text) for n, text in enumerate(texts)], "en", earlier)

    updated, new = index(after, index(before).arrays), index(after)
    assert (updated.postings.idf, updated.spellings) == (new.postings.idf, new.spellings)
    for query in ("apple", "pear fig"):
        assert search_docs(updated, query, 6) == search_docs(new, query, 6)


@pytest.mark.parametrize(
    "case", [(path.parent, json.loads(line)) for path in sorted(CASES) for line in path.read_text().splitlines()]
)
def test_hyphens_columns_and_names_from_code(case):
    folder, expected = case
    top = search_docs(Index.from_path(folder / "docs"), expected["query"])[0]
    assert expected["expected_text"] in " ".join(top.text.split())


def test_a_word_broken_at_the_end_of_a_line_of_text_is_found(index_of):
    assert len(search_docs(index_of({"a.txt": "Ask for a sab-\nbatical.", "b.md": "Or not."}), "sabbatical")) == 1
