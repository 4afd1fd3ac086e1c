from typing import Any

from django.db import models

from review.extraction.errors import Error
from review.extraction.looks import Step
from review.models.doctypes import TypeVersion
from review.models.documents import Document, Trigger


class TraceIndex(models.Index):
    """Only the first migration uses it. It leaves out the trace on PostgreSQL, whose index rows are limited."""

    def create_sql(self, model: Any, schema_editor: Any, *args: Any, **more: Any) -> Any:
        fields = [name for name in self.fields if name != "trace" or schema_editor.connection.vendor == "sqlite"]
        return models.Index(name=self.name, fields=fields).create_sql(model, schema_editor, *args, **more)


class Run(models.Model):
    """One pass of a document through the loop. A person's decision never changes it."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="runs")
    type_version = models.ForeignKey(TypeVersion, on_delete=models.PROTECT, related_name="runs")
    trigger = models.CharField(max_length=16, choices=Trigger)
    engine = models.CharField(max_length=16)
    model = models.CharField(max_length=100)
    finished_at = models.DateTimeField(db_index=True)
    # The status that it earned, and why the loop stopped (`loop.Stop`).
    outcome = models.CharField(max_length=16)
    stop = models.CharField(max_length=16)
    failure_code = models.CharField(max_length=40, blank=True)
    # Why a cascade's second engine gave no answer. The run then keeps the first engine's result, and has not failed.
    unanswered_code = models.CharField(max_length=40, blank=True, default="")
    # The document's first run that did not fail.
    is_first = models.BooleanField()
    attempt_count = models.PositiveSmallIntegerField()
    passed_first = models.BooleanField()
    passed_last = models.BooleanField()
    # Its attempts' errors, in the form of `traces.write`.
    trace = models.TextField(blank=True)
    # For each of the type's fields in order, 1 if it ended as absent and 0 if not. Empty without a usable attempt.
    absent_flags = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    # In US dollars. Empty where the model has no price.
    cost = models.DecimalField(max_digits=12, decimal_places=6, null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document"], condition=models.Q(is_first=True), name="one_first_run")
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"


class Attempt(models.Model):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="attempts")
    number = models.PositiveSmallIntegerField()
    # Both are empty in attempts from before they were kept.
    engine = models.CharField(max_length=20, blank=True, default="")
    step = models.CharField(max_length=20, blank=True, default="")
    # What the engine was told before it, exactly.
    feedback = models.TextField(blank=True)
    reply = models.JSONField()
    usable = models.BooleanField()
    values = models.JSONField(default=dict)
    seconds = models.FloatField()
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    # In US dollars. Empty where the model has no price, and in attempts from before it was kept.
    cost = models.DecimalField(max_digits=12, decimal_places=6, null=True)

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"Attempt {self.number}"

    @property
    def step_taken(self) -> str:
        """Also for an attempt from before steps were kept."""
        if self.step:
            return self.step
        return Step.FIRST.value if self.number == 1 else Step.FEEDBACK.value


class AttemptError(models.Model):
    """An empty field means the whole reply or document."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="errors")
    attempt = models.PositiveSmallIntegerField()
    type = models.CharField(max_length=16)
    code = models.CharField(max_length=40)
    field = models.CharField(max_length=60, blank=True)
    row = models.PositiveIntegerField(null=True)
    column = models.CharField(max_length=60, blank=True)
    rule = models.CharField(max_length=60, blank=True)
    received = models.TextField(null=True)  # noqa: DJ001 - an empty answer is not the same as none
    params = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["field", "attempt"])]

    def __str__(self) -> str:
        return f"{self.code} {self.field}"

    @property
    def error(self) -> Error:
        names = {"field": self.field or None, "column": self.column or None, "rule": self.rule or None}
        return Error(code=self.code, row=self.row, received=self.received, params=self.params, **names)
