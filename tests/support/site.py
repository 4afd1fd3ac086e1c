"""A real installation in a temporary folder."""

import atexit
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import closing
from functools import cache
from pathlib import Path

PASSWORD = "a password for tests"
MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


@cache
def prepared_database():
    """Made once, since migrating takes longer than most tests. `scripts/smoke` starts from an empty folder."""
    folder = Path(tempfile.mkdtemp(prefix="reservo-prepared-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    subprocess.run([*MANAGE, "documents"], env=Site(folder).env, check=True, stdout=subprocess.DEVNULL)
    with closing(sqlite3.connect(folder / "reservo.sqlite3")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return folder / "reservo.sqlite3"


class Site:
    def __init__(self, home, command=MANAGE):
        self.home, self.command = home, command
        self.env = os.environ | {"RESERVO_HOME": str(home), "RESERVO_ADMIN_PASSWORD": PASSWORD}
        self.env["RESERVO_SWEEP_SECONDS"] = "0.5"
        self.url = None
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.kill()
            process.wait()

    def _command(self, args):
        database = self.home / "reservo.sqlite3"
        is_embedded = self.command is MANAGE and "DATABASE_URL" not in self.env
        if is_embedded and args[0] != "restore" and not database.exists():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy(prepared_database(), database)
        return [*self.command, *map(str, args)]

    def run(self, *args, check=True):
        result = subprocess.run(self._command(args), env=self.env, capture_output=True, text=True, timeout=300)
        assert not check or result.returncode == 0, result.stderr
        return result

    def json(self, *args, check=True):
        return [json.loads(line) for line in self.run(*args, check=check).stdout.splitlines()]

    def sql(self, statement):
        """Much cheaper than a command, for what is asked again and again."""
        if url := self.env.get("DATABASE_URL"):
            import psycopg

            with psycopg.connect(url) as server:
                return server.execute(statement).fetchall()
        with closing(sqlite3.connect(self.home / "reservo.sqlite3", timeout=120)) as database, database:
            return database.execute(statement).fetchall()

    def spawn(self, *args, quiet=False):
        output = subprocess.DEVNULL if quiet else None
        self.processes.append(subprocess.Popen(self._command(args), env=self.env, stdout=output))
        return self.processes[-1]

    def start(self, *args):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        server = self.spawn("start", "--port", port, *args)
        wait_until(lambda: server.poll() is not None or self._is_up())
        assert server.poll() is None, "the server exited"
        return server

    def _is_up(self):
        try:
            with urllib.request.urlopen(f"{self.url}/healthz", timeout=2) as response:
                return response.status == 200
        except OSError:
            return False
