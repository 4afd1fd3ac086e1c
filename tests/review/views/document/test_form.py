"""Correcting and deciding, as a plain form."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from review.extraction.doctypes.schema import DocType
from review.models import Correction, Document, HoldPolicy
from review.queries import records
from review.services.pipeline import processing
from review.services.tuning import doctypes
from tests.support.documents import add, add_case, fresh
from tests.support.screen import Screen, scripted
from tests.support.scripted import CORRECT, MISMATCHED, NORTE, answers, case, row


@pytest.fixture
def open_(reviewer, client_for):
    return lambda document, query="": Screen(client_for(reviewer), document, query)


def values(document):
    return records.record_of(document.pk)["fields"]


def with_answers(**changes):
    return scripted(case("factura-correcta"), answers(**CORRECT | changes))


def test_one_press_saves_a_correction_approves_and_opens_the_next(open_, reviewer):
    first, second = add_case("sin-numero"), add_case("dos-fechas")
    screen = open_(first, "?type=invoice")
    screen["invoice_number"] = "C-900"

    assert screen.press("approve") == f"/documents/{second.pk}/?type=invoice"
    record = records.record_of(first.pk)
    assert (record["status"], record["fields"]["invoice_number"]) == ("approved", "C-900")
    assert record["entered"] == ["invoice_number"]
    assert fresh(second).holder_id == reviewer.pk


def test_open_errors_stop_an_approval_and_the_edits_are_kept(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["due_date"] = "4/4/26"
    screen.press("approve")

    assert screen.status == 422
    assert "cannot be approved" in screen.text("alerts")
    assert (fresh(document).status, values(document)["due_date"]) == ("needs_review", "2026-04-04")


def test_amounts_are_told_as_the_document_writes_them(open_):
    screen = open_(add_case("total-no-cuadra"))

    assert screen.errors == ["The lines add up to 1.200,00 but the total says 1.250,00 (50,00 apart)."]
    assert screen.text("totals") == "Stated total1.250,00 Calculated from the lines1.200,00 Difference +50,00"
    assert "The lines add up to the subtotal Skipped: needs Subtotal" in screen.text("checks")


def test_a_rule_names_its_fields_and_spells_out_dates(open_):
    screen = open_(add_case("sin-numero"))
    screen["due_date"] = "4/3/26"
    screen.press("save")

    assert "The due date is before the issue date (Due date: 4 Mar 2026, Issue date: 15 Jun 2026)" in screen.errors
    assert "4 Mar 2026 Entered" in screen.text("slot.due_date")


def test_saving_an_untouched_form_enters_nothing(open_):
    for name in ("dos-fechas", "fuera-de-periodo", "contrato-con-anexo"):
        screen = open_(document := add_case(name))
        screen.press("save")
        assert (fresh(document).sheet.edits, fresh(document).stamp) == ({}, document.stamp)


def test_unreadable_text_stays_in_its_input_and_blocks_only_the_approval(open_):
    screen = open_(document := add_case("sin-numero"))
    screen["invoice_number"], screen["due_date"] = "C-900", "31/2/26"
    screen.press("approve")

    assert screen["due_date"] == "31/2/26"
    assert screen.errors == ["“31/2/26” is no date. Give the day, month and year."]
    assert (fresh(document).status, values(document)["invoice_number"]) == ("needs_review", "C-900")


@pytest.mark.parametrize("action", ["skip", "rerun", "change_type"])
def test_the_form_is_not_left_with_text_that_could_not_be_saved(open_, action):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.o0.description"], screen["line_items.o1.amount"] = "Sala Este", "5OO"

    assert screen.press(action) is None
    assert (screen.status, screen["line_items.o0.description"]) == (422, "Sala Este")
    assert fresh(document).status == "needs_review"


def test_text_with_two_meanings_offers_both(open_):
    document = add("INVOICE\nInvoice number: 7\nTotal: 10.00")
    screen = open_(document)
    screen["issue_date"] = "4/3/26"
    screen.press("save")

    assert {"use:issue_date:2026-03-04", "use:issue_date:2026-04-03"} <= set(screen.buttons)
    screen.press("use:issue_date:2026-04-03")
    assert values(document)["issue_date"] == "2026-04-03"


def test_picking_a_side_of_a_conflict_keeps_its_evidence(open_):
    screen = open_(document := add_case("dos-fechas"))
    screen.press("use:issue_date:21/05/2026")

    record = records.record_of(document.pk)
    assert (record["fields"]["issue_date"], record["errors"]) == ("2026-05-21", [])
    assert [place["page"] for place in record["evidence"]["issue_date"]] == [2]


def test_an_uncertain_value_needs_confirming_and_is_no_correction(open_):
    screen = open_(document := with_answers(invoice_number=("F-2026-031", "F-2026-031", "uncertain")))
    screen.press("approve")
    assert fresh(document).status == "needs_review"

    screen.press("confirm:invoice_number")
    screen.press("approve")
    assert fresh(document).status == "approved"
    assert not Correction.objects.exists()


@pytest.mark.parametrize(
    ("field", "answer", "offered", "stored"),
    [
        ("vat_rate", ("IVA 21%", "21%"), "21%", "0.21"),
        ("issue_date", ("04/03/26", "04/03/26"), "04/03/2026", "2026-03-04"),
        ("issue_date", ("04/03/26", "2026-04-03"), "04/03/2026", "2026-03-04"),
        ("stated_total", ("Suma 1.452,00", "1452.00"), "1.452,00", "1452.00"),
    ],
)
def test_a_received_value_is_offered_and_never_filled_in(open_, field, answer, offered, stored):
    screen = open_(document := with_answers(**{field: answer}))
    assert screen[field] == ""

    screen.press(f"use:{field}:{offered}")
    assert (values(document)[field], screen.errors) == (stored, [])


def test_a_badly_formed_amount_is_not_offered_a_thousand_times_too_small(open_):
    screen = open_(with_answers(stated_total=("1.452,00", "1.452 €")))
    assert "use:stated_total:1.452,00" in screen.buttons


def test_an_invented_value_is_marked_absent(open_):
    screen = open_(document := with_answers(due_date=("Vence: 04/04/26", "2026-04-04")))
    screen.press("use:due_date:")

    assert screen.errors == []
    assert "due_date" in records.record_of(document.pk)["absent"]


def test_a_waiver_needs_a_reason_and_can_be_withdrawn(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    key = document.sheet.open_errors[0].key
    screen.press(f"waive:{key}")
    assert "Give a reason" in screen.text("alerts")

    screen.give_reason("The vendor confirmed it")
    screen.press("save")
    assert screen.errors == []
    assert "reviewer: “The vendor confirmed it”" in screen.text("slot.stated_total")

    screen.press(f"withdraw:{key}")
    assert len(screen.errors) == 1


def test_one_reason_waives_every_sum_that_a_field_fails(open_):
    screen = open_(document := add(case("factura-correcta")))
    screen.press("reopen")
    screen["stated_total"], screen["due_date"] = "9.999", "1/1/20"
    screen.press("save")
    assert len(screen.errors) == 4

    screen.page.xpath("//*[@id='slot.stated_total']//input[starts-with(@name, 'reason.')]")[0].value = "As agreed"
    screen.press("save")
    assert [error.field for error in fresh(document).sheet.open_errors] == ["due_date"]
    assert [waiver["reason"] for waiver in records.record_of(document.pk)["waivers"]] == ["As agreed"] * 3


def test_rows_are_edited_added_and_deleted(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.n0.description"], screen["line_items.n0.amount"] = "Limpieza", "30"
    screen.press("save")
    assert screen.text("line-sum") == "Sum of the lines 1.230,00"

    screen["line_items.o1.amount"] = "550,00"
    screen.press("remove_row:line_items.n0")
    assert [line["amount"] for line in values(document)["line_items"]] == ["700.00", "550.00"]
    assert screen.errors == []
    assert "Warning Amount, row 2: Quantity times price is 500,00" in screen.text("slot.line_items")
    assert [edit.cells for edit in fresh(document).sheet.edits["line_items"].rows] == [{}, {"amount": "550.00"}]

    screen.send("restore:line_items.o1.amount")
    assert screen["line_items.o1.amount"] == "500,00"


def test_an_unreadable_cell_keeps_the_whole_table_in_the_form(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.o1.amount"], screen["line_items.n0.description"] = "mucho", "Limpieza"
    screen.press("remove_row:line_items.o0")

    assert "Amount, row 1: “mucho” is no number." in screen.errors
    assert screen["line_items.n0.description"] == "Limpieza"
    screen["line_items.o1.amount"] = "1.250"
    screen.press("save")
    assert [line["amount"] for line in values(document)["line_items"]] == ["1250.00", None]


def test_deleting_every_row_of_a_failed_sum_needs_a_reason(open_):
    screen = open_(add_case("total-no-cuadra"))
    screen.press("remove_row:line_items.o0")
    screen.press("remove_row:line_items.o1")
    assert screen.errors == ["A check failed with the value that was cleared here. Give a reason for clearing it."]


def test_one_corrected_cell_does_not_settle_a_doubt_about_the_table(open_):
    screen = open_(with_answers(line_items=("", "", "uncertain")))
    screen["line_items.o0.description"] = "Sala Norte"
    screen.press("save")
    assert screen.errors == ["The engine is not sure of this value. Check it against the page."]

    screen.press("confirm:line_items")
    assert screen.errors == []


def test_restoring_gives_the_field_back_to_the_engine(open_):
    screen = open_(document := add_case("dos-fechas"))
    screen.press("use:issue_date:21/05/2026")
    screen.press("restore:issue_date")
    assert (fresh(document).sheet.edits, len(screen.errors)) == ({}, 1)


def test_checking_shows_the_outcome_and_stores_nothing(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.o1.amount"] = "550"
    screen.send("check")

    assert (screen.errors, screen["line_items.o1.amount"]) == ([], "550")
    assert (fresh(document).open_errors, fresh(document).stamp) == (1, document.stamp)


def test_reject_reopen_and_skip(open_):
    screen = open_(document := add_case("sin-numero"))
    screen.press("reject")
    assert fresh(document).status == "needs_review"

    assert screen.press("reject", reject_reason="Not ours") == "/queue/"
    screen = open_(document)
    assert "Rejected by reviewer. Not ours" in screen.text()
    screen.press("reopen")
    screen["vendor_name"] = "Olmo"
    screen.press("skip", note="Ask the vendor")
    assert (fresh(document).holder_id, values(document)["vendor_name"]) == (None, "Olmo")
    assert "Note: Ask the vendor" in open_(document).text()


def test_changing_the_type_keeps_what_was_typed(open_):
    screen = open_(document := add_case("sin-numero"))
    screen["vendor_name"] = "Olmo"
    screen.press("change_type", type="receipt")
    assert "Reading and checking" in screen.text()

    processing.process(document.pk)
    assert (records.record_of(document.pk)["doc_type"], values(document)["vendor_name"]) == ("receipt", "Olmo")


def test_a_spot_check_exports_a_correction_only_once_it_is_confirmed(open_, configure):
    configure(spot_check_share=1)
    screen = open_(document := add_case("factura-correcta"))
    screen["vendor_name"] = "Salas del Turia"
    screen.press("save")
    assert values(document)["vendor_name"] == "Salas del Turia S.L."

    screen.press("approve")
    assert (fresh(document).revision, fresh(document).spot_check) == (2, "wrong")
    assert values(document)["vendor_name"] == "Salas del Turia"


def test_the_story_has_the_feedback_the_change_and_the_reason_to_stop(open_):
    first = answers(**MISMATCHED | {"issue_date": ("18/03/2026", "18/03/2026")})
    document = scripted(case("total-no-cuadra"), first, answers(**MISMATCHED))
    screen = open_(document)

    sent = [attempt.feedback for attempt in document.runs.get().attempts.all()[1:]]
    assert screen.page.xpath("//*[@id='story']//pre/text()") == sent
    assert "Issue date: nothing → 18 Mar 2026" in screen.text("story")
    assert "the retry gave the same answers" in screen.text("story")


def test_the_history_says_who_changed_what(open_):
    screen = open_(add_case("total-no-cuadra"))
    screen["stated_total"] = "1200"
    screen.press("save")
    assert "Changed Total reviewer" in screen.text("history")
    assert "1.250,00 → 1.200,00" in screen.text("history")


def test_a_possible_duplicate_links_to_its_twin(open_):
    first = add_case("total-no-cuadra")
    screen = open_(add(case("total-no-cuadra") + "\nCopia"))
    assert screen.page.xpath("//*[@id='slot.invoice_number']//a/@href") == [first.get_absolute_url()]


def test_a_failed_document_names_its_cause(open_):
    screen = open_(add(b"%PDF-1.7 broken", "broken.pdf"))
    assert str(Document.objects.get().sheet.failure_message) in screen.text("notices")
    assert {"rerun", "reject"} <= set(screen.buttons)
    assert "approve" not in screen.buttons


def test_the_values_of_a_file_that_cannot_be_read_are_typed_and_checked(open_, caplog):
    screen = open_(document := add(b"%PDF-1.7 broken", "broken.pdf"))
    screen.press("type_in")
    screen["invoice_number"], screen["issue_date"], screen["vendor_name"] = "C-1", "2026-03-04", "Olmo S.A."
    screen["subtotal"], screen["tax_amount"], screen["stated_total"] = "100", "21", "112"
    screen.press("approve")
    assert screen.errors == ["Subtotal and tax come to 121.00 but the total says 112.00 (9.00 apart)."]

    screen["stated_total"] = "121"
    screen.press("approve")
    record = records.record_of(document.pk)
    assert (record["status"], record["failure"], record["fields"]["stated_total"]) == ("approved", None, "121.00")
    assert not [logged for logged in caplog.records if logged.levelname == "ERROR"]


def test_a_chosen_file_is_attached_whatever_number_was_typed(open_):
    other = add_case("sin-numero")
    screen = open_(document := add_case("contrato-con-anexo"))
    annex = SimpleUploadedFile("anexo.txt", case("anexo-ii").encode())
    screen.press("attach", annex=annex, annex_number=other.pk)

    assert [file.name for file in document.files.all()] == ["contrato-con-anexo.txt", "anexo.txt"]
    assert fresh(other).status == "needs_review"


def test_attaching_a_queued_document_by_its_number_asks_first(open_):
    other = add_case("sin-numero")
    screen = open_(add_case("contrato-con-anexo"))
    screen.press("attach", annex_number=f"#{other.pk}")
    assert "sin-numero.txt: This document is waiting for a decision of its own" in screen.text("alerts")
    assert fresh(other).status == "needs_review"

    screen.press(f"attach:{other.pk}")
    assert fresh(other).status == "rejected"


def test_a_hold_that_comes_on_every_document_passes_with_one_button(open_):
    HoldPolicy.objects.create(document_type=doctypes.chosen("invoice"), review_all=True)
    screen = open_(document := add_case("factura-correcta"))
    screen.press(f"pass:{document.sheet.open_errors[0].key}")
    screen.press("approve")
    assert [waiver["reason"] for waiver in records.record_of(document.pk)["waivers"]] == ["Checked against the page."]


def test_a_rate_below_one_is_asked_about(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["vat_rate"] = "0,5"
    screen.press("save")
    assert {"use:vat_rate:0,5%", "use:vat_rate:50%"} <= set(screen.buttons)

    screen.press("use:vat_rate:0,5%")
    assert values(document)["vat_rate"] == "0.005"


def test_an_edit_without_a_field_is_given_up_with_one_button(open_):
    screen = open_(document := add_case("sin-numero"))
    screen["due_date"] = "1/7/26"
    screen.press("change_type", type="receipt")
    processing.process(document.pk)

    screen = open_(document)
    assert "“01/07/2026” had been entered for “Due date”" in screen.text("general")
    screen.press(next(button for button in screen.buttons if button.startswith("pass:")))
    assert "The value is no longer needed." in screen.text("general")
    assert "edit_not_kept" not in [error.code for error in fresh(document).sheet.open_errors]


def test_text_typed_into_a_field_that_a_rerun_took_away_is_listed(open_, reviewer):
    screen = open_(document := add_case("sin-numero"))
    open_(document).press("change_type", type="receipt")
    processing.process(document.pk)
    Document.objects.filter(status="approved").update(spot_check="pending")
    screen["due_date"] = "1/7/26"
    screen.press("save")
    assert "These edits of yours were not saved: due_date1/7/26" in screen.text("notices")


def test_a_worked_out_tax_line_is_folded_and_can_be_corrected(open_):
    screen = open_(document := with_answers(invoice_number=None))
    assert screen.page.xpath("//details[@id='slot.tax_lines'][not(@open)]")
    assert "21% · 1.200,00 · 252,00 Worked out" in screen.text("slot.tax_lines")

    screen["tax_lines.n0.base"], screen["tax_lines.n1.rate"] = "1.100", "0%"
    screen.press("save")
    assert values(document)["tax_lines"] == [
        {"rate": "0.21", "base": "1100.00", "amount": "252.00"},
        {"rate": "0", "base": None, "amount": None},
    ]
    assert screen.page.xpath("//details[@id='slot.tax_lines'][@open]")


@pytest.mark.parametrize(
    "action",
    [
        *("", "nothing", "use", "use:nothing:1", "use:calculated_total:1", "use:line_items.o9.amount:1"),
        *("use:line_items.o0:1", "use:line_items..amount:1", "use:issue_date.o0.x:1", "remove_row:issue_date"),
        *("pick:issue_date", "pick:line_items", "detach:x", "detach:0", "attach:99", "attach", "withdraw:x"),
        *("confirm_type:x", "reopen"),
    ],
)
def test_a_button_that_does_not_fit_changes_nothing(open_, action):
    screen = open_(document := add_case("total-no-cuadra"))
    screen.send(action)
    assert screen.status in {200, 422}
    assert (fresh(document).stamp, fresh(document).status) == (document.stamp, "needs_review")


def test_confirming_the_type_waives_nothing_else(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen.send(f"confirm_type:{document.sheet.open_errors[0].key}")
    assert fresh(document).open_errors == 1


def test_choices_booleans_and_lists_of_an_admins_own_type(open_):
    fields = [
        {"name": "insured", "kind": "boolean", "required": True},
        {"name": "risk", "kind": "choice", "choices": ["Low", "High"]},
        {"name": "names", "kind": "text_list"},
    ]
    claim = doctypes.publish(DocType.from_json({"name": "claim", "fields": fields}), None).doc_type
    screen = open_(document := scripted("A claim", answers(claim), doc_type="claim"))
    screen["insured"], screen["risk"], screen["names"] = "no", "high", "Ana\n\n Luis "
    screen.press("save")

    assert values(document) == {"insured": False, "risk": "High", "names": ["Ana", "Luis"]}
    assert (screen["insured"], screen.errors) == ("No", [])


def test_markup_in_a_document_stays_text(open_):
    quote = "<script>alert(1)</script> 1 500,00 500,00"
    text = case("total-no-cuadra").replace("Sala Sur, jornada", "<script>alert(1)</script>")
    rows = (NORTE, row(quote, "<script>alert(1)</script>", "1", "500.00", "500.00"))
    screen = open_(scripted(text, answers(**MISMATCHED | {"rows": rows}), name='"><img src=x>.txt'))

    assert screen["line_items.o1.description"] == "<script>alert(1)</script>"
    assert not screen.page.xpath("//main//script | //main//img")
