"""How long things wait: a command's start, `extract` on 300 text PDFs, and a small PDF behind slow work.

    python -m tests.benchmarks.waiting [--release CHECKOUT [--python PYTHON]] [start] [extract] [behind]

With `--release`, a checkout of an earlier release takes turns with this one, so that both meet the same load.
"""

import argparse
import resource
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import httpx2

from tests.support.files import pdf_of, scan_of
from tests.support.receiver import receiving
from tests.support.scripted import case
from tests.support.site import MANAGE, Site, wait_until

PDFS = 300
SCANS = 20
TRIES = 5
SET_UP = """
from reservo_site.accounts import models, tokens
print(tokens.issue(models.User.objects.get(), "benchmark")[1])
"""
ADD_WEBHOOK = "from review.models import Webhook; Webhook.objects.create(url={url!r}, secret='whsec_AAAA')"
WRITE_PDFS = "from tests.benchmarks.waiting import write_pdfs; write_pdfs({folder!r})"


def write_pdfs(folder):
    """The demo's invoices, as of several years. Runs inside an installation."""
    from review.samples.arrivals import arrivals

    every = (each for year in range(2020, 2027) for each in arrivals(datetime(year, 6, 1, tzinfo=UTC)))
    pdfs = (each.data for each in every if each.data.startswith(b"%PDF") and b"/Encrypt" not in each.data)
    for number, data in zip(range(PDFS), pdfs, strict=False):
        Path(folder, f"{number:03}.pdf").write_bytes(data)


def timed(site, *arguments):
    """Seconds on the clock, and seconds of CPU in the command and the processes that it started."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    site.run(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def start(sites, scratch):
    rounds = [[timed(site, "documents")[1] for site in sites.values()] for _ in range(TRIES)]
    for name, times in zip(sites, zip(*rounds, strict=True), strict=True):
        print(f"start, {name}: {min(times):.2f} s of CPU")


def extract(sites, scratch):
    (folder := scratch / "pdfs").mkdir()
    sites["now"].run("shell", "-c", WRITE_PDFS.format(folder=str(folder)))
    for name, site in sites.items():
        clock, cpu = timed(site, "extract", folder, "--json")
        print(f"extract, {name}: {PDFS / clock:.1f} a second, {1000 * cpu / PDFS:.0f} ms of CPU each", flush=True)


class Uploader:
    def __init__(self, site):
        headers = {"Authorization": f"Bearer {site.run('shell', '-c', SET_UP).stdout.split()[-1]}"}
        self.api = httpx2.Client(base_url=f"{site.url}/api/v1", headers=headers, timeout=120, trust_env=False)
        self.count = 0

    def send(self, make):
        self.count += 1
        data = make(case("factura-correcta").replace("F-2026-031", f"F-2026-{self.count:03}"))
        return self.api.post("/documents", files={"file": (f"{self.count}", data)}).json()["id"]

    def seconds_for_a_pdf(self):
        started, number = time.perf_counter(), self.send(pdf_of)
        wait_until(lambda: self.api.get(f"/documents/{number}").json()["status"] not in {"queued", "processing"}, 900)
        return time.perf_counter() - started

    def usual_seconds(self, most=10):
        """The median of a few tries. After one that is very slow, the others would find the way clear."""
        times = [self.seconds_for_a_pdf()]
        while len(times) < TRIES and sum(times) < most:
            times.append(self.seconds_for_a_pdf())
        return median(times)


def behind(sites, scratch):
    for name, site in sites.items():
        server, uploader = site.start(), Uploader(site)
        uploader.usual_seconds()
        idle = uploader.usual_seconds()
        with receiving() as receiver:
            receiver.drips = True
            site.run("shell", "-c", ADD_WEBHOOK.format(url=receiver.url))
            for _ in range(4):
                uploader.seconds_for_a_pdf()
            # The release's threads would hang for ever, so the receiver gives in after a while.
            giving_in = threading.Timer(20, setattr, (receiver, "drips", False))
            giving_in.start()
            hanging = uploader.usual_seconds()
            giving_in.cancel()
        for _ in range(SCANS):
            uploader.send(scan_of)
        scans = uploader.usual_seconds()
        server.kill()
        print(f"a small PDF, {name}: {idle:.2f} s idle, {hanging:.2f} s behind a webhook, {scans:.2f} s behind scans")


def main():
    parts = {"start": start, "extract": extract, "behind": behind}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--release", type=Path)
    parser.add_argument("--python", default=sys.executable, help="the release's")
    given = parser.parse_args()
    commands = {"now": MANAGE}
    if given.release:
        commands["release"] = [given.python, given.release / "manage.py"]
    for part in given.parts:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            sites = {name: stack.enter_context(Site(scratch / name, command)) for name, command in commands.items()}
            for site in sites.values():
                site.env["RESERVO_SWEEP_SECONDS"] = "5"
                site.run("documents")
            parts[part](sites, scratch)


if __name__ == "__main__":
    main()
