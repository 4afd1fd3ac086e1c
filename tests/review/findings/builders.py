"""Small files of findings."""

import json


def line(**values):
    usual = {"repository": "acme/shop", "path": "src/pay.py", "line": 10, "category": "security"}
    return usual | {"detected_pattern": "secret", "message": "A key is in the source."} | values


def many(count, **values):
    """Findings that differ from each other and from those of a call with other values."""
    return [
        line(line=number + 1, snippet=f"key_{number} = {sorted(values.values())}", **values) for number in range(count)
    ]


def jsonl(*lines):
    return "".join(json.dumps(each) + "\n" for each in lines).encode()


def result(uri="src/pay.py", start=10, base=None, **values):
    artifact = {"uri": uri} | ({"uriBaseId": base} if base else {})
    place = {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": start}}}
    return {"ruleId": "S105", "message": {"text": "Possible password"}, "locations": [place]} | values


def sarif(*results, **run):
    runs = [{"tool": {"driver": {"name": "lint"}}, "results": results} | run]
    return json.dumps({"version": "2.1.0", "runs": runs}, indent=1).encode()
