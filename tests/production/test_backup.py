import re
import zipfile

import pytest

from tests.support.backups import contents
from tests.support.scripted import CASES
from tests.support.site import Site

DOCUMENTS = "SELECT * FROM review_document"
RELEASED = CASES.parent / "fixtures/01/backup.zip"


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Of the demo, which uses nearly every table, taken while the site runs."""
    folder = tmp_path_factory.mktemp("backup")
    with Site(folder / "site") as site:
        site.start("--demo")
        site.run("export", "--new")
        site.run("backup", folder / "backup.zip")
    return folder / "backup.zip"


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_restored_installation_has_every_row_and_file_and_goes_on(site, backup, tmp_path, database, request):
    if database == "postgresql":
        site.env["DATABASE_URL"] = request.getfixturevalue("database_url")
    site.run("restore", backup)
    site.run("backup", tmp_path / "again.zip")
    saved = contents(backup)
    assert saved["tables/accounts.user.jsonl"]
    assert saved["tables/review.revision.jsonl"]
    assert contents(tmp_path / "again.zip") == saved
    (added,) = site.json("extract", CASES / "retencion.txt", "--json")
    assert [record["id"] for record in site.json("export", "--new")] == [added["id"]]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_data_is_replaced_only_when_asked_and_only_by_a_whole_backup(site, tmp_path, database, request):
    if database == "postgresql":
        site.env["DATABASE_URL"] = request.getfixturevalue("database_url")
    site.run("extract", CASES / "retencion.txt")
    before = site.sql(DOCUMENTS)
    with zipfile.ZipFile(RELEASED) as whole, zipfile.ZipFile(tmp_path / "short.zip", "w") as short:
        for name in whole.namelist():
            short.writestr(name, b"" if name == "tables/review.sheet.jsonl" else whole.read(name))
    assert "add --force" in site.run("restore", RELEASED, check=False).stderr
    assert "review.sheet has 0 of" in site.run("restore", tmp_path / "short.zip", "--force", check=False).stderr
    assert "is no backup" in site.run("restore", CASES / "retencion.txt", "--force", check=False).stderr
    assert site.sql(DOCUMENTS) == before
    site.run("restore", RELEASED, "--force")
    assert len(site.sql(DOCUMENTS)) == len(contents(RELEASED)["tables/review.document.jsonl"])


def test_an_installation_that_was_only_prepared_counts_as_empty(site):
    site.run("documents")
    assert "Restored" in site.run("restore", RELEASED).stderr


def test_a_damaged_original_costs_only_itself_and_never_a_sound_copy(site, tmp_path):
    """The first release wrote damaged files into its backups as they were."""
    with zipfile.ZipFile(RELEASED) as whole, zipfile.ZipFile(tmp_path / "harmed.zip", "w") as harmed:
        victim, *others = (name for name in whole.namelist() if name.startswith("files/"))
        original = whole.read(victim)
        for name in whole.namelist():
            harmed.writestr(name, original[:20] if name == victim else whole.read(name))
    digest = victim.removeprefix("files/")
    said = site.run("restore", tmp_path / "harmed.zip").stderr
    assert f"and {len(others)} files" in said
    assert re.search(rf"Missing: .*\(document \d+\), stored as {digest}", said)
    copy = site.home / "files" / digest[:2] / digest
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(original)
    assert "Missing" not in site.run("restore", tmp_path / "harmed.zip", "--force").stderr
    assert copy.read_bytes() == original


def test_a_failure_after_the_database_was_replaced_says_so(site):
    site.run("documents")
    cannot_be_removed = site.home / "files" / "ab" / ("ab" * 32)
    cannot_be_removed.mkdir(parents=True)
    assert "The backup was restored, but" in site.run("restore", RELEASED, check=False).stderr
    assert len(site.sql(DOCUMENTS)) == len(contents(RELEASED)["tables/review.document.jsonl"])
