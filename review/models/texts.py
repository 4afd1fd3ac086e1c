from django.db import models

from review.models.documents import Document


class DocumentText(models.Model):
    """What the search finds a document by. It is derived, and can be built again at any time.

    The database's full-text index follows `words`: see `review.queries.full_text`. On SQLite that takes triggers, so a
    migration that rebuilds this table must create them again.
    """

    document = models.OneToOneField(Document, primary_key=True, on_delete=models.CASCADE, related_name="+")
    # Of its pages, annexes and mails.
    text = models.TextField(blank=True)
    # One a line.
    values = models.TextField(blank=True)
    # Two lines of search terms: those of its name and values, and those of its text.
    words = models.TextField(blank=True)
    # The run after which `text` was taken. Empty if it is to be taken again.
    run_number = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Text of document {self.pk}"
