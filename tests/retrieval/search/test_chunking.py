import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reservo_site.core.messages import Problem
from retrieval.search import Index, search_docs, search_with_retry
from retrieval.search.documents.chunking import MAX_WORDS, chunk_markdown
from tests.support.files import pdf_of

POLICY = "# Fees\n\nIntro here.\n\n## Rooms\n\n### Small\n\nTen euros.\n\n## Café\n\nTwo euros.\n"


def test_chunks_follow_headings_and_skip_empty_sections():
    chunks = chunk_markdown("fees", POLICY)
    assert [(c.chunk_id, c.parents, c.heading, c.text) for c in chunks] == [
        ("fees-000", (), "Fees", "Intro here."),
        ("fees-001", ("Rooms",), "Small", "Ten euros."),
        ("fees-002", (), "Café", "Two euros."),
    ]


@pytest.mark.parametrize(
    "front",
    ["---\ntitle: Late fees\ntags: [a]\n---", "---\ntitle: Late fees\nx: [\n---", '+++\ntitle = "Late fees"\n+++'],
)
def test_front_matter_gives_the_title_and_is_not_text(front):
    [chunk] = chunk_markdown("a", f"{front}\nTen euros.")
    assert (chunk.heading, chunk.text) == ("Late fees", "Ten euros.")


def test_a_comment_in_code_is_no_heading_and_an_underlined_line_is():
    chunks = chunk_markdown("a", "Setup\n-----\n```sh\n# install\nmake\n```\n")
    assert [chunk.heading for chunk in chunks] == ["Setup"]


def test_a_link_keeps_its_target_when_the_definition_is_in_another_section():
    chunks = chunk_markdown("a", "## One\nSee [refunds][r].\n## Two\nText.\n\n[r]: refunds.md\n")
    assert [chunk.text for chunk in chunks] == ["See [refunds](refunds.md).", "Text."]


@given(st.lists(st.tuples(st.integers(1, 700), st.sampled_from([" ", ". ", "\n\n", "\n"])), min_size=1, max_size=5))
def test_a_long_section_is_split_and_no_word_is_lost(runs):
    text = "".join(" ".join(f"w{n}" for n in range(size)) + end for size, end in runs)
    chunks = chunk_markdown("a", f"## Long\n\n{text}")
    assert all(len(chunk.text.split()) <= MAX_WORDS and chunk.heading == "Long" for chunk in chunks)
    assert [word for chunk in chunks for word in chunk.text.split()] == text.split()


@pytest.mark.parametrize(
    "data",
    [
        POLICY.encode("cp1252"),
        POLICY.encode("utf-16"),
        POLICY.encode("utf-8-sig"),
        POLICY.replace("Ten", "\x1b[32mTen\x1b[0m").encode(),
        POLICY.replace("\n", "\r\n").encode(),
    ],
)
def test_any_encoding_gives_the_same_chunks(index_of, data):
    assert index_of({"fees.MD": data}).chunks == chunk_markdown("fees", POLICY)


def test_every_format_is_searchable_under_its_headings(index_of):
    word, output = docx.Document(), io.BytesIO()
    word.add_heading("Parking", 2)
    word.add_paragraph("Bicycles stand in the yard.")
    word.save(output)
    index = index_of(
        {
            "a.docx": output.getvalue(),
            "b.html": "<html><body><h2>Lockers</h2><p>Padlocks cost extra.</p><script>zebra()</script></body></html>",
            "c.pdf": pdf_of("Umbrellas are lent at the desk."),
            "d.txt": "Kettles are descaled weekly.",
        }
    )
    tops = [search_docs(index, query)[0] for query in ("bicycle", "padlock", "umbrella", "kettle")]
    assert [hit.chunk_id for hit in tops] == ["a-000", "b-000", "c-000", "d-000"]
    assert [hit.heading for hit in tops[:2]] == ["Parking", "Lockers"]
    assert search_docs(index, "zebra") == []


def test_plain_text_is_cut_at_capitals_and_numbered_lines(index_of):
    text = (
        "HOUSE RULES\n\n1. Fees\n\n1.1 Rooms\nA room costs 10 €.\n\n"
        "2. ¿Y el café?\n\n2.1 It is free.\n2.2 So is tea.\n\n"
        "PARKING\n\nSee Annex II.\n\nAnnex II: Cars\n\nCars stand in the yard.\n"
    )
    index = index_of({"rules.txt": text})
    assert [(chunk.title, chunk.parents, chunk.heading) for chunk in index.chunks] == [
        ("HOUSE RULES", ("1. Fees",), "1.1 Rooms"),
        ("HOUSE RULES", (), "2. ¿Y el café?"),
        ("HOUSE RULES", (), "PARKING"),
        ("HOUSE RULES", (), "Annex II: Cars"),
    ]
    search = search_with_retry(index, "parking")
    assert (search.attempts[0].verdict, search.results[0].text) == ("cross_reference", "Cars stand in the yard.")


@pytest.mark.parametrize(
    "text",
    [
        "Bring:\n\n1. Badge\n2. Laptop\n\nThen sign in.",
        "Bring:\n\n1. Badge\n\n2. Laptop\n\nThen sign in.",
        "1. Members may cancel a booking\nuntil noon.",
        "Section 4 applies to guests\n\nThey sign in.",
        "TOTAL 10,00 €\n\nPay at the desk.",
        "Pay at the desk.\n\nTHANK YOU",
    ],
)
def test_lists_and_sentences_in_plain_text_are_no_headings(index_of, text):
    assert [chunk.text for chunk in index_of({"a.txt": text}).chunks] == [text]


def test_ids_that_lost_their_backticks_are_still_followed(index_of):
    page = "<html><h1>Leaving</h1><p>See <code>late-fees</code> and <code>key-return</code>.</p></html>"
    index = index_of({"leaving.html": page, "late-fees.md": "Ten euros.", "tips.md": "You can see well-known sights."})
    search = search_with_retry(index, "leaving")
    assert [target.label for target in search.attempts[0].results[0].check.targets] == ["late-fees", "key-return"]
    assert search.results[0].doc_id == "late-fees"
    assert not search_docs(index, "sights")[0].check.references


def test_files_of_one_name_get_different_ids(index_of):
    index = index_of({"faq.md": "One.", "old/faq.md": "Two.", "faq.txt": "Three.", ".hidden.md": "Four."})
    assert {chunk.doc_id: chunk.text for chunk in index.chunks} == {
        "faq": "One.",
        "old/faq": "Two.",
        "faq.txt": "Three.",
    }


def test_a_corpus_keeps_its_ids_and_any_separator_in_a_string(folder):
    lines = '{"_id": 7, "title": "T", "text": "one\u2028two"}\r\n\n{"_id": "a b", "text": "three\\u0000"}\n'
    index = Index.from_path(folder({"corpus.jsonl": lines}) / "corpus.jsonl")
    assert [(chunk.doc_id, chunk.text) for chunk in index.chunks] == [("7", "one\u2028two"), ("a b", "three\ufffd")]


def test_joined_corpus_files_and_colour_codes_give_the_clean_text(index_of):
    lines = '{"_id": "a", "text": "one"}\n\ufeff{"_id": "b", "text": "\\u001b[32mtwo\\u001b[0m"}'
    assert [chunk.text for chunk in index_of({"corpus.jsonl": lines}).chunks] == ["one", "two"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"_id": "b" "text": "x"}', "column 13: this is not valid JSON"),
        ("[", "JSON array"),
        ("7", "expected a JSON object"),
        ('{"id": "b", "text": "x"}', '"_id" is missing'),
        ('{"_id": "b", "text": null}', '"text" must be text'),
        ('{"_id": "", "text": "x"}', "1 to 400 characters"),
        ('{"_id": "a", "text": "x"}', "used twice"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(folder, line, cause):
    with pytest.raises(Problem, match=rf"corpus\.jsonl, line 2.*{cause}"):
        Index.from_path(folder({"corpus.jsonl": '{"_id": "a", "text": "x"}\n' + line}))


def test_an_unreadable_or_missing_file_is_named(index_of, tmp_path):
    with pytest.raises(Problem, match=r"bad\.pdf"):
        index_of({"bad.pdf": b"%PDF-1.7 nothing"})
    with pytest.raises(Problem, match="nowhere"):
        Index.from_path(tmp_path / "nowhere")
