"""From bytes to stored documents that wait for a worker."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass
from typing import IO, Any

from django.db import IntegrityError, OperationalError, transaction
from django.db.models import QuerySet

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.compiled import Given, compiled
from reservo_site.core.messages import N_
from reservo_site.core.reading import OverLimit, Upload, unpack
from reservo_site.core.reading.containers.unpacking import unpack_file
from reservo_site.core.reading.containers.uploads import Letter
from reservo_site.limits import limits
from reservo_site.work import renewal
from review.models import Document, DocumentFile, DocumentType, Mail, Sheet, Status, Trigger
from review.services.holds import mails
from review.services.pipeline import files, indexing, processing


@dataclass(frozen=True)
class Received:
    document: Document
    duplicate: bool = False
    # As it was handed in, which for a duplicate need not be the stored document's name.
    name: str = ""
    # The outermost mail that it came in.
    mail: Mail | None = None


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


def receive_file(file: IO[bytes], name: str, size: int, options: Options) -> list[Received]:
    """Like `receive`, with one document in memory at a time."""
    return [receive_one(upload, options) for upload in unpack_file(file, name, size, limits())]


def receive_one(upload: Upload, options: Options) -> Received:
    """A file that cannot be used becomes a failed document, so that its cause is on record."""
    name = files.shown_name(upload.name)
    keeps = bool(upload.data) and not isinstance(upload.problem, OverLimit)
    digest = files.store(upload.data) if keeps else files.digest_of(upload.data or f"\0{name}".encode())
    try:
        received = _record_once(upload, name, digest, keeps, options)
    except OperationalError as error:
        if not re.search(r"disk is full|disk I/O error|No space left", str(error)):
            raise
        files.remove_if_unused(digest)
        raise files.StorageError("storage", N_("The file could not be stored: %(cause)s."), cause=error) from error
    if keeps:
        files.store(upload.data)  # An admin may just have deleted a document with the same bytes.
    return received


def _record_once(upload: Upload, name: str, digest: str, keeps: bool, options: Options) -> Received:
    try:
        return _record(upload, name, digest, keeps, options)
    except IntegrityError:  # The same file arrived twice at once.
        return _record(upload, name, digest, keeps, options)


@transaction.atomic
def _record(upload: Upload, name: str, digest: str, keeps: bool, options: Options) -> Received:
    document = None
    if _known.rows(digest=digest):
        document = Document.objects.select_for_update().filter(digest=digest).first()
    if document and document.status != Status.FAILED:
        return Received(document, duplicate=True, name=name, mail=_came_again(document, upload.letters))
    stored = {"name": name, "digest": digest, "size": len(upload.data)}
    if document is None:
        document = _new_document(name, digest, options)
        if keeps:
            DocumentFile.objects.create(document=document, position=0, **stored)
    else:
        document.chosen_type, document.chosen_engine = options.document_type, options.engine
        processing.queue(document, Trigger.RERUN, wake=False)
        if keeps:
            DocumentFile.objects.get_or_create(document=document, position=0, defaults=stored)
    mail = _keep_mails(document, upload.letters)
    audit.record(options.user, "uploaded", document)
    if upload.problem:
        processing.fail(document, upload.problem)
    elif options.wake:
        processing.process_job.enqueue(document.pk)
    return Received(document, name=name, mail=mail)


@compiled
def _known(given: Given) -> QuerySet[Document, Any]:
    return Document.objects.filter(digest=given["digest"]).values_list("pk")


def _new_document(name: str, digest: str, options: Options) -> Document:
    """It is queued, but no worker is woken."""
    document = Document.objects.create(
        name=name,
        digest=digest,
        uploaded_by=options.user,
        is_sample=options.is_sample,
        chosen_type=options.document_type,
        chosen_engine=options.engine,
        lease_until=renewal.expiry(),
        stamp=1,
    )
    Sheet.objects.create(document=document)
    return document


def _came_again(document: Document, letters: Sequence[Letter]) -> Mail | None:
    """The same invoice may come again in a mail that announces another account, so its holds are worked out anew."""
    known = Mail.objects.filter(documents=document).count() if letters else 0
    mail = _keep_mails(document, letters)
    if letters and Mail.objects.filter(documents=document).count() > known:
        indexing.text_has_changed(document)
        mails.look_again(document)
    return mail


def _keep_mails(document: Document, letters: Iterable[Letter]) -> Mail | None:
    """Gives the first of them."""
    kept = []
    for letter in letters:
        digest = files.digest_of(repr(astuple(letter)).encode())
        mail, _ = Mail.objects.get_or_create(digest=digest, defaults=asdict(letter))
        mail.documents.add(document)
        kept.append(mail)
    return kept[0] if kept else None
