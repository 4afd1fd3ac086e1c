import pytest

from tests.support.local import extract, faults, rows

HEAD = "Salas del Turia S.L.\nNúmero de factura: F-1\nFecha de emisión: 14/05/2026\n\n"
HEADER = "Concepto                     Cantidad     Precio     Importe\n"
NORTE = "Sala Norte                          2     350,00      700,00\n"
SUR = "Sala Sur                            1     500,00      500,00\n"
both_forms = pytest.mark.parametrize("form", ["txt", "pdf"])


def line(label, amount):
    return f"{label:<50}{amount:>10}\n"


@both_forms
def test_a_table_over_two_pages_gives_every_row_once(form):
    first = (
        HEAD + HEADER + NORTE + SUR + line("Suma y sigue", "1.200,00") + "\nCapital social 3.000,00 €\nPágina 1 de 2"
    )
    second = "Salas del Turia S.L.\n\n" + HEADER + line("Suma anterior", "1.200,00") + SUR + line("Total", "1.700,00")
    done = extract(f"{first}\f{second}", form=form)
    assert [row[-1] for row in rows(done)] == ["700.00", "500.00", "500.00"]
    assert done.outcome == "approved"


@both_forms
def test_a_table_may_go_on_without_its_header(form):
    done = extract(HEAD + HEADER + NORTE + "\f" + SUR + line("Total", "1.200,00"), form=form)
    assert (len(rows(done)), done.outcome) == (2, "approved")


@both_forms
def test_a_wrapped_cell_is_whole_and_a_note_is_left_out(form):
    wrapped = "Sala Norte con proyector y          2     350,00      700,00\ncafé de media mañana\nRef.: 4471\n"
    done = extract(HEAD + HEADER + wrapped + SUR + line("Total", "1.200,00"), form=form)
    assert [row[0] for row in rows(done)] == ["Sala Norte con proyector y café de media mañana", "Sala Sur"]
    assert done.outcome == "approved"


@both_forms
def test_the_sums_of_sections_are_no_rows(form):
    sections = NORTE + line("Subtotal", "700,00") + SUR + line("Subtotal", "500,00")
    done = extract(HEAD + HEADER + sections + line("Base imponible", "1.200,00") + line("Total", "1.200,00"), form=form)
    assert (len(rows(done)), done.result.values["subtotal"], done.outcome) == (2, "1200.00", "approved")


@both_forms
def test_the_parts_of_a_row_are_no_rows(form):
    parts = line("    Mañana", "400,00") + line("    Tarde", "300,00")
    done = extract(HEAD + HEADER + NORTE + parts + SUR + line("Total", "1.200,00"), form=form)
    assert (len(rows(done)), done.outcome) == (2, "approved")


@both_forms
@pytest.mark.parametrize(
    "body",
    [
        NORTE + SUR + line("Total", "700,00"),
        NORTE + SUR + line("Total", "500,00"),
        NORTE + SUR + line("Limpieza", "50,00") + line("Total", "1.200,00"),
        NORTE + line("    Limpieza", "50,00") + SUR + line("Total", "1.200,00"),
        NORTE + line("Subtotal", "700,00") + SUR + line("Total", "700,00"),
        NORTE + line("IVA 21%", "147,00") + line("Total", "700,00"),
        NORTE + line("Descuento", "-70,00") + line("Total", "700,00"),
        NORTE + line("Descuento", "70,00") + line("Total", "770,00"),
        NORTE + line("Suma", "800,00") + line("Total", "700,00"),
        NORTE + line("IVA 21%", "147,00") + line("Total IVA", "247,00") + line("Total", "847,00"),
        NORTE + line("Total", "700,00") + line("IVA incluido 21%", "221,49"),
        NORTE + line("Total", "700,00") + "A   21%     578,51     221,49\n",
        NORTE + line("Portes", "9,00") + line("Total", "700,00"),
        NORTE + line("Base imponible", "690,00") + line("Total", "700,00"),
        NORTE + line("Base imponible", "700,00") + line("IVA 21%", "140,00") + line("Total", "840,00"),
    ],
)
def test_nothing_printed_is_left_out_to_make_a_wrong_total_hold(body, form):
    assert extract(HEAD + HEADER + body, form=form).outcome == "needs_review"


@both_forms
@pytest.mark.parametrize(
    "sums",
    [
        line("Vero 25%", "175,00") + line("Total", "875,00"),
        line("Total", "700,00") + line("Ecotasa", "5,00") + line("A liquidar", "705,00"),
        line("Veroton", "700,00") + line("Vero", "175,00") + line("Maksettava", "875,00"),
    ],
)
def test_sums_under_unknown_labels_go_to_a_person(sums, form):
    assert extract(HEAD + HEADER + NORTE + sums, form=form).outcome == "needs_review"


def test_a_tax_that_is_printed_but_cannot_be_read_is_not_absent():
    done = extract(HEAD + "IVA 21%\nPortes\nOtros\n\nTotal: 847,00 €\n")
    assert ("tax_amount", "tax_printed") in faults(done)


def test_where_the_tax_base_is_called_total_the_sums_tell_which_is_which():
    sums = line("Total", "700,00") + line("IVA 21%", "147,00") + line("Total a pagar", "847,00")
    done = extract(HEAD + HEADER + NORTE + sums)
    assert [done.result.values[name] for name in ("subtotal", "stated_total")] == ["700.00", "847.00"]
    assert done.outcome == "approved"


def test_amounts_without_cents():
    text = "Mori Shoten Ltd\nInvoice no: 88\nDate: 2026-03-04\n\nItem      Qty    Price    Amount\n"
    done = extract(text + "Tea         2      350       700\nTotal                       ¥700\n")
    assert (rows(done), done.result.values["stated_total"]) == ([["Tea", "2", "350.00", "700.00"]], "700.00")


def test_a_row_without_gaps():
    done = extract(HEAD + "Concepto Cantidad Precio Importe\nSala Norte 2 35,00 70,00\nTotal 70,00\n")
    assert (rows(done), done.outcome) == ([["Sala Norte", "2", "35.00", "70.00"]], "approved")


def test_a_wrong_amount_is_not_read_from_another_column_that_adds_up():
    table = "Concepto       Cantidad     Valor     Importe\nSala Sur              1    500,00      600,00\n"
    assert extract(HEAD + table + line("Total", "500,00")).outcome == "needs_review"
