import io
import json
import os
from unittest.mock import patch

import pytest
from PIL import Image

from review.queries import records
from review.services.pipeline import files, pages
from review.services.reviewing import deletion
from tests.support.documents import add, add_case, fresh
from tests.support.files import pdf_of
from tests.support.screen import Screen
from tests.support.scripted import case


@pytest.fixture
def pdf(prepared):
    return add(pdf_of(case("dos-fechas")), "a.pdf")


@pytest.mark.parametrize("path", ["", "status/", "files/0/", "files/0/pages/1.jpg", "files/0/pages/1.json"])
def test_nothing_is_served_before_the_login(pdf, client, analyst, client_for, path):
    assert client.get(pdf.get_absolute_url() + path).url.startswith("/accounts/login/")
    response = client_for(analyst).get(pdf.get_absolute_url() + path)
    assert response.status_code == 200
    assert "private" in response["Cache-Control"]


def test_an_original_is_a_download_and_never_a_page(reviewer, client_for):
    markup = b"<html><body><script>alert(1)</script><p>Total: 5.00</p></body></html>"
    response = client_for(reviewer).get(add(markup, "año.html").get_absolute_url() + "files/0/")

    assert response.content == markup
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''a%C3%B1o.html"
    assert response["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("path", ["files/1/", "files/0/pages/0.jpg", "files/0/pages/3.json", f"files/{10**30}/"])
def test_what_does_not_exist_is_not_found(pdf, reviewer, client_for, path):
    assert client_for(reviewer).get(pdf.get_absolute_url() + path).status_code == 404


def test_a_lost_original_says_so(pdf, reviewer, client_for):
    files.path_of(pdf.digest).unlink()
    for path in ("files/0/", "files/0/pages/1.jpg"):
        assert b"cannot be opened" in client_for(reviewer).get(pdf.get_absolute_url() + path).content


def test_a_page_is_drawn_once_for_each_size(pdf, reviewer, client_for):
    def width(query=""):
        response = client_for(reviewer).get(f"{pdf.get_absolute_url()}files/0/pages/2.jpg{query}")
        return Image.open(io.BytesIO(response.content)).width

    with patch("review.services.pipeline.pages.render_page", wraps=pages.render_page) as render:
        assert [width(), width(), width("?large")] == pytest.approx([1500, 1500, 3000], abs=2)
    assert render.call_count == 2


def test_images_go_with_age_and_with_their_document(pdf, admin, client_for, django_capture_on_commit_callbacks):
    folder, address = files.images_folder() / pdf.digest, f"{pdf.get_absolute_url()}files/0/pages/1.jpg"
    client_for(admin).get(address)
    pages.prune()
    assert folder.exists()

    for path in (folder, files.images_folder() / "pruned"):
        os.utime(path, (0, 0))
    pages.prune()
    assert not folder.exists()

    client_for(admin).get(address)
    with django_capture_on_commit_callbacks(execute=True):
        deletion.delete(pdf.pk, admin)
    assert not folder.exists()


def test_only_the_first_page_loads_at_once(pdf, reviewer, client_for):
    images = Screen(client_for(reviewer), pdf).page.xpath("//*[@id='pages']//img")
    assert [image.get("loading") for image in images] == [None, "lazy"]


def test_the_next_documents_image_is_named_as_its_own_page_will_name_it(pdf, reviewer, client_for):
    current, client = add_case("sin-numero"), client_for(reviewer)
    image = client.get(f"{current.get_absolute_url()}upcoming/").json()["image"]

    assert image == Screen(client, pdf).page.xpath("//*[@id='pages']//img/@src")[0]
    assert fresh(pdf).holder_id is None
    assert client.get(f"{pdf.get_absolute_url()}upcoming/").json() == {"image": None}


def pointing_at(document, text):
    words = (word for line in files.stored_source(document).readings[0].pages[0].lines for word in line.words)
    return json.dumps({"file": 0, "page": 1, "boxes": [next(word.box for word in words if word.text == text)]})


def test_a_value_taken_from_the_page_keeps_its_evidence_through_later_edits(reviewer, client_for):
    screen = Screen(client_for(reviewer), document := add_case("total-no-cuadra"))
    screen.send("pick:due_date", pointed=pointing_at(document, "18/03/2026"))
    screen.send("pick:line_items.n0.amount", pointed=pointing_at(document, "350,00"))
    screen["due_date"], screen["line_items.n0.description"] = "18/3/26", "Extra"
    screen.press("save")

    evidence = records.record_of(document.pk)["evidence"]
    assert (evidence["due_date"][0]["quote"], evidence["line_items"][2]["quote"]) == ("18/03/2026", "350,00")


def test_pointing_at_the_wrong_kind_of_value_changes_nothing(reviewer, client_for):
    screen = Screen(client_for(reviewer), document := add_case("total-no-cuadra"))
    screen.send("pick:stated_total", pointed=pointing_at(document, "FACTURA"))

    assert "“FACTURA” holds no value for this field." in screen.text("alerts")
    assert fresh(document).sheet.edits == {}
