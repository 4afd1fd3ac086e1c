import io
from dataclasses import fields

import pytest
from PIL import Image

from reservo_site.core.reading import Limits, OverLimit, Page, read, read_markdown, render_page, unpack
from reservo_site.limits import limits
from tests.support.files import cii_of, docx_of, mail_of, pdf_of, scan_of, zip_of

MB = 1024 * 1024
LONG = "Some words\n" * 20


def png_of(width, height):
    output = io.BytesIO()
    Image.new("1", (width, height)).save(output, "PNG")
    return output.getvalue()


@pytest.mark.parametrize(
    ("make", "limit", "named"),
    [
        (lambda: b"a" * (MB + 1), {"file_mb": 1}, "limit of 1 MB"),
        (lambda: pdf_of("a\fb\fc"), {"pages": 2}, "pages than the limit of 2"),
        (lambda: scan_of("a\fb\fc", "TIFF", dpi=20), {"pages": 2}, "pages than the limit of 2"),
        (lambda: png_of(11_000, 11_000), {}, "limit of 110 megapixels"),
        (lambda: LONG.encode(), {"text_characters": 99}, "limit of 99 characters"),
        (lambda: pdf_of(LONG), {"text_characters": 99}, "limit of 99 characters"),
        (lambda: docx_of(LONG), {"text_characters": 99}, "limit of 99 characters"),
        (lambda: mail_of(LONG), {"text_characters": 99}, "limit of 99 characters"),
        (lambda: f"<p>{LONG}</p>".encode(), {"text_characters": 99}, "limit of 99 characters"),
        (lambda: pdf_of("a", attachments={"a.xml": cii_of()}), {"text_characters": 99}, "limit of 99 characters"),
        (lambda: docx_of("a" * MB), {"unpacked_mb": 1}, "unpacks to more than the limit of 1 MB"),
    ],
)
@pytest.mark.parametrize("reader", [read, read_markdown])
def test_a_refusal_names_the_limit(reader, make, limit, named):
    with pytest.raises(OverLimit, match=named):
        reader(make(), "a", Limits(**limit))


def test_a_file_at_the_limit_is_read(refusal):
    assert len(read(pdf_of("a\fb"), "a", Limits(pages=2)).pages) == 2
    assert len(read(b"a\fb", "a", Limits(pages=2, text_characters=3)).pages) == 2
    assert refusal(b"a\fb\fc", "a", Limits(pages=2)).code == "too_many_pages"


def test_rendering_checks_the_pixels_too():
    with pytest.raises(OverLimit):
        render_page(png_of(2000, 1000), Page(1, 2, 1, (), "unread"), limits=Limits(megapixels=1))


def codes(data, **limit):
    return [upload.problem and upload.problem.code for upload in unpack(data, "a.zip", Limits(**limit))]


def test_an_archive_is_refused_by_what_it_unpacks_to():
    assert codes(zip_of({"a": b"a" * MB, "b": b"b"}), unpacked_mb=1) == ["unpacks_too_large"]
    assert codes(zip_of(dict.fromkeys("abc", "x")), unpacked_files=2) == ["too_many_files"]
    assert codes(zip_of({"a": b"a" * (MB + 1), "b": "b"}), file_mb=1) == ["too_large", None]


def test_nesting_does_not_multiply_the_limits():
    inner = zip_of({"a": b"a" * (MB // 2)})
    assert codes(zip_of({"1.zip": inner, "2.zip": inner}), unpacked_mb=1) == [None, "unpacks_too_large"]
    assert codes(zip_of({"1.zip": inner}), nesting=2) == [None]
    assert codes(zip_of({"1.eml": mail_of(attachments={"2.zip": inner})}), nesting=2) == ["too_deep"]


def test_a_member_that_lies_about_its_size_is_not_unpacked():
    data = bytearray(zip_of({"a": b"a" * MB}))
    size = data.index(b"PK\x01\x02") + 24
    data[size : size + 4] = (10).to_bytes(4, "little")
    assert codes(bytes(data)) == ["damaged"]


def test_every_limit_has_a_setting(configure, settings):
    configure(**{name: 7 for name in type(settings.RESERVO).model_fields if name.startswith("max_")})
    assert limits() == Limits(*[7] * len(fields(Limits)))
