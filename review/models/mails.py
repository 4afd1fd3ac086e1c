from django.db import models

from review.models.documents import Document


class Mail(models.Model):
    """What a mail said apart from its attachments, as plain text. It is deleted with the last of its documents."""

    # Of the other columns, so that a mail with many attachments is stored once.
    digest = models.CharField(max_length=64, unique=True)
    sender = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True)
    documents = models.ManyToManyField(Document, related_name="mails")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.subject
