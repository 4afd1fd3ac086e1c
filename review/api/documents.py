from decimal import Decimal
from typing import Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, Router, UploadedFile
from ninja import Status as Answered

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest
from reservo_site.accounts.tokens import TokenAuth
from reservo_site.core.messages import N_, Problem
from review.api.refusals import with_refusals
from review.api.schemas import Corrections, DocumentOut, DocumentsOut, ExportQuery, Listing, Reason, Waiver
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import as_text, from_engine
from review.extraction.errors import Error
from review.extraction.text.conventions import MACHINE
from review.models import Document, ExportBatch
from review.queries import full_text
from review.queries.records import Record, record_of, records
from review.services import gate
from review.services.export import batches
from review.services.export.batches import Export
from review.services.export.downloads import download, download_batch
from review.services.export.files import ExportFile
from review.services.pipeline import intake
from review.services.reviewing import claims, decisions, editing
from review.services.reviewing.editing import Typed, TypedRow
from review.services.tuning import doctypes

router = Router(tags=["Documents"])
router.add_decorator(with_refusals)
READ, REVIEW = TokenAuth(Ability.READ), TokenAuth(Ability.REVIEW)
# Writing out a number such as 1e999999999 would fill the memory. It stays as it is, and is refused for its form.
LARGEST_EXPONENT = 30


def _existing(document_id: int) -> Document:
    return get_object_or_404(Document, pk=document_id)


@router.get("/documents", auth=READ, response=DocumentsOut)
def list_documents(request: UserRequest, query: Query[Listing]) -> Record:
    """Oldest first."""
    documents = Document.objects.filter(status=query.status) if query.status else Document.objects.all()
    if query.type:
        documents = documents.filter(type_version__document_type__name=query.type)
    if words := query.q.strip():
        documents = documents.filter(full_text.matching(words))
    page = documents.filter(pk__gt=query.after).order_by("pk")[: query.limit]
    return {"count": documents.count(), "items": list(records(page))}


@router.post("/documents", auth=REVIEW, response={200: DocumentOut, 201: DocumentOut})
def upload(request: UserRequest, file: File[UploadedFile], type: Form[str] = "") -> Answered[Record]:
    """Stores a file and queues it: poll the document until it is neither queued nor processing.

    The same bytes again give the stored document, with `duplicate`. For a ZIP or a mail the answer is its first
    document, and `documents` has the ids of all.
    """
    if len(request.FILES.getlist("file")) > 1:
        raise Problem("one_file", N_("Send one file a request, or several in a ZIP."))
    options = intake.Options(request.user, doctypes.chosen(type or request.GET.get("type")))
    first, *others = intake.receive_file(file, file.name or "", file.size or 0, options)
    more = {"duplicate": first.duplicate, "documents": [received.document.pk for received in (first, *others)]}
    return Answered(200 if first.duplicate else 201, record_of(first.document.pk) | more)


@router.get("/documents/{int:document_id}", auth=READ, response=DocumentOut)
def get_document(request: UserRequest, document_id: int) -> Record:
    return record_of(_existing(document_id).pk)


@router.patch("/documents/{int:document_id}", auth=REVIEW, response=DocumentOut)
def correct(request: UserRequest, document_id: int, corrections: Corrections) -> Record:
    """All or nothing. The checks run again; the document is not approved by this."""
    document = _existing(document_id)
    fields = document.type_version.doc_type.by_name if document.type_version else {}
    typed = {
        name: _typed(fields[name], value) if name in fields else Typed() for name, value in corrections.fields.items()
    }
    editing.enter(document_id, request.user, typed, conventions=MACHINE)
    return _released(document, request)


def _typed(field: Field, value: Any) -> Typed:
    if value is None or value == []:
        return Typed()
    if not _has_shape_of(field, value):
        raise Problem(
            "wrong_kind", N_("%(name)s takes a value of kind %(kind)s."), name=field.name, kind=field.kind.value
        )
    if field.columns:
        return Typed(rows=[_typed_row(field, row) for row in value])
    if field.kind is Kind.TEXT_LIST:
        return Typed("\n".join(_text(field, item) for item in value))
    return Typed(_text(field, value))


def _has_shape_of(field: Field, value: Any) -> bool:
    """A table takes a list of objects, a list of texts takes a list, and any other field takes one value."""
    if not isinstance(value, list):
        return field.kind not in {Kind.TABLE, Kind.TEXT_LIST}
    if isinstance(value[0], dict):
        return field.kind is Kind.TABLE
    return field.kind is Kind.TEXT_LIST


def _typed_row(table: Field, row: dict[str, object]) -> TypedRow:
    return TypedRow(cells={name: _text(table.column(name), cell) for name, cell in row.items()})


def _text(field: Field | None, value: object) -> str:
    """A program must be exact: guessing what its `1,250` or `04/03/26` means could book a wrong value."""
    can_be_written_out = isinstance(value, Decimal) and abs(value.adjusted()) < LARGEST_EXPONENT
    text = f"{value:f}" if can_be_written_out else as_text(value)
    if field is None or not text.strip():
        return text
    read = from_engine(field, text)
    if isinstance(read, Error):
        raise Problem("format", "%(name)s: %(cause)s", name=field.name, cause=read.render())
    if field.kind is Kind.RATE:  # Without a percent sign, a person's 0.5 could also mean 0.5%.
        return f"{Decimal(text) * 100:f}%"
    return text


def _released(before: Document, request: UserRequest) -> Record:
    """A program does not keep a document from the reviewers."""
    if before.holder_id is None:
        claims.release(before.pk, request.user)
    return record_of(before.pk)


@router.post("/documents/{int:document_id}/waivers", auth=REVIEW, response=DocumentOut)
def waive(request: UserRequest, document_id: int, waiver: Waiver) -> Record:
    """For a fault of the source itself. The waiver is audited and exported."""
    document = _existing(document_id)
    editing.waive(document_id, request.user, waiver.key, waiver.reason)
    return _released(document, request)


@router.post("/documents/{int:document_id}/approve", auth=REVIEW, response=DocumentOut)
def approve(request: UserRequest, document_id: int) -> Record:
    """Answers 409 while an error is open."""
    return record_of(gate.approve(_existing(document_id).pk, request.user).pk)


@router.post("/documents/{int:document_id}/reject", auth=REVIEW, response=DocumentOut)
def reject(request: UserRequest, document_id: int, why: Reason) -> Record:
    return record_of(decisions.reject(_existing(document_id).pk, request.user, why.reason).pk)


@router.post("/documents/{int:document_id}/reopen", auth=REVIEW, response=DocumentOut)
def reopen(request: UserRequest, document_id: int) -> Record:
    return record_of(decisions.reopen(_existing(document_id).pk, request.user).pk)


@router.post("/documents/{int:document_id}/rerun", auth=REVIEW, response=DocumentOut)
def rerun(request: UserRequest, document_id: int, type: str = "") -> Record:
    """With `type`, as a document of that type. Values that people entered stay."""
    return record_of(decisions.rerun(_existing(document_id).pk, request.user, doctypes.chosen(type)).pk)


@router.get("/doctypes", auth=READ)
def list_types(request: UserRequest) -> list[Record]:
    """The live version of each document type."""
    return [
        {"version": version.number, "definition": version.doc_type.to_json()} for version in doctypes.live_versions()
    ]


@router.get("/export", auth=READ)
def export_all(request: UserRequest, query: Query[ExportQuery]) -> HttpResponseBase:
    """The approved documents. Nothing is marked as exported."""
    wanted = ExportFile.of(query.format, query.layout, query.originals)
    return download(Export(wanted.narrowed(batches.approved(query.since, query.type))), wanted)


@router.post("/export/batches", auth=REVIEW)
def export_new(request: UserRequest, query: Query[ExportQuery]) -> HttpResponseBase:
    """What no batch has held yet. The header `Reservo-Batch` has the number to fetch it again by."""
    wanted = ExportFile.of(query.format, query.layout, query.originals)
    with batches.of_new(wanted.narrowed(batches.approved(query.since, query.type)), request.user) as new:
        response = download(new, wanted)
    if new.batch:
        response["Reservo-Batch"] = str(new.batch.pk)
    return response


@router.get("/export/batches/{int:batch_id}", auth=READ)
def export_batch(
    request: UserRequest, batch_id: int, format: str = "", layout: str = "", originals: bool = False
) -> HttpResponseBase:
    if format not in {"", "jsonl", "csv", "xlsx"}:
        raise Http404
    return download_batch(get_object_or_404(ExportBatch, pk=batch_id), ExportFile.of(format, layout, originals))
