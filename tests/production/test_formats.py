"""What earlier releases stored opens whole. tests/fixtures/make.py adds a format."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.support.backups import contents
from tests.support.scripted import CASES

FORMATS = sorted(path.parent for path in Path(__file__).parents[1].glob("fixtures/*/home.zip"))
ALWAYS_EMPTY = {"accounts.user_groups", "accounts.user_user_permissions", "reservo_site.claudeticket"}


def open_pages():
    """Runs inside the installation."""
    from django.test import Client

    from reservo_site.accounts.models import User
    from review.models import Document, Replay, TypeVersion
    from tests.support.site import PASSWORD

    admin, client = User.objects.get(username="admin"), Client(SERVER_NAME="localhost")
    assert admin.check_password(PASSWORD)
    client.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")
    paths = ["/queue/", "/metrics/", "/findings/report/", "/playground/?q=refund", "/doctypes/invoice/draft/"]
    paths += [document.get_absolute_url() for document in Document.objects.all()]
    paths += [f"/doctypes/{each.doc_type.name}/versions/{each.number}/" for each in TypeVersion.objects.all()]
    paths += [f"/doctypes/invoice/replays/{replay.pk}/" for replay in Replay.objects.all()]
    assert [path for path in paths if client.get(path).status_code != 200] == []


def holds(new, old):
    """A later release may add keys and rows, and must keep the old ones."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
@pytest.mark.parametrize("way", ["data folder", "backup", "backup into postgresql"])
def test_a_released_format_opens_whole(site, stored, way, tmp_path, request):
    if way.endswith("postgresql"):
        site.env["DATABASE_URL"] = request.getfixturevalue("database_url")
    if way == "data folder":
        with zipfile.ZipFile(stored / "home.zip") as archive:
            archive.extractall(site.home)
    else:
        site.run("restore", stored / "backup.zip")
    site.env["RESERVO_TIME_ZONE"] = "UTC"

    site.run("backup", tmp_path / "now.zip")
    now, then = contents(tmp_path / "now.zip"), contents(stored / "backup.zip")
    # An upgrade publishes newer built-in types, but not over the invoice type, which an admin has edited.
    for row in then["tables/review.documenttype.jsonl"]:
        if row["name"] != "invoice":
            del row["live_id"]
    assert [name for name, old in then.items() if not holds(now[name], old)] == []
    documents = list(map(json.loads, (stored / "documents.jsonl").read_text("utf-8").splitlines()))
    assert holds(site.json("documents", "--json"), documents)
    site.run("shell", "-c", "from tests.production.test_formats import open_pages; open_pages()")
    assert site.json("export", "--new") == []
    assert site.json("extract", CASES / "retencion.txt", "--json")[0]["duplicate"]


def test_the_latest_fixture_has_rows_in_every_table():
    tables = {Path(name).stem: rows for name, rows in contents(FORMATS[-1] / "backup.zip").items()}
    assert {name for name, rows in tables.items() if not rows} == ALWAYS_EMPTY
