"""A real worker, killed in the middle of a replay."""

import json
import threading

from tests.support.claim_type import CLAIM, DOC_TYPE, text
from tests.support.claude_server import message
from tests.support.scripted import answers
from tests.support.site import wait_until

START = """
from reservo_site.accounts.models import User
from review.services.tuning import replays
from tests.support.claim_type import edit, working
user = User.objects.create_user("tuner", role="admin")
edit(user, "limit", title="Cover")
replays.start("claim", user, working().stamp)
"""


def test_another_worker_finishes_the_replay(site, claude_server, tmp_path):
    def reply(request):
        if len(claude_server.requests) == 3:
            in_call.set()
            killed.wait()
        return message(answers(DOC_TYPE).model_dump())

    in_call, killed = threading.Event(), threading.Event()
    claude_server.script(reply)
    (definition := tmp_path / "claim.json").write_text(json.dumps(CLAIM))
    for amount in (100, 200, 300):
        (tmp_path / f"{amount}.txt").write_text(text(amount))
    site.run("doctypes", "import", definition)
    site.run("extract", *tmp_path.glob("*.txt"), "--type", "claim")
    site.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": claude_server.key}
    site.env |= {"ANTHROPIC_BASE_URL": claude_server.url, "RESERVO_WORKER_THREADS": "1"}
    site.env |= {"RESERVO_LEASE_SECONDS": "2", "RESERVO_SWEEP_SECONDS": "0.2"}
    site.run("shell", "-c", START)

    worker = site.spawn("worker")
    wait_until(in_call.is_set)
    worker.kill()
    worker.wait()
    killed.set()
    site.spawn("worker")
    wait_until(lambda: site.sql("SELECT status FROM review_replay") == [("done",)])
    assert site.sql("SELECT count(comparison) FROM review_replayitem") == [(3,)]
    # Two calls a document, and the one that was lost.
    assert len(claude_server.requests) == 7
