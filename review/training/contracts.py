"""The tasks for what contracts state in running text."""

from collections.abc import Iterator
from functools import partial

from review.extraction.candidates.contracts import readers
from review.extraction.candidates.contracts.readers import Reader, near_labels, stated_values
from review.extraction.candidates.ranking import Ranking
from review.extraction.doctypes.schema import DocType
from review.extraction.page.labels.index import Labels
from review.extraction.text.business_names import has_legal_form
from review.training.fitting import Choice, Task
from review.training.specimens import Specimen

# The wording of contracts is regular, so their weights may grow larger than those of invoices.
PENALTY = 0.04
# No contracts are labelled with fields of admins' own, so generated ones have these two.
OWN_TYPE = DocType.from_json(
    {
        "name": "lease",
        "fields": [
            {"name": "fee", "kind": "money", "labels": ["Fee", "Cuota"]},
            {"name": "deposit", "kind": "money", "labels": ["Deposit", "Fianza"]},
        ],
    }
)


def _choice(ranking: Ranking, right: str | list[str] | None) -> Choice:
    if isinstance(right, list):
        # Labels may end with a joint alias, such as "Buyer and Seller", which is no party.
        right = "\n".join(right[:2] + [name for name in right[2:] if " and " not in name or has_legal_form(name)])
    wanted = ranking.key(right) if right else None
    return Choice(ranking.candidates, [ranking.key(each.value) == wanted for each in ranking.candidates], ranking.key)


def _stated_choices(name: str, reader: Reader, specimen: Specimen) -> Iterator[Choice]:
    if specimen.doc_type.name == "contract" and name in specimen.fields:
        yield _choice(stated_values(specimen.labels, name, reader), specimen.fields[name])


def _own_choices(specimen: Specimen) -> Iterator[Choice]:
    for field in OWN_TYPE.fields:
        if field.name in specimen.fields:
            yield _choice(near_labels(field, Labels.of(specimen.source, OWN_TYPE)), specimen.fields[field.name])


def _task(name: str, reader: Reader, errors: float | None = 0.01) -> Task:
    return Task(reader.weights, partial(_stated_choices, name, reader), PENALTY, tolerated_errors=errors)


TASKS = (
    # A score alone is no ground for a list of parties.
    _task("parties", readers.PARTIES, errors=None),
    _task("effective_date", readers.START),
    _task("expiration_date", readers.END),
    _task("term", readers.TERM),
    _task("governing_law", readers.LAW),
    Task("near_label", _own_choices, tolerated_errors=None),
)
