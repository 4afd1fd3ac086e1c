"""Further files of a document. The loop runs again over all of them, with evidence in any."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Q

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_
from reservo_site.core.reading import Reading, Upload, read, unpack
from reservo_site.limits import limits
from review.extraction.page.annex_titles import comparable
from review.extraction.results import Result
from review.extraction.text.folding import bare
from review.models import Document, DocumentFile, Status, Trigger
from review.models.documents import BUSY, OPEN
from review.services.holds import keeping
from review.services.pipeline import files, processing
from review.services.reviewing import claims, decisions, sheets
from review.services.reviewing.claims import Refused

MAX_ANNEXES = 50
MAX_CANDIDATES = 100
MAX_SUGGESTIONS = 5
MIN_SHARED_LENGTH = 6


@dataclass(frozen=True)
class Suggestion:
    """`shared` are those of the waiting document's names and numbers that its first page prints too."""

    document: Document
    shared: list[str]


@dataclass(frozen=True)
class _Annex:
    reading: Reading
    digest: str
    size: int


def missing(document: Document) -> list[str]:
    """The names of the annexes that the document waits for."""
    names = [error.params["annex"] for error in document.sheet.open_errors if error.code == "annex"]
    return list(dict.fromkeys(names))


def suggestions(document: Document) -> list[Suggestion]:
    """Uploaded documents that carry a missing annex's name. Many contracts have an Annex II, so names rank them."""
    names, result = missing(document), document.sheet.result
    if not names or not result:
        return []
    named = Q(*(Q(heading__contains=comparable(name)) for name in names), _connector=Q.OR)
    candidates = (
        DocumentFile.objects.filter(named, position=0)
        .exclude(digest__in=document.files.values("digest"))
        .exclude(document__status=Status.REJECTED, document__attached_to=None)
        .order_by("-pk")
    )
    first_pages = dict(candidates.values_list("document", "reading__pages__0__lines")[:MAX_CANDIDATES])
    known = _distinctive_texts(result)
    found = []
    for other in Document.objects.filter(pk__in=first_pages).order_by("-pk"):
        letters = _letters_of(first_pages[other.pk])
        found.append(Suggestion(other, [text for text in known if bare(text) in letters]))
    return sorted(found, key=lambda suggestion: -len(suggestion.shared))[:MAX_SUGGESTIONS]


def _distinctive_texts(result: Result) -> list[str]:
    """The values, and the items of lists, that are too long to be on another page by chance."""
    items = []
    for value in result.values.values():
        items += value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and len(bare(item)) >= MIN_SHARED_LENGTH]


def _letters_of(lines: list[list[Any]]) -> str:
    """Of a stored page's lines, in which each word is its text and then its box."""
    return bare("".join(word[0] for word in chain.from_iterable(lines)))


def attach_upload(document_id: int, user: User, uploads: Sequence[tuple[bytes, str]]) -> Document:
    """Each is some bytes and their name. One that cannot be read is refused with its cause, and nothing changes."""
    with transaction.atomic():
        _open(document_id, user)
    annexes: list[_Annex] = []
    for data, name in uploads:
        annexes += map(_read, unpack(data, name, limits()))
    return _attach(document_id, user, annexes)


def _read(upload: Upload) -> _Annex:
    if upload.problem:
        raise upload.problem
    reading = read(upload.data, files.shown_name(upload.name), limits())
    return _Annex(reading, files.digest_of(upload.data), len(upload.data))


def attach_document(document_id: int, user: User, other_id: int) -> Document:
    if not (file := DocumentFile.objects.filter(document=other_id, position=0).first()):
        raise Refused("no_such_document", N_("There is no stored document %(number)s."), number=other_id)
    return _attach(document_id, user, [_Annex(files.reading_of(file), file.digest, file.size)])


@transaction.atomic
def _attach(document_id: int, user: User, annexes: Sequence[_Annex]) -> Document:
    document = _open(document_id, user)
    present = list(document.files.values_list("digest", flat=True))
    if not annexes:
        raise Refused("no_file", N_("Choose a file to attach."))
    if len(present) - 1 + len(annexes) > MAX_ANNEXES:
        raise Refused("too_many", N_("A document may have %(limit)s annexes at most."), limit=MAX_ANNEXES)
    for annex in annexes:
        if annex.digest in present:
            files.store(annex.reading.data or b"")  # This repairs a damaged copy.
    _add_files(document, annexes, present, user)
    for annex in annexes:  # Last, so that a refusal leaves no file behind.
        files.store(annex.reading.data or b"")
    _run_again(document)
    return document


def _add_files(document: Document, annexes: Sequence[_Annex], present: list[str], user: User) -> None:
    """`present` has the digests of the document's files, and gains those of the annexes."""
    left_queue = []
    for annex in annexes:
        name = annex.reading.name
        if annex.digest in present:
            raise Refused("attached", N_("%(name)s is already part of this document."), name=name)
        stored = {"name": name, "digest": annex.digest, "size": annex.size, **files.columns_of(annex.reading)}
        DocumentFile.objects.create(document=document, position=len(present), **stored)
        present.append(annex.digest)
        audit.record(user, "annex_attached", document, after=name)
        if other := _leave_queue(annex.digest, document, user):
            left_queue.append(other.pk)
    if left_queue:  # This locks the register, so it comes after every document is locked.
        keeping.withdraw(left_queue)


def _leave_queue(digest: str, parent: Document, user: User) -> Document | None:
    """The same file, uploaded by itself, needs no review of its own. A decision already made on it stands."""
    waiting = Document.objects.filter(digest=digest, status__in=[*OPEN, *BUSY, Status.FAILED])
    other = waiting.select_for_update().first()
    if other is None:
        return None
    if other.holder_id not in {None, user.pk}:
        template = N_("%(name)s is working on %(file)s, so it cannot be attached yet.")
        raise Refused("annex_held", template, name=str(other.claimed_by), file=other.name)
    other.move_to(Status.REJECTED)
    other.attached_to, other.decided_by = parent, user
    other.claimed_by, other.claimed_until = None, None
    other.save()
    audit.record(user, "attached", other, after=parent.pk)
    return other


@transaction.atomic
def detach(document_id: int, user: User, position: int) -> Document:
    """For a file attached by mistake. If it had left the queue for this, it returns."""
    document = _open(document_id, user)
    file = document.files.defer("reading").exclude(position=0).filter(position=position).first()
    if file is None:
        raise Refused("no_such_annex", N_("This document has no such annex."))
    audit.record(user, "annex_removed", document, before=file.name)
    file.delete()
    for later in document.files.defer("reading").filter(position__gt=position):
        DocumentFile.objects.filter(pk=later.pk).update(position=later.position - 1)
    left_queue = Document.objects.filter(digest=file.digest, attached_to=document, status=Status.REJECTED)
    other = left_queue.select_for_update().first()  # Before saving locks the register.
    if document.sheet.result:
        sheets.save(document, {name: edit.without_places_from(position) for name, edit in document.sheet.edits.items()})
    if other:
        decisions.reopen(other.pk, user)
    if not DocumentFile.objects.filter(digest=file.digest).exists():
        transaction.on_commit(lambda: files.remove_if_unused(file.digest))
    _run_again(document)
    return document


def _open(document_id: int, user: User) -> Document:
    document = claims.lock(document_id, user)
    if document.status not in {*OPEN, Status.FAILED} or not document.files.exists():
        raise claims.not_open()
    return document


def _run_again(document: Document) -> None:
    """An annex must not change what the document is taken for, unless that was only a guess."""
    guessed = any(error.code == "unsure_type" for error in document.sheet.open_errors)
    if document.type_version and not guessed:
        document.chosen_type_id = document.type_version.document_type_id
    document.queued_at = clock.now()
    processing.queue(document, Trigger.ANNEX)
