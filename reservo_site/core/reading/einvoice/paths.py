"""The small language in which the mappings say where a value stands.

A path names elements without their namespaces, and may end in an attribute: `Emisor/@Rfc`. Its steps may be `*`, `..`
or have one of ElementTree's conditions. A value has a list of sources, and the first that gives something counts:

    "Totals/Total"                                the first match with any text
    {"sum": ["Freight", "Insurance"]}             every match of every path, added up
    {"join": ["Series", "Number"], "between": ""} the texts joined, unless only the first path has one
    {"constant": "BRL"}
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element

from reservo_site.core.reading.einvoice.invoice import DECIMAL
from reservo_site.core.reading.encoding import plain

Sources = Sequence[str | dict[str, Any]]


def elements(parent: Element, paths: Iterable[str]) -> Iterator[Element]:
    for path in paths:
        steps = (step if step in {"*", ".", ".."} else f"{{*}}{step}" for step in path.split("/"))
        yield from parent.iterfind("/".join(steps))


def has(parent: Element, paths: Iterable[str]) -> bool:
    return next(elements(parent, paths), None) is not None


def value(parent: Element, sources: Sources) -> str:
    for source in sources:
        if found := _value(parent, source):
            return found
    return ""


def tidy(written: str | None) -> str:
    return " ".join(plain(" ".join((written or "").split())).split())


def added(amounts: Sequence[str]) -> str:
    """A malformed amount is given in place of the sum, so that the checks see it."""
    for amount in amounts:
        if not DECIMAL.fullmatch(amount):
            return amount
    return f"{sum(map(Decimal, amounts)):f}" if amounts else ""


def _value(parent: Element, source: str | dict[str, Any]) -> str:
    if isinstance(source, str):
        return next(_texts(parent, source), "")
    if "sum" in source:
        amounts: list[str] = []
        for path in source["sum"]:
            amounts += _texts(parent, path)
        return added(amounts)
    if "join" in source:
        first, *others = (_value(parent, path) for path in source["join"])
        if not any(others):
            return ""  # A series without its number is no number.
        between = str(source.get("between", ""))
        return between.join(filter(None, [first, *others]))
    return str(source["constant"])


def _texts(parent: Element, path: str) -> Iterator[str]:
    steps, _, last = path.rpartition("/")
    if last.startswith("@"):
        written = (element.get(last[1:]) for element in elements(parent, [steps or "."]))
    else:
        written = (element.text for element in elements(parent, [path]))
    return filter(None, map(tidy, written))
