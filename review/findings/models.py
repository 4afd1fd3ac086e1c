from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from review.findings.core.reported import NAME_LENGTH

CONTEXT_LENGTH = 40


class Status(models.TextChoices):
    OPEN = "open", _("Open")
    ACCEPTED = "accepted", _("Accepted")
    DISMISSED = "dismissed", _("Dismissed")


class Context(models.Model):
    """A kind of code. The first one whose globs fit a path has it; `production` has the rest, and no row."""

    name = models.SlugField(max_length=CONTEXT_LENGTH, unique=True)
    globs = models.TextField()
    position = models.IntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.name


class Finding(models.Model):
    repository = models.CharField(max_length=NAME_LENGTH, blank=True)
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    column = models.PositiveIntegerField(null=True)
    context = models.CharField(max_length=CONTEXT_LENGTH)
    tool = models.CharField(max_length=NAME_LENGTH, blank=True)
    category = models.CharField(max_length=NAME_LENGTH, blank=True)
    pattern = models.CharField(max_length=NAME_LENGTH, blank=True)
    message = models.TextField()
    snippet = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=32, blank=True)
    found_at = models.DateTimeField()
    # The latest date that a file gave, so that an older file cannot undo a newer one.
    file_date = models.DateTimeField(null=True)
    file_status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    reason = models.TextField(blank=True)
    # Empty where the status came from a file.
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    is_sample = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["repository"]),
            models.Index(fields=["pattern", "context", "status"]),
            models.Index(fields=["status", "-found_at", "id"]),
        ]

    def __str__(self) -> str:
        return self.place or self.message

    @property
    def tone(self) -> str:
        """The colour of its status's badge."""
        return {"accepted": "ok", "dismissed": "warn"}.get(self.status, "")

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path


class Import(models.Model):
    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    name = models.TextField(blank=True)
    created = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)
    is_sample = models.BooleanField(default=False)
    # The file's hash and what its sender added, by which the same file is known again.
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    repository = models.CharField(max_length=NAME_LENGTH, blank=True)
    root = models.TextField(blank=True)
    undone_at = models.DateTimeField(null=True)
    # Set while the import is only partly stored. Each step renews it. If it expires, the import is undone.
    lease_until = models.DateTimeField(null=True)
    was_interrupted = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class ImportStep(models.Model):
    """What one transaction of a recent import did, so that it can be undone."""

    record = models.ForeignKey(Import, on_delete=models.CASCADE, related_name="steps")
    created = models.JSONField(default=list)  # ids
    matched = models.JSONField(default=list)  # ids of the stored findings that the file reported again
    replaced = models.JSONField(default=dict)  # by id, the values from before

    def __str__(self) -> str:
        return f"Step {self.pk}"


class Effect(models.TextChoices):
    NARROW = "narrow", _("Report only some cases")
    SKIP = "skip", _("Do not report")
    REPORT = "report", _("Always report")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class Criterion(models.Model):
    """One version of what the reviewer is told about a pattern in a context. A change is a new row."""

    pattern = models.CharField(max_length=NAME_LENGTH)
    context = models.CharField(max_length=CONTEXT_LENGTH)
    version = models.PositiveIntegerField()
    effect = models.CharField(max_length=10, choices=Effect)
    text = models.TextField(blank=True)
    # Copies, since a finding changes with each import and a version must not.
    examples = models.JSONField(default=list)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    published_at = models.DateTimeField(default=timezone.now)
    is_sample = models.BooleanField(default=False)

    class Meta:
        ordering = ["pattern", "context", "version"]
        constraints = [
            models.UniqueConstraint(fields=["pattern", "context", "version"], name="one_criterion_a_version")
        ]

    def __str__(self) -> str:
        return f"{self.pattern} in {self.context}, version {self.version}"
