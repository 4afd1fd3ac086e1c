import json

import pytest
from django.core.management import call_command

from reservo_site.accounts import tokens
from review.models import Document, DocumentText, Particulars, Supplier, SupplierFact
from review.queries import full_text
from review.services.pipeline import indexing
from review.services.reviewing import deletion, editing
from review.views.queue import documents as list_view
from tests.support.crowd import listed
from tests.support.documents import add
from tests.support.files import mail_of


def invoice(vendor, number, day, due, item, total):
    tax_id = "ESB12345674" if number.startswith("F") else f"B5000000{number[-1]}"
    return (
        f"{vendor}\nNIF: {tax_id}\nFactura nº: {number}\nFecha de emisión: {day}\n{due}\n"
        f"Descripción   Importe\n{item}   {total}\nTotal factura   {total} €\nSin <b>recargo</b>\nFIN   9,99"
    )


def found_by(query):
    return set(Document.objects.filter(full_text.matching(query)).values_list("pk", flat=True))


@pytest.fixture
def ids(prepared):
    texts = [
        invoice("Ñandú S.L.", "F-2026/17", "14/03/2026", "Vencimiento: 14/04/2026", "Silla ergonómica", "90,00"),
        invoice("Zeta Cafés S.L.", "Z-5", "20/01/2026", "", "Cápsulas de café", "1.250,00"),
        invoice("Almacén Ebro S.A.", "E-9", "25/02/2026", "Vencimiento: 25/03/2026", "Silla plegable", "200,00"),
    ]
    return [add(text).pk for text in texts]


@pytest.fixture
def find(ids, reviewer, client_for):
    """The places in `ids` of the documents that the list shows."""
    client = client_for(reviewer)
    return lambda **params: [ids.index(pk) for pk in listed(client.get("/documents/", params))]


@pytest.mark.parametrize("common", [0, 1, 5000])
def test_any_word_is_found_whatever_its_case_accents_and_punctuation(find, ids, common, monkeypatch):
    monkeypatch.setattr(full_text, "COMMON", common)
    wanted = {
        "ERGONOMICA": [0],
        "silla": [2, 0],
        "silla pleg": [2],
        "capsulas café": [1],
        "nandu": [0],
        "andú": [0],
        "2026-17": [0],
        "B12345674": [0],
        "1.250,00": [1],
        "1250.00": [1],
        "2026-01-20": [1],
        "silla café": [],
        f"#{ids[1]}": [1],
        '"silla" OR (café* \' : & ! \0': [],
        "%": [],
    }
    assert {query: find(q=query) for query in wanted} == wanted
    assert {query: found_by(query) for query in wanted} == {q: {ids[at] for at in wanted[q]} for q in wanted}


def test_the_matching_passage_is_shown_as_text(ids, reviewer, client_for):
    client = client_for(reviewer)
    assert "Silla <mark>ergonómica</mark> 90,00" in client.get("/documents/?q=ergonomica").text
    assert "Sin <mark>&lt;b&gt;recargo&lt;/b&gt;</mark>" in client.get("/documents/?q=recargo").text


def test_a_corrected_value_replaces_the_one_before(find, ids, reviewer):
    Document.objects.update(status="needs_review")
    for order in ("Tulipán", "Amapola"):
        editing.enter(ids[1], reviewer, {"customer_name": editing.Typed(order)})
    assert (find(q="amapola cápsulas"), find(q="tulipan")) == ([1], [])


def test_a_document_is_found_by_its_mail(prepared):
    document = add(mail_of("Imputar al taller", {"a.txt": b"Total 5"}), "a.eml")
    assert found_by("imputar billing@example.com") == {document.pk}


def test_a_deleted_document_leaves_the_index(find, ids, admin):
    deletion.delete(ids[0], admin)
    assert (find(q="silla"), found_by("ergonomica")) == ([2], set())


def test_documents_from_before_the_index_are_found_by_name_and_then_by_text(find, django_capture_on_commit_callbacks):
    DocumentText.objects.all().delete()
    Document.objects.update(indexed_at=None, issue_date=None, amount=None)
    assert (find(q="ebro"), find(q="plegable")) == ([2], [])
    with django_capture_on_commit_callbacks(execute=True):
        indexing.wake()
    assert (find(q="plegable"), find(sort="issued"), find(sort="total")) == ([2], [1, 2, 0], [0, 2, 1])


def test_sorting_and_filters(find, ids):
    assert [find(sort=sort) for sort in ("vendor", "-total", "due", "-due", "uploaded", "nonsense")] == [
        [2, 0, 1],
        [1, 2, 0],
        [2, 0, 1],
        [0, 2, 1],
        [0, 1, 2],
        [2, 1, 0],
    ]
    assert find(issued_from="2026-02-25", issued_to="2026-03-13") == find(due_to="2026-03-25") == [2]
    assert find(total_from="90.00", total_to="200", q="silla", sort="total") == [0, 2]
    assert find(issued_from="tomorrow") == find(total_to="nan") == find(supplier="silla") == []
    assert find(supplier="zeta cafes") == [1]


def test_a_supplier_is_found_by_any_of_its_names(find, ids):
    supplier = Supplier.objects.create(name="Grupo Norte")
    SupplierFact.objects.create(supplier=supplier, kind="name", value="Grupo Norte", key="norte", origin="admin")
    Particulars.objects.filter(pk=ids[0]).update(supplier=supplier)
    assert find(supplier="NORTE") == find(supplier=f"#{supplier.pk}") == [0]


def test_a_search_is_counted_only_so_far_but_can_be_paged_to_its_end(ids, reviewer, client_for, monkeypatch):
    monkeypatch.setattr(list_view, "COUNTED_MATCHES", 1)
    monkeypatch.setattr(list_view.rows, "PAGE_SIZE", 1)
    client = client_for(reviewer)
    assert "More than 2 documents" in client.get("/documents/?q=factura").text
    assert listed(client.get("/documents/?q=factura&page=3")) == [ids[0]]


def test_the_api_and_the_command_search_too(ids, reviewer, client, capsys):
    headers = {"Authorization": f"Bearer {tokens.issue(reviewer, 't')[1]}"}
    answer = client.get("/api/v1/documents?q=silla", headers=headers)
    assert [item["id"] for item in answer.json()["items"]] == [ids[0], ids[2]]
    call_command("documents", "--search", "cápsulas", "--json")
    assert json.loads(capsys.readouterr().out)["id"] == ids[1]


@pytest.mark.parametrize("common", [0, 5000])
def test_a_bare_number_finds_the_document_with_that_id_and_those_that_print_it(prepared, common, monkeypatch):
    monkeypatch.setattr(full_text, "COMMON", common)
    numbered = Document.objects.create(pk=74711, name="other.txt", type_version=add("Factura").type_version)
    printing = add("Factura nº 74711")
    assert found_by("74711") == {numbered.pk, printing.pk}
    first = Document.objects.filter(full_text.matching("74711", only_the_first=True))
    assert set(first) == {numbered, printing}
