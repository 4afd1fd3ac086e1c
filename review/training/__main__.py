"""The training command."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from review.extraction import scoring
from review.extraction.scoring.scorer import Scorer, on_trial
from review.training import generated
from review.training.fitting import Case, Guess, Task, fit, guess, threshold_for
from review.training.specimens import FOLDS, Specimen, listed_in
from review.training.tasks import TASKS

SHIPPED = Path(scoring.__file__).with_name("weights")
# Generated documents teach what real ones are too few to show, but must not outvote them.
GENERATED_WEIGHT = 0.5
# With fewer real cases than this, the threshold is set on the generated ones too.
ENOUGH_REAL_CASES = 80


def main(arguments: Sequence[str]) -> None:
    options = _options(arguments)
    specimens = [specimen for gold_file in options.gold for specimen in listed_in(gold_file, options.cache)]
    specimens = [specimen for specimen in specimens if not specimen.is_set_aside]
    specimens += generated.specimens(options.generated, options.seed, options.cache)
    specimens += generated.contract_specimens(options.contracts, options.seed, options.cache)
    for task in TASKS:
        if not options.only or task.name in options.only:
            _train(task, specimens, options)


def _options(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(prog="python -m review.training", description="Fit the scorer's weights.")
    parser.add_argument("gold", nargs="*", type=Path, help="gold files of real documents")
    parser.add_argument("--generated", type=int, default=0, help="how many generated documents to add")
    parser.add_argument("--contracts", type=int, default=0, help="how many generated contracts to add")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the generated documents")
    parser.add_argument("--only", action="append", choices=[task.name for task in TASKS], help="fit only these weights")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the documents' readings between runs")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="where the weights go")
    parser.add_argument("--folds", type=Path, help="also write each fold's weights into this folder")
    return parser.parse_args(arguments)


def _train(task: Task, specimens: Sequence[Specimen], options: Namespace) -> None:
    """Fits once for each fold, to set the threshold on layouts that the fit has not seen, and then on all."""
    cases = _cases(task, specimens)
    by_fold = [fit(task, [case for case in cases if case.specimen.fold != fold]) for fold in range(FOLDS)]
    real = [case for case in cases if not case.specimen.is_generated]
    judged = real if len(real) >= ENOUGH_REAL_CASES else cases
    guesses = [guess(Scorer(by_fold[case.specimen.fold]), case.choice) for case in judged]
    threshold = threshold_for(guesses, task.tolerated_errors, task.lowest_threshold)
    on_trial[task.name] = Scorer(fit(task, cases), threshold)
    _write(on_trial[task.name], options.out / f"{task.name}.json")
    if options.folds:
        for fold, weights in enumerate(by_fold):
            _write(Scorer(weights, threshold), options.folds / str(fold) / f"{task.name}.json")
    print(_summary(task, guesses, threshold))


def _cases(task: Task, specimens: Sequence[Specimen]) -> list[Case]:
    """Many documents of one layout say little more than a few do, so each of n counts 1/√n."""
    sizes = Counter(specimen.layout for specimen in specimens)
    cases = []
    for specimen in specimens:
        weight = sizes[specimen.layout] ** -0.5
        if specimen.is_generated:
            weight *= GENERATED_WEIGHT
        cases += [Case(specimen, choice, weight) for choice in task.choices(specimen) if choice.candidates]
    return cases


def _write(scorer: Scorer, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"threshold": scorer.threshold, "weights": scorer.weights}, indent=1) + "\n", "utf-8")


def _summary(task: Task, guesses: Sequence[Guess], threshold: float) -> str:
    trusted = [each for each in guesses if each.probability >= threshold]
    right = len([each for each in guesses if each.is_right])
    wrong = len([each for each in trusted if not each.is_right])
    return f"{task.name}: {right} of {len(guesses)} right; {len(trusted)} reach {threshold}, {wrong} of them wrong"


if __name__ == "__main__":
    main(sys.argv[1:])
