"""How often another engine's wrong party or date is approved: python -m tests.benchmarks.contract_mistakes GOLD..."""

import sys
from collections import Counter
from pathlib import Path

from reservo_site.core.reading import read
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation import gold
from review.extraction.evaluation.accuracy import Evaluation
from review.extraction.page.source import Source
from tests.support.contract_mistakes import outcomes_of_mistakes


def main(paths):
    contract = built_in("contract")
    evaluation = Evaluation(LocalEngine(), [contract], skip_unprinted=["expiration_date"])
    for path in paths:
        contracts, outcomes = 0, Counter()
        for example in gold.load(Path(path), {"contract": contract}):
            source = Source([read(example.path.read_bytes(), example.path.name)])
            own = evaluation.of_source(example, source)
            if own.is_approved and not own.misses:
                contracts += 1
                outcomes.update(outcomes_of_mistakes(source, contract))
        print(f"{path}: {outcomes['approved']} of {outcomes.total()} mistakes approved, in {contracts} contracts")


if __name__ == "__main__":
    main(sys.argv[1:])
