"""What the tests of the plain form share."""

from review.queries import records
from tests.support.screen import scripted
from tests.support.scripted import CORRECT, answers, case


def values(document):
    return records.record_of(document.pk)["fields"]


def with_answers(**changes):
    return scripted(case("factura-correcta"), answers(**CORRECT | changes))
