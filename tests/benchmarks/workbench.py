"""Server time of the review screen, for the PDFs in a folder and for one very long invoice.

uv run python -m tests.benchmarks.workbench DATA/extraction/gobl
"""

import os
import statistics
import sys
import time
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.test import Client  # noqa: E402

from reservo_site import home  # noqa: E402
from reservo_site.accounts.models import User  # noqa: E402
from review.services.reviewing import decisions  # noqa: E402
from tests.support.documents import add  # noqa: E402
from tests.support.screen import Screen  # noqa: E402
from tests.support.scripted import case  # noqa: E402

DOCUMENTS = 20
ROWS = 300


def timed(request):
    start = time.perf_counter()
    response = request()
    assert response.status_code == 200, response.status_code
    return (time.perf_counter() - start) * 1000


def measure(client, user, document):
    if not document.is_editable:
        decisions.reopen(document.pk, user)
    screen = Screen(client, document)
    screen["invoice_number"] = "changed"
    data = {}
    for name, value in screen.form.form_values():
        data.setdefault(name, []).append(value)

    def post(action):
        return lambda: client.post(screen.address, data | {"action": action}, headers={"HX-Request": "true"})

    times = {"open": timed(lambda: client.get(screen.address)), "check": timed(post("check"))}
    times["save"] = timed(post("draft"))
    for source in screen.page.xpath("//*[@id='pages']//img/@src")[:1]:
        times |= {name: timed(lambda s=source: client.get(s)) for name in ("image", "image again")}
    return times


def report(title, measured):
    medians = (f"{name} {statistics.median(times[name] for times in measured):.0f} ms" for name in measured[0])
    print(f"{title}: {', '.join(medians)}")


def main(folder):
    home.prepare()
    user, client = User.objects.create_user("reviewer"), Client(headers={"host": "localhost"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    paths = sorted(Path(folder).rglob("*.pdf"))[:DOCUMENTS]
    report(f"{len(paths)} PDFs", [measure(client, user, add(path.read_bytes(), path.name)) for path in paths])
    rows = "".join(f"Sala {number:<17}       1     500,00      500,00\n" for number in range(ROWS))
    text = case("total-no-cuadra").replace("Sala Sur", f"{rows}Sala Sur")
    report(f"{ROWS} rows", [measure(client, user, add(text + "\n" * copy)) for copy in range(3)])


if __name__ == "__main__":
    main(sys.argv[1])
