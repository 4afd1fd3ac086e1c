import io

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.search import Index, looks_like_cross_reference, search_docs
from retrieval.search.documents.chunking import Chunk
from retrieval.search.pointers.checks import check_text


@pytest.mark.parametrize(
    ("text", "min_refs", "expected"),
    [
        ("See `refund-policy` and `no-show-policy`.", 2, True),
        ("See `refund-policy` and `no-show-policy`.", 3, False),
        ("As `refund-policy` says, it takes 5 days.", 2, False),
        ("See `refund-policy`.", 1, True),
        ("`Refund-Policy`, `refunds`, `a_b`, `room-101`, `-a-b` and no-show-policy", 1, False),
    ],
)
def test_the_basic_rule(text, min_refs, expected):
    assert looks_like_cross_reference(text, min_refs) is expected


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("Véase el Anexo II y la cláusula 7.", ["Anexo II", "cláusula 7"]),
        ("See `refund-policy` and `no-show-policy`.", ["refund-policy", "no-show-policy"]),
        ("For more information, see the [Refund policy](refunds.md).", ["Refund policy"]),
        ("Please refer to Section 4.2 and Appendix B.", ["Section 4.2", "Appendix B"]),
        ("Refunds are described in our Refund Policy.", ["Refund Policy"]),
        ("Consulte la política de reembolsos.", ["política de reembolsos"]),
        ("Related:\n\n- [Refunds](a.md)\n- [Fees](b.md)", ["Refunds", "Fees"]),
        ("See Cancellations and Refunds.", ["Cancellations and Refunds"]),
        ("Véase la cláusula décima tercera y el artículo 2.º.", ["cláusula décima tercera", "artículo 2.º"]),
        ("Véase el art. 14.2.", ["art. 14.2"]),
        ("Ver punto 4.", ["punto 4"]),
        ("See refund-policy or no-show-policy for details.", ["refund-policy", "no-show-policy"]),
        ("Refunds are handled as described in the [Refund policy](r.md).", ["Refund policy"]),
        ("We want everybody to rest well here. To learn how to book time off, check out [Leave](l.md).", ["Leave"]),
        ("El teletrabajo se rige por lo previsto en la Ley 10/2021.", ["Ley 10/2021"]),
        ("Your data is processed in accordance with the Data Protection Act 2018.", ["Data Protection Act 2018"]),
        ("See above.", ["above"]),
        ("Questions? Email privacy@example.com.", ["privacy@example.com"]),
        ("If you have any questions, please contact support.", ["support"]),
        ("Our full list of subprocessors is [here](x.md).", ["here"]),
        ("Head over to the [travel page](t.md) to learn how to book flights and hotels.", ["travel page"]),
        ("Related policies: for timing, see `a-b`. For what happens if you do not come, see `c-d`.", ["a-b", "c-d"]),
        ("This policy does not cover refunds. See `a-b` for the 5 days' wait and `c-d` for absences.", ["a-b", "c-d"]),
        ("Cancelling touches two other Reservo policies. See `a-b` and `c-d` if you never arrive.", ["a-b", "c-d"]),
        ("This page has moved to https://example.com/new.", ["https://example.com/new"]),
    ],
)
def test_a_pointer_gives_its_targets(text, targets):
    check = check_text(text)
    assert check.is_pointer
    assert [target.label for target in check.targets] == targets
    assert "elsewhere" in str(check.reason)


@pytest.mark.parametrize(
    "text",
    [
        "Pro members cancel free up to 4 hours before. See `refund-policy` and `no-show-policy` for the rest.",
        "A late cancellation costs 50%, as `refund-policy` and `no-show-policy` explain.",
        "El plazo de preaviso es de 30 días (véase el Anexo II y la cláusula 7).",
        "Guests sign in at the desk and wear a badge, see [visitors](v.md).",
        "Smoking is prohibited under Section 4.",
        "You can see the lake from every room.",
        "See `refund-policy` and `no-show-policy`, but cancelling is free up to 4 hours before.",
        "The [zlib](https://zlib.net) dependency is a compression library.",
        "“We” and “us” refer to “Reservo”.",
        "You can see Madrid.",
        "See well-known sights from the roof.",
        "La cláusula segunda obliga al arrendatario a pagar la luz.",
        "We may contact you.",
        "No.",
        "Guests wear badges, as described in the [Visitor policy](v.md).",
        "Parking is free (as set out in Annex B).",
        "As explained in the [Visitor policy](v.md), guests wear badges.",
        "Las visitas llevan tarjeta, tal y como se indica en el Anexo II.",
        "Guests must sign in at the desk. For more information, see the [Visitor policy](v.md).",
        "A efectos del registro previsto en el artículo 7, la empresa deberá guardar las actas.",
        "Run this:\n\n```\nreservo index docs --collection handbook --json\n```\nSee [commands](c.md).",
    ],
)
def test_a_real_answer_is_content_even_if_it_cites_others(text):
    assert not check_text(text).is_pointer


PIECES = [
    "[a](b.md)",
    "[",
    "](",
    ")",
    "(",
    "`a-b`",
    "`",
    "<a ",
    ">",
    "<!--",
    "-->",
    "{%",
    "%}",
    "```",
    "\n",
    "\n\n",
    " ",
]
PIECES += ["see ", "Annex B", "véase ", "İ", "a@b.co", "http://a.b", ", ", ". ", "![", "§ 4", "above", "\ue000", '"']


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_mix_of_markup_can_be_checked_and_followed(text):
    index = Index([Chunk("a-000", "a", "A", "A", text)])
    check = index.check(0, 1)
    assert set(check.targets) <= set(check.references)
    assert index.survey(1).pointers == [0] * check.is_pointer


@pytest.mark.parametrize(
    ("reference", "heading"),
    [
        ("la cláusula cuarta", "CUARTA.- Garantías"),
        ("la cláusula 4", "Cuarta. Garantías"),
        ("la cláusula cuarta", "4. Garantías"),
        ("la cláusula 4.ª", "Cláusula cuarta"),
        ("el art. 4", "Artículo 4º"),
        ("el artículo 4", "Art. 4 Garantías"),
    ],
)
@pytest.mark.parametrize(("name", "mark"), [("a.md", "## "), ("a.txt", "")])
def test_a_clause_is_found_however_its_number_is_written(index_of, reference, heading, name, mark):
    sections = {"Primera. Fianza": f"Véase {reference}.", "Décima cuarta. Luz": "Va aparte.", heading: "Dos meses."}
    index = index_of({name: "".join(f"{mark}{head}\n\n{text}\n\n" for head, text in sections.items())})
    [target] = index.check(0, 2).targets
    assert [index.chunks[at].text for at in index.outline.follow(target, 0).positions] == ["Dos meses."]


def test_min_refs_sets_how_many_ids_make_a_pointer():
    text = "Related: `refund-policy`, `no-show-policy`."
    assert [check_text(text, min_refs).is_pointer for min_refs in (1, 2, 3)] == [True, True, False]


def test_the_survey_lists_pointers_and_broken_references(index_of):
    index = index_of(
        {
            "a.md": "## Good\nSee [fees](b.md#late-fees).\n## Bad\nSee [x](gone.md) and [y](b.md#nope) and Annex C.\n"
            "## Web\nWe encode in `utf-eight` every day, much as [others](https://example.com) do in their own work.",
            "b.md": "## Late fees\nTen euros a day.",
        }
    )
    survey = index.survey(2)
    assert [index.chunks[at].heading for at in survey.pointers] == ["Good", "Bad"]
    assert [(row.reference.target, str(row.cause)) for row in survey.broken] == [
        ("gone.md", "Not in this collection"),
        ("b.md#nope", "The document has no such section"),
        ("Annex C", "Not in this collection"),
    ]


@pytest.mark.parametrize(
    ("link", "leads_to"),
    [("index.md", "hr"), ("./index.md", "hr"), ("../it/index.md", "it"), ("../it/", "it"), ("../index.md", "top")],
)
def test_a_relative_link_leads_to_the_file_in_its_folder(index_of, link, leads_to):
    files = {"hr/a.md": f"See [this]({link}).", "hr/index.md": "hr", "it/index.md": "it", "index.md": "top"}
    index = index_of(files)
    [target] = index.check(0, 2).targets
    assert [index.chunks[at].text for at in index.outline.follow(target, 0).positions] == [leads_to]


@pytest.mark.parametrize("opening", ["# Mobility Rules\n# Cars", "# Mobility Rules\nRide on.\n# Cars"])
def test_the_first_of_several_top_headings_is_found_and_can_be_pointed_at(index_of, opening):
    index = index_of({"a.md": "See Mobility Rules.", "doc7.md": f"{opening}\nPark outside.\n# Bikes\nLock them."})
    assert "doc7" in [hit.doc_id for hit in search_docs(index, "mobility")]
    assert index.survey(2).broken == []


def test_a_word_documents_title_is_its_title(index_of):
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Mobility Rules", 0)
    document.add_heading("Cars", 1)
    document.add_paragraph("Park outside.")
    document.save(file)
    [chunk] = index_of({"doc7.docx": file.getvalue()}).chunks
    assert (chunk.title, chunk.heading) == ("Mobility Rules", "Cars")
