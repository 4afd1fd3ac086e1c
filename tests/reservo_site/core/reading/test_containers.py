import base64
import io
import os
import tracemalloc
import zlib

import pytest

from reservo_site.core.reading import Limits, Page, read, render_page, unpack
from reservo_site.core.reading.containers import portfolios
from reservo_site.core.reading.containers.unpacking import unpack_file
from tests.support.envelopes import msg_of, signed, with_attachments
from tests.support.files import docx_of, mail_of, pdf_of, zip_of
from tests.support.scripted import CASES

PDF = pdf_of("Total 5")


def listed(data, name="file", **limits):
    uploads = unpack(data, name, Limits(**limits))
    return [(upload.name, upload.problem.code if upload.problem else upload.data) for upload in uploads]


@pytest.mark.parametrize(
    ("name", "count", "number"),
    [
        ("winmail.eml", 1, "QP-20871"),
        ("winmail-two.eml", 2, "QP-20871"),
        ("smime.eml", 1, "RE-2026-0412"),
        ("portfolio.pdf", 1, "QP-20871"),
    ],
)
def test_a_wrapper_gives_the_invoices_inside(name, count, number):
    uploads = unpack((CASES / "reported" / name).read_bytes(), name)
    assert len({upload.data for upload in uploads}) == len(uploads) == count
    assert number in read(uploads[0].data, uploads[0].name).text
    assert all(len(upload.letters) == name.endswith(".eml") for upload in uploads)


def test_an_attachment_knows_its_mails_from_the_outside_in():
    inner = mail_of("Plain", {"a.pdf": PDF}, html="<p>New <b>account</b><script>x</script>", subject="Año")
    (upload,) = unpack(mail_of("Forwarded", {"inner.eml": inner}), "a.eml")
    assert [(letter.subject, letter.body) for letter in upload.letters] == [
        ("Your documents", "Forwarded"),
        ("Año", "New account"),
    ]
    assert upload.letters[0].sender == "billing@example.com"
    assert upload.letters[0].sent_at.isoformat() == "2026-03-09T10:00:00+01:00"


@pytest.mark.parametrize("line_end", [b"=\r\n", b"=  \n", b"=\r"])
def test_a_wrapped_line_of_the_body_is_joined(line_end):
    data = (CASES / "intake" / "47_correo.eml").read_bytes().replace(b"2=\n", b"2" + line_end, 1)
    assert "ES79 2100 0813" in unpack(data, "a.eml")[0].letters[0].body


def test_bad_headers_do_not_cost_the_attachment():
    data = mail_of(attachments={"a.pdf": PDF}).replace(b"billing@example.com", b'"\xff <@').replace(b"Mar 2026", b"x")
    (upload,) = unpack(data, "a.eml")
    assert (upload.data, upload.letters[0].sent_at) == (PDF, None)


def test_an_outlook_mail_gives_its_attachments_and_those_of_attached_mails():
    first, second = unpack(msg_of("Hola", {"año.pdf": PDF, "fwd": ("Dentro", {"b.txt": b"b"}, "Fwd")}), "a.msg")
    assert [(first.name, first.data), (second.name, second.data)] == [("año.pdf", PDF), ("b.txt", b"b")]
    assert first.letters[0].sender == "Ana Muñoz <ana@example.com>"
    assert [(each.subject, each.body) for each in second.letters] == [("Factura nº 7", "Hola"), ("Fwd", "Dentro")]


def test_an_outlook_mail_without_attachments_is_the_document():
    data = msg_of("Total 5 €")
    assert listed(data) == [("file", data)]
    assert read(data, "a.msg").text.endswith("Subject: Factura nº 7\nTotal 5 €")
    assert listed(data[:-600]) == [("file", "damaged")]


@pytest.mark.parametrize("encode", [bytes, base64.encodebytes])
def test_a_signed_file_gives_what_was_signed(encode):
    assert listed(encode(signed(PDF)), "a.pdf.p7m") == [("a.pdf", PDF)]
    assert listed(mail_of(attachments={"a.pdf.p7m": encode(signed(PDF))})) == [("a.pdf", PDF)]


def test_an_envelope_that_cannot_be_opened_names_the_cause():
    assert listed(signed(None)) == [("file", "empty")]
    assert listed(signed(PDF)[:-40]) == [("file", "damaged")]
    assert listed(mail_of(attachments={"smime.p7m": signed(None, "enveloped_data")})) == [("file", "password")]


def test_only_a_portfolio_is_unpacked_and_a_cover_with_amounts_is_kept():
    assert listed(with_attachments({"a.pdf": PDF, "b.txt": b"b"})) == [("a.pdf", PDF), ("b.txt", b"b")]
    ordinary = with_attachments({"hours.pdf": PDF}, portfolio=False)
    assert listed(ordinary) == [("file", ordinary)]
    invoice_on_top = with_attachments({"a.pdf": PDF}, "Total 12.50")
    assert listed(invoice_on_top) == [("a.pdf", PDF), ("file", invoice_on_top)]


def test_a_portfolio_is_known_by_a_compressed_catalogue():
    def pdf(catalogue):
        return b"<</Type/ObjStm/N 1>>stream\r\n" + zlib.compress(catalogue * 20) + b"endstream <</Params"

    assert portfolios.may_be_one(pdf(b"<</Collection 4 0 R>>")) and portfolios.is_one(pdf(b"<</Collection 4 0 R>>"))
    assert not portfolios.is_one(pdf(b"<</Pages 4 0 R>>"))


@pytest.mark.parametrize(
    "wrap",
    [
        signed,
        lambda data: with_attachments({"inner": data}),
        lambda data: msg_of("Hola", {"inner": data}),
        lambda data: mail_of(attachments={"smime.p7m": signed(mail_of(attachments={"inner": data}))}),
    ],
)
def test_every_container_counts_as_a_level(wrap):
    data = wrap(zip_of({"a.txt": "a"}))
    assert listed(data, nesting=2) == [("a.txt", b"a")]
    assert [found for _, found in listed(data, nesting=1)] == ["too_deep"]


def test_a_portfolio_is_under_the_limits_on_size_and_files():
    assert listed(with_attachments({"a": b"a", "b": b"b"}), unpacked_files=1) == [("file", "too_many_files")]
    assert listed(with_attachments({"a": b"a" * 1_100_000}), unpacked_mb=1) == [("file", "unpacks_too_large")]


def test_a_member_knows_its_folder():
    data = zip_of({"hr/../leave/a.md": "a", "b.md": "b", "it/more.zip": zip_of({"x/c.md": "c"})})
    assert [upload.folder for upload in unpack(data, "a.zip")] == ["hr/leave", "", "it/x"]


@pytest.mark.parametrize("data", [PDF, docx_of("a"), zip_of({"a/b.pdf": PDF, "c": ""}), zip_of({}), b"PK is a name"])
def test_a_stream_gives_what_its_bytes_give(data):
    def summary(uploads):
        return [(upload.name, upload.folder, upload.data, str(upload.problem)) for upload in uploads]

    assert summary(unpack_file(io.BytesIO(data), "a", len(data), Limits())) == summary(unpack(data, "a"))


def test_a_large_archive_is_never_in_memory(tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zip_of({f"{n}.pdf": b"%PDF-1.4" + os.urandom(2**20) for n in range(30)}))
    tracemalloc.start()
    with path.open("rb") as file:
        sizes = [len(upload.data) for upload in unpack_file(file, "a.zip", path.stat().st_size, Limits())]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sizes == [2**20 + 8] * 30
    assert peak < 10 * 2**20


def test_a_phone_photo_in_heic_is_drawn(refusal):
    data = (CASES / "intake" / "46_iphone.heic").read_bytes()
    assert render_page(data, Page(1, 100, 100, (), "unread"), 300).startswith(b"\xff\xd8")
    assert refusal(data[:200]).code == "damaged"
