from django.conf import settings
from django.db import models

from reservo_site import clock
from reservo_site.accounts.models import AppendOnly
from review.models.doctypes import TypeVersion
from review.models.documents import Document


class Revision(AppendOnly):
    """A document as it was approved, in its public JSON form. Without a user, the checks approved it."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    record = models.JSONField()
    approved_at = models.DateTimeField(default=clock.now, db_index=True)
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_revision_a_number")]

    def __str__(self) -> str:
        return f"Revision {self.number}"


class Correction(models.Model):
    """A field that a person approved with another value than the engine's."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="corrections")
    type_version = models.ForeignKey(TypeVersion, on_delete=models.PROTECT, related_name="+")
    field = models.CharField(max_length=60)
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    # A `Place`, if the person took the value from the page.
    place = models.JSONField(null=True)
    corrected_at = models.DateTimeField(default=clock.now, db_index=True)
    corrected_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.field
