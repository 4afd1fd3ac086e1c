import pytest

from reservo_site.core.messages import Problem
from review.models import DocumentFile
from review.queries import records
from review.services.pipeline import files, processing
from review.services.reviewing import annexes, claims, editing
from review.services.reviewing.editing import Typed
from tests.support.documents import add, add_case, fresh
from tests.support.files import pdf_of, zip_of
from tests.support.scripted import case

ANNEX = case("anexo-ii")


@pytest.fixture
def contract(prepared):
    return add_case("contrato-con-anexo")


def finished(document):
    processing.process(document.pk)
    return records.record_of(document.pk)


@pytest.mark.parametrize(
    ("data", "name"),
    [(ANNEX.encode("utf-16"), "anexo.txt"), (pdf_of(ANNEX), "anexo.pdf"), (zip_of({"anexo.txt": ANNEX}), "all.zip")],
    ids=["text", "pdf", "zip"],
)
def test_the_annex_completes_the_contract(contract, reviewer, data, name):
    assert annexes.missing(contract) == ["Anexo II"]
    annexes.attach_upload(contract.pk, reviewer, [(data, name)])

    record = finished(contract)
    assert (record["status"], record["fields"]["expiration_date"]) == ("approved", "2028-02-28")
    assert record["evidence"]["expiration_date"][0]["file"].startswith("anexo.")
    assert record["evidence"]["effective_date"][0]["file"] == "contrato-con-anexo.txt"
    assert [run.trigger for run in contract.runs.order_by("pk")] == ["upload", "annex"]


def test_what_was_typed_stays_and_a_person_then_approves(contract, reviewer):
    editing.enter(contract.pk, reviewer, {"governing_law": Typed("España")})
    annexes.attach_upload(contract.pk, reviewer, [(ANNEX.encode(), "anexo.txt")])

    record = finished(contract)
    assert (record["status"], record["errors"], record["fields"]["governing_law"]) == ("needs_review", [], "España")


def test_suggestions_carry_the_annexs_name_and_the_same_parties_come_first(contract):
    own = add(ANNEX, "scan-0042.txt")
    foreign = add("Anexo 2\nPrecios de Catering Olmo S.A.", "other.txt")
    by_name = add("Lista de precios\nSala Norte", "Anexo_II.txt")
    add(ANNEX.replace("ANEXO II", "ANEXO III"))
    add("Véase el Anexo II.\nNada más")

    found = annexes.suggestions(contract)
    assert [suggestion.document for suggestion in found] == [own, by_name, foreign]
    assert (len(found[0].shared), found[1].shared) == (2, [])


def test_an_attached_document_leaves_the_queue_and_returns_when_it_is_removed(contract, reviewer):
    other = add("ANEXO III\nOtra cosa", "wrong.txt")
    annexes.attach_document(contract.pk, reviewer, other.pk)
    assert (fresh(other).status, fresh(other).attached_to) == ("rejected", contract)
    assert finished(contract)["status"] == "needs_input"

    annexes.detach(contract.pk, reviewer, 1)
    assert (fresh(other).status, fresh(other).attached_to, contract.files.count()) == ("needs_review", None, 1)


def test_uploading_a_file_that_waits_in_the_queue_takes_it_out_too(contract, reviewer):
    other = add(ANNEX, process=False)
    annexes.attach_upload(contract.pk, reviewer, [(ANNEX.encode(), "anexo.txt")])
    assert finished(other)["status"] == "rejected"


def test_an_approved_document_stays_approved(contract, reviewer):
    invoice = add_case("factura-correcta")
    annexes.attach_document(contract.pk, reviewer, invoice.pk)
    assert fresh(invoice).status == "approved"


def test_later_annexes_move_up_when_one_is_removed(contract, reviewer, django_capture_on_commit_callbacks):
    annexes.attach_upload(contract.pk, reviewer, [(b"Uno", "1.txt"), (b"Dos", "2.txt")])
    finished(contract)
    with django_capture_on_commit_callbacks(execute=True):
        annexes.detach(contract.pk, reviewer, 1)

    assert list(contract.files.values_list("position", "name"))[1:] == [(1, "2.txt")]
    assert not files.path_of(files.digest_of(b"Uno")).exists()


@pytest.mark.parametrize(
    ("uploads", "cause"),
    [
        ([], "Choose a file"),
        ([(b"", "empty.txt")], "empty"),
        ([(ANNEX.encode(), "good.txt"), (pdf_of(ANNEX, password="secret"), "locked.pdf")], "password"),
        ([(case("contrato-con-anexo").encode(), "itself.txt")], "already part"),
        ([(ANNEX.encode(), "once.txt"), (ANNEX.encode(), "twice.txt")], "already part"),
    ],
    ids=["none", "empty", "locked", "itself", "twice"],
)
def test_a_file_that_cannot_be_attached_changes_nothing(contract, reviewer, uploads, cause):
    with pytest.raises(Problem, match=cause):
        annexes.attach_upload(contract.pk, reviewer, uploads)
    assert (fresh(contract).status, DocumentFile.objects.count()) == ("needs_input", 1)
    assert not files.path_of(files.digest_of(ANNEX.encode())).exists()


def test_a_document_that_someone_holds_is_not_taken_from_them(contract, reviewer, admin):
    other = add(ANNEX)
    claims.claim(other.pk, admin)
    with pytest.raises(claims.Refused, match="admin is working"):
        annexes.attach_document(contract.pk, reviewer, other.pk)
    assert contract.files.count() == 1
