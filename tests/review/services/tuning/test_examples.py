"""A type is built by pointing at values in a few examples, which then stay as its test set."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reservo_site.core.messages import Problem
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.merge import Part
from review.extraction.doctypes.schema import DocType
from review.extraction.examples import pointing, proposing
from review.extraction.page.source import Span
from review.models import Document, Replay, TypeExample
from review.queries.replay_report import Report
from review.services.tuning import building, drafts, examples, replays
from tests.support.claude_server import message
from tests.support.documents import add
from tests.support.permits import PERMITS, permit_text

KINDS = {"number": Kind.TEXT, "vessel": Kind.TEXT, "start": Kind.DATE, "end": Kind.DATE, "fee": Kind.MONEY}
THIRD = {"number": "MP-3307", "vessel": "Blue Heron II", "start": "2026-07-01", "end": "2027-06-30", "fee": "2100.00"}


def draft():
    return drafts.find("permit")


def place_of(text, stored):
    start = examples.opened(stored).source.text.index(text)
    return Span(start, start + len(text))


def reads_in(stored):
    stored.refresh_from_db()
    (tested,) = examples.tested(draft().doc_type, [stored])
    return {read.field.name: read for read in tested.reads}


def example(user, text, name="permit.txt"):
    return building.add_example("permit", user, text.encode(), name)


@pytest.fixture
def three(prepared, admin):
    drafts.create(DocType(name="permit", titles=("Mooring permit",), fields=()), admin)
    return [example(admin, permit_text(index), f"permit-{index}.txt") for index in range(3)]


@pytest.fixture
def taught(three, admin):
    """Every value is pointed at in the first two."""
    first, second, _ = three
    for name, kind in KINDS.items():
        building.add_field(first, admin, place_of(PERMITS[0][name], first), title=name.title(), kind=kind)
        building.point(second, admin, name, place_of(PERMITS[1][name], second))
    return three


@pytest.mark.parametrize(
    ("clicked", "taken", "kind", "title"),
    [
        ("MP-1041", "MP-1041", Kind.TEXT, "Permit no"),
        ("Lark", "Sea Lark", Kind.TEXT, "Vessel"),
        ("Vessel:", "Sea Lark", Kind.TEXT, "Vessel"),
        ("June", "3 June 2026", Kind.DATE, None),
        ("1,250.00", "1,250.00", Kind.MONEY, "Yearly fee"),
    ],
)
def test_a_click_on_a_word_proposes_its_whole_value(three, clicked, taken, kind, title):
    source = examples.opened(three[0]).source
    span = pointing.value_around(place_of(clicked, three[0]), source)
    proposed = proposing.field_for(span, source, draft().doc_type)
    assert (source[span].removesuffix(" EUR"), proposed.kind) == (taken, kind)
    assert title is None or title.lower() in proposed.title.lower()


def test_two_examples_teach_labels_and_values_in_sentences(taught, admin):
    assert {name: read.value for name, read in reads_in(taught[2]).items()} == THIRD
    assert not Document.objects.exists()
    drafts.publish("permit", admin, "First", draft().stamp)
    document = add(permit_text(2), doc_type="auto")
    assert (document.status, document.sheet.result.values) == ("approved", THIRD)


def test_what_only_one_sentence_shows_goes_to_a_person(three, admin):
    building.add_field(three[0], admin, place_of("2 June 2027", three[0]), title="End", kind=Kind.DATE)
    read = reads_in(three[2])["end"]
    assert (read.value, bool(read.errors)) == ("2027-06-30", True)
    building.confirm(three[1], admin, [reads_in(three[1])["end"].stamp])
    assert reads_in(three[2])["end"].errors == ()


def test_a_table_is_proposed_with_its_columns(three, admin):
    table = building.add_table(three[0], admin, place_of("Crane", three[0]), "Services")
    assert [(column.name, column.kind) for column in table.columns] == [
        ("service", Kind.TEXT),
        ("hours", Kind.NUMBER),
        ("charge", Kind.MONEY),
    ]
    assert reads_in(three[2])["services"].value[1] == {"service": "Cleaning", "hours": "5", "charge": "45.50"}


def test_undoing_a_wrong_click_takes_its_label_back(three, admin):
    first, second, third = three
    building.add_field(first, admin, place_of("Sea Lark", first), title="Boat", kind=Kind.TEXT)
    before = draft().doc_type
    building.point(second, admin, "boat", place_of("MP-2210", second))
    building.unmark(second, admin, "boat")
    assert (draft().doc_type, reads_in(third)["boat"].value) == (before, "Blue Heron II")


def test_a_value_that_an_example_lacks_is_no_longer_required(taught, admin):
    lacking = example(admin, permit_text(0).replace("Vessel: Sea Lark\n", ""))
    building.mark_absent(lacking, admin, "vessel")
    assert (draft().doc_type.by_name["vessel"].required, reads_in(lacking)["vessel"].state) == (False, "right")


def test_a_date_that_reads_two_ways_is_asked_about_and_sets_the_order(three, admin):
    stored = example(admin, "Mooring permit\nIssued: 03/04/2026")
    arguments = (stored, admin, place_of("03/04/2026", stored))
    with pytest.raises(Problem, match="Choose one"):
        building.add_field(*arguments, title="Issued", kind=Kind.DATE)
    building.add_field(*arguments, title="Issued", kind=Kind.DATE, reading="2026-03-04")
    assert (draft().doc_type.date_order, reads_in(stored)["issued"].value) == ("mdy", "2026-03-04")


def test_only_the_value_that_was_seen_is_confirmed(three, admin):
    first, second, _ = three
    building.add_field(first, admin, place_of("Sea Lark", first), title="Boat", kind=Kind.TEXT)
    seen = reads_in(second)["boat"].stamp
    building.point(first, admin, "boat", place_of("MP-1041", first))
    with pytest.raises(drafts.Stale):
        building.confirm(second, admin, [seen])


def test_a_replay_tests_a_draft_on_the_examples(taught, admin):
    drafts.publish("permit", admin, "First", draft().stamp)
    part, doc_type = Part("fields", "vessel"), draft().doc_type
    drafts.change(
        "permit", admin, part, part.of(doc_type) | {"title": "x", "labels": ["Permit no"]}, part.stamp(doc_type)
    )
    replay = replays.start("permit", admin, draft().stamp, scope="examples")
    replays.work(replay.pk)
    report = Report(Replay.objects.get())
    verdicts = {item.subject.name: found.verdict for item, found in report.replayed}
    assert (verdicts["permit-0.txt"], verdicts["permit-1.txt"], report.summary.conclusion) == (
        "broken",
        "broken",
        "hurts",
    )


def test_claude_drafts_descriptions_from_passages_and_changes_no_label(taught, admin, request):
    with pytest.raises(Problem, match="not turned on"):
        building.describe("permit", admin)
    claude = request.getfixturevalue("claude_on")
    written = [{"name": "fee", "description": 'The "yearly" fee.'}, {"name": "unknown", "description": "Ignored."}]
    claude.script(message({"fields": written}))
    assert building.describe("permit", admin) == 1
    assert draft().doc_type.by_name["fee"].description == "The yearly fee."
    assert "1,250.00" in json.dumps(claude.requests[0]) and "2,100.00" not in json.dumps(claude.requests[0])


def test_bad_files_are_named_and_the_good_ones_are_kept(three, admin, client_for, monkeypatch):
    monkeypatch.setattr(building, "MAX_EXAMPLES", 4)
    sent = {"empty.txt": b"", "cut.pdf": b"%PDF-1.7\n1 0 obj", "good.txt": b"Permit no: 1", "more.txt": b"Permit no: 2"}
    files = [SimpleUploadedFile(name, data) for name, data in sent.items()]
    page = client_for(admin).post("/doctypes/permit/examples/", {"files": files}, follow=True).text
    assert all(f"{name}: " in page for name in ("empty.txt", "cut.pdf", "more.txt"))
    assert examples.of("permit").last().name == "good.txt"


def test_discarding_a_new_type_removes_its_examples(three, admin):
    drafts.discard("permit", admin, draft().stamp)
    assert not TypeExample.objects.exists()
