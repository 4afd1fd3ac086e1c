import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from reservo_site.accounts import audit
from review.extraction.doctypes.schema import built_in
from review.models import Document, Run
from review.queries.records import record_of
from review.services.pipeline import engines, files, leases, processing
from review.services.reviewing import claims, decisions, deletion, editing
from review.services.reviewing.claims import Refused
from review.services.reviewing.editing import Typed
from review.services.tuning import doctypes
from tests.support.claude_server import error, message
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import CORRECT, answers, case

pytestmark = pytest.mark.usefixtures("prepared")


def test_the_same_bytes_are_one_document():
    assert add_case("factura-correcta").pk == add(case("factura-correcta"), "copy.txt").pk
    assert Run.objects.count() == 1


def test_the_same_vendor_and_number_in_another_file_is_a_warning():
    first, second = add_case("factura-correcta"), add(case("factura-correcta") + "\nCopia")
    assert [warning["document"] for warning in record_of(second.pk)["warnings"]] == [first.pk]


def test_an_unreadable_file_fails_with_its_cause():
    record = record_of(add(b"%PDF-1.7 broken", "a.pdf").pk)
    assert (record["status"], record["fields"]) == ("failed", {})
    assert "damaged" in record["failure"]


def test_a_failed_document_runs_again_when_it_is_sent_again(claude_on):
    claude_on.script(error(401), message(answers(**CORRECT).model_dump()))
    assert add_case("factura-correcta").failure_code == "bad_key"
    document = add_case("factura-correcta")
    assert (document.status, record_of(document.pk)["failure"]) == ("approved", None)
    failed, passed = document.runs.order_by("pk")
    assert (failed.is_first, passed.is_first, passed.output_tokens) == (False, True, 120)
    assert passed.cost > 0


def test_a_key_alone_does_not_turn_claude_on(claude_on, configure):
    configure(engine="local")
    assert add_case("factura-correcta").runs.get().engine == "local"
    assert claude_on.requests == []


def test_a_result_that_arrives_after_a_person_decided_is_dropped(reviewer, monkeypatch):
    document, real = add_case("factura-correcta", process=False), engines.engine

    def slow_engine(*args):
        decisions.reject(document.pk, reviewer, "Not ours")
        return real(*args)

    monkeypatch.setattr(engines, "engine", slow_engine)
    processing.process(document.pk)
    assert (fresh(document).status, Run.objects.count()) == ("rejected", 0)


def test_an_expired_lease_is_requeued_up_to_a_cap():
    document, statuses = add_case("factura-correcta", process=False), []
    for _ in range(3):
        assert leases.take(document.pk)
        assert not leases.take(document.pk)
        processing.requeue_interrupted()
        assert fresh(document).status == "processing"
        Document.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
        processing.requeue_interrupted()
        statuses.append(fresh(document).status)
    assert statuses == ["queued", "queued", "failed"]


def test_an_internal_error_fails_the_document_and_keeps_its_text_out_of_the_log(monkeypatch, caplog):
    def broken(source, *args):
        raise ValueError(source.text)

    monkeypatch.setattr("review.extraction.loop.run_with", broken)
    assert add_case("factura-correcta").failure_code == "internal"
    assert "ValueError" in caplog.text
    assert "Turia" not in caplog.text


def test_a_rerun_keeps_typed_values_and_leaves_claimed_documents_alone(reviewer, admin):
    document = add_case("sin-numero")
    editing.enter(document.pk, reviewer, {"invoice_number": Typed("C-1")})
    with pytest.raises(Refused, match="reviewer is working"):
        decisions.rerun(document.pk, admin)
    claims.release(document.pk, reviewer)
    decisions.rerun(document.pk, admin)
    processing.process(document.pk)
    record = record_of(document.pk)
    assert (record["status"], record["errors"], record["fields"]["invoice_number"]) == ("needs_review", [], "C-1")
    assert list(document.runs.order_by("pk").values_list("trigger", "is_first")) == [("upload", True), ("rerun", False)]


def test_an_upgrade_replaces_only_types_that_nobody_has_edited(admin):
    older = {name: built_in(name).model_copy(update={"max_attempts": 2}) for name in ("invoice", "receipt")}
    doctypes.publish(older["invoice"], admin)
    doctypes.publish(older["receipt"], None, shipped=True)
    doctypes.install_built_in()
    assert {version.doc_type.name: version.number for version in doctypes.live_versions()} == {
        "invoice": 2,
        "receipt": 3,
        "contract": 1,
    }


def test_a_full_disk_gives_a_clear_error_and_stores_nothing(monkeypatch, settings):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(files.StorageError, match="No space left"):
        add_case("factura-correcta")
    assert not Document.objects.exists()
    assert not [path for path in settings.RESERVO.home.rglob("*") if path.is_file()]


@pytest.mark.django_db(transaction=True)
def test_deleting_removes_rows_files_and_audited_values(reviewer, admin):
    document, other = add_case("total-no-cuadra"), add_case("factura-correcta")
    editing.enter(document.pk, reviewer, {"stated_total": Typed("1200")})
    with pytest.raises(Refused):
        deletion.delete(document.pk, reviewer)
    deletion.delete(document.pk, admin)
    assert [files.path_of(each.digest).exists() for each in (document, other)] == [False, True]
    assert list(Run.objects.values_list("document", flat=True)) == [other.pk]
    trail = list(audit.trail(document).values_list("action", "before", "after"))
    assert trail == [("uploaded", None, None), ("edited", None, None), ("deleted", None, None)]
