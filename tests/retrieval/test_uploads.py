"""Which document an uploaded file replaces."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from retrieval.models import StoredChunk

SITE = {"hr/index.md": "People.", "it/index.md": "Laptops.", "hr/leave.md": "Rest."}


@pytest.fixture
def upload(client_for, admin):
    client = client_for(admin)

    def send(files, *, zipped=True):
        if zipped:
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w") as packed:
                for path, text in files.items():
                    packed.writestr(path, text)
            sent = [SimpleUploadedFile("site.zip", archive.getvalue())]
        else:
            sent = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
        return client.post("/playground/collections/", {"collection": "c", "files": sent}, follow=True)

    return send


def stored():
    return sorted(StoredChunk.objects.values_list("document__path", "text"))


def test_a_zip_keeps_its_folders_and_only_its_documents(upload):
    assert "site.css" in upload(SITE | {"site.css": "body { color: red }"}).text
    assert stored() == sorted(SITE.items())


@pytest.mark.parametrize(
    ("files", "zipped", "changes"),
    [
        ({"it/index.md": "Phones."}, True, {"it/index.md": "Phones."}),
        ({"IT/Index.md": "Phones."}, True, {"it/index.md": "Phones."}),
        ({"Leave.md": "Sleep."}, False, {"hr/leave.md": "Sleep."}),
        ({"legal/leave.md": "Law."}, True, {"legal/leave.md": "Law."}),
        (SITE | {"index.md": "Top."}, True, {"index.md": "Top."}),
        ({"index.md": "Laptops."}, False, {}),
    ],
)
def test_a_clear_upload_replaces_or_adds_without_asking(upload, files, zipped, changes):
    upload(SITE)
    assert "Which documents" not in upload(files, zipped=zipped).text
    assert stored() == sorted((SITE | changes).items())


@pytest.mark.parametrize(
    ("choice", "changes"),
    [
        ("replace:it/index", {"it/index.md": "Phones."}),
        ("new", {"index.md": "Phones."}),
        ("skip", {}),
        ("replace:leave", {}),
    ],
)
def test_an_unclear_upload_changes_nothing_until_somebody_chooses(upload, client_for, admin, choice, changes):
    upload(SITE)
    asked = upload({"index.md": "Phones."}, zipped=False)
    assert "Replace hr/index.md" in asked.text and "Replace it/index.md" in asked.text
    assert stored() == sorted(SITE.items())
    answer = {"collection": "c", "ticket": asked.context["ticket"], "choice-0": choice}
    for _ in range(2):
        page = client_for(admin).post("/playground/collections/replace/", answer, follow=True).text
    assert "no longer waiting" in page
    assert stored() == sorted((SITE | changes).items())


def test_a_page_in_a_folder_does_not_silently_replace_one_at_the_top(upload):
    upload({"index.md": "Top."}, zipped=False)
    assert "Replace index.md" in upload({"it/index.md": "Laptops."}).text
    assert stored() == [("index.md", "Top.")]
