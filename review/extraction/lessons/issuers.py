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

SHORTEST_MARK = 3
LONGEST_MARK = 200
# A name that stands farther than this from its usual spot may be the customer's.
LINES_OF_PLAY = 2.5
OF_ISSUER = (roles.VENDOR_NAME, roles.VENDOR_TAX_ID)
AS_MARK = Field(name="mark", kind=Kind.TEXT, shape=Shape.ADDRESS)


def issuer_of(source: Source, doc_type: DocType, values: Mapping[str, Any]) -> Issuer | None:
    """The issuer that a document's approved values name, if the document prints its name or its tax ID."""
    names = list(_names(source, doc_type, values))
    for name in names:
        mark = bare(name)
        if not SHORTEST_MARK <= len(mark) <= LONGEST_MARK:
            continue
        if spans := places_of(AS_MARK, name, source):
            return Issuer(name=names[0][:LONGEST_MARK], mark=mark, spot=Spot.of(spans[0], source))
    return None


def recognised(known: Iterable[Issuer], source: Source) -> Issuer | None:
    """The one whose mark stands at its usual spot. Of "Acme" and "Acme Iberia", the longer is the right one."""
    matching = [issuer for issuer in known if _is_from(issuer, source)]
    return max(matching, key=lambda issuer: len(issuer.mark), default=None)


def _is_from(issuer: Issuer, source: Source) -> bool:
    spots = (Spot.of(span, source) for span in places_of(AS_MARK, issuer.mark, source))
    return any(issuer.spot.lines_from(spot) <= LINES_OF_PLAY for spot in spots)


def _names(source: Source, doc_type: DocType, values: Mapping[str, Any]) -> Iterator[str]:
    """What may identify the issuer, the best first: its name, its tax ID, and the document's first cell."""
    values = into_roles(doc_type).keys(values)
    doc_type = doc_type.in_roles
    fields = _identifying_fields(doc_type)
    for field in fields:
        if value := values[field.name]:
            yield value[0] if isinstance(value, list) else value
    # A built-in type that has such fields relies on them alone.
    if source.lines and (doc_type.name not in BUILT_IN or not fields):
        yield source[source.lines[0].cells[0]]


def _identifying_fields(doc_type: DocType) -> list[Field]:
    """One field for a name and one for a tax ID, as far as the type has them: the vendor's, or else a required one."""
    fields = []
    for shape in (Shape.NAME, Shape.TAX_ID):
        of_shape = [field for field in doc_type.answered_fields if field.shape is shape]
        if of_shape:
            fields.append(max(of_shape, key=lambda field: (field.name in OF_ISSUER, field.required)))
    return fields
