"""Spoils one printed amount of each approved document, and counts how many are approved all the same.

python -m tests.benchmarks.extraction_faults DATA [-v]

The local engine searches for a reading that adds up, so this shows whether it can explain a real fault away.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from reservo_site.core.reading import Line, read
from review.extraction.doctypes.schema import BUILT_IN, built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation import gold
from review.extraction.loop import run
from review.extraction.page.source import Source, Span

SETS = ("invoice2data", "einvoice-printed", "gobl", "cfdi-es", "sroie-text")
FIELDS = ("stated_total", "subtotal", "tax_amount", "line_items")


def spoiled(source, span):
    """The same reading, with the first digit of the amount changed."""
    at = next(index for index in range(*span) if source.text[index].isdigit())
    line = source.line_at(at)
    words = list(line.line.words)
    index = max(i for i, offset in enumerate(line.line.offsets) if offset <= at - line.start)
    text, inner = words[index].text, at - line.start - line.line.offsets[index]
    words[index] = words[index]._replace(text=f"{text[:inner]}{int(text[inner]) % 9 + 1}{text[inner + 1 :]}")
    page = replace(line.page, lines=tuple(Line(tuple(words)) if old is line.line else old for old in line.page.lines))
    (reading,) = source.readings
    return replace(reading, pages=tuple(page if old is line.page else old for old in reading.pages))


def trials(example):
    """For each field: whether the spoiled document was approved, and if so whether with the first values."""
    # Without the file's bytes there is no second look, which would undo the spoiling.
    source = Source([replace(read(example.path.read_bytes(), example.path.name), data=None)])
    before = run(source, example.doc_type, LocalEngine())
    for name in FIELDS if before.outcome == "approved" else ():
        for place in [place for place in before.result.entries[name].places if place.column in {None, "amount"}][:1]:
            after = run(Source([spoiled(source, Span(*place.span))]), example.doc_type, LocalEngine())
            same = all(after.result.values[key] == before.result.values[key] for key in ("stated_total", "tax_amount"))
            if after.outcome == "approved" and "-v" in sys.argv:
                print(example.path.name, name, place.quote, "" if same else "(changed)")
            yield name, "held" if after.outcome != "approved" else "approved as before" if same else "approved, changed"


def main(data):
    counts = Counter()
    for name in SETS:
        for example in gold.load(data / name / gold.GOLD_FILE, {name: built_in(name) for name in BUILT_IN}):
            counts.update((example.doc_type.name, *trial) for trial in trials(example))
    for key, count in sorted(counts.items()):
        print(f"{', '.join(key)}: {count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
