"""The ways by which documents arrive without a person: a mailbox and a watched folder."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from reservo_site import clock
from reservo_site.core.messages import Message
from review.models.documents import Document
from review.models.mails import Mail


class SourceKind(models.TextChoices):
    MAILBOX = "mailbox", _("Mailbox")
    FOLDER = "folder", _("Watched folder")


class Source(models.Model):
    """How a source is doing. One worker at a time checks it, under a lease."""

    kind = models.CharField(max_length=16, choices=SourceKind, unique=True)
    lease = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)
    due_at = models.DateTimeField(default=clock.now)
    # The last check that went through.
    checked_at = models.DateTimeField(null=True)
    # While its checks fail: the problem's code, and the template and parameters of its Message.
    failure_code = models.CharField(max_length=40, blank=True)
    failure = models.JSONField(null=True)
    # Where the next check goes on: the last UID of a mailbox, or the files of a folder that may still grow.
    progress = models.JSONField(default=dict)

    def __str__(self) -> str:
        return str(self.get_kind_display())

    @property
    def failure_message(self) -> Message | None:
        return Message(self.failure["template"], self.failure["params"]) if self.failure else None


class Security(models.TextChoices):
    TLS = "tls", "TLS"
    STARTTLS = "starttls", "STARTTLS"
    NONE = "none", _("None (the password travels unencrypted)")


class Mailbox(models.Model):
    """An IMAP folder. Its password is in a file of its own, so that no backup has it."""

    source = models.OneToOneField(Source, on_delete=models.CASCADE, related_name="+")
    host = models.CharField(max_length=253)
    port = models.PositiveIntegerField(default=993)
    security = models.CharField(max_length=8, choices=Security, default=Security.TLS)
    username = models.CharField(max_length=254)
    folder = models.CharField(max_length=254, default="INBOX")
    # Mail that reached the server before this day is left alone.
    since = models.DateField(null=True, blank=True)
    is_paused = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.username} · {self.host}"


class Arrival(models.Model):
    """A mail or a file that was taken in. It holds none of its text, since it outlives deleted documents."""

    kind = models.CharField(max_length=16, choices=SourceKind)
    # The hash of a mail, by which it is known under any UID.
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    at = models.DateTimeField(default=clock.now)
    mail = models.ForeignKey(Mail, null=True, on_delete=models.SET_NULL, related_name="+")
    documents = models.ManyToManyField(Document, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], condition=~models.Q(digest=""), name="a_mail_once")]

    def __str__(self) -> str:
        return f"Arrival {self.pk}"
