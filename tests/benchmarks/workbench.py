"""The review screen's cost on the server, for an invoice of 300 rows, driven by Chromium.

    uv run python -m tests.benchmarks.workbench [CHECKOUT]

With the path of another checkout that has its own `.venv`, that one is measured too, in the same run. Times are the
server process's CPU time for each request, so other work on the machine disturbs them little. Linux only.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support import site as sites
from tests.support.browser import QUIET, chromium_path, log_in
from tests.support.desk import entry, settle
from tests.support.scripted import case

ROWS = (300,)
KEYSTROKES = 5


def invoice(rows):
    more = "".join(f"Sala {number:<17}       1     500,00      500,00\n" for number in range(rows - 2))
    return case("total-no-cuadra").replace("Sala Sur", f"{more}Sala Sur").replace("-032", f"-{rows}")


def cpu_milliseconds(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


def measured(page, server, action, press):
    """CPU time, kB sent and kB received for the request that a key causes."""
    start = cpu_milliseconds(server)
    with page.expect_response(lambda response: f"action={action}" in (response.request.post_data or "")) as answer:
        page.keyboard.press(press)
        page.clock.run_for(300)
    received = len(answer.value.body())
    spent = cpu_milliseconds(server) - start
    settle(page)
    assert answer.value.ok, answer.value.status
    return spent, len(answer.value.request.post_data) / 1000, received / 1000


def measure(page, site, server, rows):
    (path := site.home / f"{rows}.txt").write_text(invoice(rows), "utf-8")
    (record,) = site.json("extract", path, "--type", "invoice", "--json", check=False)
    assert len(record["fields"]["line_items"]) == rows
    start = cpu_milliseconds(server)
    page.goto(f"{site.url}/documents/{record['id']}/")
    opening = cpu_milliseconds(server) - start
    time.sleep(1)
    requests = {"check": [], "draft": []}
    for number in range(KEYSTROKES):
        entry(page, f"line_items.o{rows // 2}.amount").select_text()
        requests["check"].append(measured(page, server, "check", str(number + 1)))
        requests["draft"].append(measured(page, server, "draft", "ArrowUp"))
    print(f"  {rows} rows: opening {opening:.0f} ms")
    for action, figures in requests.items():
        spent, sent, received = map(statistics.median, zip(*figures, strict=True))
        print(f"    {action}: {spent:.0f} ms, {sent:.1f} kB sent, {received:.1f} kB received")


def main(checkouts):
    expect.set_options(timeout=120_000)
    commands = {"this checkout": sites.MANAGE}
    commands |= {folder: [f"{folder}/.venv/bin/python", f"{folder}/manage.py"] for folder in checkouts}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        for name, command in commands.items():
            with (
                tempfile.TemporaryDirectory() as folder,
                sites.Site(Path(folder), command) as site,
                browser.new_page() as page,
            ):
                site.env["RESERVO_SWEEP_SECONDS"] = "600"
                server = site.start()
                page.set_default_timeout(120_000)
                # Its timers stand still, so that a draft does not save itself in the middle of a measurement.
                page.clock.install(time=0)
                page.clock.pause_at(600)
                log_in(page, site.url)
                print(name)
                for rows in ROWS:
                    measure(page, site, server, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
