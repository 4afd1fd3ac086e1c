from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from review.models import Document
from review.services import gate
from review.services.export import batches
from review.services.reviewing import annexes, decisions, deletion, editing
from tests.support.documents import fresh
from tests.support.files import pdf_of
from tests.support.scripted import case

PRIVATE = "Quillfeather"


def test_nothing_of_a_deleted_document_stays_on_the_disk(transactional_db, admin, client_for, settings):
    def traces():
        stored = [path.read_bytes() for path in settings.RESERVO.home.rglob("*") if path.is_file()]
        if connection.vendor == "sqlite":
            database = Path(connection.settings_dict["NAME"])
            stored += [path.read_bytes() for path in database.parent.glob(f"{database.name}*")]
        return sum(data.lower().count(PRIVATE.lower().encode()) for data in stored)

    client = client_for(admin)
    file = SimpleUploadedFile(f"{PRIVATE}.pdf", pdf_of(case("total-no-cuadra").replace("Sala Sur", PRIVATE)))
    client.post("/documents/upload/", {"files": file})
    document = Document.objects.get()
    annexes.attach_upload(document.pk, admin, [(f"Anexo I {PRIVATE}".encode(), f"{PRIVATE}.txt")])
    assert client.get(f"/documents/{document.pk}/files/0/pages/1.jpg").status_code == 200
    editing.enter(document.pk, admin, {"invoice_number": editing.Typed(f"{PRIVATE}-1")})
    editing.waive(document.pk, admin, fresh(document).sheet.open_errors[0].key, f"{PRIVATE} says so")
    decisions.skip(document.pk, admin, f"Ask {PRIVATE}")
    gate.approve(document.pk, admin)
    with batches.of_new(batches.approved(), admin) as new:
        assert len(list(new)) == 1
    assert traces()

    deletion.delete(document.pk, admin)
    assert traces() == 0
    assert [
        path for folder in ("files", "cache") for path in (settings.RESERVO.home / folder).rglob("*") if path.is_file()
    ] == []
    for page in "/export/", "/settings/audit/", "/documents/upload/?done", f"/export/batches/{new.batch.pk}.csv":
        response = client.get(page)
        assert response.status_code == 200 and PRIVATE.encode() not in response.getvalue()
