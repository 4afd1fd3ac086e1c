import base64
import hashlib
import hmac
import json

import pytest
from django.utils import timezone

from review.models import Delivery, Webhook
from review.services import gate
from review.services.export import webhooks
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
