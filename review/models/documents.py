from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reservo_site import clock
from reservo_site.core.messages import Message
from review.extraction.corrections.edits import Edit
from review.extraction.errors import Error
from review.extraction.results import Result
from review.extraction.text.folding import bare
from review.models.doctypes import DocumentType, TypeVersion


class Status(models.TextChoices):
    QUEUED = "queued", _("Queued")
    PROCESSING = "processing", _("Processing")
    APPROVED = "approved", _("Approved")
    NEEDS_REVIEW = "needs_review", _("Needs review")
    NEEDS_INPUT = "needs_input", _("Waiting for input")
    REJECTED = "rejected", _("Rejected")
    FAILED = "failed", _("Failed")


class Trigger(models.TextChoices):
    UPLOAD = "upload", _("Upload")
    RERUN = "rerun", _("Rerun")
    ANNEX = "annex", _("Annex attached")
    REPLAY = "replay", _("Replay")


class SpotCheck(models.TextChoices):
    NONE = "", _("Not chosen")
    PENDING = "pending", _("Waiting for a second look")
    CONFIRMED = "confirmed", _("Confirmed")
    WRONG = "wrong", _("Found wrong")


SEARCH_KEY_LENGTH = 700
BUSY = (Status.QUEUED, Status.PROCESSING)
OPEN = (Status.NEEDS_REVIEW, Status.NEEDS_INPUT)
DECIDED = Q(decided_by__isnull=False)
# Someone has claimed it, or it is assigned. The claim may have run out.
TAKEN = Q(claimed_until__isnull=False) | Q(assignee__isnull=False)


class Document(models.Model):
    """Only short columns, so that lists stay quick. Its values are on its sheet."""

    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, unique=True)
    is_sample = models.BooleanField(default=False)
    uploaded_at = models.DateTimeField(default=clock.now)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    status_since = models.DateTimeField(default=clock.now)
    # It grows with every change of values or status, so that nobody decides on what they have not seen.
    stamp = models.PositiveIntegerField(default=0)
    type_version = models.ForeignKey(TypeVersion, null=True, on_delete=models.PROTECT, related_name="+")
    open_errors = models.PositiveIntegerField(default=0)

    # What the next run uses. Without a type it is detected, and without an engine the site's is used.
    chosen_type = models.ForeignKey(DocumentType, null=True, on_delete=models.PROTECT, related_name="+")
    chosen_engine = models.CharField(max_length=16, blank=True)
    trigger = models.CharField(max_length=16, choices=Trigger, default=Trigger.UPLOAD)
    lease = models.CharField(max_length=32, blank=True)
    # While it is queued: when to wake a worker again. While it is processed: when the worker counts as lost.
    lease_until = models.DateTimeField(null=True)
    interruptions = models.PositiveSmallIntegerField(default=0)
    # Why it failed, or why Claude gave no answer for a document that can be reviewed all the same.
    failure_code = models.CharField(max_length=40, blank=True, db_index=True)

    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    claimed_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    claimed_until = models.DateTimeField(null=True)
    # Its place in the queue. Skipping moves it to the end.
    queued_at = models.DateTimeField(default=clock.now)

    revision = models.PositiveIntegerField(null=True)
    exported_revision = models.PositiveIntegerField(default=0)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    spot_check = models.CharField(max_length=16, choices=SpotCheck, blank=True)
    attached_to = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+")

    # Copies from its values, for lists and search.
    issuer = models.CharField(max_length=200, blank=True)
    number = models.CharField(max_length=100, blank=True)
    total = models.CharField(max_length=40, blank=True)
    currency = models.CharField(max_length=3, blank=True)
    issue_date = models.DateField(null=True, db_index=True)
    due_date = models.DateField(null=True, db_index=True)
    # The total, only for sorting and filtering.
    amount = models.FloatField(null=True, db_index=True)
    # Empty until those three are set and the search has its text.
    indexed_at = models.DateTimeField(null=True)
    # The name and those copies without case, accents or punctuation.
    search_key = models.CharField(max_length=SEARCH_KEY_LENGTH, blank=True)
    # The document that it seems to repeat. A constraint would lock that row, while the register's lock is held.
    twin = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+", db_constraint=False)

    class Meta:
        indexes = [
            models.Index(fields=["status", "queued_at"]),
            # A page of the filtered queue is read from this one alone, in the queue's order.
            models.Index(
                name="document_in_queue",
                fields=["status", "queued_at", "id", "status_since", "type_version", "chosen_type", "assignee"],
                condition=Q(status="needs_review"),
            ),
            # These let the queue and the export page count without reading any row.
            models.Index(
                name="document_waiting",
                fields=[
                    *("status", "status_since", "type_version", "chosen_type"),
                    *("assignee", "claimed_by", "claimed_until"),
                ],
                condition=Q(status="needs_review"),
            ),
            # SQLite prefers the later of two indexes that look alike, so this one must stay after `document_waiting`.
            models.Index(
                name="document_taken",
                fields=[
                    *("status", "status_since", "type_version", "chosen_type"),
                    *("assignee", "claimed_by", "claimed_until"),
                ],
                condition=TAKEN,
            ),
            models.Index(
                name="document_unexported",
                fields=["status", "is_sample", "twin", "revision", "exported_revision"],
                condition=Q(revision__gt=models.F("exported_revision")),
            ),
            models.Index(
                name="document_withdrawn",
                fields=["exported_revision", "status"],
                condition=~Q(status="approved"),
            ),
            models.Index(fields=["spot_check", "queued_at"]),
            models.Index(name="document_by_issuer", fields=["search_key"]),
            models.Index(name="document_not_indexed", fields=["id"], condition=Q(indexed_at=None)),
            # For the metrics of the queue and of people's decisions.
            models.Index(
                name="document_by_arrival",
                fields=["status", "uploaded_at", "type_version"],
                condition=Q(status="needs_review") | Q(status="needs_input"),
            ),
            models.Index(name="document_decided_when", fields=["spot_check", "status_since"], condition=DECIDED),
            models.Index(
                name="document_decided_how",
                fields=["status", "type_version", "status_since", "decided_by"],
                condition=DECIDED,
            ),
        ]
        constraints = [
            models.CheckConstraint(
                name="approved_only_through_the_gate",
                condition=~Q(status="approved") | Q(open_errors=0, revision__isnull=False, type_version__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, **kwargs: Any) -> None:
        if kwargs.get("update_fields") is None:
            searched = self.issuer, self.number, self.total, self.name
            self.search_key = " ".join(map(bare, searched))[:SEARCH_KEY_LENGTH]
        super().save(**kwargs)

    def get_absolute_url(self) -> str:
        return f"/documents/{self.pk}/"

    @property
    def holder_id(self) -> int | None:
        """Who has an unexpired claim on it."""
        return self.claimed_by_id if self.claimed_until and self.claimed_until > timezone.now() else None

    @property
    def is_editable(self) -> bool:
        return self.status in OPEN or (self.status == Status.APPROVED and self.spot_check == SpotCheck.PENDING)

    def move_to(self, status: str) -> None:
        if status != self.status:
            self.status, self.status_since = status, clock.now()
        self.stamp += 1


class DocumentFile(models.Model):
    """Position 0 is the document itself and the others are annexes. The bytes are stored under their digest."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="files")
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    media_type = models.CharField(max_length=100, blank=True)
    pages = models.PositiveIntegerField(default=0)
    # The words of its name and first lines, by which it is suggested as an annex.
    heading = models.CharField(max_length=400, blank=True)
    # `Reading.to_json`, once it has been read. Evidence points into it.
    reading = models.JSONField(null=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["document", "position"], name="one_file_a_position")]

    def __str__(self) -> str:
        return self.name


class Sheet(models.Model):
    """A document's current values: the engine's result, people's edits, and the checked state of both together.

    During a spot check it is a draft, and the approved values are those of the revision.
    """

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="sheet")
    run = models.ForeignKey("Run", null=True, on_delete=models.SET_NULL, related_name="+")
    engine_json = models.JSONField(null=True)
    edits_json = models.JSONField(default=dict)
    # Empty while there are no edits and no holds.
    checked_json = models.JSONField(null=True)
    # By the key of the error: reason, by and at.
    waivers = models.JSONField(default=dict)
    # The template and parameters of a Message.
    failure = models.JSONField(null=True)
    # The same for why Claude gave no answer in the last run, where there are values to review all the same.
    unanswered = models.JSONField(null=True)
    # Why it was rejected, or what the last person to skip it said.
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Sheet of document {self.pk}"

    @cached_property
    def engine_result(self) -> Result | None:
        return Result.model_validate(self.engine_json) if self.engine_json else None

    @cached_property
    def result(self) -> Result | None:
        return Result.model_validate(self.checked_json) if self.checked_json else self.engine_result

    @property
    def edits(self) -> dict[str, Edit]:
        return {name: Edit.model_validate(edit) for name, edit in self.edits_json.items()}

    @property
    def open_errors(self) -> list[Error]:
        return [error for error in self.result.errors if error.key not in self.waivers] if self.result else []

    @property
    def waived_errors(self) -> list[Error]:
        return [error for error in self.result.errors if error.key in self.waivers] if self.result else []

    @property
    def failure_message(self) -> Message | None:
        return _message(self.failure)

    @property
    def unanswered_message(self) -> Message | None:
        return _message(self.unanswered)


def _message(stored: dict[str, Any] | None) -> Message | None:
    return Message(stored["template"], stored["params"]) if stored else None


class OpenError(models.Model):
    """A copy of a sheet's open errors that the queue can filter by."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="errors")
    type = models.CharField(max_length=16)
    field = models.CharField(max_length=60, blank=True)

    class Meta:
        indexes = [models.Index(fields=["type", "document"]), models.Index(fields=["field", "document"])]

    def __str__(self) -> str:
        return f"{self.type} {self.field}"
