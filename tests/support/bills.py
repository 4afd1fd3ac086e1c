"""Invoices that differ in one thing at a time, for the register and the holds."""

from review.services import gate
from review.services.reviewing import editing
from tests.support.documents import add, fresh

OLD_ACCOUNT, NEW_ACCOUNT = "ES9121000418450200051332", "ES0514650100981733445566"
THIRD_ACCOUNT = "ES7921000813610123456789"
US = ("Industrias Albarracín, S.A.", "A50123454")
TEMPLATE = """\
{vendor}
{tax_id}
{title}
Número de factura: {number}
Fecha de emisión: {day}

Cliente: {customer}
{customer_tax_id}

Concepto               Cantidad     Precio     Importe
Sala Norte, jornada           1     {base},00      {base},00

Base imponible                                {base},00 €
IVA 21%                                       {tax},00 €
Total                                         {total},00 €

{account}
{note}
"""


def bill_text(
    number="F-2026-031",
    vendor="Salas del Turia S.L.",
    tax_id="B12345674",
    account=OLD_ACCOUNT,
    day="14/03/2026",
    hundreds=1,
    title="FACTURA",
    customer=US,
    note="",
):
    return TEMPLATE.format(
        vendor=vendor,
        tax_id=f"CIF: {tax_id}" if tax_id else "",
        title=title,
        number=number,
        day=day,
        customer=customer[0],
        customer_tax_id=f"CIF: {customer[1]}" if customer[1] else "",
        base=100 * hundreds,
        tax=21 * hundreds,
        total=121 * hundreds,
        account=f"IBAN: {account}" if account else "",
        note=note,
    )


def add_bill(number="F-2026-031", *, process=True, **changes):
    return add(bill_text(number, **changes), f"{number.replace('/', '-')}.txt", process=process)


def holds(document):
    return sorted(error.rule or error.code for error in fresh(document).sheet.open_errors if error.type == "hold")


def pass_with_waivers(document, user, reason="Confirmed by phone"):
    for error in fresh(document).sheet.open_errors:
        editing.waive(document.pk, user, error.key, reason)
    return gate.approve(document.pk, user)
