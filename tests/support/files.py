"""Builders of the files that people upload. The same arguments give the same bytes, mails and DOCX aside."""

import io
import re
import zipfile
from email.message import EmailMessage
from mimetypes import guess_type
from types import SimpleNamespace
from xml.sax.saxutils import escape

import docx
import pypdfium2
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

MARGIN = 56


def pdf_of(text, rotate=0, crop=None, *, sideways=0, font="Helvetica", size=10, password=None, owner_password=None,
           scanned=(), attachments=None):  # fmt: skip
    """A PDF of `text`: a form feed starts a page, and two spaces or more start a cell at that column.

    `rotate` sets /Rotate, `sideways` draws the text turned clockwise, and `crop` is the (left, bottom, right, top)
    that stays. The pages numbered in `scanned` hold only a picture. `attachments` maps names to bytes.
    """
    output = io.BytesIO()
    encrypt = StandardEncryption(password or "", owner_password or "owner") if password or owner_password else None
    canvas = Canvas(output, pagesize=A4, invariant=True, encrypt=encrypt)
    for number, page in enumerate(text.split("\f"), start=1):
        canvas.setPageSize(A4[::-1] if sideways % 180 else A4)
        canvas.translate(*{0: (0, 0), 90: (0, A4[0]), 180: A4, 270: (A4[1], 0)}[sideways])
        canvas.rotate(-sideways)
        if number in scanned:
            canvas.drawImage(ImageReader(io.BytesIO(scan_of(page, "JPEG"))), 0, 0, *A4)
        else:
            draw_text(canvas, page, font, size)
        canvas.showPage()
    canvas.save()
    return _edited(output.getvalue(), rotate, crop, attachments) if rotate or crop or attachments else output.getvalue()


def draw_text(canvas, text, font="Helvetica", size=10):
    canvas.setFont(font, size)
    for row, line in enumerate(text.split("\n")):
        end = 0
        for cell in re.finditer(r"\S+(?: \S+)*", line):
            x = max(MARGIN + cell.start() * size * 0.6, end + size * 1.2)
            canvas.drawString(x, A4[1] - MARGIN - row * size * 1.5, cell.group())
            end = x + canvas.stringWidth(cell.group())


def _edited(data, rotate, crop, attachments):
    output = io.BytesIO()
    with pypdfium2.PdfDocument(data) as pdf:
        for page in pdf:
            page.set_rotation(rotate)
            if crop:
                page.set_cropbox(*crop)
        for name, content in (attachments or {}).items():
            pdf.new_attachment(name).set_data(content)
        pdf.save(output)
    return re.sub(rb"/ID\s*\[<\w+><\w+>\]", b"", output.getvalue())


def scan_of(text, format="PNG", *, rotate=0, exif_rotate=0, dpi=150):
    """A picture of `text`, turned clockwise by `rotate` degrees. With `exif_rotate`, only its EXIF tag rights it."""
    with pypdfium2.PdfDocument(pdf_of(text, size=12)) as pdf:
        pages = [page.render(scale=dpi / 72).to_pil().convert("L") for page in pdf]
    pages = [page.rotate(exif_rotate - rotate, Image.Resampling.BICUBIC, expand=True, fillcolor=255) for page in pages]
    options = {"save_all": True, "append_images": pages[1:]} if len(pages) > 1 else {}
    if exif_rotate:
        options["exif"] = Image.Exif()
        options["exif"][0x0112] = {90: 6, 180: 3, 270: 8}[exif_rotate]
    output = io.BytesIO()
    pages[0].save(output, format, **options)
    return output.getvalue()


def docx_of(*blocks, header=None, footer=None):
    """A string is a paragraph ("# " starts a heading, "- " and "1. " an item), and a list of rows is a table."""
    document = docx.Document()
    for block in blocks:
        if not isinstance(block, str):
            table = document.add_table(len(block), len(block[0]))
            for row, texts in zip(table.rows, block, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        elif heading := re.match(r"(#+) (.*)", block):
            document.add_heading(heading[2], len(heading[1]))
        elif item := re.match(r"(-|\d\.) (.*)", block):
            document.add_paragraph(item[2], "List Bullet" if item[1] == "-" else "List Number")
        else:
            document.add_paragraph(block)
    for margin, text in ((document.sections[0].header, header), (document.sections[0].footer, footer)):
        if text:
            margin.paragraphs[0].text = text
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


def zip_of(members):
    """`members` maps paths to bytes or text."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for path, content in members.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def mail_of(text="See the attachment.", attachments=None, *, html=None, logo=False, subject="Your documents"):
    """`attachments` maps names to bytes. `logo` adds a small inline picture."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "billing@example.com", "books@example.org", subject
    message["Date"] = "Mon, 09 Mar 2026 10:00:00 +0100"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    if logo:
        picture = io.BytesIO()
        Image.new("RGB", (80, 30), "navy").save(picture, "PNG")
        message.add_attachment(picture.getvalue(), "image", "png", filename="logo.png", disposition="inline", cid="<l>")
    for name, content in (attachments or {}).items():
        media_type = "application/octet-stream" if name.endswith(".eml") else guess_type(name)[0]
        message.add_attachment(content, *(media_type or "application/octet-stream").split("/"), filename=name)
    return message.as_bytes()


def drawn(draw):
    """A one-page PDF of whatever `draw(canvas)` puts on it."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=A4, invariant=True)
    canvas.setFont("Helvetica", 10)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return output.getvalue()


E_INVOICE = {
    "number": "F-2026-17",
    "date": "2026-03-04",
    "due": "2026-04-03",
    "seller": "Salas Río S.L.",
    "tax_id": "ESB12345674",
    "lines": [("Sala Norte", "2", "600.00", "1200.00"), ("Proyector", "1", "50.00", "50.00")],
    "base": "1250.00",
    "rate": "21.00",
    "tax": "262.50",
    "total": "1512.50",
    "credit_note": False,
}
ZUGFERD_1_NAMES = {
    "un:unece:uncefact:data:standard:CrossIndustryInvoice:100": "ferd:CrossIndustryDocument:invoice:1p0",
    "CrossIndustryInvoice": "CrossIndustryDocument",
    "ExchangedDocument": "HeaderExchangedDocument",
    "SupplyChainTradeTransaction": "SpecifiedSupplyChainTradeTransaction",
    "HeaderMonetary": "Monetary",
    "LineMonetary": "Monetary",
    "HeaderTrade": "SupplyChainTrade",
    "LineTrade": "SupplyChainTrade",
    "RateApplicable": "Applicable",
}


def _tag(path, *content):
    """`_tag("a/b c='d'", "x")` is `<a><b c='d'>x</b></a>`."""
    xml = "".join(content)
    for step in reversed(path.split("/")):
        xml = f"<{step}>{xml}</{step.split()[0]}>"
    return xml + "\n"


def cii_of(*, zugferd_1=False, **changes):
    """The XML of a Factur-X invoice with the values of `E_INVOICE`, and `changes` to them."""
    v = SimpleNamespace(**E_INVOICE | changes)
    lines = (
        _tag(
            "IncludedSupplyChainTradeLineItem",
            _tag("SpecifiedTradeProduct/Name", escape(name)),
            _tag("SpecifiedLineTradeAgreement/NetPriceProductTradePrice/ChargeAmount", price),
            _tag("SpecifiedLineTradeDelivery/BilledQuantity unitCode='C62'", quantity),
            _tag("SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", amount),
        )
        for name, quantity, price, amount in v.lines
    )
    seller = _tag("Name", escape(v.seller)), _tag("SpecifiedTaxRegistration/ID schemeID='VA'", v.tax_id)
    settlement = (
        _tag("InvoiceCurrencyCode", "EUR"),
        _tag("ApplicableTradeTax", _tag("BasisAmount", v.base), _tag("RateApplicablePercent", v.rate)),
        _tag("SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString format='102'", v.due.replace("-", "")),
        _tag(
            "SpecifiedTradeSettlementHeaderMonetarySummation",
            _tag("TaxBasisTotalAmount", v.base),
            _tag("TaxTotalAmount currencyID='EUR'", v.tax),
            _tag("GrandTotalAmount", v.total),
        ),
    )
    xml = _tag(
        "CrossIndustryInvoice xmlns='urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100'",
        _tag(
            "ExchangedDocument",
            _tag("ID", escape(v.number)),
            _tag("TypeCode", "381" if v.credit_note else "380"),
            _tag("IssueDateTime/DateTimeString format='102'", v.date.replace("-", "")),
        ),
        _tag(
            "SupplyChainTradeTransaction",
            *lines,
            _tag("ApplicableHeaderTradeAgreement/SellerTradeParty", *seller),
            _tag("ApplicableHeaderTradeSettlement", *settlement),
        ),
    )
    for name, old_name in ZUGFERD_1_NAMES.items() if zugferd_1 else ():
        xml = xml.replace(name, old_name)
    return f"<?xml version='1.0' encoding='UTF-8'?>\n{xml}".encode()


def ubl_of(**changes):
    """The same invoice as `cii_of`, in UBL."""
    v = SimpleNamespace(**E_INVOICE | changes)
    kind, counted = ("CreditNote", "CreditedQuantity") if v.credit_note else ("Invoice", "InvoicedQuantity")
    lines = (
        _tag(
            f"{kind}Line",
            _tag(counted, quantity),
            _tag("LineExtensionAmount", amount),
            _tag("Item/Name", escape(name)),
            _tag("Price/PriceAmount", price),
        )
        for name, quantity, price, amount in v.lines
    )
    xml = _tag(
        f"{kind} xmlns='urn:oasis:names:specification:ubl:schema:xsd:{kind}-2'",
        _tag("ID", escape(v.number)),
        _tag("IssueDate", v.date),
        _tag("PaymentMeans/PaymentDueDate" if v.credit_note else "DueDate", v.due),
        _tag("DocumentCurrencyCode", "EUR"),
        _tag(
            "AccountingSupplierParty/Party",
            _tag("PartyTaxScheme", _tag("CompanyID", v.tax_id), _tag("TaxScheme/ID", "VAT")),
            _tag("PartyLegalEntity/RegistrationName", escape(v.seller)),
        ),
        _tag(
            "TaxTotal",
            _tag("TaxAmount currencyID='EUR'", v.tax),
            _tag("TaxSubtotal", _tag("TaxableAmount", v.base), _tag("TaxCategory/Percent", v.rate)),
        ),
        _tag("LegalMonetaryTotal", _tag("TaxExclusiveAmount", v.base), _tag("TaxInclusiveAmount", v.total)),
        *lines,
    )
    return f"<?xml version='1.0' encoding='UTF-8'?>\n{xml}".encode()
