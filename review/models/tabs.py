from django.conf import settings
from django.db import models

from review.models.documents import Document


class Tab(models.Model):
    """A browser tab in which a person has, or lately had, a document open. It outlives a reload of the page."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="tabs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    # Random, and chosen by the browser.
    key = models.CharField(max_length=32)
    # A tab numbers its requests, which may arrive out of order. This is the first number of its newest page.
    opened = models.PositiveIntegerField(default=0)
    open_until = models.DateTimeField(db_index=True)
    # Its latest saves took the document from one stamp to the other, with nobody's change in between.
    saved_from = models.PositiveIntegerField(null=True)
    saved_to = models.PositiveIntegerField(null=True)
    saved_turn = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "user", "key"], name="one_row_a_tab")]

    def __str__(self) -> str:
        return self.key
