import pytest

from tests.support.scripted import CORRECT, answers, row, run

HEAD = "Salas del Turia S.L.\nNúmero de factura: F-2026-031\nFecha de emisión: 04/03/26\n"
LABELS = {
    "discount_amount": "Descuento",
    "charge_amount": "Portes",
    "subtotal": "Base imponible",
    "tax_amount": "IVA",
    "withholding_amount": "Retención",
    "rounding_amount": "Redondeo",
    "stated_total": "Total",
}


def invoice(lines, rate=None, note="", **amounts):
    """Prints the amounts under their labels, and answers with exactly what is printed."""
    printed = [f"Sala {chr(65 + index)}   {amount.replace('.', ',')}" for index, amount in enumerate(lines)]
    fields = {name: CORRECT[name] for name in ("invoice_number", "issue_date", "vendor_name")}
    fields["rows"] = [row(quote, amount=amount) for quote, amount in zip(printed, lines, strict=True)]
    for name, parts in amounts.items():
        label = LABELS[name] + (f" {rate}%" if rate and name == "tax_amount" else "")
        fields[name] = [(f"{label}   {part.replace('.', ',')}", part) for part in parts.split()]
        printed += [quote for quote, _ in fields[name]]
    if rate:
        fields["vat_rate"] = (f"{rate}%", str(rate / 100))
    return run(HEAD + "\n".join([*printed, note]), answers(**fields)).result


def failed(result):
    return {error.rule or error.code for error in result.errors}


@pytest.mark.parametrize(
    ("lines", "amounts"),
    [
        (["99.99"] * 3, {"rate": 25, "subtotal": "299.97", "tax_amount": "75.00", "stated_total": "374.97"}),
        (["99.99"] * 3, {"rate": 25, "subtotal": "299.97", "tax_amount": "74.99", "stated_total": "374.96"}),
        (["-100.00", "20.00"], {"stated_total": "-80.00"}),
        (["121.00"], {"rate": 21, "subtotal": "100.00", "tax_amount": "21.00", "stated_total": "121.00"}),
        (["121.00"], {"rate": 21, "tax_amount": "21.00", "stated_total": "121.00"}),
        (["121.00"], {"note": "IVA incluido", "tax_amount": "21.00", "stated_total": "121.00"}),
        (["100.00", "50.00"], {"subtotal": "150.00", "tax_amount": "21.00 5.00", "stated_total": "176.00"}),
        (["100.00"], {"discount_amount": "10.00", "subtotal": "90.00", "tax_amount": "9.00", "stated_total": "99.00"}),
        (["100.00"], {"subtotal": "100.00", "discount_amount": "10.00", "stated_total": "90.00"}),
        (["100.00"], {"rate": 21, "tax_amount": "21.00", "charge_amount": "5.00", "stated_total": "126.00"}),
        (["100.00"], {"tax_amount": "21.00", "withholding_amount": "15.00", "stated_total": "121.00"}),
        (["100.00"], {"tax_amount": "21.00", "withholding_amount": "15.00", "stated_total": "106.00"}),
        (["10.04"], {"rounding_amount": "-0.04", "stated_total": "10.00"}),
    ],
)
def test_correct_invoices_pass(lines, amounts):
    result = invoice(lines, **amounts)
    assert failed(result) == set()
    assert result.values["calculated_total"] == amounts["stated_total"]


@pytest.mark.parametrize(
    ("lines", "amounts", "rule"),
    [
        (["99.99"] * 3, {"rate": 25, "tax_amount": "125.00", "stated_total": "424.97"}, "tax_matches_rate"),
        (["99.99"] * 3, {"rate": 25, "tax_amount": "75.00", "stated_total": "424.97"}, "lines_sum_to_total"),
        (["100.00"], {"stated_total": "100.03"}, "lines_sum_to_total"),
        (["90.00"], {"subtotal": "100.00", "tax_amount": "21.00", "stated_total": "121.00"}, "lines_sum_to_subtotal"),
        ([], {"rate": 21, "subtotal": "100.00", "tax_amount": "21.00", "stated_total": "100.00"}, "subtotal_plus_tax"),
        (["100.00"], {"tax_amount": "21.00", "stated_total": "100.00"}, "lines_sum_to_total"),
        ([], {"discount_amount": "-10.00", "stated_total": "90.00"}, "deductions_lower_total"),
    ],
)
def test_wrong_invoices_fail(lines, amounts, rule):
    assert rule in failed(invoice(lines, **amounts))


def test_a_rule_without_its_operands_is_skipped_and_says_so():
    result = invoice([], stated_total="100.00")
    skipped = {outcome.name: outcome.operands for outcome in result.rules if outcome.outcome == "skipped"}
    assert skipped["lines_sum_to_total"] == ("line_items",)
    assert result.values["calculated_total"] is None
