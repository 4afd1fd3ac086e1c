"""Checks the findings report against public data, and times imports.

    python -m tests.benchmarks.findings DATA [--size 50000]

DATA/findings holds a SARIF log, its counts in expected.json, and samples/ from Microsoft's SARIF tutorials.
Each time is that of a whole `reservo` command, start-up included.
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from tests.review.findings.builders import jsonl, line, result, sarif
from tests.support.site import Site

# Findings and dismissals, counted by reading each file.
SAMPLES = {"Suppressions.sarif": (9, 5), "simple-example.sarif": (1, 0), "one-run-no-results.sarif": (0, 0)}


def report_on(file, home):
    site = Site(home)
    site.run("findings", "import", file, file)  # Twice, which must change nothing.
    return site.json("findings", "report", "--json")[0]


def differences(report, expected):
    counts = ("findings", "dismissed", "share_of_dismissals")
    got = [
        (each["detected_pattern"], *(each[key] for key in counts), each["contexts"]["test"]["dismissed"])
        for each in report["patterns"]
    ]
    wanted = [
        (each["pattern"], *(each[key] for key in counts), each["dismissed_in_tests"]) for each in expected["patterns"]
    ]
    totals = [(key, report[key], expected[key]) for key in ("findings", "dismissed", "open")]
    rows = [("patterns", len(got), len(wanted)), *(("row", *pair) for pair in zip(got, wanted, strict=False))]
    return [row for row in [*totals, *rows] if row[1] != row[2]]


def check(folder, scratch):
    expected = json.loads((folder / "expected.json").read_text())
    wrong = differences(report_on(folder / expected["file"], scratch / "expected"), expected)
    print(f"{expected['file']}: {len(expected['patterns'])} patterns, {len(wrong)} differences", *wrong)
    for name, counts in SAMPLES.items():
        report = report_on(folder / "samples" / name, scratch / name)
        print(f"{name}: {report['findings']} findings, {report['dismissed']} dismissed")
        if (report["findings"], report["dismissed"]) != counts:
            wrong.append(name)
    return not wrong


def generated(kind, size, moved):
    """Twenty findings a file, of four rules and without snippets, so that many look alike."""
    chance, findings = random.Random(0), []
    for number in range(size):
        file, place = divmod(number, 20)
        path = f"{'tests' if file % 3 else 'src'}/part_{file % 50}/file_{file}.py"
        rule, dismissed = f"R{file % 60 + chance.randrange(4)}", chance.random() < 0.6
        start = 10 * place + 1 + moved * (1 + place // 7)
        if kind == "sarif":
            findings.append(result(path, start, ruleId=rule, suppressions=[{"kind": "inSource"}] * dismissed))
        else:
            status, date = "dismissed" if dismissed else "open", f"2025-{file % 12 + 1:02}-{place + 1:02}"
            findings.append(line(path=path, line=start, detected_pattern=rule, status=status, date=date))
    return sarif(*findings) if kind == "sarif" else jsonl(*findings)


def timed(site, label, *args):
    def processor():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, used = time.perf_counter(), processor()
    [output] = site.json("findings", *args, "--json")
    counts = {key: output[key] for key in ("findings", "created", "updated") if key in output}
    print(f"{label}: {time.perf_counter() - start:.1f} s ({processor() - used:.1f} s of CPU) {counts}", flush=True)


def measure(size, scratch):
    for kind in ("sarif", "jsonl"):
        site, file = Site(scratch / kind), scratch / f"generated.{kind}"
        site.run("findings", "criteria")  # Creates the database.
        for label, moved in (("first import", 0), ("again, every line moved", 3)):
            file.write_bytes(generated(kind, size, moved))
            timed(site, f"{kind}, {label}", "import", file)
        timed(site, f"{kind}, report", "report")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        correct = check(options.data / "findings", Path(folder))
        measure(options.size, Path(folder))
    sys.exit(not correct)
