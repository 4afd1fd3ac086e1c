"""The pointer check on labelled sections: python -m tests.benchmarks.pointers DATA [--tuning-only]

DATA holds collections with a pointers.jsonl. Every third section of each was left unread while the check's word lists
were written. The allowance is fitted on the other sections, with each collection left out in turn.
"""

import argparse
import itertools
import json
import statistics
from pathlib import Path

from retrieval.search.pointers.checks import ALLOWANCE, Allowance, check_text

# A chunk that is mostly its own words is never a pointer.
CANDIDATES = [Allowance(*values) for values in itertools.product((10, 15, 20, 25, 30), (0.25, 0.4, 0.5), (35, 50, 70))]


def counts(sections, allowance):
    """How many are flagged rightly, flagged, and labelled as pointers."""
    flagged = [section for section in sections if check_text(section["text"], allowance=allowance).is_pointer]
    return sum(each["pointer_only"] for each in flagged), len(flagged), sum(each["pointer_only"] for each in sections)


def f1(right, flagged, wanted):
    return 2 * right / (flagged + wanted)


def described(right, flagged, wanted):
    return f"F1 {f1(right, flagged, wanted):.2f} (flags {flagged}, {right} of the {wanted} pointers)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning-only", action="store_true", help="leave the unread third out of every figure")
    arguments = parser.parse_args()
    tuning, unread = {}, {}
    for path in sorted(arguments.data.glob("*/pointers.jsonl")):
        sections = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        tuning[path.parent.name] = [section for number, section in enumerate(sections) if number % 3 != 2]
        unread[path.parent.name] = [] if arguments.tuning_only else sections[2::3]
    scores = {(name, each): f1(*counts(tuning[name], each)) for name in tuning for each in CANDIDATES}

    def fitted(names):
        return max(CANDIDATES, key=lambda each: statistics.mean(scores[name, each] for name in names))

    for name in tuning:
        allowance = fitted(tuning.keys() - {name})
        print(f"{name}, left out: {described(*counts(tuning[name] + unread[name], allowance))} with {allowance}")
    print(f"Fitted on all: {fitted(tuning)}")
    for name, sections in unread.items():
        if sections:
            print(f"{name}, the unread third, as shipped: {described(*counts(sections, ALLOWANCE))}")


if __name__ == "__main__":
    main()
