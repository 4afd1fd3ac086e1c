import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reservo_site.core.messages import Problem
from review.models import Supplier
from review.queries import supplier_figures
from review.queries.records import record_of
from review.services.suppliers import lists
from review.services.suppliers.importing import BadRows, import_list
from tests.support.bills import NEW_ACCOUNT, OLD_ACCOUNT, add_bill, holds

CLEAN = f'name,tax_id,iban,code\n"Papelería Moncayo, S.L.",B50871235,{OLD_ACCOUNT},0042\nH&M,,,\n'
SPANISH = (
    "Listado de proveedores;;;;\r\n\r\nSubcuenta;Razón social;N.I.F.;Teléfono;IBAN\r\n"
    '="0042"; Papelería Moncayo, S.L. ;B50871235;976;IBAN ES91 2100 0418 4502 0005 1332\r\n;;;;\r\n;H&M;-;;n/a\r\n'
)
EXPECTED = [("H&M", None, [], None), ("Papelería Moncayo, S.L.", "B50871235", [OLD_ACCOUNT], "0042")]


def register():
    described = supplier_figures.described(list(supplier_figures.searched("")))
    return [(supplier["name"], supplier["tax_id"], supplier["accounts"], supplier["code"]) for supplier in described]


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (
        ["Supplier"],
        [],
        ["Name", "VAT number", "IBAN 1", "Code"],
        [*EXPECTED[1][:2], OLD_ACCOUNT, 42],
        ["H&M"],
    ):
        sheet.append(row)
    sheet["D4"].number_format = "0000"
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        SPANISH.encode("cp1252"),
        ("sep=;\n" + SPANISH).encode(),
        SPANISH.replace(";", "\t").encode("utf-16"),
        workbook(),
    ],
    ids=["clean", "marked", "spanish excel", "separator line", "unicode text", "xlsx"],
)
def test_a_list_is_read_as_people_save_it(prepared, data):
    assert (import_list(data, None).added, register()) == (2, EXPECTED)
    assert (import_list(data, None).unchanged, register()) == (2, EXPECTED)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "No row of headings"),
        (b"Acme,B50871235\n", "No row of headings"),
        (b"name,tax_id\n", "no suppliers"),
        (b"name,tax_id\nMoncayo, S.L.,B50871235\n", "Row 2 has more cells"),
        (b'name,tax_id\n"Moncayo,B50871235\nAcme,\n', "cannot be read"),
        (b"PK\x03\x04 cut short", "no XLSX workbook"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as XLSX"),
    ],
)
def test_a_file_that_is_no_list_is_refused_with_its_cause(prepared, data, cause):
    with pytest.raises(Problem, match=cause):
        import_list(data, None)


def test_too_many_rows_are_refused(prepared, monkeypatch):
    monkeypatch.setattr(lists, "MAX_ROWS", 1)
    with pytest.raises(Problem, match="1 rows at most"):
        import_list(CLEAN.encode(), None)


def test_bad_rows_are_named_and_nothing_is_imported(prepared):
    with pytest.raises(BadRows) as refused:
        import_list(f"{CLEAN}Acme,,{OLD_ACCOUNT[:-1]}3,\n,A50332212,,\nZeta,,,4.3E+11\n".encode(), None)
    assert [line for line, _ in refused.value.notes] == [4, 5, 6]
    assert not Supplier.objects.exists()


def test_an_imported_supplier_guards_its_first_invoice(prepared):
    import_list(f"name;tax_id;iban\nTuria;ESB12345674;{NEW_ACCOUNT}".encode(), None)
    assert holds(add_bill()) == ["account_changed"]


def test_a_wrong_tax_id_is_imported_with_a_note_and_its_invoice_still_held(prepared):
    report = import_list(b"name,tax_id\nSalas del Turia,B12345678\n", None)
    assert [(line, str(note)) for line, note in report.notes] == [(2, "The tax ID B12345678 has wrong check digits.")]
    assert holds(add_bill(tax_id="B12345678")) == ["bad_check_digits"]


def test_the_page_gives_a_known_supplier_its_code(admin, client_for):
    document = add_bill()
    file = SimpleUploadedFile("list.csv", b"nif;nombre;codigo;ciudad\nB12345674;TURIA;4001;Valencia\n")
    page = client_for(admin).post("/suppliers/import/", {"file": file}).text
    assert "Changed: 1." in page and "ciudad" in page
    assert Supplier.objects.get(pk=record_of(document.pk)["supplier"]["id"]).code == "4001"
