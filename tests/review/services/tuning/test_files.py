"""Types as JSON files, and the command."""

import json
import unicodedata

import pytest

from review.extraction.doctypes import files
from review.extraction.doctypes.names import field_name_for, type_name_for
from review.extraction.doctypes.schema import BUILT_IN, DocType, InvalidDocType, built_in
from tests.support.claim_type import CLAIM

TYPE = CLAIM | {"description": 'Reclamación, ] // año https://example.com/* € 🧾 "x"'}
TEXT = json.dumps(TYPE, ensure_ascii=False, indent=2)


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
        TEXT.replace("🧾", r"\ud83e\uddfe").encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("  ", "\u00a0\u00a0").encode(),
        unicodedata.normalize("NFD", TEXT).encode(),
        f"// ours\n{TEXT} /* end */".encode(),
        TEXT.replace("\n  ]", ", // more to come\n  ]").encode(),
        f"```json\n{TEXT}\n```\n".encode(),
        f"[{TEXT}]".encode(),
        json.dumps(TYPE).encode(),
    ],
    ids=lambda data: str(len(data)),
)
def test_a_file_as_people_save_it(data):
    assert files.loads(data) == DocType.from_json(TYPE)


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\x02\x03", "not text"),
        (b'{\n"name": "a",\n', "cut off"),
        ('{\n  “name”: "a"}'.encode(), "Line 2, column 3: JSON needs straight"),
        (b'{"name": "a\n"}', "closing quote"),
        (b'{"name": "a"\n "fields": []}', "Line 2, column 2 is not JSON"),
        (f"{TEXT}\n{TEXT}".encode(), "A file holds one type"),
        (f"[{TEXT}, {TEXT}]".encode(), "one document type"),
        (TEXT.replace('"required": true', '"labels": []').encode(), "“labels” appears twice in “amount”"),
        (TEXT.replace('"date"', '"day"').encode(), "fields.filed.kind: There is no “day”. Use one of these: text,"),
        (
            TEXT.replace('"money"', '"Mony"', 1).encode(),
            "fields.amount.kind: There is no “Mony”. Did you mean “money”?",
        ),
        (
            b'{"name": "a", "fields": [{"name": "b", "kind": "text", "labels": "B"}]}',
            "fields.b.labels: This must be a list",
        ),
        (TEXT.replace('"kind": "date",', "").encode(), "fields.filed.kind: This is missing."),
        (b'{"name": "a", "fields": []}', "A type needs a field."),
        (TEXT.replace('"required"', '"requierd"').encode(), "fields.amount.requierd"),
        (TEXT.replace("<= limit", "<= cap").encode(), "rule within_limit: The type has no field cap"),
        (TEXT.replace("<= limit", "<= limit or 'a' == '\\ud800'").encode(), "half a character"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (files.MAX_BYTES + 1), "2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_names_cause_and_place(data, says):
    with pytest.raises(InvalidDocType) as raised:
        files.loads(data)
    assert says in str(raised.value)


def test_a_name_in_the_admins_own_words_becomes_the_title():
    doc_type = files.loads(TEXT.replace('"claim"', '"Albarán de entrega"', 1).encode())
    assert (doc_type.name, doc_type.title) == ("albaran_de_entrega", "Albarán de entrega")
    assert len({type_name_for(title) for title in ("Накладная", "Счёт", "請求書")}) == 3
    assert [field_name_for(title, ["total"]) for title in ("Nº de póliza", "From", "Total", "2. plazo")] == [
        "no_de_poliza",
        "from_2",
        "total_2",
        "field_2_plazo",
    ]


@pytest.mark.parametrize("name", BUILT_IN)
def test_export_and_import_lose_nothing(name):
    assert files.loads(files.dumps(built_in(name)).encode()).to_json() == built_in(name).to_json()


def test_the_command(site, tmp_path):
    (file := tmp_path / "claim.json").write_text(TEXT, "utf-16")
    assert "claim, version 1" in site.run("doctypes", "import", file).stdout
    site.env["PYTHONIOENCODING"] = "ascii"
    file.write_text(site.run("doctypes", "export", "claim").stdout)
    assert json.loads(file.read_text())["description"] == TYPE["description"]
    assert site.json("doctypes", "import", file, "--json") == [{"name": "claim", "version": 2}]

    file.write_text("{")
    refused = site.run("doctypes", "import", file, check=False)
    assert refused.returncode == 1
    assert "claim.json: The JSON stops at line 1" in refused.stderr
    assert site.json("doctypes", "--json")[-1] == {"name": "claim", "version": 2, "fields": 3, "rules": 1}
