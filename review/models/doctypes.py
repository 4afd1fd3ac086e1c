from django.conf import settings
from django.db import models

from reservo_site import clock
from reservo_site.accounts.models import AppendOnly
from review.extraction.doctypes.schema import DocType, parsed


class DocumentType(models.Model):
    name = models.CharField(max_length=60, unique=True)
    # Empty only until the first version is published.
    live = models.ForeignKey("TypeVersion", null=True, on_delete=models.SET_NULL, related_name="+")
    is_sample = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class TypeVersion(AppendOnly):
    document_type = models.ForeignKey(DocumentType, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    # JSON as text: it keeps its order, and equal text shares one parsed type.
    definition = models.TextField()
    note = models.TextField(blank=True)
    # It came with the product, so an upgrade may replace it.
    shipped = models.BooleanField(default=False)
    published_at = models.DateTimeField(default=clock.now)
    published_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document_type", "number"], name="one_type_version_a_number")]

    def __str__(self) -> str:
        return f"{self.doc_type.name} v{self.number}"

    @property
    def doc_type(self) -> DocType:
        return parsed(self.definition)
