import resource
import subprocess

import pytest

from tests.support import servers
from tests.support.site import MANAGE, wait_until


def statuses(site):
    return dict(site.sql("SELECT status, COUNT(*) FROM review_document GROUP BY status"))


def assert_each_finished_once(site, count):
    wait_until(lambda: statuses(site) == {"approved": count})
    assert [record["revision"] for record in site.json("export")] == [1] * count
    assert site.sql("SELECT COUNT(*) FROM review_run") == [(count,)]


@pytest.mark.parametrize(("command", "wipes_jobs"), [("worker", False), ("start", True)])
def test_after_a_kill_every_document_finishes_once(site, api, invoices, command, wipes_jobs):
    site.run("extract", invoices(10), "--type", "invoice", "--no-wait")
    api.free = 3
    process = site.start() if command == "start" else site.spawn("worker")
    wait_until(lambda: len(api.server.requests) == 7)
    process.kill()
    process.wait()
    assert statuses(site) == {"approved": 3, "processing": 4, "queued": 3}
    for path in site.home.glob("jobs.sqlite3*") if wipes_jobs else ():
        path.unlink()
    api.opened.set()
    site.spawn("worker")
    assert_each_finished_once(site, 10)


def test_sigterm_lets_the_documents_in_hand_finish(site, api, invoices):
    site.run("extract", invoices(2), "--type", "invoice", "--no-wait")
    server = site.start()
    wait_until(lambda: len(api.server.requests) == 2)
    server.terminate()
    api.opened.set()
    assert server.wait(60) == 0
    assert statuses(site) == {"approved": 2}


def test_a_document_that_keeps_killing_its_worker_ends_as_failed(site, api, invoices):
    site.env["RESERVO_MAX_INTERRUPTIONS"] = "2"
    site.run("extract", invoices(1), "--type", "invoice", "--no-wait")
    for calls in (1, 2):
        worker = site.spawn("worker")
        wait_until(lambda calls=calls: len(api.server.requests) == calls)
        worker.kill()
    site.spawn("worker")
    wait_until(lambda: statuses(site) == {"failed": 1})
    (failed,) = site.json("documents", "--json")
    assert "stopped 2 times" in failed["failure"]


def test_workers_share_the_work_on_postgresql_and_redis(site, api, invoices, database_url):
    with servers.redis() as redis_url:
        site.env |= {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
        site.run("extract", invoices(12), "--type", "invoice", "--no-wait")
        lost, _ = site.spawn("worker"), site.start()
        wait_until(lambda: len(api.server.requests) == 8)  # Four threads each.
        lost.kill()
        api.opened.set()
        assert_each_finished_once(site, 12)
    assert not list(site.home.glob("*.sqlite3"))


def test_a_disk_that_takes_no_more_gives_a_clear_error_and_no_half_document(site, tmp_path):
    limit = 4 * 2**20
    (tmp_path / "large.txt").write_bytes(b"Total 1,00\n" * (limit // 10))
    site.run("documents")
    result = subprocess.run(
        [*MANAGE, "extract", tmp_path / "large.txt"],
        env=site.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (result.returncode, "The file could not be stored: File too large." in result.stderr) == (1, True)
    assert site.json("documents", "--json") == []
    assert not [path for path in site.home.glob("files/**/*") if path.is_file()]


def test_the_deployment_checks_are_clean_behind_a_tls_proxy(site):
    site.env["RESERVO_URL"] = "https://review.example.com"
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_a_document_is_not_kept_waiting_by_claude_or_by_a_hanging_webhook(site, api, invoices, receiver):
    folder, receiver.drips = invoices(11), True
    first, later, last = (sorted(folder.iterdir())[start:end] for start, end in [(0, 5), (5, 10), (10, 11)])
    site.run("extract", *first, "--type", "invoice", "--no-wait")
    site.sql(f"INSERT INTO review_webhook (url, secret, paused) VALUES ('{receiver.url}', 'whsec_AAAA', 0)")
    site.run("extract", *later, "--type", "invoice", "--engine", "local", "--no-wait")
    site.spawn("worker")
    wait_until(lambda: len(api.server.requests) == 4 and receiver.received)
    site.run("extract", *last, "--type", "invoice", "--engine", "local", "--no-wait")
    wait_until(lambda: statuses(site) == {"approved": 6, "processing": 4, "queued": 1})
