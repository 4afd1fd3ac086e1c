"""How much a type that is built from two examples reads of the other documents of its kind.

    python -m tests.benchmarks.examples DATA/extraction/custom-policy/gold.jsonl

For each pair of documents, a simulated admin clicks once on the first printing of each labelled value, and accepts the
proposed kind. Where one click takes more or less than the value, they drag over it. Nothing else of the labels is used.
"""

import argparse
import json
from collections import Counter
from itertools import combinations
from pathlib import Path

from reservo_site.core.reading import read
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.evaluation.matching import comparable
from review.extraction.examples import pointing, proposing, teaching
from review.extraction.examples.marks import Example, Mark, first_reading
from review.extraction.page import nearby_text
from review.extraction.page.source import Source

KINDS_TRIED = (Kind.DATE, Kind.MONEY, Kind.TEXT)


def first_printing(value, source):
    for kind in KINDS_TRIED:
        is_of_kind = {Kind.DATE: value.count("-") == 2, Kind.MONEY: value.replace(".", "", 1).isdigit()}.get(kind, True)
        if is_of_kind and (places := nearby_text.of_value(Field(name="value", kind=kind), value, source)):
            return min(places)
    return None


def built_from(documents, counts):
    """`documents` are pairs of a source and its labelled values."""
    doc_type = DocType(name="built", fields=())
    examples = [Example(source, {}) for source, _ in documents]
    for example, (source, values) in zip(examples, documents, strict=True):
        for name, value in values.items():
            if not (span := first_printing(value, source)):
                counts["not printed"] += 1
                continue
            counts["clicks" if pointing.value_around(span, source) == span else "drags"] += 1
            if name not in doc_type.by_name:
                proposed = proposing.field_for(span, source, doc_type).model_copy(update={"name": name})
                doc_type = doc_type.revised(fields=[*doc_type.fields, proposed])
            field = doc_type.by_name[name]
            spans, readings = pointing.pointed_at(field, span, source)
            example.marks[name] = Mark(kind=field.kind, value=value if len(readings) > 1 else readings[0], spans=spans)
            doc_type = teaching.taught(doc_type, name, examples).doc_type
    return doc_type


def score(doc_type, source, values, counts):
    result = first_reading(source, doc_type)
    fields = [doc_type.by_name[name] for name in values if name in doc_type.by_name]
    right = sum(comparable(f, values[f.name]) == comparable(f, result.values[f.name]) for f in fields)
    counts.update({"fields": len(values), "right": right, "documents": 1, "passed": not result.errors})
    counts["passed with a wrong value"] += not result.errors and right < len(fields)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    gold = parser.parse_args().gold
    rows = [json.loads(line) for line in gold.read_text("utf-8").splitlines()]
    documents = [(Source([read((gold.parent / row["file"]).read_bytes(), row["file"])]), row["fields"]) for row in rows]
    total = Counter()
    for pair in combinations(range(len(documents)), 2):
        counts = Counter()
        doc_type = built_from([documents[index] for index in pair], counts)
        for index, (source, values) in enumerate(documents):
            if index not in pair:
                score(doc_type, source, values, counts)
        print(f"From documents {pair[0] + 1} and {pair[1] + 1}: {counts['right']} of {counts['fields']} fields right")
        total.update(counts)
    print(*(f"{name}: {count}" for name, count in total.items()), sep="\n")


if __name__ == "__main__":
    main()
