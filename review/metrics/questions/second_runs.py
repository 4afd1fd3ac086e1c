"""What did a fix do? The pass rates count first runs, so this follows the documents that failed and were run again."""

from dataclasses import replace

import numpy

from reservo_site.core.rates import Rate
from review.metrics import run_table
from review.metrics.run_table import ABSENCES, KINDS, Kind, Numbers
from review.metrics.selection import Selection
from review.metrics.tallies import When, is_true_of
from review.models import Status, Trigger, TypeVersion


def of_documents(selection: Selection) -> Rate:
    """Of the documents that failed their first run and were run again, those that passed their latest run."""
    latest = _latest_runs(selection, "last", "")
    failed = is_true_of(run_table.current().course[latest], "last", "", "")
    return Rate(int((~failed).sum()), len(latest))


def of_field(selection: Selection, field: str, version: TypeVersion) -> Rate:
    """Of the documents whose field failed at first and whose latest run had this version, those where that run's first
    attempt has no error in it. A field that is now absent does not count as fixed."""
    if field not in version.doc_type.by_name:
        return Rate(0, 0)
    table, place = run_table.current(), list(version.doc_type.by_name).index(field)
    latest = _latest_runs(selection, "first", field)
    is_of_version = numpy.array([kind.version == version.pk for kind in list(KINDS.values)], bool)
    latest = latest[is_of_version[table.kind[latest]]]
    courses = table.course[latest]
    failed = is_true_of(courses, "first", field, "") | is_true_of(courses, "unusable", "first")
    has_value = [ABSENCES.values[code].flags.startswith("0", place) for code in table.absence[latest].tolist()]
    return Rate(int((~failed & numpy.array(has_value, bool)).sum()), len(latest))


def _latest_runs(selection: Selection, when: When, field: str) -> Numbers:
    """The places in the table of the latest later run of each document whose first run failed in this way."""
    table = run_table.current()
    later = numpy.flatnonzero(table.of_kind(_is_a_later_run))[::-1]
    if not len(later):
        return later
    documents, newest = numpy.unique(table.document[later], return_index=True)
    failed = table.among_rated(replace(selection, reruns=False)) & is_true_of(table.course, when, field, "")
    return later[newest[numpy.isin(documents, table.document[failed])]]


def _is_a_later_run(kind: Kind) -> bool:
    return not kind.is_first and kind.outcome != Status.FAILED and kind.trigger != Trigger.REPLAY
