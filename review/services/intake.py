"""From bytes to stored documents that wait for a worker."""

from dataclasses import dataclass

from django.db import IntegrityError, transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.reading import OverLimit, Upload, unpack
from reservo_site.limits import limits
from review.models import Document, DocumentFile, DocumentType, Sheet, Status, Trigger
from review.services import files, processing


@dataclass(frozen=True)
class Received:
    document: Document
    duplicate: bool = False


@dataclass(frozen=True)
class Options:
    """Without `wake`, the caller runs `processing.process` itself."""

    user: User | None = None
    document_type: DocumentType | None = None
    engine: str = ""
    wake: bool = True
    is_sample: bool = False


def receive(data: bytes, name: str, options: Options) -> list[Received]:
    """A document for the file, or for each one in a ZIP or a mail. Raises StorageError if the disk refuses."""
    return [receive_one(upload, options) for upload in unpack(data, name, limits())]


def receive_one(upload: Upload, options: Options) -> Received:
    """A file that cannot be used becomes a failed document, so that its cause is on record."""
    name = files.shown_name(upload.name)
    keeps = bool(upload.data) and not isinstance(upload.problem, OverLimit)
    digest = files.store(upload.data) if keeps else files.digest_of(upload.data or f"\0{name}".encode())
    try:
        return _record(upload, name, digest, keeps, options)
    except IntegrityError:  # The same file arrived twice at once.
        return _record(upload, name, digest, keeps, options)


@transaction.atomic
def _record(upload: Upload, name: str, digest: str, keeps: bool, options: Options) -> Received:
    document = Document.objects.select_for_update().filter(digest=digest).first()
    if document and document.status != Status.FAILED:
        return Received(document, duplicate=True)
    if document is None:
        document = Document.objects.create(
            name=name, digest=digest, uploaded_by=options.user, is_sample=options.is_sample
        )
        Sheet.objects.create(document=document)
    else:
        document.trigger = Trigger.RERUN
    if keeps:
        stored = {"name": name, "digest": digest, "size": len(upload.data)}
        DocumentFile.objects.get_or_create(document=document, position=0, defaults=stored)
    document.chosen_type, document.chosen_engine = options.document_type, options.engine
    audit.record(options.user, "uploaded", document)
    if upload.problem:
        processing.fail(document, upload.problem)
    else:
        processing.queue(document, Trigger(document.trigger), wake=options.wake)
    return Received(document)
