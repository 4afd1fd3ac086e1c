import base64
import hashlib
import hmac
import json
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date

from review.models import Delivery, Webhook
from review.services import gate
from review.services.export import posting, webhooks
from review.services.reviewing import decisions
from tests.support.documents import add_case


@pytest.fixture
def receiver(receiver, admin):
    receiver.webhook = webhooks.add(receiver.url, admin)
    return receiver


def try_now():
    Delivery.objects.update(next_try_at=timezone.now())
    for delivery in Delivery.objects.all():
        webhooks.deliver(delivery.pk)


def test_an_approval_is_posted_once_and_signed(receiver, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        document = add_case("factura-correcta")
        add_case("total-no-cuadra")
        add_case("retencion", is_sample=True)
    ((headers, body),) = receiver.received
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = hmac.new(base64.b64decode(receiver.webhook.secret[6:]), signed, hashlib.sha256).digest()
    assert headers["webhook-signature"] == "v1," + base64.b64encode(expected).decode()
    assert json.loads(body)["data"]["id"] == document.pk
    try_now()
    assert len(receiver.received) == 1


@pytest.mark.parametrize("status", [500, 302])
def test_a_refusal_is_logged_and_tried_again_later_under_the_same_id(receiver, status):
    receiver.status = status
    add_case("factura-correcta")
    try_now()
    webhooks.deliver(Delivery.objects.get().pk)
    assert len(receiver.received) == 1
    receiver.status = 204
    try_now()
    delivery = Delivery.objects.get()
    assert (delivery.status, [entry["answer"] for entry in delivery.log]) == (
        "delivered",
        [f"HTTP {status}", "HTTP 204"],
    )
    assert len({headers["webhook-id"] for headers, _ in receiver.received}) == 1


def test_it_gives_up_in_the_end_and_an_admin_can_send_again(receiver, admin, client_for):
    receiver.status = 503
    add_case("factura-correcta")
    for _ in range(12):
        try_now()
    assert (len(receiver.received), Delivery.objects.get().status) == (9, "given_up")
    page = client_for(admin).post(f"/settings/webhooks/{receiver.webhook.pk}/", {"action": "again"}, follow=True)
    assert "HTTP 503" in page.text
    assert Delivery.objects.get().status == "waiting"


def test_a_reopened_document_is_not_sent_until_it_is_approved_again(receiver, reviewer):
    document = add_case("factura-correcta")
    decisions.reopen(document.pk, reviewer)
    try_now()
    assert receiver.received == []
    gate.approve(document.pk, reviewer)
    try_now()
    assert len(receiver.received) == 1


def test_a_paused_webhook_catches_up(receiver, admin):
    webhooks.pause(receiver.webhook, admin, True)
    add_case("factura-correcta")
    try_now()
    assert receiver.received == []
    webhooks.pause(receiver.webhook, admin, False)
    try_now()
    assert len(receiver.received) == 1


@pytest.mark.parametrize("url", ["ftp://example.com/a", "example.com", "https://a:b@example.com/", "https://a b/"])
def test_only_a_web_address_is_taken(admin, client_for, url):
    assert "Give an http or https address" in client_for(admin).post("/settings/webhooks/", {"url": url}).text
    assert not Webhook.objects.exists()


def test_a_receiver_that_drips_meets_the_deadline_and_is_then_left_alone(receiver, monkeypatch):
    monkeypatch.setattr(posting, "DEADLINE_SECONDS", 0.3)
    receiver.drips = True
    add_case("factura-correcta"), add_case("retencion")
    try_now()
    logs = [delivery.log for delivery in Delivery.objects.order_by("pk")]
    assert [[entry["answer"] for entry in log] for log in logs] == [["No answer within 0.3 s"], []]


@pytest.mark.parametrize(
    ("header", "hours"),
    [("7200", 2), ("in two hours", 2), ("9" * 30, 24), ("soon", None), ("-5", None)],
)
def test_retry_after_holds_for_all_deliveries_to_the_address(receiver, admin, client_for, header, hours):
    header = http_date(timezone.now().timestamp() + 7200) if header == "in two hours" else header
    receiver.status, receiver.headers = 429, {"Retry-After": header}
    add_case("factura-correcta"), add_case("retencion")
    try_now()
    until = Webhook.objects.get().quiet_until
    assert (until and round((until - timezone.now()) / timedelta(hours=1))) == hours
    assert len(receiver.received) == (1 if hours else 2)
    assert ("Nothing is sent to it until" in client_for(admin).get("/settings/webhooks/").text) == bool(hours)


def test_410_pauses_the_webhook_and_nothing_is_lost(receiver, admin, client_for):
    receiver.status = 410
    add_case("factura-correcta"), add_case("retencion")
    try_now()
    assert (len(receiver.received), Webhook.objects.get().paused) == (1, True)
    assert "this address is gone" in client_for(admin).get("/settings/webhooks/").text
    receiver.status = 200
    webhooks.pause(receiver.webhook, admin, False)
    try_now()
    assert list(Delivery.objects.values_list("status", flat=True)) == ["delivered"] * 2


def test_an_address_is_added_once(admin, client_for):
    client = client_for(admin)
    client.post("/settings/webhooks/", {"url": "https://erp.example.com"})
    assert "already a webhook" in client.post("/settings/webhooks/", {"url": "https://ERP.example.com:443/"}).text
    assert Webhook.objects.count() == 1
