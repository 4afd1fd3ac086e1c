"""The codes that tax offices prescribe for invoices. Most are addresses, of which only the text is read."""

import base64
import json
import re
from urllib.parse import unquote, urlsplit

from review.extraction.doctypes import roles
from review.extraction.page.codes.statement import Statement, amount, day

TICKETBAI_ID = re.compile(r"TBAI-(\w{9})-(\d{6})-")
PORTUGUESE_START = re.compile(r"A:\d{9}\*B:")
AFIP_ADDRESS = re.compile(r"(afip|arca)\.gob\.ar/.*[?&]p=", re.I)
CFDI_ISSUER = re.compile(r"[?&;]re=")
# What stands for a customer who is not identified.
ANONYMOUS = {"999999990", "XAXX010101000", "XEXX010101000"}
AFIP_CURRENCIES = {"PES": "ARS", "DOL": "USD", "060": "EUR"}
AFIP_CUIT = "80"


def _query(text: str) -> dict[str, str]:
    """A plus sign stays, since Base64 and invoice numbers have them."""
    pairs = (pair.partition("=") for pair in urlsplit(text).query.replace("&amp;", "&").split("&"))
    return {name.lower(): unquote(value).strip() for name, _, value in pairs}


def _customer(tax_id: str) -> str:
    return "" if tax_id in ANONYMOUS else tax_id


def verifactu(text: str) -> Statement | None:
    """Spain: `…/ValidarQR?nif=B30112288&numserie=A-17&fecha=14-10-2026&importe=1149.50`."""
    if "/validarqr" not in text.lower():
        return None
    query = _query(text)
    number = query["numserie"]
    values: dict[str, str | list[str]] = {
        roles.VENDOR_TAX_ID: query["nif"],
        roles.INVOICE_NUMBER: number,
        roles.ISSUE_DATE: day(query["fecha"], "%d-%m-%Y"),
        roles.TOTAL: str(amount(query["importe"])),
    }
    return Statement.of("tax_office", "EUR", values)


def ticketbai(text: str) -> Statement | None:
    """The Basque Country: `…?id=TBAI-B98602642-010222-…&s=A&nf=17&i=2323.20`, whose id holds the tax ID and date."""
    if "TBAI-" not in text:
        return None
    query = _query(text)
    if not (identifier := TICKETBAI_ID.match(query["id"])):
        return None
    values = {
        roles.VENDOR_TAX_ID: identifier[1],
        roles.INVOICE_NUMBER: "-".join(filter(None, (query.get("s"), query["nf"]))),
        roles.ISSUE_DATE: day(identifier[2], "%d%m%y"),
        roles.TOTAL: str(amount(query["i"])),
    }
    return Statement.of("tax_office", "EUR", values)


def portugal(text: str) -> Statement | None:
    """`A:508025338*B:514329874*…*F:20240618*G:FT A/28*…*N:23.00*O:123.00*…`. G starts with the kind of document."""
    if not PORTUGUESE_START.match(text):
        return None
    parts = {name: value for name, _, value in (part.partition(":") for part in text.split("*"))}
    values: dict[str, str | list[str]] = {
        roles.VENDOR_TAX_ID: parts["A"],
        roles.CUSTOMER_TAX_ID: _customer(parts["B"]),
        roles.INVOICE_NUMBER: [parts["G"], parts["G"].partition(" ")[2]],
        roles.ISSUE_DATE: day(parts["F"], "%Y%m%d"),
        roles.TAX: str(amount(parts["N"])),
        roles.TOTAL: str(amount(parts["O"])),
    }
    return Statement.of("tax_office", "EUR", values)


def afip(text: str) -> Statement | None:
    """Argentina: `https://www.afip.gob.ar/fe/qr/?p=` and JSON in Base64. Its successor is called ARCA."""
    if not AFIP_ADDRESS.search(text):
        return None
    decoded = base64.urlsafe_b64decode(_query(text)["p"] + "==")
    loaded = json.loads(decoded, parse_float=str, parse_int=str)
    if not isinstance(loaded, dict):
        return None
    data = {name: str(value) for name, value in loaded.items() if value is not None}
    currency = AFIP_CURRENCIES.get(data["moneda"])
    values = {
        roles.VENDOR_TAX_ID: data["cuit"],
        roles.CUSTOMER_TAX_ID: data.get("nroDocRec", "") if data.get("tipoDocRec") == AFIP_CUIT else "",
        roles.INVOICE_NUMBER: f"{int(data['ptoVta']):05}-{int(data['nroCmp']):08}",
        roles.ISSUE_DATE: day(data["fecha"][:10].replace("-", ""), "%Y%m%d"),
        roles.CURRENCY: currency or "",
        roles.TOTAL: str(amount(data["importe"])),
    }
    return Statement.of("tax_office", currency, values)


def cfdi(text: str) -> Statement | None:
    """Mexico: `…?id=UUID&re=issuer&rr=customer&tt=total`. Before version 3.3 the code was only the query."""
    if not CFDI_ISSUER.search(text):
        return None
    query = _query(text)
    total = amount(query["tt"])
    values = {
        roles.VENDOR_TAX_ID: _rfc(text, "re"),
        roles.CUSTOMER_TAX_ID: _customer(_rfc(text, "rr")),
        # A payment's receipt and a waybill state a total of zero, whatever amounts they print.
        roles.TOTAL: str(total) if total else "",
    }
    return Statement.of("tax_office", None, values)


def _rfc(text: str, name: str) -> str:
    """A Mexican tax ID may hold an ampersand, which issuers often leave unescaped."""
    found = re.search(rf"[?&]{name}=([A-ZÑ&]{{3,4}}\d{{6}}[A-Z\d]{{3}})", unquote(text).replace("&amp;", "&"))
    if not found:
        raise ValueError(name)
    return found[1]
