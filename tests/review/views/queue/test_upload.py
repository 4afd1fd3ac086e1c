import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from review.models import Document
from review.services.pipeline import processing
from tests.support.scripted import CASES

GOOD = (CASES / "factura-correcta.txt").read_bytes()


@pytest.fixture
def client(reviewer, client_for):
    return client_for(reviewer)


def send(client, files, doc_type="auto", **options):
    data = {"type": doc_type, "files": [SimpleUploadedFile(name, content) for name, content in files.items()]}
    return client.post("/documents/upload/", data, follow=True, **options)


def process_all():
    for document in Document.objects.order_by("pk"):
        processing.process(document.pk)


def test_the_plain_form_gives_a_result_for_each_file(client, configure):
    configure(max_file_mb=1)
    files = {"a.txt": GOOD, "copy.txt": GOOD, "empty.pdf": b"", "big.txt": b"x" * (2**20 + 1), "b.txt": GOOD + b"\n"}
    first = send(client, files)
    assert [(result["name"], result["duplicate"]) for result in first.context["results"]] == [
        (name, name == "copy.txt") for name in files
    ]
    assert "as a.txt on" in first.text and "larger than the limit of 1 MB" in first.text
    process_all()
    later = client.get("/documents/upload/?done").text
    assert f"Same vendor and number as #{Document.objects.get(name='a.txt').pk}" in later
    assert Document.objects.count() == 4


def test_the_script_gets_rows_for_an_archive_and_follows_them(client):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("in/año.txt", GOOD)
        packed.writestr("in/broken.pdf", b"%PDF-1.7 and no more")
    rows = send(client, {"batch.zip": archive.getvalue()}, "invoice", headers={"HX-Request": "true"}).text
    assert rows.count("data-busy") == 2 and "año.txt" in rows and "<html" not in rows
    process_all()
    good, broken = Document.objects.order_by("pk")
    states = client.get("/documents/upload/status/", {"id": [good.pk, broken.pk, 10**9, "x"]}).json()
    assert states.keys() == {str(good.pk), str(broken.pk)}
    assert 'data-status="approved"' in states[str(good.pk)]
    assert str(broken.sheet.failure_message) in states[str(broken.pk)]


@pytest.mark.parametrize(
    ("files", "doc_type", "said"), [({}, "auto", "at least one"), ({"a": GOOD}, "no", "no document type")]
)
def test_a_bad_form_stores_nothing(client, files, doc_type, said):
    response = send(client, files, doc_type)
    assert response.status_code == 400 and said in response.text
    assert not Document.objects.exists()


def test_a_disk_that_refuses_is_named_for_that_file(client, settings):
    (settings.RESERVO.home / "files").write_text("not a folder")
    assert "The file could not be stored" in send(client, {"a.txt": GOOD}).text
    assert not Document.objects.exists()
