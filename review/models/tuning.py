from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reservo_site import clock
from reservo_site.core.messages import Message
from review.extraction.doctypes.schema import DocType, parsed
from review.models.doctypes import TypeVersion
from review.models.documents import Document


class Draft(models.Model):
    """A type's unpublished edits, which all admins share. Without a base, the type is new."""

    name = models.CharField(max_length=60, unique=True)
    base = models.ForeignKey(TypeVersion, null=True, on_delete=models.CASCADE, related_name="+")
    definition = models.TextField()
    edited_at = models.DateTimeField(default=clock.now)
    edited_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.name

    @property
    def doc_type(self) -> DocType:
        return parsed(self.definition)


class ReplayStatus(models.TextChoices):
    RUNNING = "running", _("Running")
    DONE = "done", _("Finished")
    CANCELLED = "cancelled", _("Cancelled")
    FAILED = "failed", _("Failed")


class Replay(models.Model):
    """A copy of a draft, tried against the version that was live. It makes no runs, so no metric can count it."""

    live = models.ForeignKey(TypeVersion, on_delete=models.CASCADE, related_name="replays")
    definition = models.TextField()
    engine = models.CharField(max_length=16)
    model = models.CharField(max_length=100)
    status = models.CharField(max_length=16, choices=ReplayStatus, default=ReplayStatus.RUNNING, db_index=True)
    # The template and parameters of a Message.
    failure = models.JSONField(null=True)
    started_at = models.DateTimeField(default=clock.now)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    woken_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Replay {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/doctypes/{self.doc_type.name}/replays/{self.pk}/"

    @property
    def doc_type(self) -> DocType:
        return parsed(self.definition)

    @property
    def failure_message(self) -> Message | None:
        return Message(**self.failure) if self.failure else None


class ReplayItem(models.Model):
    """One document of a replay. Once it is done, it has a comparison or a failure."""

    replay = models.ForeignKey(Replay, on_delete=models.CASCADE, related_name="items")
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="+")
    done = models.BooleanField(default=False)
    # How often a worker has taken it. The number is also that worker's lease.
    takes = models.PositiveSmallIntegerField(default=0)
    interruptions = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    comparison = models.JSONField(null=True)
    failure = models.JSONField(null=True)
    # In US dollars.
    cost = models.DecimalField(max_digits=12, decimal_places=6, null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Replay of document {self.document_id}"

    @property
    def failure_message(self) -> Message | None:
        return Message(**self.failure) if self.failure else None
