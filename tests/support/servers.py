"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.site import free_port, wait_until


def program(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    return found or pytest.skip(f"{name} is not installed")


@contextmanager
def postgresql():
    """Gives the server's URL, without a database name."""
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    initdb, pg_ctl, port = program("initdb"), program("pg_ctl"), free_port()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(*args):
            subprocess.run(
                [*args, "-D", f"{folder}/data"], user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL
            )

        run(initdb, "-U", "reservo", "-A", "trust", "-E", "UTF8", "--no-sync")
        run(pg_ctl, "start", "-w", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F -N 200")
        try:
            yield f"postgres://reservo@127.0.0.1:{port}"
        finally:
            run(pg_ctl, "stop", "-m", "immediate")


def new_database(server_url):
    import psycopg

    name = f"reservo_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url}/{name}"


@contextmanager
def redis():
    port = free_port()
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: _listens(port))
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    import sys

    with postgresql() as url:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": f"{url}/postgres"})
    sys.exit(status)
