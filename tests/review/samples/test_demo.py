"""Loading takes seconds, so each test loads once and follows one story."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone
from django.utils.module_loading import import_string

from reservo_site.accounts.models import AuditEvent, User
from retrieval.models import Collection
from review import samples
from review.extraction.doctypes.schema import built_in
from review.extraction.evaluation.suggest_labels import Target
from review.findings.models import Finding
from review.models import Correction, Delivery, Document, DocumentType, Lesson, Run, TypeVersion, Webhook
from review.samples import arrivals, doctype
from review.samples.invoices import Quirk
from review.services.export import batches
from review.services.pipeline import processing
from review.services.samples import ACCOUNT
from review.services.tuning import doctypes, suggestions, upkeep
from tests.support.documents import add_case

PAGE = "/settings/samples/"


def midnight():
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)


def stored_files():
    return {path.name for path in (settings.RESERVO.home / "files").rglob("*") if path.is_file()}


@pytest.fixture
def short(monkeypatch):
    """The first and the last week only."""
    every = arrivals.arrivals
    monkeypatch.setattr("review.samples.loading.arrivals", lambda today: (found := every(today))[:11] + found[-4:])


def test_the_twelve_weeks_tell_their_story(admin, claude_on, configure):
    Webhook.objects.create(url="http://127.0.0.1/unused", secret="s", paused=True)
    samples.load()
    documents = Document.objects.all()
    assert not claude_on.requests
    assert not Delivery.objects.exists()
    assert not documents.filter(is_sample=False).exists()
    statuses = {"approved", "needs_review", "needs_input", "rejected", "failed"}
    assert {document.status for document in documents} == statuses
    assert {document.spot_check for document in documents} >= {"", "pending", "confirmed"}
    assert not documents.exclude(claimed_by=None).exists()
    assert len({run.finished_at.isocalendar().week for run in Run.objects.filter(is_first=True)}) == 12
    assert not AuditEvent.objects.filter(at__gt=timezone.now()).exists()

    sent = {arrival.name: arrival for arrival in arrivals.arrivals(midnight())}
    (stack,) = (arrival.stack for arrival in sent.values() if arrival.stack)
    parts = documents.filter(part__isnull=False)
    assert sorted(part.number for part in parts) == sorted(invoice.number for invoice in stack)
    assert len(sent) + len(stack) - 1 == documents.count()
    passed = Counter()
    for run in Run.objects.filter(is_first=True).exclude(document__in=parts).select_related("document", "type_version"):
        if invoice := sent[run.document.name].invoice:
            passed[invoice.quirk, run.type_version.number, run.passed_first, run.passed_last] += 1
    for quirk, version, outcome in [
        (Quirk.NONE, 1, True),
        (Quirk.SPANISH_ORDER_LABEL, 1, False),
        (Quirk.SPANISH_ORDER_LABEL, 2, True),
        (Quirk.ORDER_LABEL, 2, False),
    ]:
        assert {key[2:] for key in passed if key[:2] == (quirk, version)} == {(outcome, outcome)}
    assert sum(count for key, count in passed.items() if key[2:] == (False, True)) >= 3

    for document in documents.filter(status="approved").exclude(spot_check="pending").exclude(pk__in=parts):
        if invoice := sent[document.name].invoice:
            fields = document.revisions.get(number=document.revision).record["fields"]
            assert {name: fields[name] for name in invoice.printed} == invoice.printed
            assert [row["amount"] for row in fields["line_items"]] == [f"{line.amount:.2f}" for line in invoice.lines]

    output = StringIO()
    call_command("metrics", "--json", stdout=output)
    printed = json.loads(output.getvalue())
    assert (printed["hotspots"][0]["field"], printed["includes_samples"]) == ("order_number", True)
    held = {cause: figures["documents"] for cause, figures in printed["holds"]["by_cause"].items()}
    assert held == {"account_changed": 3, "duplicate": 2, "not_payable": 1}
    assert len(printed["by_supplier"]) > 5 and printed["review_time"]["documents"] > 10

    configure(engine="local")
    live = doctypes.live_version(doctype.NAME).doc_type
    target = Target(live, live.by_name["order_number"])
    waiting = list(documents.filter(errors__field="order_number").values_list("pk", flat=True))
    label = suggestions.labels_for(target)[0].label
    upkeep.rerun_open(doctypes.publish(target.with_label(label), admin, "The fix"), admin)
    for pk in waiting:
        processing.process(pk)
    assert label == "Your reference"
    assert [document.status for document in documents.filter(pk__in=waiting)] == ["approved"] * 6


@pytest.mark.parametrize("day", range(7))
def test_on_any_weekday_the_same_documents_arrive_before_today(day):
    today = datetime(2027, 1, 4, tzinfo=UTC) + timedelta(days=day)
    sent = arrivals.arrivals(today)
    assert len({arrival.data for arrival in sent}) == len(sent) == 142
    assert sent[-1].at < today
    assert len({arrival.at.isocalendar().week for arrival in sent}) == 12
    invoices = [arrival for arrival in sent if arrival.invoice]
    kinds = {(arrival.invoice.supplier.language, arrival.name[-3:]) for arrival in invoices}
    assert kinds == {("en", "pdf"), ("en", "txt"), ("es", "pdf"), ("es", "txt")}


def test_loading_again_changes_nothing_and_keeps_an_admins_edit(short, admin):
    samples.load()
    edited = doctypes.publish(doctype.first_version().model_copy(update={"max_attempts": 5}), admin, "Mine")
    before = [model.objects.count() for model in (Document, Run, TypeVersion, AuditEvent)]
    samples.load()
    assert [model.objects.count() for model in (Document, Run, TypeVersion, AuditEvent)] == before
    assert doctypes.live_version(doctype.NAME) == edited


def test_real_documents_are_read_and_booked_as_without_the_demo(short, admin, client_for):
    own = doctypes.publish(built_in("contract").model_copy(update={"name": doctype.NAME}), admin, "Mine")
    samples.load()
    assert doctypes.live_version(doctype.NAME) == own
    assert doctypes.live_version("invoice").number == 1
    real = add_case("factura-correcta", doc_type="auto")
    assert (real.status, real.type_version.doc_type.name) == ("approved", "invoice")
    with batches.of_new(batches.approved(), None) as new:
        assert [record["id"] for record in new] == [real.pk]
    assert {record["sample"] for record in batches.Export(batches.approved())} == {True, False}
    assert "samples are left out" in client_for(admin).get("/export/").text


def test_the_sample_account_cannot_log_in(short, prepared):
    samples.load()
    account = User.objects.get(username=ACCOUNT)
    assert (account.is_active, account.has_usable_password()) == (False, False)
    assert {correction.corrected_by for correction in Correction.objects.all()} == {account}


def test_one_action_removes_every_sample_and_nothing_else(
    short, admin, analyst, client_for, django_capture_on_commit_callbacks
):
    real = add_case("factura-correcta")
    for loader in settings.DEMO_LOADERS:
        import_string(loader)()
    web, kinds = client_for(admin), (Lesson, Correction, Finding, Collection)
    assert all(model.objects.exists() for model in kinds)
    assert PAGE in web.get("/metrics/").text
    assert PAGE not in web.get("/metrics/?type=invoice").text
    assert client_for(analyst).post(PAGE).status_code == 403
    assert "Remove the samples" in web.get(PAGE).text
    with django_capture_on_commit_callbacks(execute=True):
        assert "There are no samples" in web.post(PAGE, follow=True).text
    assert not any(model.objects.exists() for model in kinds)
    assert (list(Document.objects.all()), stored_files()) == ([real], {real.digest})
    assert [found.name for found in DocumentType.objects.all()] == ["invoice", "receipt", "contract"]
    assert not AuditEvent.objects.filter(subject_type="review.document", at__lt=real.uploaded_at).exists()
    assert set(User.objects.all()) == {admin, analyst}
    assert PAGE not in web.get("/metrics/").text
    assert web.get("/settings/audit/").status_code == 200
    samples.load()
    assert Document.objects.filter(is_sample=True).count() == 15


def test_the_sample_type_stays_for_a_real_document_that_was_read_as_it(short, admin, client_for):
    samples.load()
    real = add_case("factura-correcta", doc_type=doctype.NAME)
    assert "sample_invoice was kept" in client_for(admin).post(PAGE, follow=True).text
    assert list(Document.objects.all()) == [real]
    assert client_for(admin).get(real.get_absolute_url()).status_code == 200
