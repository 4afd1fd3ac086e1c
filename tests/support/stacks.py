"""The text of pages, for joining into stacks."""


def invoice(number, total="121,00", day="04/03/2026", issuer="Salas Río S.L.", foot=""):
    sums = f"Total factura  {total} €" if total else ""
    return f"{issuer}\nFactura nº: {number}\nFecha: {day}\nConcepto  Importe\nSala Norte  100,00\n{sums}\n{foot}"


def receipt(shop, day, total):
    return f"{shop}\nCalle Mayor 1\n{day} 10:15\nCafé  {total}\nTOTAL  {total}"


TERMS = (
    "Condiciones generales\n" + "El cliente pagará cada factura dentro de los treinta días que siguen a su fecha.\n" * 8
)
DETAILS = "Detalle de llamadas\n02/02/2026  Madrid  3,10\n09/02/2026  Lugo  4,20\nTotal  7,30"
LAST_PAGE = "Sala Sur  50,00\nTotal factura  181,50 €"
