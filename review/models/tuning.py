from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reservo_site import clock
from reservo_site.core.messages import Message
from review.extraction.doctypes.schema import DocType, parsed
from review.models.doctypes import TypeVersion
from review.models.documents import Document, DocumentFile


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


class TypeExample(models.Model):
    """A file that a type is built from and tested on. It is no document, so no queue, metric or export can see it."""

    # By name, since a new type is only a draft.
    type_name = models.CharField(max_length=60)
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, db_index=True)
    pages = models.PositiveIntegerField()
    # `Reading.to_json`. The marks point into it.
    reading = models.JSONField()
    # By the field's name, each `Mark` as JSON.
    marks = models.JSONField(default=dict)
    added_at = models.DateTimeField(default=clock.now)
    added_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["type_name", "digest"], name="an_example_once_a_type")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/doctypes/{self.type_name}/examples/{self.pk}/"

    @property
    def file(self) -> DocumentFile:
        """Unsaved, for the functions that open and draw a stored file."""
        return DocumentFile(name=self.name, digest=self.digest, pages=self.pages, reading=self.reading)


class ReplayStatus(models.TextChoices):
    RUNNING = "running", _("Running")
    DONE = "done", _("Finished")
    CANCELLED = "cancelled", _("Cancelled")
    FAILED = "failed", _("Failed")


class Replay(models.Model):
    """A copy of a draft, tried against the version that was live, or one definition tried with two engines.

    It makes no runs, so no metric can count it.
    """

    live = models.ForeignKey(TypeVersion, on_delete=models.CASCADE, related_name="replays")
    definition = models.TextField()
    engine = models.CharField(max_length=16)
    # If it compares engines, the second one. Both then read with `definition`.
    other_engine = models.CharField(max_length=16, blank=True)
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
    def sides(self) -> tuple[tuple[DocType, str], tuple[DocType, str]]:
        """The type and the engine of each side."""
        if self.other_engine:
            return (self.doc_type, self.engine), (self.doc_type, self.other_engine)
        return (self.live.doc_type, self.engine), (self.doc_type, self.engine)

    @property
    def failure_message(self) -> Message | None:
        return Message(**self.failure) if self.failure else None


class ReplayItem(models.Model):
    """One document or example of a replay. Once it is done, it has a comparison or a failure."""

    replay = models.ForeignKey(Replay, on_delete=models.CASCADE, related_name="items")
    document = models.ForeignKey(Document, null=True, on_delete=models.CASCADE, related_name="+")
    example = models.ForeignKey(TypeExample, null=True, on_delete=models.CASCADE, related_name="+")
    done = models.BooleanField(default=False)
    # How often a worker has taken it. The number is also that worker's lease.
    takes = models.PositiveSmallIntegerField(default=0)
    interruptions = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    comparison = models.JSONField(null=True)
    failure = models.JSONField(null=True)
    # In US dollars: of both sides, and the second side's part of that.
    cost = models.DecimalField(max_digits=12, decimal_places=6, null=True)
    second_cost = models.DecimalField(max_digits=12, decimal_places=6, null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Replay of {self.subject}"

    @property
    def subject(self) -> Document | TypeExample:
        found = self.document or self.example
        assert found
        return found

    @property
    def failure_message(self) -> Message | None:
        return Message(**self.failure) if self.failure else None
