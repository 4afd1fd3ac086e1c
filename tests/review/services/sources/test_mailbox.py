import io
import secrets
import zipfile
from datetime import date

import pytest
from django.db import OperationalError

from reservo_site.backups import saving
from reservo_site.core.messages import Problem
from review.models import Arrival, Document, Mailbox, Source
from review.services.reviewing import deletion
from review.services.sources import checks, folder, imap, mailbox, passwords
from tests.support.crowd import at_once
from tests.support.dovecot import PASSWORD, dovecot
from tests.support.files import mail_of
from tests.support.site import free_port


@pytest.fixture(scope="module")
def server():
    with dovecot() as running:
        yield running


@pytest.fixture
def box(server, monkeypatch):
    """Settings for an empty mailbox, whose certificate is trusted."""
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    return Mailbox(host="127.0.0.1", port=server.tls_port, username=secrets.token_hex(8))


def mail(name):
    return mail_of(attachments={name: name.encode()}, subject=f"About {name}")


def fetched():
    mailbox.check(mailbox.current().source_id)
    return sorted(Document.objects.values_list("name", flat=True))


def failure():
    return str(Source.objects.get().failure_message)


def test_each_mail_is_taken_once_and_left_as_it_was(server, box, admin):
    server.deliver(box.username, mail("a.txt"), mail_of("Total 5", subject="Recibo 1/2"))
    mailbox.save(box, PASSWORD, admin)
    assert fetched() == fetched() == ["Recibo 1-2.eml", "a.txt"]
    server.deliver(box.username, mail("b.txt"))
    assert (fetched(), Arrival.objects.count()) == (["Recibo 1-2.eml", "a.txt", "b.txt"], 3)
    assert Document.objects.get(name="b.txt").mails.get().subject == "About b.txt"
    with server.client(box.username) as client:
        assert client.status("INBOX", "(MESSAGES UNSEEN)")[1] == [b"INBOX (MESSAGES 3 UNSEEN 3)"]


def test_new_uids_bring_no_mail_twice_and_skip_none(server, box, admin):
    box.folder, known = "Bills", [mail("a.txt"), mail("b.txt")]
    server.deliver(box.username, *known, folder="Bills")
    mailbox.save(box, PASSWORD, admin)
    fetched()
    deletion.delete(Document.objects.get(name="a.txt").pk, admin)
    with server.client(box.username) as client:
        client.delete("Bills")
    server.deliver(box.username, mail("new.txt"), *known, folder="Bills")
    assert (fetched(), Arrival.objects.count()) == (["b.txt", "new.txt"], 3)


def test_a_crash_after_storing_a_mails_documents_repeats_none(server, box, admin, monkeypatch):
    def crash(*arguments):
        raise OperationalError

    server.deliver(box.username, mail("a.txt"), mail("b.txt"))
    mailbox.save(box, PASSWORD, admin)
    with monkeypatch.context() as patched, pytest.raises(OperationalError):
        patched.setattr(checks, "record_arrival", crash)
        fetched()
    assert fetched() == ["a.txt"]  # The lost worker's lease still holds.
    Source.objects.update(lease_until="2020-01-01T00:00Z")
    assert (fetched(), Arrival.objects.count()) == (["a.txt", "b.txt"], 2)


def test_several_workers_take_each_mail_once(transactional_db, server, box, admin):
    server.deliver(box.username, *(mail(f"{number}.txt") for number in range(3)))
    mailbox.save(box, PASSWORD, admin)
    at_once(mailbox.check, [box.source_id] * 3)
    assert Document.objects.count() == Arrival.objects.count() == 3


def test_a_mail_that_is_too_large_or_withheld_holds_up_no_other(server, box, admin, configure, monkeypatch, client_for):
    configure(max_file_mb=1)
    server.deliver(box.username, mail("a.txt"), mail_of(attachments={"x": bytes(2**20)}, subject="Big"), mail("b.txt"))
    mailbox.save(box, PASSWORD, admin)
    fetch = imap.Folder.fetch
    with monkeypatch.context() as patched:
        patched.setattr(imap.Folder, "fetch", lambda self, uid, size: None if uid == 1 else fetch(self, uid, size))
        assert fetched() == ["Big.eml", "b.txt"]
    assert "UID 1" in failure()
    assert (fetched(), Source.objects.get().failure) == (["Big.eml", "a.txt", "b.txt"], None)
    failed = client_for(admin).get("/settings/sources/?failed").context["arrivals"]
    assert [(row.document.name, row.document.failure_code) for each in failed for row in each.rows] == [
        ("Big.eml", "too_large")
    ]


def test_older_mail_can_be_left_alone_in_a_folder_with_accents(server, box, admin):
    server.deliver(box.username, mail("old.txt"), folder="A&APE-o", when='"01-Jan-2020 10:00:00 +0000"')
    server.deliver(box.username, mail("new.txt"), folder="A&APE-o", when='"01-Jan-2022 10:00:00 +0000"')
    box.folder, box.since, box.security, box.port = "Año", date(2021, 1, 1), "starttls", server.port
    mailbox.save(box, PASSWORD, admin)
    assert fetched() == ["new.txt"]


def test_each_fault_names_its_cause(server, box, monkeypatch):
    def cause(password=PASSWORD, **changes):
        changed = Mailbox(**{"host": box.host, "port": box.port, "username": box.username} | changes)
        with pytest.raises(Problem) as raised:
            mailbox.count_mails(changed, password)
        return raised.value.code

    assert (cause("wrong"), cause("año")) == ("login", "login")
    assert cause(folder="Nowhere") == "folder"
    assert cause(port=free_port()) == "connection"
    assert cause(port=server.port) == "protocol"
    monkeypatch.delenv("SSL_CERT_FILE")
    assert cause() == cause(security="starttls", port=server.port) == "certificate"


def test_the_password_is_in_no_page_or_backup_and_goes_to_no_other_account(
    transactional_db, server, box, admin, client_for, settings
):
    client = client_for(admin)
    form = {"host": box.host, "port": box.port, "security": "tls", "username": box.username, "folder": "INBOX"}
    tested = client.post("/settings/sources/", form | {"password": PASSWORD, "action": "test"})
    assert "It works. 0 mails" in tested.text and mailbox.current() is None
    saved = client.post("/settings/sources/", form | {"password": PASSWORD}, follow=True)
    assert "is connected" in saved.text
    assert not any("de-prueba" in page.text for page in (tested, saved, client.get("/settings/audit/")))
    saving.save(output := io.BytesIO())
    with zipfile.ZipFile(output) as backup:
        assert not any(b"de-prueba" in backup.read(name) for name in backup.namelist())
    assert (settings.RESERVO.home / "mailbox-password").stat().st_mode & 0o777 == 0o600

    assert client.post("/settings/sources/", form).status_code == 302
    elsewhere = client.post("/settings/sources/", form | {"security": "none", "port": server.port})
    assert "Enter the password" in elsewhere.text
    client.post("/settings/sources/mailbox/", {"action": "remove"})
    assert not (settings.RESERVO.home / "mailbox-password").exists()


def test_sources_that_stop_working_are_one_banner(box, admin, reviewer, client_for, configure, tmp_path):
    mailbox.save(box, PASSWORD, admin)
    passwords.forget()
    fetched()
    configure(watch_folder=tmp_path / "unmounted")
    folder.wake()
    folder.check(Source.objects.get(kind="folder").pk)
    page = client_for(admin).get("/queue/").text
    assert page.count("data-sources") == 1
    assert "password is missing" in page and "unmounted cannot be opened" in page
    assert "Tell an admin" in client_for(reviewer).get("/documents/").text
    mailbox.pause(box, admin, True)
    configure(watch_folder=None)
    assert "data-sources" not in client_for(admin).get("/queue/").text
