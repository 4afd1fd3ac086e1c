import pytest

from review.models import DocumentFile
from review.queries.records import record_of
from review.services.pipeline import files
from tests.support.documents import add
from tests.support.screen import Screen
from tests.support.scripted import CASES

pytestmark = pytest.mark.usefixtures("prepared")
LOGO = CASES / "other/logo-only-vendor.pdf"


def test_a_second_look_is_stored_with_its_step_and_its_words(settings, reviewer, client_for):
    settings.LOOP_IN_CHILD = True
    document = add(LOGO.read_bytes(), "a.pdf")
    attempts = record_of(document.pk)["attempts"]
    assert [(each["engine"], each["step"]) for each in attempts] == [("local", "first"), ("local", "read_pictures")]
    (place,) = document.sheet.result.entries["vendor_name"].places
    assert files.stored_source(document).text[slice(*place.span)] == place.value
    story = Screen(client_for(reviewer), document).text("attempts")
    assert "The pictures in the letterhead and footer were read." in story


def test_a_pdf_that_was_read_before_pictures_were_listed_is_read_again():
    file = add(LOGO.read_bytes(), "a.pdf", process=False).files.get()
    stored = files.reading_of(file).to_json()
    del stored["format"], stored["pages"][0]["pictures"]
    DocumentFile.objects.update(reading=stored)
    assert files.reading_of(DocumentFile.objects.get()).pages[0].pictures
