import base64
import json
from dataclasses import replace

import pytest

from reservo_site.core.reading import Box, read
from reservo_site.core.reading.model import Code
from review.extraction import loop
from review.extraction.checks.run import check
from review.extraction.doctypes.schema import built_in
from review.extraction.page.codes import statement_in
from review.extraction.page.source import Source
from tests.support.local import extract
from tests.support.scripted import CASES, CORRECT, Scripted, answers, case

IBAN, OTHER_IBAN = "ES9121000418450200051332", "DE89370400440532013000"
ARGENTINE = {"ver": 1, "fecha": "2026-03-04", "cuit": 30712345671, "ptoVta": 4, "tipoCmp": 1, "nroCmp": 317,
             "importe": 1452.5, "moneda": "PES", "tipoDocRec": 80, "nroDocRec": 20111111112}  # fmt: skip
SWISS = ["SPC", "0200", "1", "CH4431999123000889012", "S", "Holzbau Egli AG", "Seeweg", "3", "8001", "Zürich", "CH",
         *[""] * 7, "1949.75", "CHF", "S", "Rita Keller", "Gasse", "2", "3011", "Bern", "CH", "NON", "", "", "EPD",
         r"//S1/10/R\/317/11/260304/30/106017086"]  # fmt: skip


def verifactu(**changes):
    query = {"nif": "B12345674", "numserie": "F-2026-031", "fecha": "04-03-2026", "importe": "1452"} | changes
    return "https://example.com/TIKE-CONT/ValidarQR?" + "&".join(f"{name}={value}" for name, value in query.items())


def epc(amount="1452.00", iban=IBAN):
    return f"BCD\n002\n1\nSCT\n\nSalas del Turia SL\n{iban}\nEUR{amount}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            verifactu(numserie="A%2617+2"),
            "vendor_tax_id=B12345674 invoice_number=A&17+2 issue_date=2026-03-04 stated_total=1452.00",
        ),
        (
            "https://example.com/QRTBAI/?id=TBAI-B12345674-040326-btFpwP8dcLGAF-237&s=T&nf=27&i=4.70&cr=007",
            "vendor_tax_id=B12345674 invoice_number=T-27 issue_date=2026-03-04 stated_total=4.70",
        ),
        (
            "A:508025338*B:999999990*C:PT*D:FT*E:N*F:20260304*G:FT A/28*H:0*I1:PT*N:23.00*O:123.00*Q:vVWj*R:192",
            "vendor_tax_id=508025338 invoice_number=FT A/28 issue_date=2026-03-04 tax_amount=23.00 stated_total=123.00",
        ),
        (
            "https://www.afip.gob.ar/fe/qr/?p=" + base64.b64encode(json.dumps(ARGENTINE).encode()).decode(),
            "vendor_tax_id=30712345671 customer_tax_id=20111111112 invoice_number=00004-00000317 "
            "issue_date=2026-03-04 currency=ARS stated_total=1452.50",
        ),
        (
            "https://example.com/default.aspx?id=1FBA4626&re=A&O560518KW7&rr=XAXX010101000&tt=0000000300.000000&fe=Pb==",
            "vendor_tax_id=A&O560518KW7 stated_total=300.00",
        ),
        (
            "\r\n".join(SWISS),
            "iban=CH4431999123000889012 vendor_name=Holzbau Egli AG amount_due=1949.75 currency=CHF "
            "customer_name=Rita Keller invoice_number=R/317 issue_date=2026-03-04 vendor_tax_id=CHE106017086",
        ),
        (epc("12.3"), f"vendor_name=Salas del Turia SL iban={IBAN} amount_due=12.30"),
        (epc(""), f"vendor_name=Salas del Turia SL iban={IBAN}"),
        (
            "V0;K1;Kassenbeleg-V1;Beleg^7.50_3.20_0.00_0.00_0.00^12.00:Unbar;18;112;2026-03-03T23:29:04.000Z;"
            "2026-03-03T23:30:04.000Z;ecdsa-plain-SHA256;unixTime;c2ln;a2V5",
            "stated_total=10.70 issue_date=2026-03-04",
        ),
        (
            "_R1-AT1_till_2_317_2026-03-04T12:30:00_7,50_3,20_0,00_0,00_-1,00_Zm9v_3a_YmFy_c2ln",
            "stated_total=9.70 issue_date=2026-03-04",
        ),
    ],
)
def test_each_format_is_read(text, expected):
    assert " ".join(f"{name}={values[0]}" for name, values in statement_in(text).values.items()) == expected


@pytest.mark.parametrize(
    "text",
    ["", "https://example.com/survey?re=1", verifactu(fecha="31-02-2026"), verifactu(importe="NaN"), "V0;K1", "BCD",
     "https://www.afip.gob.ar/fe/qr/?p=W10=", "https://www.afip.gob.ar/fe/qr/?p=%%%", "http://[/ValidarQR?nif",
     "https://www.afip.gob.ar/fe/qr/?p=" + base64.b64encode(b"[" * 2000).decode()],
)  # fmt: skip
def test_other_and_broken_codes_state_nothing(text):
    assert statement_in(text) is None


def source_with(*texts, more=""):
    reading = read((case("factura-correcta") + more).encode(), "a.txt")
    page = replace(reading.pages[0], codes=tuple(Code(text, Box(0, 0, 9, 9)) for text in texts))
    return Source([replace(reading, pages=(page,))])


def compared(*texts, more="", **fields):
    """The fields that the codes confirm, and those that they contradict."""
    result = check(answers(**CORRECT | fields), source_with(*texts, more=more), built_in("invoice"))
    confirmed = {name for name, entry in result.entries.items() if "qr" in (entry.grounds or ())}
    return confirmed, {error.field for error in result.errors if error.code.startswith("qr_")}


IDENTITY = {"vendor_tax_id", "invoice_number", "issue_date", "stated_total"}


@pytest.mark.parametrize("changes", [{}, {"numserie": "F2026/31"}, {"nif": "ESB12345674"}, {"importe": "-1452.0"}])
def test_a_code_that_agrees_is_a_ground(changes):
    assert compared(verifactu(**changes)) == (IDENTITY, set())


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"importe": "1452.01"}, "stated_total"),
        ({"numserie": "F-2026-032"}, "invoice_number"),
        ({"numserie": "R-F-2026-031"}, "invoice_number"),
        ({"fecha": "03-04-2026"}, "issue_date"),
        ({"nif": "B30112288"}, "vendor_tax_id"),
    ],
)
def test_a_code_that_differs_is_a_conflict(changes, field):
    assert compared(verifactu(**changes)) == (IDENTITY - {field}, {field})
    assert compared(verifactu(), verifactu(**changes))[1] == {field}


def test_a_code_settles_an_engines_doubt():
    unsure = answers(**CORRECT | {"invoice_number": (*CORRECT["invoice_number"], "uncertain")})
    results = [check(unsure, source_with(*codes), built_in("invoice")) for codes in ([], [verifactu()])]
    assert [any(error.code == "close_call" for error in result.errors) for result in results] == [True, False]


PREPAID = {"more": "\nAnticipo  452,00 €", "prepaid_amount": ("Anticipo 452,00 €", "452.00")}


@pytest.mark.parametrize(
    ("amounts", "fields", "confirms", "contradicts"),
    [
        (["1452.00"], {}, True, False),
        (["1000.00"], {}, False, True),
        (["1000.00"], PREPAID, False, False),
        (["900.00"], PREPAID, False, True),
        (["1000.00", "452.00"], {}, False, False),
    ],
)
def test_a_payment_code_may_ask_for_what_is_left_or_for_instalments(amounts, fields, confirms, contradicts):
    confirmed, contradicted = compared(*map(epc, amounts), **fields)
    assert ("stated_total" in confirmed, "stated_total" in contradicted) == (confirms, contradicts)


@pytest.mark.parametrize(("also_printed", "contradicted"), [("", {"iban"}), (OTHER_IBAN, set())])
def test_a_payment_code_for_an_account_that_is_printed_nowhere_is_a_conflict(also_printed, contradicted):
    printed = {"more": f"\nIBAN: {IBAN}\n{also_printed}", "iban": (f"IBAN: {IBAN}", IBAN)}
    assert compared(epc(iban=OTHER_IBAN), **printed)[1] == contradicted


def test_a_retry_that_finds_the_codes_value_solves_the_conflict():
    wrong = answers(**CORRECT | {"stated_total": ("Sala Sur, jornada 1 500,00 500,00", "500.00")})
    done = loop.run(source_with(verifactu()), built_in("invoice"), Scripted(wrong, answers(**CORRECT)))
    assert "qr_amount_disagrees" in {error.code for error in done.attempts[0].errors}
    assert not done.result.conflict_detected


def test_codes_in_real_files():
    agrees, differs = (extract((CASES / f"other/qr-{name}.pdf").read_bytes()) for name in ("agrees", "differs"))
    assert (agrees.outcome, "qr" in agrees.result.entries["stated_total"].grounds) == ("approved", True)
    assert (differs.outcome, differs.result.conflict_detected) == ("needs_review", True)
