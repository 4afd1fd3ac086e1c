"""What happened to a document after its run. The metrics need it, and the document's current state lacks it."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from reservo_site import clock
from review.models.documents import Document
from review.models.runs import Run


class FoundBy(models.TextChoices):
    NOBODY = "", "Not found wrong"
    SPOT_CHECK = "spot_check", "A spot check"
    REOPENING = "reopening", "It was reopened"


class AutoApproval(models.Model):
    """A run that the checks alone approved, and what people have found out about it since."""

    run = models.OneToOneField(Run, primary_key=True, on_delete=models.CASCADE, related_name="approval")
    # In the form of `traces.write_grounds`. Empty for an approval from before there were grounds.
    grounds = models.TextField(blank=True)
    spot_checked = models.BooleanField(default=False)
    found_wrong_by = models.CharField(max_length=16, choices=FoundBy, blank=True)
    # The part of `grounds` whose values were changed, and any field that was wrongly absent. A rejection names none.
    wrong_values = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(name="approval_spot_checked", fields=["run"], condition=Q(spot_checked=True)),
            models.Index(name="approval_reopened", fields=["run"], condition=Q(found_wrong_by="reopening")),
        ]

    def __str__(self) -> str:
        return f"Approval of run {self.pk}"


class Hold(models.Model):
    """A cause for which a document is, or once was, held."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="holds")
    rule = models.CharField(max_length=40)
    raised_at = models.DateTimeField(default=clock.now)
    # False once its cause has gone, as after a correction. A waived hold still stands.
    stands = models.BooleanField(default=True)
    # The document's total while it stood. Empty unless that is an amount to pay.
    amount = models.DecimalField(max_digits=15, decimal_places=3, null=True)
    currency = models.CharField(max_length=3, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "rule"], name="one_hold_a_rule")]

    def __str__(self) -> str:
        return self.rule


class Sitting(models.Model):
    """A stretch of time in which one person worked on one document, without a long pause."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="sittings")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+")
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sitting {self.pk}"
