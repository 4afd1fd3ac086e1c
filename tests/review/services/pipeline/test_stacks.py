import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from reservo_site import originals
from reservo_site.core.reading import Limits, read
from reservo_site.core.reading.containers import cutting
from review.models import Document, Stack, Status
from review.queries.records import record_of, records
from review.services.pipeline import files, processing
from review.services.reviewing import claims, deletion, editing, splitting
from review.services.reviewing.claims import Refused
from tests.support.documents import add, fresh
from tests.support.envelopes import signed
from tests.support.files import mail_of, pdf_of
from tests.support.national import fatturapa
from tests.support.scripted import CASES
from tests.support.stacks import DETAILS, invoice

THREE = (CASES / "intake" / "41_portal_3_facturas_iguales.pdf").read_bytes()


def settle():
    for pk in Document.objects.filter(status=Status.QUEUED).values_list("pk", flat=True):
        processing.process(pk)


def summary():
    """The pages and number of each document that is not rejected."""
    settle()
    found = records(Document.objects.exclude(status=Status.REJECTED))
    return sorted((record["pages"], record["fields"]["invoice_number"]) for record in found)


def arrange(document, user, groups):
    return splitting.arrange(document.pk, user, groups, splitting.arrangement_of(fresh(document)).state)


@pytest.fixture
def three(prepared):
    document = add(THREE, "three.pdf")
    settle()
    return document


def test_three_invoices_become_three_documents(three, reviewer, client_for):
    assert summary() == [([1], "AP-900"), ([2], "AP-901"), ([3], "AP-902")]
    first, *others = records(Document.objects.order_by("pk"))
    assert (first["id"], first["split_from"], first["parts"]) == (three.pk, None, [other["id"] for other in others])
    assert [(other["file"], other["split_from"], other["parts"]) for other in others] == [
        ("three.pdf", three.pk, [])
    ] * 2
    client, last = client_for(reviewer), others[-1]["id"]
    assert client.get(f"/documents/{last}/split/original").content == THREE
    own = read(client.get(f"/documents/{last}/files/0/").content, "a")
    assert len(own.pages) == 1 and "AP-902" in own.text
    assert "Page 3 of 3 in the file." in client.get(f"/documents/{last}/").text
    assert client.get(f"/documents/{last}/split/pages/1.jpg").content.startswith(b"\xff\xd8")
    assert client.get(f"/documents/{last}/split/pages/4.jpg").status_code == 404


def test_the_same_file_again_makes_no_more_documents(three):
    assert add(THREE, "again.pdf").pk == three.pk
    assert len(summary()) == 3


def test_parts_share_their_mail(prepared):
    add(mail_of("Two for you", {"a.pdf": (CASES / "intake" / "42_portal_2_facturas.pdf").read_bytes()}), "a.eml")
    assert summary() == [([1], "VD-311"), ([2], "VD-312")]
    assert [document.mails.get().body for document in Document.objects.all()] == ["Two for you"] * 2


def test_a_signed_file_of_two_e_invoices_becomes_two_documents(prepared):
    add(data := signed(fatturapa("7/A", "8/A")), "lot.xml.p7m")
    assert summary() == [([1], "7/A"), ([2], "8/A")]
    assert files.path_of(Stack.objects.get().digest).read_bytes() == data


def test_a_chosen_type_without_a_total_is_never_split(prepared):
    assert record_of(add(THREE, "a.pdf", "contract").pk)["pages"] == [1, 2, 3]


def test_records_take_no_more_queries_for_more_parts(three):
    def queries(documents):
        with CaptureQueriesContext(connection) as captured:
            list(records(documents))
        return len(captured)

    assert queries(Document.objects.all()) == queries(Document.objects.filter(pk=three.pk))


def test_a_doubtful_cut_waits_for_a_person_who_may_keep_the_file_whole(reviewer, client_for):
    document = add(pdf_of(f"{invoice('A-1')}\f{DETAILS}"), "a.pdf")
    assert "may_be_stack" in [error.code for error in document.sheet.open_errors]
    client = client_for(reviewer)
    assert "See the proposed split" in client.get(document.get_absolute_url()).text
    page = client.get(f"/documents/{document.pk}/split/")
    assert [(each.starts, each.is_proposed) for each in page.context["thumbnails"]] == [(True, False), (True, True)]
    client.post(f"/documents/{document.pk}/split/", {"state": page.context["arrangement"].state, "start": "1"})
    assert summary() == [([1, 2], "A-1")]
    assert "may_be_stack" not in [error.code for error in fresh(document).sheet.open_errors]


def test_joining_and_splitting_again_leaves_the_other_part_alone(three, reviewer):
    last = Document.objects.latest("pk")
    arrange(three, reviewer, [[1, 2], [3]])
    assert [pages for pages, _ in summary()] == [[1, 2], [3]]
    assert fresh(three).status == Status.NEEDS_REVIEW
    assert f"joined to document {three.pk}" in Document.objects.get(status=Status.REJECTED).sheet.note
    editing.enter(three.pk, reviewer, {"purchase_order": editing.Typed("PO-5")})
    arrange(three, reviewer, [[1], [2], [3]])
    assert summary() == [([1], "AP-900"), ([2], "AP-901"), ([3], "AP-902")]
    assert record_of(three.pk)["fields"]["purchase_order"] == "PO-5"
    assert fresh(last).sheet.run_id == last.sheet.run_id


def test_joining_all_gives_the_original_back(three, reviewer):
    arrange(three, reviewer, [[1, 2, 3]])
    assert len(summary()) == 1
    assert files.original(three.files.get()) == THREE


def test_a_blank_page_is_in_no_document_until_a_person_includes_it(reviewer):
    document = add(pdf_of(f"{invoice('A-1')}\f \f{invoice('A-2')}"), "a.pdf")
    assert summary() == [([1], "A-1"), ([3], "A-2")]
    arrange(document, reviewer, [[1, 2], [3]])
    assert summary() == [([1, 2], "A-1"), ([3], "A-2")]


@pytest.mark.parametrize("groups", [[], [[1], [3]], [[1, 2], [2, 3]], [[2], [1], [3]], [[1], [2], [3, 4]]])
def test_no_page_can_be_lost_or_used_twice(three, reviewer, groups):
    with pytest.raises(Refused, match="Every page"):
        arrange(three, reviewer, groups)


def test_a_refusal_changes_nothing(three, reviewer, admin):
    last, stored, before = Document.objects.latest("pk"), set(originals.digests()), summary()
    with pytest.raises(Refused, match="split differently"):
        splitting.arrange(three.pk, reviewer, [[1], [2, 3]], "old")
    claims.claim(last.pk, admin)
    with pytest.raises(Refused, match="admin is working"):
        arrange(three, reviewer, [[1], [2, 3]])
    exported = {"status": Status.APPROVED, "open_errors": 0, "revision": 1, "exported_revision": 1}
    Document.objects.filter(pk=last.pk).update(claimed_until=None, **exported)
    with pytest.raises(Refused, match="has been exported"):
        arrange(three, reviewer, [[1], [2, 3]])
    assert (summary(), set(originals.digests())) == (before, stored)


def test_the_original_is_deleted_with_its_last_part(three, admin, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        deletion.delete(three.pk, admin)
    assert files.digest_of(THREE) in set(originals.digests())
    with django_capture_on_commit_callbacks(execute=True):
        deletion.delete_many(Document.objects.all(), admin)
    assert (list(originals.digests()), Stack.objects.count()) == ([], 0)


def test_the_pages_of_a_tiff_keep_their_pixels_and_resolution():
    frames = [Image.effect_noise((60 + number, 80), 50).convert(mode) for number, mode in enumerate(("1", "RGB", "L"))]
    frames[0].save(whole := io.BytesIO(), "TIFF", save_all=True, append_images=frames[1:], dpi=(204, 98))
    first, second = (Image.open(io.BytesIO(data)) for data in cutting.cut(whole.getvalue(), [[1, 2], [3]], Limits()))
    assert (first.n_frames, second.n_frames, first.info["dpi"]) == (2, 1, (204, 98))
    assert (first.tobytes(), second.tobytes()) == (frames[0].tobytes(), frames[2].tobytes())
    first.seek(1)
    assert first.tobytes() == frames[1].tobytes()
