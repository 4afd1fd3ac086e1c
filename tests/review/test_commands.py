import json
import shutil

from tests.support.scripted import CASES

GOLD = [json.loads(line) for line in (CASES / "gold.jsonl").read_text("utf-8").splitlines()]


def test_every_case_gets_its_outcome_and_the_approved_ones_are_exported_once(site, tmp_path):
    folder = tmp_path / "cases"
    shutil.copytree(CASES, folder, ignore=lambda _, names: [name for name in names if (CASES / name).is_dir()])
    records = {record["file"]: record for record in site.json("extract", folder, "--json")}
    for case in GOLD:
        record = records[case["file"]]
        assert (record["doc_type"], record["status"]) == (case["doc_type"], case["expect"]["status"])
        assert sorted({error["type"] for error in record["errors"]}) == case["expect"]["error_types"]
        assert case["fields"].items() <= record["fields"].items()
    approved = site.json("documents", "--status", "approved", "--json")
    assert site.run("export", "--new", "--output", tmp_path / "no" / "out.jsonl", check=False).returncode == 1
    assert site.json("export", "--new") == approved != []
    assert site.json("export", "--new") == []


def test_a_bad_file_fails_by_itself_and_sets_the_exit_code(site, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.pdf").write_bytes(b"%PDF-1.4 cut short")
    for name in ("b.TXT", "c.txt"):
        shutil.copy(CASES / "factura-correcta.txt", folder / name)
    result = site.run("extract", folder, tmp_path / "missing.pdf", "--json", check=False)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(r["status"], r["duplicate"]) for r in records] == [
        ("failed", False),
        ("approved", False),
        ("approved", True),
    ]
    assert (result.returncode, "missing.pdf: there is no such file" in result.stderr) == (1, True)


def test_the_summary_is_a_line_a_document(site):
    lines = site.run("extract", CASES / "total-no-cuadra.txt").stdout.splitlines()
    assert "needs review" in lines[0]
    assert "The lines add up to 1200.00 but the total says 1250.00" in lines[0]
    assert lines[1:] == ["1 in all: 1 needs review"]
