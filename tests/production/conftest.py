"""These tests run real processes, each installation in a folder of its own."""

import re
import threading

import pytest

from tests.support import servers
from tests.support.claude_server import message
from tests.support.scripted import CORRECT, answers, case


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as url:
        yield url


@pytest.fixture
def database_url(postgresql):
    return servers.new_database(postgresql)


@pytest.fixture
def invoices(tmp_path):
    """Makes a folder of correct invoices that differ in their numbers."""

    def make(count):
        folder = tmp_path / "invoices"
        folder.mkdir()
        for index in range(count):
            text = case("factura-correcta").replace("F-2026-031", f"N-{index}")
            (folder / f"{index:03}.txt").write_text(text, "utf-8")
        return folder

    return make


class HeldApi:
    """Answers rightly, but holds every call after the first `free` until it is opened."""

    def __init__(self, server):
        self.server, self.free, self.opened = server, 0, threading.Event()
        server.script(self.reply)

    def reply(self, request):
        if not any(request is early for early in self.server.requests[: self.free]):
            self.opened.wait()
        number = re.search(r"N-\d+", request["messages"][0]["content"][0]["text"])[0]
        return message(answers(**CORRECT | {"invoice_number": (number, number)}).model_dump())


@pytest.fixture
def api(site, claude_server):
    site.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": claude_server.key}
    site.env |= {"ANTHROPIC_BASE_URL": claude_server.url, "RESERVO_LEASE_SECONDS": "4"}
    held = HeldApi(claude_server)
    yield held
    held.opened.set()
