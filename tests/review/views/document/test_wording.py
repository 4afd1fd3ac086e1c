"""How the screen words errors, attempts and the history."""

from tests.support.documents import add, add_case
from tests.support.screen import scripted
from tests.support.scripted import MISMATCHED, NORTE, answers, case, row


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


def test_markup_in_a_document_stays_text(open_):
    quote = "<script>alert(1)</script> 1 500,00 500,00"
    text = case("total-no-cuadra").replace("Sala Sur, jornada", "<script>alert(1)</script>")
    rows = (NORTE, row(quote, "<script>alert(1)</script>", "1", "500.00", "500.00"))
    screen = open_(scripted(text, answers(**MISMATCHED | {"rows": rows}), name='"><img src=x>.txt'))

    assert screen["line_items.o1.description"] == "<script>alert(1)</script>"
    assert not screen.page.xpath("//main//script | //main//img")
