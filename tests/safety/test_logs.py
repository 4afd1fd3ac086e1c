"""Keys, passwords and documents' text stay out of the log."""

import logging
import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError

from tests.support.claude_server import error, message
from tests.support.files import pdf_of
from tests.support.site import PASSWORD, wait_until

PRIVATE = "Quillfeather"


@pytest.fixture
def log(settings):
    """What the site's own handler writes."""
    (handler,) = (handler for handler in logging.getLogger().handlers if handler.name == "stderr")
    lines = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(handler, "emit", lambda record: lines.append(handler.format(record)))
        yield lines


@pytest.mark.parametrize(
    ("cause", "named"),
    [(KeyError(PRIVATE), "KeyError\n"), (OperationalError("database is locked"), "Error: database is locked\n")],
)
def test_a_crash_is_logged_with_its_place_and_without_what_it_quotes(
    reviewer, client_for, monkeypatch, log, cause, named
):
    def crash():
        raise ValueError(PRIVATE) from cause

    monkeypatch.setattr("review.views.queue.rows.frame", crash)
    client = client_for(reviewer)
    client.raise_request_exception = False
    response = client.get("/queue/", {"q": PRIVATE})
    (entry,) = log
    assert response.status_code == 500 and "Traceback" not in response.text
    assert PRIVATE not in entry + response.text
    assert named in entry and "in queue_page" in entry and entry.endswith("ValueError")


def test_a_running_site_logs_no_key_and_no_text_whatever_goes_wrong(site, claude_server, tmp_path, capfd):
    site.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": claude_server.key}
    site.env["ANTHROPIC_BASE_URL"] = claude_server.url
    quoting = f"{PRIVATE} {claude_server.key}"
    claude_server.script(error(400, quoting), error(500, quoting, retry_after=0), message(quoting), error(401, quoting))
    whole = pdf_of(f"INVOICE\n{PRIVATE} Ltd\nTotal 10.00")
    (folder := tmp_path / "in").mkdir()
    contents = {
        "whole.pdf": whole,
        "damaged.pdf": whole.replace(b"/Font", f"/{PRIVATE}".encode()).replace(b"xref", b"nope"),
        "cut.pdf": b"%PDF-1.7\n" + PRIVATE.encode(),
        "cut.xml": f"<?xml version='1.0'?><Invoice><{PRIVATE}></Invoice>".encode(),
        **{f"{number}.txt": f"{PRIVATE} {number}".encode() for number in range(2)},
    }
    for name, data in contents.items():
        (folder / name).write_bytes(data)
    site.start()
    site.run("extract", folder, "--no-wait", check=False)
    with closing(sqlite3.connect(site.home / "reservo.sqlite3")) as database:
        busy = "SELECT id FROM review_document WHERE status IN ('queued', 'processing')"
        wait_until(lambda: not database.execute(busy).fetchall())
    written = "".join(capfd.readouterr())
    assert len(claude_server.requests) >= 4 and "Reservo Review is at" in written
    assert [secret for secret in (PRIVATE, claude_server.key, PASSWORD) if secret in written] == []
    assert claude_server.key not in site.run("documents", "--json").stdout
