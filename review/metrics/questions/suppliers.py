"""Whose documents fail? A document counts for the supplier that it has now, so merging suppliers merges their rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from django.db.models import Aggregate, TextField

from reservo_site.core.rates import Rate
from review.metrics import run_table
from review.metrics.run_table import Mask, Numbers
from review.metrics.selection import Selection
from review.metrics.tallies import is_true_of
from review.models import Particulars, Supplier

MOST_SUPPLIERS = 200
UNKNOWN = 0


@dataclass(frozen=True)
class SupplierRates:
    """`id` is UNKNOWN for the documents that have no supplier."""

    id: int
    name: str
    first: Rate
    last: Rate
    approved: Rate
    # The field that failed most often at the first attempt, if any did.
    worst_field: str


@dataclass(frozen=True)
class Suppliers:
    # Those with the most runs that still failed after retries come first.
    worst: list[SupplierRates]
    count: int
    unknown: SupplierRates | None

    @property
    def listed(self) -> list[SupplierRates]:
        """The worst, and after them the documents without a supplier."""
        return [*self.worst, self.unknown] if self.unknown else self.worst


class _Listed(Aggregate):
    """A group's numbers as one text, which is read many times faster than a row for each."""

    template = "GROUP_CONCAT(%(expressions)s)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')", **extra)


def suppliers(selection: Selection, fields: Sequence[str]) -> Suppliers:
    table = run_table.current()
    chosen = table.among_rated(selection)
    ids, owners = _owners(table.document[chosen])
    courses = table.course[chosen]

    def per_supplier(which: Mask) -> Numbers:
        return numpy.bincount(owners[which], minlength=len(ids))

    runs = numpy.bincount(owners, minlength=len(ids))
    failed_first = is_true_of(courses, "first", "", "")
    first, last = per_supplier(failed_first), per_supplier(is_true_of(courses, "last", "", ""))
    approved = per_supplier(is_true_of(courses, "approved"))
    worst_fields = _worst_fields(owners[failed_first], courses[failed_first], len(ids), fields)
    # The last key decides first. Place 0 is that of UNKNOWN.
    worst_first = numpy.lexsort((-runs, -first, -last)).tolist()
    order = [place for place in worst_first if place != 0 and runs[place]]
    shown = [ids[place] for place in order[:MOST_SUPPLIERS]]
    names = dict(Supplier.objects.filter(pk__in=shown).values_list("pk", "name"))

    def rates(place: int) -> SupplierRates:
        total = int(runs[place])
        return SupplierRates(
            id=ids[place],
            name=names.get(ids[place], ""),
            first=Rate(total - int(first[place]), total),
            last=Rate(total - int(last[place]), total),
            approved=Rate(int(approved[place]), total),
            worst_field=worst_fields[place],
        )

    unknown = rates(0) if runs[0] else None
    return Suppliers([rates(place) for place in order[:MOST_SUPPLIERS]], len(order), unknown)


def _owners(documents: Numbers) -> tuple[list[int], Numbers]:
    """The suppliers' ids, with UNKNOWN first, and for each of the documents its supplier's place among them."""
    ids = [UNKNOWN]
    place_of_document = numpy.zeros(documents.max(initial=0) + 1, numpy.int64)
    listed: Any = Particulars.objects.filter(supplier__isnull=False).values_list("supplier").annotate(_=_Listed("pk"))
    for supplier, text in listed.order_by("supplier_id"):
        own = numpy.fromstring(text, numpy.int64, sep=",")
        place_of_document[own[own < len(place_of_document)]] = len(ids)
        ids.append(supplier)
    return ids, place_of_document.take(documents)


def _worst_fields(owners: Numbers, courses: Numbers, size: int, fields: Sequence[str]) -> list[str]:
    failures = [numpy.bincount(owners[is_true_of(courses, "first", name, "")], minlength=size) for name in fields]
    # A row of zeros comes first, so it wins where no field has failed.
    worst = numpy.array([numpy.zeros(size, numpy.int64), *failures]).argmax(axis=0)
    names = ["", *fields]
    return [names[place] for place in worst.tolist()]
