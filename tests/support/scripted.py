"""A scripted engine, and short ways to write its answers."""

from pathlib import Path

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.answers import Answer, Answers, Cell, Reply, Row
from review.extraction.doctypes.schema import built_in
from review.extraction.page.source import Source

CASES = Path(__file__).parents[1] / "cases"
COLUMNS = ("description", "quantity", "unit_price", "amount")


def case(name):
    return (CASES / f"{name}.txt").read_text("utf-8")


def source_of(*texts):
    return Source([read(text.encode(), f"{index}.txt") for index, text in enumerate(texts)])


def row(quote, *values, table="line_items", **named):
    cells = dict(zip(COLUMNS, values, strict=False)) | named
    return Row(field=table, quote=quote, cells=[Cell(column=c, value=v) for c, v in cells.items() if v is not None])


def answers(doc_type="invoice", rows=(), conflict=False, **fields):
    """A field is (quote, value), (quote, value, status), a list of those, or None. All others are absent."""
    doc_type = built_in(doc_type) if isinstance(doc_type, str) else doc_type
    given = []
    for name in dict.fromkeys([*doc_type.by_name, *fields]):
        items = fields.get(name) or ([("", "")] if any(r.field == name for r in rows) else [("", "", "absent")])
        for quote, value, *status in items if isinstance(items, list) else [items]:
            given.append(Answer(field=name, status=status[0] if status else "found", quote=quote, value=value))
    return Answers(answers=given, rows=rows, conflict_detected=conflict)


class Scripted:
    """Gives the replies in order, then repeats the last."""

    name = model = "scripted"

    def __init__(self, *replies):
        self.replies = [reply if isinstance(reply, Reply) else Reply(reply) for reply in replies]
        self.feedback = []

    def read(self, source, doc_type, feedback):
        self.feedback.append(feedback)
        return self.replies[min(len(self.feedback), len(self.replies)) - 1]


def run(text, *replies, doc_type="invoice"):
    doc_type = built_in(doc_type) if isinstance(doc_type, str) else doc_type
    return loop.run(source_of(*([text] if isinstance(text, str) else text)), doc_type, Scripted(*replies))


def codes(result):
    return {(error.field, error.code) for error in result.errors}


NORTE = row("Sala Norte, jornada 2 350,00 700,00", "Sala Norte, jornada", "2", "350.00", "700.00")
SUR = row("Sala Sur, jornada 1 500,00 500,00", "Sala Sur, jornada", "1", "500.00", "500.00")
VENDOR = ("Salas del Turia S.L.", "Salas del Turia S.L.")
# The right answers for factura-correcta and total-no-cuadra.
CORRECT = {
    "invoice_number": ("Número de factura: F-2026-031", "F-2026-031"),
    "issue_date": ("Fecha de emisión: 04/03/26", "2026-03-04"),
    "vendor_name": VENDOR,
    "vendor_tax_id": ("CIF: B12345674", "B12345674"),
    "currency": ("1.452,00 €", "EUR"),
    "rows": (NORTE, SUR),
    "subtotal": ("Base imponible 1.200,00 €", "1200.00"),
    "vat_rate": ("IVA 21%", "0.21"),
    "tax_amount": ("IVA 21% 252,00 €", "252.00"),
    "stated_total": ("Total 1.452,00 €", "1452.00"),
}
MISMATCHED = {
    "invoice_number": ("F-2026-032", "F-2026-032"),
    "issue_date": ("18/03/2026", "2026-03-18"),
    "vendor_name": VENDOR,
    "rows": (NORTE, SUR),
    "stated_total": ("Total 1.250,00 €", "1250.00"),
}
