import pytest

from reservo_site.core.reading import read, unpack
from tests.support.files import docx_of, mail_of, pdf_of, zip_of

PDF = pdf_of("Total 5")


def listed(data, name="batch.zip"):
    return [(upload.name, upload.problem.code if upload.problem else upload.data) for upload in unpack(data, name)]


@pytest.mark.parametrize("data", [PDF, b"Total 5", docx_of("Total 5"), mail_of("Total 5")], ids=len)
def test_a_document_is_itself(data):
    assert listed(data, "a") == [("a", data)]


def test_an_archive_gives_its_documents_without_folders_or_litter():
    litter = dict.fromkeys(["__MACOSX/._a.pdf", "x/.DS_Store", "Thumbs.db", "~$a.docx", "folder/"], "x")
    data = zip_of({"2026/año.pdf": PDF, "../../b.txt": "b", "c:\\in\\c.txt": "c", **litter})
    assert listed(data) == [("año.pdf", PDF), ("b.txt", b"b"), ("c.txt", b"c")]


def test_archives_and_mails_inside_each_other():
    forwarded = mail_of(attachments={"first.eml": mail_of(attachments={"a.pdf": PDF})})
    assert listed(zip_of({"mail.eml": forwarded, "b.zip": zip_of({"b.txt": "b"})})) == [("a.pdf", PDF), ("b.txt", b"b")]


def test_a_bad_member_does_not_cost_the_others():
    data = zip_of({"a.txt": "a" * 99, "b.doc": b"\xd0\xcf\x11\xe0", "c.txt": "", "d.txt": "d"})
    broken = data[:36] + b"\xff\xff" + data[38:]
    assert listed(broken) == [("a.txt", "damaged"), ("b.doc", "unsupported"), ("c.txt", "empty"), ("d.txt", b"d")]


def test_a_password_is_named():
    data = bytearray(zip_of({"a.pdf": PDF}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert listed(bytes(data)) == [("a.pdf", "password")]


def test_an_unusable_archive_is_one_upload_with_its_cause():
    assert listed(zip_of({})) == [("batch.zip", "empty")]
    assert listed(zip_of({"a.pdf": PDF})[:-30]) == [("batch.zip", "damaged")]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mail_gives_its_attachments_but_not_its_logo(line_end):
    data = mail_of(attachments={"Factura nº 1.pdf": PDF}, html="<p>Hello</p>", logo=True).replace(b"\n", line_end)
    assert listed(data, "mail") == [("Factura nº 1.pdf", PDF)]


def test_a_space_after_the_transfer_encoding_changes_nothing():
    assert listed(mail_of(attachments={"a.pdf": PDF}).replace(b"base64", b"Base64  ")) == [("a.pdf", PDF)]


def test_a_mail_without_attachments_is_read_without_its_date_of_sending():
    data = mail_of("Plain", html="<table><tr><td>Total<td>5 €</table>", subject="Recibo nº 1")
    assert (
        read(data, "a.eml").text == "From: billing@example.com\nTo: books@example.org\nSubject: Recibo nº 1\nTotal  5 €"
    )


def test_an_archive_is_not_read_as_one_document(refusal):
    assert "Unpack" in str(refusal(zip_of({"a.pdf": PDF})))
