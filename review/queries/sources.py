"""How the mailbox and the watched folder are doing."""

from django.conf import settings
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from review.models import Arrival, Document, Mailbox, Source, SourceKind, Status


def failing() -> list[Source]:
    """Those that are turned on and whose last check failed."""
    is_on = Q(pk__in=Mailbox.objects.filter(is_paused=False).values("source"))
    if settings.RESERVO.watch_folder:
        is_on |= Q(kind=SourceKind.FOLDER)
    ids = list(Source.objects.filter(is_on).exclude(failure_code="").values_list("pk", flat=True))
    return list(Source.objects.filter(pk__in=ids).defer("progress").order_by("pk"))


def arrivals(*, only_failed: bool) -> QuerySet[Arrival]:
    """Newest first."""
    found = Arrival.objects.order_by("-pk")
    if only_failed:
        links = Arrival.documents.through.objects.filter(arrival=OuterRef("pk"), document__status=Status.FAILED)
        found = found.filter(Exists(links))
    documents = Document.objects.only("name", "status", "failure_code").order_by("pk")
    return found.select_related("mail").defer("mail__body").prefetch_related(Prefetch("documents", documents))
