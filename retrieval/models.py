from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from reservo_site.core.messages import Message
from retrieval.search.options import DEFAULT_OPTIONS, Options


class Collection(models.Model):
    name = models.CharField(max_length=100, unique=True)
    language = models.CharField(max_length=8, default="en")
    # Changes with the chunks, which tells every process that its index is stale.
    revision = models.UUIDField(default=uuid4)
    indexed_at = models.DateTimeField(default=timezone.now)
    is_sample = models.BooleanField(default=False)

    k = models.PositiveIntegerField(default=DEFAULT_OPTIONS.k)
    max_attempts = models.PositiveIntegerField(default=DEFAULT_OPTIONS.max_attempts)
    min_refs = models.PositiveIntegerField(default=DEFAULT_OPTIONS.min_refs)
    k1 = models.FloatField(default=DEFAULT_OPTIONS.k1)
    b = models.FloatField(default=DEFAULT_OPTIONS.b)
    ranking = models.CharField(max_length=10, default=DEFAULT_OPTIONS.ranking)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def options(self) -> Options:
        return Options(self.k, self.max_attempts, self.min_refs, self.k1, self.b, self.ranking)


class Document(models.Model):
    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="documents")
    doc_id = models.CharField(max_length=420)
    title = models.TextField(blank=True)
    # The folder or corpus that it was indexed from, ending in a slash. Empty for an upload.
    origin = models.TextField(blank=True)
    path = models.TextField()
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "doc_id"], name="one_document_an_id")]

    def __str__(self) -> str:
        return self.doc_id

    @property
    def location(self) -> str:
        return self.origin + self.path


class StoredChunk(models.Model):
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="chunks")
    chunk_id = models.CharField(max_length=430)
    heading = models.TextField(blank=True)
    text = models.TextField()
    parents = models.JSONField(default=list)
    continues = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.chunk_id


class IndexJob(models.Model):
    """A collection's index is to be brought up to date. The row goes when that is done, and stays if it failed."""

    collection = models.OneToOneField(Collection, on_delete=models.CASCADE, related_name="job")
    # Changes with each request, so that one which is made during the work is not lost.
    request = models.UUIDField(default=uuid4)
    may_download = models.BooleanField(default=False)
    lease_until = models.DateTimeField(null=True)
    # Empty until the embedding starts.
    percent = models.PositiveSmallIntegerField(null=True)
    # The template and the parameters of a message.
    failure = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Index job {self.pk}"

    @property
    def cause(self) -> Message | None:
        return Message(**self.failure) if self.failure else None


class LoggedSearch(models.Model):
    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="searches")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    question_key = models.CharField(max_length=64)
    # Of everything that decides the result.
    fingerprint = models.CharField(max_length=64, db_index=True)
    # A person's first search of the day for a question, so that turning the controls moves no rate.
    counts = models.BooleanField()
    passed_first = models.BooleanField()
    passed = models.BooleanField()
    # What Claude wrote for each part, so that the search's link shows the same without another call.
    transcript = models.JSONField(null=True)
    is_sample = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["collection", "at"]), models.Index(fields=["collection", "question_key"])]

    def __str__(self) -> str:
        return f"Search {self.pk}"


class Question(models.Model):
    # The same for questions that differ only in case, accents, spacing and punctuation.
    key = models.CharField(max_length=64)
    text = models.TextField()
    is_sample = models.BooleanField(default=False)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="one_%(class)s_a_key")]

    def __str__(self) -> str:
        return self.text


class UnansweredQuestion(Question):
    class Cause(models.TextChoices):
        NO_MATCH = "no_match", _("Nothing matched")
        POINTER = "cross_reference", _("Only pointers")
        OFF_TOPIC = "off_topic", _("Nothing on this topic")
        NO_ANSWER = "no_answer", _("Claude found no answer")
        UNHELPFUL = "unhelpful", _("Marked unhelpful")

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        RESOLVED = "resolved", _("Resolved")
        DISMISSED = "dismissed", _("Dismissed")

    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="unanswered")
    cause = models.CharField(max_length=20, choices=Cause)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    last_asked = models.DateTimeField(default=timezone.now)


class SavedQuestion(Question):
    """It keeps its chunk's heading and text, because ids move when a section is added above."""

    collection = models.ForeignKey(Collection, on_delete=models.CASCADE, related_name="saved")
    doc_id = models.CharField(max_length=420)
    chunk_id = models.CharField(max_length=430)
    chunk_heading = models.TextField(blank=True)
    chunk_text = models.TextField()
