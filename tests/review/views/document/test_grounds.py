"""Why a value can be trusted, and what a person does where nothing confirms it."""

from review.queries import records
from tests.support.documents import add, add_case
from tests.support.screen import Screen, scripted
from tests.support.scripted import CORRECT, answers, case

# Nothing says which of the two has issued it.
TWO_NAMES = case("factura-correcta").replace("CIF: B12345674", "").replace("Cliente:", "")


def word(screen, name):
    return " ".join(screen.page.xpath(f"string(//*[@id='slot.{name}']//*[contains(@class, 'grounds')])").split())


def test_each_value_names_its_strongest_ground(open_):
    screen = open_(add_case("factura-correcta"))
    named = [word(screen, name) for name in ("stated_total", "vendor_tax_id", "invoice_number", "due_date")]
    assert named == ["Adds up", "Check digits", "Labelled", ""]


def test_one_press_confirms_a_value_without_a_ground(open_):
    screen = open_(document := add(TWO_NAMES))
    assert [(error.field, error.code) for error in document.sheet.open_errors] == [("vendor_name", "no_ground")]

    screen.press("confirm:vendor_name")
    assert "Confirmed" in screen.text("slot.vendor_name")
    assert records.record_of(document.pk)["grounds"]["vendor_name"] == ["person"]


def test_a_runner_up_is_taken_with_its_evidence(open_):
    screen = open_(document := add(TWO_NAMES))
    (other,) = {"Estudio Almendro S.L.", "Salas del Turia S.L."} - {screen["vendor_name"]}
    screen.press(f"use:vendor_name:{other}")

    record = records.record_of(document.pk)
    assert record["fields"]["vendor_name"] == other
    assert other.rstrip(".") in record["evidence"]["vendor_name"][0]["quote"]


def test_an_optional_value_without_a_ground_holds_nothing_up_and_can_be_confirmed(open_):
    replies = answers(**CORRECT | {"invoice_number": None, "purchase_order": ("Sala Norte", "Norte")})
    screen = open_(document := scripted(case("factura-correcta"), replies))
    assert (word(screen, "purchase_order"), len(screen.errors)) == ("Unconfirmed", 1)

    screen.press("confirm:purchase_order")
    assert records.record_of(document.pk)["grounds"]["purchase_order"] == ["person"]


def test_a_waiver_is_told_in_the_readers_language(reviewer, client_for):
    client, document = client_for(reviewer), add_case("total-no-cuadra")
    screen = Screen(client, document)
    screen.give_reason("Agreed")
    screen.press("save")
    client.cookies["django_language"] = "es"
    assert "Agreed (Las líneas suman 1.200,00" in Screen(client, document).text("history")
