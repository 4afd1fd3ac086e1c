"""Tells other systems of each approved revision, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import secrets
import time
import urllib.request
from datetime import timedelta
from http.client import HTTPException
from urllib.error import HTTPError, URLError

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.work import jobs
from review.models import Delivery, DeliveryStatus, Document, Status, Webhook

TIMEOUT_SECONDS = 15
# Before the second try, the third and so on: about two days in all.
WAITS = [timedelta(seconds=seconds) for seconds in (10, 60, 300, 1800, 7200, 18000, 36000, 86400)]
# A try that has not ended by then was lost with its worker.
LEASE = timedelta(seconds=4 * TIMEOUT_SECONDS)
WAKE_AT_ONCE = 200
TRIES_LOGGED = 20


class _HttpAddress(URLValidator):
    """Also a host without a dot, as in a company's own network."""

    schemes = ["http", "https"]
    regex = r"^https?://[\w.\[\]:-]+(?:[/?][!-~]*)?\Z"


@transaction.atomic
def add(url: str, user: User) -> Webhook:
    try:
        _HttpAddress()(url)
    except ValidationError:
        raise Problem("bad_url", N_("Give an http or https address, without a user name or password.")) from None
    webhook = Webhook.objects.create(url=url, secret="whsec_" + base64.b64encode(secrets.token_bytes(32)).decode())
    audit.record(user, "webhook_added", webhook, after=url)
    return webhook


@transaction.atomic
def pause(webhook: Webhook, user: User, paused: bool) -> None:
    """Approvals go on piling up for it, and are sent when it resumes."""
    Webhook.objects.filter(pk=webhook.pk).update(paused=paused)
    audit.record(user, "webhook_paused" if paused else "webhook_resumed", webhook)


@transaction.atomic
def remove(webhook: Webhook, user: User) -> None:
    audit.record(user, "webhook_removed", webhook, before=webhook.url)
    webhook.delete()


@transaction.atomic
def send_again(webhook: Webhook, user: User) -> int:
    """Everything that was given up on."""
    audit.record(user, "webhook_resent", webhook)
    given_up = webhook.deliveries.filter(status=DeliveryStatus.GIVEN_UP)
    return given_up.update(status=DeliveryStatus.WAITING, tries=0, next_try_at=timezone.now())


def announce(document: Document) -> None:
    """Call this in the transaction that approves it. Samples are not announced."""
    for webhook in [] if document.is_sample else Webhook.objects.all():
        revision = document.revisions.only("pk").get(number=document.revision or 0)
        due = {"message_id": f"msg_{secrets.token_hex(16)}", "next_try_at": timezone.now()}
        delivery, _ = Delivery.objects.get_or_create(webhook=webhook, revision=revision, defaults=due)
        Delivery.objects.filter(pk=delivery.pk, status=DeliveryStatus.WITHDRAWN).update(
            status=DeliveryStatus.WAITING, next_try_at=timezone.now()
        )
        deliver_job.enqueue(delivery.pk)


def deliver(delivery_id: int) -> None:
    """One try, if one is due and no other worker is making it."""
    now = timezone.now()
    row = Delivery.objects.filter(pk=delivery_id, status=DeliveryStatus.WAITING)
    if not row.filter(next_try_at__lte=now).update(next_try_at=now + LEASE):
        return
    with transaction.atomic():
        if not (delivery := row.select_related("webhook", "revision").first()):
            return
        document = Document.objects.select_for_update().get(pk=delivery.revision.document_id)
        if (document.status, document.revision) != (Status.APPROVED, delivery.revision.number):
            row.update(status=DeliveryStatus.WITHDRAWN)
            return
    if delivery.webhook.paused:
        row.update(next_try_at=now)
        return
    accepted, answer = _post(delivery)
    log = [*delivery.log, {"at": timezone.localtime(now).isoformat(" ", "seconds"), "answer": answer}][-TRIES_LOGGED:]
    status = DeliveryStatus.WAITING if delivery.tries < len(WAITS) else DeliveryStatus.GIVEN_UP
    next_try_at = timezone.now() + WAITS[min(delivery.tries, len(WAITS) - 1)]
    row.update(
        status=DeliveryStatus.DELIVERED if accepted else status,
        tries=delivery.tries + 1,
        next_try_at=next_try_at,
        log=log,
    )


deliver_job = jobs.Job(deliver, jobs.Lane.WEBHOOKS)


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    return "v1," + base64.b64encode(hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")).decode()


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Documents go only to the address that an admin set."""

    def redirect_request(self, *args: object, **kwargs: object) -> None:
        return None


def _post(delivery: Delivery) -> tuple[bool, str]:
    record = delivery.revision.record
    body = json.dumps({"type": "document.approved", "timestamp": record["approved_at"], "data": record}).encode()
    timestamp = str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Reservo Review",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signature(delivery.webhook.secret, delivery.message_id, timestamp, body),
    }
    try:
        request = urllib.request.Request(delivery.webhook.url, body, headers)
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as response:
            return True, f"HTTP {response.status}"
    except HTTPError as error:
        with error:
            return False, f"HTTP {error.code}"
    except (OSError, HTTPException, ValueError) as error:
        return False, str(error.reason if isinstance(error, URLError) else type(error).__name__)[:200]


def wake_due() -> None:
    if jobs.Lane.WEBHOOKS.is_idle():
        due = Delivery.objects.filter(
            status=DeliveryStatus.WAITING, next_try_at__lte=timezone.now(), webhook__paused=False
        )
        for delivery_id in list(due.order_by("next_try_at").values_list("pk", flat=True)[:WAKE_AT_ONCE]):
            deliver_job.enqueue(delivery_id)
