import io
import json
from datetime import timedelta
from itertools import count

import pytest
from django.core.management import call_command
from django.utils import timezone

from review.models import Document, Status
from review.services.pipeline import batch, processing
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


def test_copies_of_a_file_are_read_once_so_that_neither_waits_for_the_other(tmp_path, monkeypatch):
    for name, number in (("a", 1), ("b", 2), ("c", 1)):
        (tmp_path / f"{name}.txt").write_text(invoice(number), "utf-8")
    taken, process = [], processing.process
    monkeypatch.setattr(processing, "process", lambda pk, **options: (taken.append(pk), process(pk, **options)))
    first, second, copy = extract(tmp_path)
    assert sorted(taken) == [first["id"], second["id"]]
    assert (copy["id"], copy["status"], copy["duplicate"]) == (first["id"], "approved", True)


def test_a_document_that_another_batch_has_keeps_no_later_one_waiting(tmp_path, monkeypatch):
    for number in (1, 2):
        (tmp_path / f"{number}.txt").write_text(invoice(number), "utf-8")
    call_command("extract", tmp_path, "--no-wait", stdout=io.StringIO())
    ids = list(Document.objects.order_by("pk").values_list("pk", flat=True))
    first = Document.objects.filter(pk=ids[0])
    first.update(status=Status.PROCESSING, lease_until=timezone.now() + timedelta(hours=1))
    polls = count()

    def let_go_after_the_second():
        assert next(polls) < 200, "The second document was never stored."
        if Document.objects.get(pk=ids[1]).status == Status.APPROVED:
            first.update(status=Status.QUEUED, lease_until=None)

    monkeypatch.setattr(processing, "requeue_interrupted", let_go_after_the_second)
    assert list(batch.in_order(ids, "")) == [[pk] for pk in ids]
    assert first.get().status == Status.APPROVED
