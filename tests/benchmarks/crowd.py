"""Twenty reviewers who never pause, on SQLite, while a batch is processed.

python -m tests.benchmarks.crowd [--seconds 60]
"""

import argparse
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.reviewing import Reviewer, percentile
from tests.support.scripted import case
from tests.support.site import PASSWORD, Site

REVIEWERS = 20
ADD_USERS = f"""
from reservo_site.accounts.models import User
for index in range({REVIEWERS}):
    User.objects.create_user(f"reviewer{{index}}", password={PASSWORD!r})
"""
COUNT = """
from django.db.models import Count
from reservo_site.accounts.models import AuditEvent
from review.models import Document
decided = AuditEvent.objects.filter(action="approved").values("subject_id").annotate(times=Count("pk"))
print(decided.count(), decided.filter(times__gt=1).count(), Document.objects.filter(status="failed").count())
print(Document.objects.filter(status="queued").count())
"""


def mismatched(folder, numbers):
    folder.mkdir()
    for number in numbers:
        (folder / f"{number}.txt").write_text(case("total-no-cuadra").replace("F-2026-032", f"N-{number}"), "utf-8")
    return folder


def work(reviewer, until):
    decided = []
    while time.monotonic() < until:
        decided.append(reviewer.resolve())
    return list(filter(None, decided))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        site.run("documents")
        site.run("shell", "-c", ADD_USERS)
        site.run("extract", mismatched(Path(scratch) / "ready", range(300)), "--type", "invoice")
        site.start()
        reviewers = [Reviewer(site.url, f"reviewer{index}") for index in range(REVIEWERS)]
        batch = mismatched(Path(scratch) / "batch", range(300, 3300))
        intake = site.spawn("extract", batch, "--type", "invoice", "--no-wait", quiet=True)
        with ThreadPoolExecutor(REVIEWERS) as pool:
            until = time.monotonic() + seconds
            decided = Counter(each for done in pool.map(lambda r: work(r, until), reviewers) for each in done)
        stored, twice, failed, queued = site.run("shell", "--no-imports", "-c", COUNT).stdout.split()
        times = [taken for reviewer in reviewers for taken in reviewer.seconds["approve and next"]]
        print(f"Approved: {decided.total()} by the reviewers' count, {stored} in the audit trail, {twice} twice")
        print(f"Refused requests: {Counter(r for reviewer in reviewers for r in reviewer.refusals).most_common()}")
        print(f"Failed documents: {failed}; still queued: {queued}; the upload's exit code: {intake.wait()}")
        print(f"Approve and next: median {percentile(times, 0.5):.0f} ms, 95th percentile {percentile(times):.0f} ms")


if __name__ == "__main__":
    main()
