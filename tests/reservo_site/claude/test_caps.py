import threading
import time
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from reservo_site.claude import caps, connection
from reservo_site.core.claude import ClaudeUnavailable
from reservo_site.models import ClaudeControl, ClaudeDay, ClaudeTicket
from tests.support.claude_server import error, message
from tests.support.crowd import at_once

# The loopback reply's tokens at the default model's prices.
CALL_MICRODOLLARS = 3026


def call(_=None):
    try:
        connection.client().send(max_tokens=5, messages=[{"role": "user", "content": "Hi"}], tries=1)
    except ClaudeUnavailable as problem:
        return problem.code
    return "answered"


class Slow:
    """A reply that takes a while, and notes the most that were under way at once."""

    def __init__(self, seconds=0.2):
        self.seconds, self.now, self.most, self.lock = seconds, 0, 0, threading.Lock()

    def __call__(self, request):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(self.seconds)
        with self.lock:
            self.now -= 1
        return message("OK")


@pytest.mark.django_db(transaction=True)
def test_calls_beyond_the_cap_wait_their_turn(claude_on, admin):
    caps.set_caps(admin, 2, None)
    claude_on.script(slow := Slow())
    assert at_once(call, range(8)) == ["answered"] * 8
    assert slow.most <= 2
    assert not ClaudeTicket.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_call_longer_than_its_lease_keeps_its_place(claude_on, admin, configure):
    configure(lease_seconds=2)
    caps.set_caps(admin, 1, None)
    claude_on.script(slow := Slow(2.5))
    at_once(call, range(2))
    assert slow.most == 1


def test_the_cap_holds_across_processes(site, claude_server, tmp_path):
    site.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": claude_server.key}
    site.env["ANTHROPIC_BASE_URL"] = claude_server.url
    site.run("documents")
    site.run("shell", "-c", "from reservo_site.claude.caps import set_caps; set_caps(None, 1, None)")
    claude_server.script(slow := Slow(0.1))
    folders = [tmp_path / name for name in "ab"]
    for folder in folders:
        folder.mkdir()
        for number in range(5):
            (folder / f"{number}.txt").write_text(f"Invoice {folder.name}{number}")
    assert [process.wait() for process in [site.spawn("extract", folder) for folder in folders]] == [0, 0]
    assert len(claude_server.requests) >= 10 and slow.most == 1


def test_a_lost_process_does_not_keep_its_place(claude_on, admin):
    caps.set_caps(admin, 1, None)
    ClaudeTicket.objects.create(expires_at=timezone.now() + timedelta(seconds=0.2))
    claude_on.script(message("OK"))
    assert call() == "answered"


@pytest.mark.django_db(transaction=True)
def test_racing_calls_pass_the_daily_cap_by_less_than_one_call(claude_on, admin):
    caps.set_caps(admin, None, Decimal("0.01"))
    claude_on.script(Slow(0.1))
    assert sorted(at_once(call, range(10))) == ["answered"] * 4 + ["daily_cap"] * 6
    assert caps.today().microdollars == 4 * CALL_MICRODOLLARS
    ClaudeDay.objects.update(day=timezone.localdate() - timedelta(days=1))
    assert call() == "answered"


def test_a_refusal_is_paid_for(claude_on, db):
    claude_on.script(message("No", stop_reason="refusal"))
    assert call() == "refusal"
    assert caps.today().microdollars == CALL_MICRODOLLARS


def test_a_spend_cap_is_not_silently_void_for_a_model_without_a_price(claude_on, admin, configure, client_for):
    caps.set_caps(admin, None, Decimal(5))
    configure(model="another")
    assert call() == "no_price" and claude_on.requests == []
    assert "has a price for another" in client_for(admin).post("/settings/", {"daily_dollars": "6"}).text


def test_the_pause_after_a_bad_key_ends_by_itself_or_on_a_restart(claude_on, db, monkeypatch):
    claude_on.script(error(401))
    assert {call() for _ in range(20)} == {"bad_key"} and len(claude_on.requests) == 3
    monkeypatch.setattr(caps, "STARTED_AT", timezone.now())
    assert {call() for _ in range(20)} == {"bad_key"} and len(claude_on.requests) == 4
    monkeypatch.setattr(caps, "STARTED_AT", timezone.now() - timedelta(days=1))
    ClaudeControl.objects.update(struck_at=timezone.now() - caps.PAUSE)
    claude_on.script(message("OK"))
    assert call() == "answered" and caps.control().strikes == 0


def test_the_settings_page_sets_caps_and_tests_the_connection(claude_on, admin, client_for):
    client = client_for(admin)
    assert client.post("/settings/", {"max_calls": "0", "daily_dollars": "NaN"}).context["form"].errors.keys() == {
        "max_calls",
        "daily_dollars",
    }
    page = client.post("/settings/", {"max_calls": "3", "daily_dollars": "12.5"}, follow=True).text
    assert "0.00 of 12.50 US dollars" in page and claude_on.key not in page
    assert caps.control().max_calls == 3
    claude_on.script(error(401), message("OK"))
    assert "rejected the API key" in client.post("/settings/claude/test/", follow=True).text
    assert "The connection works" in client.post("/settings/claude/test/", headers={"HX-Request": "true"}).text
