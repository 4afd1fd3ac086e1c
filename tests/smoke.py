"""Run by scripts/smoke in an environment that holds only the wheel and its dependencies."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

RESERVO = Path(sys.executable).with_name("reservo")
PASSWORD = "a password for the smoke test"
PAGES = ["queue/", "documents/", "documents/1/", "metrics/", "doctypes/", "playground/", "findings/", "export/"]
FOREIGN = ("ANTHROPIC_", "RESERVO_", "DATABASE_URL", "REDIS_URL")
env = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN)}
env |= {"RESERVO_HOME": "home", "RESERVO_ADMIN_PASSWORD": PASSWORD}
browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]


def fetch(path, form=None, language="en"):
    data = urlencode(form).encode() if form else None
    request = urllib.request.Request(f"http://127.0.0.1:{port}/{path}", data, {"Accept-Language": language})
    with browser.open(request, timeout=60) as response:
        return response.read().decode(errors="replace")


extracted = subprocess.check_output([RESERVO, "extract", "factura-correcta.txt", "--json"], env=env)
assert json.loads(extracted)["status"] == "approved"

with subprocess.Popen([RESERVO, "start", "--demo", "--port", str(port)], env=env) as server:
    try:
        while server.poll() is None:
            try:
                fetch("healthz")
                break
            except OSError:
                time.sleep(0.5)
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', fetch("accounts/login/"))[1]
        fetch("accounts/login/", {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": token})
        for path in PAGES:
            page = fetch(path)
            assert "Log out" in page, path
            for asset in re.findall(r'(?:src|href)="/((?:static|assets)/[^"]+)"', page):
                fetch(asset)
        assert "Cerrar sesión" in fetch("queue/", language="es")
    finally:
        server.terminate()

assert len(subprocess.check_output([RESERVO, "documents", "--json"], env=env).splitlines()) > 20
print("The installed wheel works.")
