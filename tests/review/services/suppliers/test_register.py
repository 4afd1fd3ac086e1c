import io
import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from reservo_site.core.messages import Problem
from review.extraction.grounds import Ground
from review.models import Company, Lesson, Particulars, Supplier, SupplierFact
from review.queries.records import record_of
from review.queries.suppliers import knowledge_about
from review.services import gate
from review.services.reviewing import decisions, deletion, editing, sheets
from review.services.reviewing.editing import Typed
from review.services.suppliers import approvals, companies, importing, upgrade
from review.services.suppliers import editing as register
from tests.support.bills import NEW_ACCOUNT, OLD_ACCOUNT, US, add_bill, bill_text, holds
from tests.support.documents import add, fresh

ACEROS = {"vendor": "Aceros del Huerva S.A.", "tax_id": "A50332212", "account": NEW_ACCOUNT}


def confirmed(user, *number, **changes):
    document = add_bill(*number, **changes)
    if document.status == "approved":
        decisions.reopen(document.pk, user)
    return gate.approve(document.pk, user)


def supplier_of(document):
    return record_of(document.pk)["supplier"]


def command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue().splitlines()


def test_an_approval_makes_the_supplier_known_to_the_next_page(reviewer):
    document = confirmed(reviewer)
    confirmed(reviewer, "H-7", **ACEROS)
    (known,) = knowledge_about("Pedido 7\nNIF ES-B12.345.674").suppliers
    assert supplier_of(document) == {"id": known.id, "name": "Salas del Turia S.L."}
    assert (known.tax_ids, known.accounts, known.number_shapes) == (("B12345674",), (OLD_ACCOUNT,), ("F-9999-999",))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("SALAS DEL TURIA", ["Salas del Turia S.L."]),
        ("VAT ESB12345674", ["Salas del Turia S.L."]),
        ("IBAN ES91 2100 0418 4502 0005 1332", ["Salas del Turia S.L."]),
        ("Gracias por comprar en H&M", ["H&M"]),
        ("Salas del Ebro, a chemical works", []),
    ],
)
def test_a_page_is_told_only_of_the_suppliers_that_it_names(prepared, text, names):
    importing.import_list(f"name,tax_id,iban\nSalas del Turia S.L.,B12345674,{OLD_ACCOUNT}\nH&M,,\n".encode(), None)
    assert [supplier.names[0] for supplier in knowledge_about(text).suppliers] == names


def test_a_supplier_is_matched_by_its_tax_id_first_and_then_by_its_name(reviewer):
    first = confirmed(reviewer)
    traded = confirmed(reviewer, "F-2", vendor="Turia Eventos S.L.")
    without_id = confirmed(reviewer, "F-3", vendor="TURIA EVENTOS SL", tax_id="")
    namesake = confirmed(reviewer, "F-4", tax_id="A50332212")
    assert supplier_of(first) == supplier_of(traded) == supplier_of(without_id) != supplier_of(namesake)


@pytest.mark.parametrize(("ground", "learns"), [(Ground.PARTY, True), (Ground.SUPPLIER, False)])
def test_an_automatic_approval_teaches_only_what_has_a_ground_of_its_own(reviewer, ground, learns):
    document = add_bill()
    decisions.reopen(document.pk, reviewer)
    document = fresh(document)
    document.sheet.result = document.sheet.result.model_copy(update={"grounds": {"vendor_name": (ground,)}})
    approvals.learn(document, None)
    assert bool(knowledge_about("Salas del Turia").suppliers) == learns


def test_one_confirmation_is_enough_for_the_suppliers_next_invoice(reviewer):
    def two_names(number):
        text = bill_text(number, vendor="Turia Eventos      Almendro Estudio", tax_id="", customer=("", ""))
        return add(text.replace("Cliente: ", ""))

    first = two_names("F-2026-001")
    assert [error.field for error in first.sheet.open_errors] == ["vendor_name"]
    editing.enter(first.pk, reviewer, {"vendor_name": Typed("Turia Eventos")})
    gate.approve(first.pk, reviewer)
    Lesson.objects.all().delete()  # The register alone must do it.
    record = record_of(two_names("F-2026-002").pk)
    assert (record["status"], "supplier" in record["grounds"]["vendor_name"]) == ("approved", True)


def test_what_is_known_reaches_the_loop_in_its_child_process(reviewer, settings):
    confirmed(reviewer)
    settings.LOOP_IN_CHILD = True
    assert "supplier" in record_of(add_bill("F-2026-032").pk)["grounds"]["vendor_name"]


def test_a_corrected_approval_corrects_the_register(reviewer):
    document = confirmed(reviewer)
    decisions.reopen(document.pk, reviewer)
    editing.enter(document.pk, reviewer, {"vendor_name": Typed("Salas del Júcar S.L.")})
    gate.approve(document.pk, reviewer)
    assert [fact.value for fact in SupplierFact.objects.filter(kind="name")] == ["Salas del Júcar S.L."]


def test_a_supplier_goes_with_the_last_of_its_documents(admin):
    documents = [confirmed(admin, number) for number in ("F-1", "F-2")]
    deletion.delete(documents[0].pk, admin)
    assert Supplier.objects.count() == 1
    deletion.delete(documents[1].pk, admin)
    assert Supplier.objects.count() == SupplierFact.objects.count() == 0


def test_merging_gives_one_supplier_the_others_documents_and_finds_their_duplicate(admin):
    first, other = confirmed(admin), confirmed(admin, "H-7", **ACEROS)
    copy = add_bill(**ACEROS, hundreds=2)
    decisions.reopen(copy.pk, admin)
    register.correct(supplier_of(other)["id"], [ACEROS["vendor"]], [ACEROS["tax_id"]], "40000002", admin)
    merged = register.merge(supplier_of(other)["id"], supplier_of(first)["id"], admin)
    assert (supplier_of(other), merged.code, Supplier.objects.count()) == (supplier_of(first), "40000002", 1)
    assert holds(copy) == ["duplicate"]


def test_a_correction_renames_the_supplier_and_refuses_anothers_tax_id(admin):
    first, _ = confirmed(admin), confirmed(admin, "H-7", **ACEROS)
    supplier_id = supplier_of(first)["id"]
    register.correct(supplier_id, ["Turia Salas y Eventos S.L.", "Salas del Turia"], ["B12345674"], "", admin)
    assert supplier_of(first)["name"] == "Turia Salas y Eventos S.L."
    with pytest.raises(Problem, match="Merge"):
        register.correct(supplier_id, ["Turia"], ["ESA50332212"], "", admin)


def test_an_upgrade_builds_the_register_from_the_approvals(reviewer):
    first, _, waiting = confirmed(reviewer), add_bill("H-7", **ACEROS), add_bill("F-9")
    decisions.reopen(waiting.pk, reviewer)
    Particulars.objects.all().delete()
    Supplier.objects.all().delete()
    import_module("review.migrations.0005_mark_documents_for_the_register").mark(apps, None)
    upgrade.build_register()
    assert sheets.recheck_marked() == 0
    assert supplier_of(first)["name"] == "Salas del Turia S.L."
    # Nobody looked at the second, so it guards against a changed account but confirms no reading.
    assert [supplier.names for supplier in knowledge_about("B12345674 A50332212").suppliers] == [(first.issuer,)]
    assert holds(add_bill("H-8", **ACEROS | {"account": OLD_ACCOUNT})) == ["account_changed"]
    assert holds(add_bill("F-9", note="COPIA")) == ["duplicate"]


def test_a_long_upgrade_says_how_far_it_is(prepared, monkeypatch, capsys):
    for number in range(2):
        add_bill(f"F-{number}")
    Particulars.objects.update(upkeep="upgrade")
    monkeypatch.setattr(upgrade, "CHUNK", 1)
    monkeypatch.setattr(upgrade, "REPORT_SECONDS", 0)
    upgrade.build_register()
    upgrade.build_register()
    said = capsys.readouterr()
    assert said.out == ""
    assert said.err.splitlines() == [f"Building the register of suppliers: {done} of 2 documents." for done in (0, 1)]


def test_the_same_tax_id_again_adds_a_name_to_our_company(prepared):
    command("company", "add", US[0], "--tax-id", US[1])
    command("company", "add", "Albarracín Taller", "--tax-id", f"ES {US[1]}")
    (listed,) = map(json.loads, command("company", "list", "--json"))
    assert (listed["names"], listed["tax_id"]) == ([US[0], "Albarracín Taller"], US[1])
    with pytest.raises(CommandError, match="check digits"):
        command("company", "add", "Otra S.L.", "--tax-id", "B12345678")


def test_a_customer_that_several_vendors_bill_is_offered_as_our_company(admin, client_for):
    client = client_for(admin)
    for number, vendor in enumerate(("Salas del Turia S.L.", "Viveros Ribera S.A.", "Hostal Mirador S.L.")):
        assert "Is Industrias" not in client.get("/queue/").text
        add_bill(f"F-{number}", vendor=vendor, tax_id="", account="")
    assert f"Is {US[0]} our company?" in client.get("/queue/").text
    (offer,) = companies.offers()
    client.post("/settings/companies/", {"name": offer.name, "tax_id": offer.tax_id})
    assert (Company.objects.get().tax_id, companies.offers()) == (US[1], [])
    assert "who-we-are" not in client.get("/queue/").text


def test_entering_our_company_takes_it_out_of_the_register(admin):
    confirmed(admin, vendor=US[0], tax_id=US[1], customer=("Talleres Gállego, S.L.", ""))
    companies.add(*US, admin)
    assert not Supplier.objects.exists()


def test_the_pages_show_and_correct_a_supplier(admin, client_for):
    client, address = client_for(admin), f"/suppliers/{supplier_of(confirmed(admin))['id']}/"
    confirmed(admin, "A-2", title="NOTA DE ABONO", hundreds=3)
    assert "-242.00 EUR" in client.get(address).text
    refused = client.post(f"{address}edit/", {"action": "add_account", "account": "ES00 1234", "reason": "By phone"})
    assert (refused.status_code, "is no IBAN" in refused.text) == (400, True)
    client.post(f"{address}edit/", {"action": "add_account", "account": NEW_ACCOUNT, "reason": "By phone"})
    client.post(f"{address}edit/", {"action": "correct", "names": "Turia\r\n", "tax_ids": "B12345674", "code": "4001"})
    client.post(f"{address}edit/", {"withdraw": OLD_ACCOUNT})
    (listed,) = map(json.loads, command("suppliers", "--json"))
    assert [listed[key] for key in ("name", "accounts", "code", "documents")] == ["Turia", [NEW_ACCOUNT], "4001", 2]
    assert [address in client.get("/suppliers/", {"q": q}).text for q in ("es05 1465", "4001", "Ebro")] == [1, 1, 0]
