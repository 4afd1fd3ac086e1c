import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from review.findings.core.files import read_findings
from review.findings.core.lines import Line
from review.findings.core.reported import Malformed, Origin
from review.findings.core.schema import line_schema, reply_schema
from tests.review.findings.builders import jsonl, line, result, sarif


def read(data, **origin):
    return read_findings(data, Origin(**origin)).findings


def notes(data):
    return " ".join(map(str, read_findings(data, Origin()).notes))


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ([], "open"),
        ([None], "dismissed"),
        (["accepted"], "dismissed"),
        (["rejected"], "open"),
        (["underReview"], "open"),
        (["rejected", "accepted"], "dismissed"),
        (["rejected", None], "dismissed"),
        (["underReview", "rejected"], "open"),
    ],
)
def test_suppressions(statuses, expected):
    suppressions = [{"kind": "external"} | ({"status": status} if status else {}) for status in statuses]
    assert read(sarif(result(suppressions=suppressions)))[0].status == expected


def test_the_reason_is_that_of_an_upheld_suppression():
    suppressions = [{"status": "rejected", "justification": "No"}, {"justification": "A fixture"}]
    assert read(sarif(result(suppressions=suppressions)))[0].reason == "A fixture"


def test_the_pattern_is_the_property_or_else_the_rule():
    named, plain = read(sarif(result(properties={"detected_pattern": "dummy-key"}), result()))
    assert [(each.pattern, each.category) for each in (named, plain)] == [("dummy-key", "S105"), ("S105", "S105")]


def test_rules_messages_and_paths_are_looked_up_in_the_run():
    rule = {"id": "py/eval", "messageStrings": {"m": {"text": "{0} reaches {{eval}}"}}, "properties": {"category": "x"}}
    bare = {
        "rule": {"index": 0, "toolComponent": {"index": 0}},
        "message": {"id": "m", "arguments": ["input"]},
        "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}],
    }
    tool = {"driver": {"name": "scan"}, "extensions": [{"name": "pack", "rules": [rule]}]}
    [found] = read(sarif(bare, tool=tool, artifacts=[{"location": {"uri": "a%20b.py"}}]))
    assert (found.pattern, found.category, found.message, found.path) == (
        "py/eval",
        "x",
        "input reaches {eval}",
        "a b.py",
    )


@pytest.mark.parametrize(
    ("uri", "base", "root", "expected"),
    [
        ("./src/a.py", None, "", "src/a.py"),
        ("src\\a.py", None, "", "src/a.py"),
        ("file:///ci/job/src/a.py", None, "/ci/job/", "src/a.py"),
        ("file:///ci/job2/a.py", None, "/ci/job", "/ci/job2/a.py"),
        ("file:///C:/work/src/a.py", None, "C:\\work", "src/a.py"),
        ("file:///home/tests/shop/src/a.py", None, "", "src/a.py"),
        ("a.py", "TESTS", "", "tests/a.py"),
        ("a.py", "UNKNOWN", "", "a.py"),
        ("a.py", "LOOP", "", "loop/a.py"),
    ],
)
def test_paths_are_relative_to_the_checkout(uri, base, root, expected):
    bases = {
        "TESTS": {"uri": "tests/", "uriBaseId": "ROOT"},
        "ROOT": {"uri": "file:///home/tests/shop/"},
        "LOOP": {"uri": "loop/", "uriBaseId": "LOOP"},
    }
    assert read(sarif(result(uri, base=base), originalUriBaseIds=bases), root=root)[0].path == expected


@pytest.mark.parametrize("uri", ["https://ci:token@git.example/acme/shop.git", "git@git.example:acme/shop.git"])
def test_a_clone_address_becomes_a_name(uri):
    assert read(sarif(result(), versionControlProvenance=[{"repositoryUri": uri}]))[0].repository == "acme/shop"


def test_results_that_report_no_problem_are_left_out():
    data = sarif(result(kind="pass"), result(baselineState="absent"), result())
    assert len(read(data)) == 1
    assert "left out: 2" in notes(data)


def test_a_result_needs_no_location_and_a_run_no_results():
    assert read(sarif({"message": {"text": "Somewhere"}}))[0].path == ""
    assert read(b'{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}}]}') == []


@pytest.mark.parametrize(
    ("data", "place"),
    [
        (jsonl(line()) + b"\n" + jsonl(line(status="maybe")), "line 3, status: .*'maybe'"),
        (jsonl(line(), line(line="ten")), "line 2, line"),
        (jsonl(line(line=True)), "line 1, line"),
        (jsonl(line(line=2**40)), "line 1, line"),
        (jsonl(line(date="04/03/26")), "line 1, date: .*ISO"),
        (jsonl(line(date=0)), "line 1, date"),
        (jsonl(line(message=" ")), "line 1, message"),
        (jsonl(line(detected_pattern="x" * 301)), "line 1, detected_pattern"),
        (jsonl({"message": "No path"}), "line 1, path"),
        (jsonl(line(), 7), "line 2: Input should be an object"),
        (jsonl(line()) + b'{"path": "a",\n' + jsonl(line()), "line 2: .*not complete"),
        (jsonl(line()) + b"oops\n", "line 2, column 1"),
        (b"[" * 100_000, "line 1: .*nested"),
        (sarif(result())[:-40], r"line \d\d, column"),
        (
            sarif(result(), result(start="x")),
            r"runs\[0\].results\[1\].locations\[0\].physicalLocation.region.startLine",
        ),
        (sarif(result(message={})), r"runs\[0\].results\[0\]: The message"),
        (sarif(result(ruleId=None, ruleIndex=3)), r"results\[0\]: The run has no rule"),
        (sarif(result(suppressions=[{"status": "perhaps"}])), r"suppressions\[0\].status"),
        (b'{"version": "1.0.0", "runs": []}', "version: .*2.1.0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_the_place(data, place):
    with pytest.raises(Malformed, match=place):
        read(data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_encodings_and_line_ends(encoding):
    lines = [line(message="Contraseña\u2028aquí"), line(line=11)]
    text = "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in lines)
    assert read(text.encode(encoding)) == read(jsonl(*lines))


def test_text_that_no_database_stores_is_replaced():
    assert read(jsonl(line(message="a\0b\ud800")))[0].message == "a\ufffdb\ufffd"


def test_a_code_fence_colour_codes_and_loose_line_numbers_are_read():
    loose = jsonl(line(line=10.0, message="\x1b[31mRed\x1b[0m"), line(line="11"))
    assert read(b"```jsonl\n" + loose + b"```\n") == read(jsonl(line(message="Red"), line(line=11)))


def test_a_repeated_line_counts_once_as_given_last():
    assert [each.status for each in read(jsonl(line(), line(status="accepted")))] == ["accepted"]


def test_hints_for_a_missing_pattern_and_a_misspelt_key():
    said = notes(jsonl(line(detected_pattern=None, pattern="secret")))
    assert "without a pattern: 1" in said
    assert "ignored: pattern" in said


def test_the_schemas_describe_what_is_read():
    schema = line_schema()
    assert schema["properties"].keys() == Line.model_fields.keys()
    assert schema["required"] == [name for name, field in Line.model_fields.items() if field.is_required()]
    jsonschema.validate(line(status="dismissed", reason="A fixture", date="2026-03-04"), schema)
    finding = line(snippet="key = 1")
    del finding["repository"]
    jsonschema.validate({"findings": [finding]}, reply_schema())
    assert read(json.dumps({"findings": [finding]}, indent=2).encode())[0].snippet == "key = 1"
    del finding["detected_pattern"]
    with pytest.raises(jsonschema.ValidationError, match="detected_pattern"):
        jsonschema.validate({"findings": [finding]}, reply_schema())


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["text", "id", "index", "status"]), inner),
    max_leaves=4,
)


@given(st.sampled_from(["message", "rule", "ruleIndex", "locations", "suppressions", "properties"]), JSON)
def test_any_value_is_read_or_refused_with_its_result(key, value):
    try:
        assert len(read(sarif(result(**{key: value})))) == 1
    except Malformed as refusal:
        assert "runs[0].results[0]" in str(refusal)


def test_a_file_saved_as_windows_1252_is_read():
    text = json.dumps(line(message="La contraseña está en el código."), ensure_ascii=False)
    assert read(text.encode("cp1252")) == read(text.encode())


def test_comments_and_trailing_commas_are_read():
    loose = b"[ // the review\n" + jsonl(line())[:-2] + b",},\n]"
    assert read(loose) == read(jsonl(line()))


GUID, OTHER_GUID = (f"{digit * 8}-1111-4111-8111-111111111111" for digit in "ab")


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ({"rule": {"index": 0, "toolComponent": {"guid": GUID.upper()}}}, "Extension"),
        ({"rule": {"id": "R1", "toolComponent": {"index": 0}}}, "Extension"),
        ({"rule": {"guid": OTHER_GUID, "toolComponent": {"name": "pack"}}}, "Extension"),
        ({"ruleId": "R1/md5"}, "Driver"),
        ({"rule": {"index": 0}}, "Driver"),
    ],
)
def test_a_rule_is_looked_up_in_the_component_that_the_result_names(reference, message):
    def rules(text, **more):
        return [{"id": "R1", "messageStrings": {"d": {"text": text}}, **more}]

    extension = {"name": "pack", "guid": GUID, "rules": rules("Extension", guid=OTHER_GUID)}
    tool = {"driver": {"name": "lint", "rules": rules("Driver")}, "extensions": [extension]}
    assert read(sarif({"message": {"id": "d"}, **reference}, tool=tool))[0].message == message


@pytest.mark.parametrize(
    ("root", "uri", "path"),
    [
        ("file:///D:/ci/shop/", "file:///d:/ci/Shop/Tests/t.cs", "Tests/t.cs"),
        ("file:///d%3A/ci/", "file:///D:/ci/t.cs", "t.cs"),
        ("file:///ci/shop/", "file:///ci/Shop/t.cs", "/ci/Shop/t.cs"),
    ],
)
def test_case_counts_in_a_root_except_on_windows(root, uri, path):
    assert read(sarif(result(uri), originalUriBaseIds={"SRC": {"uri": root}}))[0].path == path
