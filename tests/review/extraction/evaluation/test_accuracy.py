import json
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from review.extraction.doctypes.schema import DocType, built_in
from review.extraction.evaluation import gold, matching
from review.models import Document
from review.services.tuning import doctypes
from tests.support.scripted import CASES, case

INVOICE, CONTRACT = built_in("invoice").by_name, built_in("contract").by_name
VAT = {"rate": "0.21", "base": "100.00", "amount": "21.00"}
REDUCED = {"rate": "0.1", "base": "10.00", "amount": "1.00"}


@pytest.fixture
def evaluate(prepared, monkeypatch):
    monkeypatch.setattr("reservo_site.home.prepare", lambda: None)

    def run(*args):
        call_command("evaluate", *map(str, args), stdout=(out := StringIO()), stderr=StringIO())
        return [json.loads(line) for line in out.getvalue().splitlines()] if "--json" in args else out.getvalue()

    return run


@pytest.fixture
def gold_file(tmp_path):
    def write(*documents, doc_type="invoice"):
        lines = []
        for number, (text, fields, *more) in enumerate(documents):
            (tmp_path / f"{number}.txt").write_text(text, "utf-8")
            lines.append(json.dumps({"file": f"{number}.txt", "doc_type": doc_type, "fields": fields, **dict(*more)}))
        (tmp_path / "gold.jsonl").write_text("\n".join(lines))
        return tmp_path / "gold.jsonl"

    return write


@pytest.mark.parametrize(
    ("field", "expected", "value", "right"),
    [
        (INVOICE["vendor_name"], "SALAS DEL TURIA, SL", "Salas del Turia S.L.", True),
        (INVOICE["vendor_name"], "Salas del Turia", "Salas del Turia S.L.", True),
        (INVOICE["vendor_name"], "Salas del Turia S.L.", "Salas dcl Turia S.L.", True),
        (INVOICE["vendor_name"], "Salas del Turia S.L.", "Turia", False),
        (INVOICE["vendor_tax_id"], "B12345674", "ES B-12345674", True),
        (INVOICE["invoice_number"], "A-123", "A 123", True),
        (INVOICE["tax_lines"], [VAT, REDUCED], [REDUCED, {"rate": "0", "base": "5.00", "amount": "0.00"}, VAT], True),
        (INVOICE["tax_lines"], [VAT], [VAT | {"base": "99.00"}], False),
        (INVOICE["tax_lines"], [VAT], None, False),
        (INVOICE["invoice_number"], "F-1-23", "F-12-3", False),
        (INVOICE["stated_total"], "80", "80.00", True),
        (INVOICE["stated_total"], "80.00", "-80.00", False),
        (INVOICE["due_date"], None, None, True),
        (INVOICE["due_date"], None, "2026-01-01", False),
        (INVOICE["line_items"], [{"amount": "5", "quantity": "9"}], [{"amount": "5.00", "quantity": "1"}], True),
        (INVOICE["line_items"], [{"amount": "5"}], [{"amount": "5.00"}, {"amount": "0.00"}], False),
        (INVOICE["line_items"], [{"amount": "5"}, {"amount": "6"}], [{"amount": "5.00"}, {"amount": "7.00"}], False),
        (CONTRACT["parties"], ["Elm Inc.", "Ann Lee"], ["ANN LEE", "Elm, Inc"], True),
        (CONTRACT["parties"], ["Elm Inc.", "Ann Lee"], ["Elm Inc."], False),
        (CONTRACT["parties"], ["Elm Inc.", "Ann Lee"], ["Ann Lee", "Elm Incorporated"], True),
        (CONTRACT["parties"], ["Elm Inc.", "Ann Lee"], ["Elm Inc.", "Elm Ltd"], False),
        (CONTRACT["term"], "2 years", "two (2) years", True),
    ],
)
def test_scoring(field, expected, value, right):
    assert matching.is_right(field, expected, value) is right


def test_one_tax_line_does_not_stand_for_two_equal_ones():
    assert matching.is_right(INVOICE["tax_lines"], [VAT, VAT], [VAT, VAT])
    assert not matching.is_right(INVOICE["tax_lines"], [VAT, VAT], [VAT, REDUCED])


def test_wrong_values_among_the_approved_are_counted_and_nothing_is_stored(evaluate, gold_file):
    path = gold_file(
        (case("factura-correcta"), {"stated_total": "1.00", "vat_rate": 0.21}),
        (case("factura-correcta"), {"stated_total": "1452.00", "vendor_name": "Otra S.L."}),
        (case("total-no-cuadra"), {"stated_total": "9.00"}),
        ("", {"due_date": None}),
    )
    one, overall = evaluate(path, "--json", "--misses")
    counts = {
        name: (rate["count"], rate["of"]) for name, rate in overall.items() if isinstance(rate, dict) and "of" in rate
    }
    assert overall["statuses"] == {"approved": 2, "needs_review": 1, "failed": 1}
    assert (counts["accuracy"], counts["approved"], counts["type_right"]) == ((2, 6), (2, 4), (3, 4))
    assert (counts["wrong_values_approved"], counts["wrong_key_approved"]) == ((2, 4), (2, 2))
    assert overall["by_field"]["stated_total"] == {"count": 1, "of": 3, "rate": 0.3333}
    assert one["misses"][0]["fields"] == [{"field": "stated_total", "expected": "1.00", "value": "1452.00"}]
    assert "stated_total: “1452.00”, expected “1.00”" in evaluate(path, "--misses")
    assert not Document.objects.exists()


def test_the_parts_split_a_set(evaluate):
    sizes = [evaluate(CASES, "--json", "--part", part)[-1]["documents"] for part in ("held-out", "development", "all")]
    assert 0 < sizes[0] < sizes[2] == sizes[0] + sizes[1]


def test_documents_of_one_layout_stay_in_one_part(evaluate, gold_file):
    layouts = ["acme", "birch", "cedar", "dune", "elm", "fir"]
    path = gold_file(*[("Total 1,00", {}, {"layout": layout}) for layout in layouts * 3])
    held_out, development = (evaluate(path, "--json", "--part", part)[-1] for part in ("held-out", "development"))
    assert 0 < held_out["layouts"] == 6 - development["layouts"] < 6
    assert held_out["documents"] == 3 * held_out["layouts"]


def test_an_alias_of_the_vendor_is_right(evaluate, gold_file):
    fields = {"vendor_name": "Eventos Levante S.A."}
    path = gold_file(
        (case("factura-correcta"), fields, {"vendor_aliases": ["Salas del Turia"]}), (case("factura-correcta"), fields)
    )
    assert evaluate(path, "--json")[-1]["wrong_key_approved"] == {"count": 1, "of": 2, "rate": 0.5}


def test_errors_are_counted_by_ground_and_by_level_of_caution(evaluate, gold_file):
    path = gold_file(
        (case("factura-correcta"), {"stated_total": "1452.00"}), (case("total-no-cuadra"), {"stated_total": "9.00"})
    )
    overall = evaluate(path, "--json")[-1]
    assert overall["wrong_by_ground"]["stated_total"]["sum"] == {"count": 0, "of": 1, "rate": 0}
    levels = {name: [rate["count"] for rate in rates.values()] for name, rates in overall["by_level"].items()}
    assert (levels["grounds"], levels["no_doubts"], levels["no_checks"]) == ([1, 0], [1, 0], [2, 1])
    assert re.search(r"nothing +100.0% \(2/2\) +50.0% \(1/2\)", evaluate(path))


def test_a_gold_file_past_the_limit_is_refused(evaluate, gold_file, monkeypatch):
    path = gold_file(("Total 1,00", {}))
    path.write_text(path.read_text() + "\n" * 1024 * 1024)
    monkeypatch.setattr(gold, "MAX_GOLD_MB", 1)
    with pytest.raises(CommandError, match="larger than the limit of 1 MB"):
        evaluate(path)


def test_a_date_that_is_not_printed_can_be_left_out(evaluate, gold_file):
    fields = {"effective_date": "2026-02-01", "expiration_date": "2027-02-01"}
    path = gold_file((case("contrato-sin-vencimiento"), fields), doc_type="contract")
    skipping = ["--skip-unprinted", "expiration_date", "--skip-unprinted", "effective_date"]
    assert evaluate(path, "--json")[-1]["accuracy"] == {"count": 1, "of": 2, "rate": 0.5}
    assert evaluate(path, "--json", *skipping)[-1]["accuracy"] == {"count": 1, "of": 1, "rate": 1.0}


def test_it_uses_the_installations_types(evaluate, gold_file, admin):
    claim = {"name": "claim", "fields": [{"name": "amount", "kind": "money", "labels": ["Importe"]}]}
    doctypes.publish(DocType.from_json(claim), admin)
    path = gold_file(("Importe: 84,00 €", {"amount": "84"}), doc_type="claim")
    assert evaluate(path, "--json")[-1]["accuracy"]["rate"] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("file,total", "line 2: this is not JSON"),
        ("[1]", 'expected an object with "file"'),
        ('{"file": "9.txt", "doc_type": "invoice", "fields": {}}', "there is no file"),
        ('{"file": "0.txt", "doc_type": "bill", "fields": {}}', "no document type 'bill'"),
        ('{"file": "0.txt", "doc_type": "invoice", "fields": {"total": "1"}}', "has no field 'total'"),
        ('{"file": "0.txt", "doc_type": "invoice", "fields": {"due_date": "4/3/26"}}', '"4/3/26" is no date'),
        ('{"file": "0.txt", "doc_type": "invoice", "fields": {"subtotal": "1,5"}}', '"1,5" is no money'),
        ('{"file": "0.txt", "doc_type": "invoice", "fields": {"line_items": [3]}}', "is no table"),
        ('{"file": "0.txt", "doc_type": "invoice", "fields": {}, "layout": ["a"]}', '"layout" must be a name'),
        ('{"file": "0.txt", "doc_type": "invoice", "fields": {}, "vendor_aliases": "A"}', "must be a list of names"),
    ],
)
def test_a_bad_gold_line_is_named(evaluate, gold_file, line, cause):
    path = gold_file(("Total 1,00", {}))
    path.write_text(f"{path.read_text()}\n{line}")
    with pytest.raises(CommandError, match=re.escape(cause)):
        evaluate(path)


def test_a_missing_or_empty_gold_file_is_named(evaluate, gold_file, tmp_path):
    with pytest.raises(CommandError, match="cannot be read: No such file"):
        evaluate(tmp_path / "none.jsonl")
    with pytest.raises(CommandError, match="lists no documents"):
        evaluate(gold_file())


def test_a_gold_file_saved_on_windows_gives_the_same(evaluate, gold_file):
    path = gold_file(*[(case("factura-correcta"), {"stated_total": 1452.0})] * 2)
    clean = evaluate(path, "--json")
    path.write_bytes(path.read_text().replace("\n", "\r\n\r\n").encode("utf-16"))
    assert evaluate(path, "--json") == clean
    assert clean[-1]["accuracy"]["count"] == 2
