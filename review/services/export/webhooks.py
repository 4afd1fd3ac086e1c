"""Tells other systems of each approved revision, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import secrets
import time
from datetime import datetime, timedelta
from http import HTTPStatus
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import Role, User
from reservo_site.compiled import Given, compiled
from reservo_site.core.messages import N_, Problem
from reservo_site.work import jobs
from review.models import Delivery, DeliveryStatus, Document, Status, Webhook
from review.services.export import posting

# Before the second try, the third and so on: about two days in all.
WAITS = [timedelta(seconds=seconds) for seconds in (10, 60, 300, 1800, 7200, 18000, 36000, 86400)]
# A try that has not ended by then was lost with its worker.
LEASE = timedelta(seconds=4 * posting.DEADLINE_SECONDS)
# A receiver that hangs is left alone for this long, so that it does not hold the threads of the other webhooks.
REST = timedelta(minutes=1)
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
    # With the admins locked, a form that is sent twice at once is handled one time after the other.
    list(User.objects.select_for_update().filter(role=Role.ADMIN).order_by("pk"))
    if _canonical(url) in map(_canonical, Webhook.objects.values_list("url", flat=True)):
        raise Problem("known_url", N_("There is already a webhook with this address."))
    webhook = Webhook.objects.create(url=url, secret="whsec_" + base64.b64encode(secrets.token_bytes(32)).decode())
    audit.record(user, "webhook_added", webhook, after=url)
    return webhook


def _canonical(url: str) -> tuple[str, ...]:
    """Equal for two spellings of one address, such as `https://ERP.example.com:443` and `https://erp.example.com/`."""
    parts = urlsplit(url)
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme, parts.netloc.lower().removesuffix(usual_port), parts.path or "/", parts.query


@transaction.atomic
def pause(webhook: Webhook, user: User | None, paused: bool) -> None:
    """Approvals go on piling up for it, and are sent when it resumes."""
    Webhook.objects.filter(pk=webhook.pk).update(paused=paused, quiet_until=None)
    audit.record(user, "webhook_paused" if paused else "webhook_resumed", webhook)


@transaction.atomic
def remove(webhook: Webhook, user: User) -> None:
    audit.record(user, "webhook_removed", webhook, before=webhook.url)
    webhook.delete()


@transaction.atomic
def send_again(webhook: Webhook, user: User) -> int:
    """Everything that was given up on."""
    audit.record(user, "webhook_resent", webhook)
    Webhook.objects.filter(pk=webhook.pk).update(quiet_until=None)
    given_up = webhook.deliveries.filter(status=DeliveryStatus.GIVEN_UP)
    return given_up.update(status=DeliveryStatus.WAITING, tries=0, next_try_at=timezone.now())


@compiled
def _webhooks(given: Given) -> QuerySet[Webhook]:
    return Webhook.objects.all()


def announce(document: Document) -> None:
    """Call this in the transaction that approves it. Samples are not announced."""
    if document.is_sample:
        return
    for webhook in _webhooks.objects():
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
    if not row.filter(next_try_at__lte=now, webhook__in=_listening()).update(next_try_at=now + LEASE):
        return
    with transaction.atomic():
        if not (delivery := row.select_related("webhook", "revision").first()):
            return
        document = Document.objects.select_for_update().get(pk=delivery.revision.document_id)
        if (document.status, document.revision) != (Status.APPROVED, delivery.revision.number):
            row.update(status=DeliveryStatus.WITHDRAWN)
            return
    answer = _post(delivery)
    with transaction.atomic():
        if not answer.is_accepted:
            _pause_if_asked(delivery.webhook, answer)
        row.update(**_after_try(delivery, answer, now))


def _listening() -> QuerySet[Webhook]:
    return Webhook.objects.filter(paused=False).exclude(quiet_until__gt=timezone.now())


def _pause_if_asked(webhook: Webhook, answer: posting.Answer) -> None:
    """Some answers are about the address, and so hold for all of its deliveries."""
    wait = REST if answer.timed_out else answer.retry_after
    if answer.status == HTTPStatus.GONE:
        pause(webhook, None, True)
    elif wait:
        until = timezone.now() + wait
        Webhook.objects.filter(pk=webhook.pk).exclude(quiet_until__gt=until).update(quiet_until=until)


def _after_try(delivery: Delivery, answer: posting.Answer, tried_at: datetime) -> dict[str, object]:
    if answer.is_accepted:
        status = DeliveryStatus.DELIVERED
    elif delivery.tries < len(WAITS):
        status = DeliveryStatus.WAITING
    else:
        status = DeliveryStatus.GIVEN_UP
    wait = max(WAITS[min(delivery.tries, len(WAITS) - 1)], answer.retry_after or timedelta())
    entry = {"at": timezone.localtime(tried_at).isoformat(" ", "seconds"), "answer": answer.text}
    log = [*delivery.log, entry][-TRIES_LOGGED:]
    return {"status": status, "tries": delivery.tries + 1, "next_try_at": timezone.now() + wait, "log": log}


deliver_job = jobs.Job(deliver, jobs.Lane.WEBHOOKS)


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    return "v1," + base64.b64encode(hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")).decode()


def _post(delivery: Delivery) -> posting.Answer:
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
    return posting.post(delivery.webhook.url, body, headers)


def wake_due() -> None:
    if jobs.Lane.WEBHOOKS.is_idle():
        due = Delivery.objects.filter(
            status=DeliveryStatus.WAITING, next_try_at__lte=timezone.now(), webhook__in=_listening()
        )
        for delivery_id in list(due.order_by("next_try_at").values_list("pk", flat=True)[:WAKE_AT_ONCE]):
            deliver_job.enqueue(delivery_id)
