"""What does Claude cost for each document? Retries, reruns and failed runs are paid for too."""

from dataclasses import dataclass
from decimal import Decimal

from review.metrics import counting, run_table
from review.metrics.selection import Selection
from review.metrics.tallies import is_true_of


@dataclass(frozen=True)
class Cost:
    # In US dollars. None if a run's model has no price.
    total: Decimal | None
    # The documents with a run: all, those that Claude read, and those that were approved without a person.
    documents: int
    read: int
    approved: int

    @property
    def per_document(self) -> Decimal | None:
        return self._each(self.documents)

    @property
    def per_read(self) -> Decimal | None:
        return self._each(self.read)

    @property
    def per_approved(self) -> Decimal | None:
        return self._each(self.approved)

    def _each(self, documents: int) -> Decimal | None:
        return self.total / documents if documents and self.total is not None else None


def cost(selection: Selection) -> Cost:
    table = run_table.current()
    chosen = table.among_all(selection)
    return Cost(
        total=run_table.dollars_of(table.microdollars[chosen]),
        documents=counting.documents_among(chosen),
        read=counting.documents_among(chosen & (table.input_tokens > 0)),
        approved=counting.documents_among(chosen & is_true_of(table.course, "approved")),
    )
