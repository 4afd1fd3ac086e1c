"""How well workers overlap Claude's calls, against a loopback API that takes a second for each.

    python -m tests.benchmarks.throughput [--rounds 20]

The time runs from the first call that the API sees until the last document is approved.
"""

import argparse
import re
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support import servers
from tests.support.claude_server import ClaudeServer, message
from tests.support.scripted import CORRECT, answers, case
from tests.support.site import Site, wait_until

CALL_SECONDS = 1
THREADS = 16
LAST_APPROVAL = "from review.models import *; print(Revision.objects.latest('approved_at').approved_at.timestamp())"


def invoices(folder, numbers):
    folder.mkdir()
    for number in numbers:
        (folder / f"{number}.txt").write_text(case("factura-correcta").replace("F-2026-031", f"N-{number}"), "utf-8")
    return folder


def documents_a_second(processes, rounds, env):
    count, calls = processes * THREADS * rounds, []

    def reply(request):
        calls.append(time.time())
        number = re.search(r"N-\d+", request["messages"][0]["content"][0]["text"])[0]
        answer = message(answers(**CORRECT | {"invoice_number": (number, number)}).model_dump())
        time.sleep(CALL_SECONDS)
        return answer

    with tempfile.TemporaryDirectory() as scratch, ClaudeServer() as api, Site(Path(scratch) / "site") as site:
        api.script(reply)
        site.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": api.key, "ANTHROPIC_BASE_URL": api.url}
        site.env |= {"RESERVO_WORKER_THREADS": str(THREADS), "RESERVO_SWEEP_SECONDS": "5"} | env
        site.run("extract", invoices(Path(scratch) / "in", range(count)), "--type", "invoice", "--no-wait")
        for _ in range(processes):
            site.spawn("worker")
        wait_until(lambda: len(calls) >= count, 600)
        time.sleep(CALL_SECONDS + 3)
        done = site.json("export")
        assert len(done) == len(calls) == count, (len(done), len(calls))
        end = float(site.run("shell", "--no-imports", "-c", LAST_APPROVAL).stdout)
        return count / (end - calls[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20, help="documents for each thread")
    rounds = parser.parse_args().rounds
    with ExitStack() as stack:
        postgresql, redis = stack.enter_context(servers.postgresql()), stack.enter_context(servers.redis())
        set_ups = {
            "SQLite": dict,
            "PostgreSQL, Redis": lambda: {"DATABASE_URL": servers.new_database(postgresql), "REDIS_URL": redis},
        }
        for name, env in set_ups.items():
            one, two = (documents_a_second(processes, rounds, env()) for processes in (1, 2))
            ideal = THREADS / CALL_SECONDS
            print(f"{name}: {one:.1f} a second, {one / ideal:.0%} of the ideal")
            print(f"  two processes: {two:.1f} a second, {two / one:.2f} times one")


if __name__ == "__main__":
    main()
