"""Checks that run inside an installation which has opened the data of an earlier release."""

import json
from pathlib import Path

from django.test import Client

from reservo_site.accounts.models import User
from review.models import Document, Replay, TypeVersion
from review.queries.records import record_of
from review.services.pipeline import processing
from review.services.reviewing import decisions
from tests.fixtures import surface
from tests.support.screen import Screen
from tests.support.site import PASSWORD


def holds(new, old):
    """A later release may add keys, and rows or cells at the end. It must keep the old ones."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds, new, old))
    return new == old


def printed_json(command):
    return [json.loads(line) for line in surface.printed(command).splitlines()]


def check(stored):
    documents = [json.loads(line) for line in Path(stored, "documents.jsonl").read_text("utf-8").splitlines()]
    assert holds(printed_json("documents --json"), documents)
    assert printed_json("export --new") == []
    assert printed_json("verify --json") == []
    check_surface(json.loads(Path(stored, "surface.json").read_text("utf-8")))
    admin, client = User.objects.get(username="admin"), Client(SERVER_NAME="localhost")
    assert admin.check_password(PASSWORD)
    client.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")
    check_pages(client)
    check_work_goes_on(client, admin)


def check_surface(released):
    now = surface.surface()
    for part in ("commands", "routes", "operations", "settings", "keys"):
        gone = sorted(set(released[part]) - set(now[part]))
        assert not gone, f"Released {part} are gone: {gone}"
    for name, parameters in released["functions"].items():
        assert holds(now["functions"][name], parameters), f"The parameters of {name} have moved"
    for name, rows in released["tables"].items():
        assert len(now["tables"][name]) == len(rows), f"{name} has other rows"
        for new, old in zip(now["tables"][name], rows, strict=True):
            assert holds(new, old), f"{name} has changed: {old} is now {new}"


def check_pages(client):
    paths = ["/queue/", "/documents/", "/export/", "/metrics/", "/findings/", "/findings/report/"]
    paths += ["/playground/?q=refund", "/doctypes/invoice/draft/", "/settings/webhooks/"]
    paths += [document.get_absolute_url() for document in Document.objects.all()]
    paths += [f"/doctypes/{each.doc_type.name}/versions/{each.number}/" for each in TypeVersion.objects.all()]
    paths += [f"/doctypes/invoice/replays/{replay.pk}/" for replay in Replay.objects.all()]
    assert [path for path in paths if client.get(path).status_code != 200] == []


def check_work_goes_on(client, admin):
    """A waiting document is corrected and approved, and an approved one keeps its typed value through a rerun."""
    waiting = Document.objects.get(name="dos-fechas.txt")
    screen = Screen(client, waiting)
    screen["due_date"] = "30/06/2026"
    screen.press("approve")
    (exported,) = printed_json("export --new")
    assert exported["id"] == waiting.pk
    assert (exported["fields"]["issue_date"], exported["fields"]["due_date"]) == ("2026-05-21", "2026-06-30")

    typed = Document.objects.get(name="sin-numero.txt")
    decisions.reopen(typed.pk, admin)
    decisions.rerun(typed.pk, admin)
    processing.process(typed.pk)
    assert (record_of(typed.pk)["status"], record_of(typed.pk)["fields"]["invoice_number"]) == ("needs_review", "C-900")
