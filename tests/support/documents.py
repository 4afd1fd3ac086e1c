"""Stored documents for tests, run through the real loop."""

from review.models import Document
from review.services.pipeline import intake, processing
from review.services.tuning import doctypes
from tests.support.scripted import CASES


def add(content, name="a.txt", doc_type="invoice", *, process=True, **options):
    data = content.encode() if isinstance(content, str) else content
    how = intake.Options(document_type=doctypes.chosen(doc_type), wake=False, **options)
    (received,) = intake.receive(data, name, how)
    if process:
        processing.process(received.document.pk)
    return fresh(received.document)


def add_case(name, **options):
    doc_type = "contract" if name.startswith(("contrato", "anexo")) else "invoice"
    return add((CASES / f"{name}.txt").read_bytes(), f"{name}.txt", **{"doc_type": doc_type} | options)


def fresh(document):
    return Document.objects.get(pk=document.pk)
