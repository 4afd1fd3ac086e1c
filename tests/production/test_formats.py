"""What earlier releases stored opens whole, and what they offered still works. tests/fixtures/make.py adds a format."""

import zipfile
from pathlib import Path

import pytest

from tests.production.upgraded import holds
from tests.support.backups import contents

FORMATS = sorted(path.parent for path in Path(__file__).parents[1].glob("fixtures/*/home.zip"))
ALWAYS_EMPTY = {
    "accounts.user_groups",
    "accounts.user_user_permissions",
    "reservo_site.claudeticket",
    "retrieval.indexjob",
    "review.tab",
}
# Copies of other data, kept for speed. A migration may work them out anew, or drop them.
DERIVED = {"review.document": ["twin_key", "search_key"]}


def without_derived(tables):
    for table, columns in DERIVED.items():
        for row in tables[f"tables/{table}.jsonl"]:
            for column in columns:
                row.pop(column, None)
    # An upgrade publishes newer built-in types, but not over the invoice type, which an admin has edited.
    for row in tables["tables/review.documenttype.jsonl"]:
        if row["name"] != "invoice":
            del row["live_id"]
    return tables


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
    now, then = contents(tmp_path / "now.zip"), without_derived(contents(stored / "backup.zip"))
    assert [name for name, old in then.items() if not holds(now[name], old)] == []
    site.run("shell", "-c", f"from tests.production.upgraded import check; check({str(stored)!r})")


def test_the_latest_fixture_has_rows_in_every_table():
    tables = {Path(name).stem: rows for name, rows in contents(FORMATS[-1] / "backup.zip").items()}
    assert {name for name, rows in tables.items() if not rows} <= ALWAYS_EMPTY
