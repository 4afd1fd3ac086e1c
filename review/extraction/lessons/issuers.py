"""Whose document it is, told before anything has been extracted from it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from review.extraction.by_role import into_roles
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import BUILT_IN, DocType, Field, Shape
from review.extraction.lessons.anchors import places_of
from review.extraction.lessons.model import Issuer, Spot
from review.extraction.page.source import Source
from review.extraction.text.folding import bare

SHORTEST_MARK, LONGEST_MARK = 3, 200
# A name that stands farther than this from its usual spot may be the customer's.
LINES_OF_PLAY = 2.5
OF_ISSUER = (roles.VENDOR_NAME, roles.VENDOR_TAX_ID)
AS_MARK = Field(name="mark", kind=Kind.TEXT, shape=Shape.ADDRESS)


def issuer_of(source: Source, doc_type: DocType, values: Mapping[str, Any]) -> Issuer | None:
    """From a document's approved values."""
    names = list(_names(source, doc_type, values))
    for name in names:
        if SHORTEST_MARK <= len(mark := bare(name)) <= LONGEST_MARK and (spans := places_of(AS_MARK, name, source)):
            return Issuer(name=names[0][:LONGEST_MARK], mark=mark, spot=Spot.of(spans[0], source))
    return None


def recognised(known: Iterable[Issuer], source: Source) -> Issuer | None:
    """The one whose mark stands at its usual spot. Of "Acme" and "Acme Iberia", the longer is the right one."""
    return max((issuer for issuer in known if _is_from(issuer, source)), key=lambda i: len(i.mark), default=None)


def _is_from(issuer: Issuer, source: Source) -> bool:
    spots = (Spot.of(span, source) for span in places_of(AS_MARK, issuer.mark, source))
    return any(issuer.spot.lines_from(spot) <= LINES_OF_PLAY for spot in spots)


def _names(source: Source, doc_type: DocType, values: Mapping[str, Any]) -> Iterator[str]:
    """The first line stands in where a type has no name and no tax id, and where an own type's are not printed."""
    doc_type, values = doc_type.in_roles, into_roles(doc_type).keys(values)
    likeliest = sorted(doc_type.answered_fields, key=lambda field: (field.name not in OF_ISSUER, not field.required))
    fields = [next((f for f in likeliest if f.shape is shape), None) for shape in (Shape.NAME, Shape.TAX_ID)]
    found = [value for field in filter(None, fields) if (value := values[field.name])]
    yield from (value[0] if isinstance(value, list) else value for value in found)
    if source.lines and (doc_type.name not in BUILT_IN or not any(fields)):
        yield source[source.lines[0].cells[0]]
