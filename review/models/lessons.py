from django.conf import settings
from django.db import models
from django.utils.translation import gettext

from reservo_site import clock
from review.extraction import lessons
from review.models.doctypes import DocumentType
from review.models.documents import Document


class Lesson(models.Model):
    """What reviewers have taught about one field in one issuer's documents."""

    document_type = models.ForeignKey(DocumentType, on_delete=models.CASCADE, related_name="+")
    field = models.CharField(max_length=60)
    # These three are an `Issuer`.
    issuer_name = models.CharField(max_length=200)
    mark = models.CharField(max_length=200)
    spot = models.JSONField()
    content = models.JSONField()
    # The last document that changed it.
    document = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL, related_name="+")
    taught_by = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    taught_at = models.DateTimeField(default=clock.now)
    # The runs that it has been given to.
    uses = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document_type", "mark", "field"], name="one_lesson_a_field")]

    def __str__(self) -> str:
        return f"{self.issuer_name}: {self.field}"

    @property
    def heading(self) -> str:
        """The field's title in the reader's language, or its name if the live type lacks it."""
        live = self.document_type.live
        field = live.doc_type.by_name.get(self.field) if live else None
        return gettext(field.heading) if field else self.field

    @property
    def issuer(self) -> lessons.Issuer:
        return lessons.Issuer(name=self.issuer_name, mark=self.mark, spot=self.spot)

    @property
    def learned(self) -> lessons.Lesson:
        return lessons.Lesson.model_validate(self.content)
