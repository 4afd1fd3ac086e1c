from review.models import Document, Mail
from review.queries import full_text
from review.services.pipeline import intake
from review.services.reviewing import deletion
from tests.support.documents import add
from tests.support.files import mail_of
from tests.support.scripted import CASES, case


def test_the_mail_is_shown_beside_its_invoice(reviewer, client_for):
    document = add((CASES / "intake" / "47_correo.eml").read_bytes(), "correo.eml")
    page = client_for(reviewer).get(document.get_absolute_url()).text
    assert "facturacion@vendingdelicias.example" in page
    assert "NUEVA CUENTA BANCARIA" in page
    assert "Buenos días: adjuntamos factura. Ojo: paguen a partir de ahora en ES79 2100" in page


def test_a_mail_stays_text(reviewer, client_for):
    document = add(mail_of("<img src=x>", {"a.txt": b"Total 5"}, subject="<script>"), "a.eml")
    page = client_for(reviewer).get(document.get_absolute_url()).text
    assert "&lt;img src=x&gt;" in page
    assert "<dd>&lt;script&gt;" in page


def test_a_copy_in_another_mail_adds_that_mail_once(prepared):
    for body in ("First", "Second", "Second"):
        document = add(mail_of(body, {"a.txt": b"Total 5"}), "a.eml", process=False)
    assert [mail.body for mail in document.mails.all()] == ["First", "Second"]


def test_a_mail_is_deleted_with_its_last_document(admin):
    data = mail_of(attachments={"a.txt": b"a", "b.txt": b"b"})
    first, second = intake.receive(data, "a.eml", intake.Options(wake=False))
    deletion.delete(first.document.pk, admin)
    assert Mail.objects.count() == 1
    deletion.delete(second.document.pk, admin)
    assert Mail.objects.count() == 0


def test_a_waiting_invoice_that_comes_again_with_another_account_is_held(prepared):
    invoice = case("total-no-cuadra") + "\nIBAN: ES91 2100 0418 4502 0005 1332"
    assert "account_changed" not in [error.to_json()["rule"] for error in add(invoice).sheet.open_errors]
    again = add(mail_of("Paguen en ES79 2100 0813 6101 2345 6789", {"a.txt": invoice.encode()}), "a.eml")
    assert "account_changed" in [error.to_json()["rule"] for error in again.sheet.open_errors]
    assert Document.objects.get(full_text.matching("paguen")) == again
