import io
import json

import pytest
from django.core.management import call_command

from tests.support.files import pdf_of
from tests.support.scripted import case

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("prepared")]


def invoice(number):
    return case("factura-correcta").replace("F-2026-031", f"F-2026-{number:03}")


def extract(folder):
    call_command("extract", folder, "--json", stdout=(out := io.StringIO()), stderr=io.StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]


def test_the_first_copy_wins_even_if_it_takes_longest(tmp_path):
    (tmp_path / "0.txt").write_text(invoice(1) + "Gracias por su confianza.\n" * 1000, "utf-8")
    for copy in (1, 2):
        (tmp_path / f"{copy}.txt").write_text(invoice(1) + "\n" * copy, "utf-8")
    assert [record["status"] for record in extract(tmp_path)] == ["approved", "needs_review", "needs_review"]


def test_each_part_of_a_split_file_gets_its_line_also_as_a_duplicate(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf_of("\f".join(map(invoice, (1, 2)))))
    (tmp_path / "b.txt").write_text(invoice(3), "utf-8")
    expected = [("a.pdf", "F-2026-001"), ("a.pdf", "F-2026-002"), ("b.txt", "F-2026-003")]
    for is_duplicate in (False, True):
        printed = extract(tmp_path)
        assert [(record["file"], record["fields"]["invoice_number"]) for record in printed] == expected
        assert {record["duplicate"] for record in printed} == {is_duplicate}
