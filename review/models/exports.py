from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from reservo_site import clock
from review.models.decisions import Revision


class ExportBatch(models.Model):
    """What one export of new documents held, so that a lost file can be fetched again."""

    exported_at = models.DateTimeField(default=clock.now)
    exported_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    size = models.PositiveIntegerField()
    revisions = models.ManyToManyField(Revision, related_name="+")

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class Webhook(models.Model):
    url = models.CharField(max_length=1000)
    # Signing needs it as it is, so it cannot be hashed.
    secret = models.CharField(max_length=100)
    paused = models.BooleanField(default=False)
    # Nothing is sent before this, because the receiver asked for time or did not answer.
    quiet_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.url


class DeliveryStatus(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    DELIVERED = "delivered", _("Delivered")
    GIVEN_UP = "given_up", _("Given up")
    WITHDRAWN = "withdrawn", _("No longer approved")


class Delivery(models.Model):
    webhook = models.ForeignKey(Webhook, on_delete=models.CASCADE, related_name="deliveries")
    revision = models.ForeignKey(Revision, on_delete=models.CASCADE, related_name="deliveries")
    # The same in every try, so that the receiver can ignore a repeat.
    message_id = models.CharField(max_length=40)
    status = models.CharField(max_length=16, choices=DeliveryStatus, default=DeliveryStatus.WAITING)
    tries = models.PositiveSmallIntegerField(default=0)
    next_try_at = models.DateTimeField()
    # For each try, its time and what came back.
    log = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["status", "next_try_at"])]
        constraints = [models.UniqueConstraint(fields=["webhook", "revision"], name="one_delivery_a_revision")]

    def __str__(self) -> str:
        return self.message_id
