"""Finds the invoices in an XML file."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import ElementTree

from reservo_site.core.messages import N_
from reservo_site.core.reading.einvoice import paths
from reservo_site.core.reading.einvoice.invoice import EInvoice
from reservo_site.core.reading.einvoice.mapping import FormatMapping, mappings
from reservo_site.core.reading.einvoice.values import invoice_of, name_of
from reservo_site.core.reading.model import Unreadable

FILE_NAMES = {"factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml"}
START_TAG = re.compile(rb"<(?:[\w.-]+:)?(\w+)[\s>]")
ATTACHED_FILE = re.compile(r"((?:BinaryObject|<AttachmentData|<Attachment)(?:\s[^<>]*)?>)[^<]{200,}")


def parse_invoice_xml(xml: str) -> EInvoice:
    """Raises Unreadable if the XML is damaged, or is not one invoice."""
    invoices = invoices_in(xml)
    first = next(invoices)
    if next(invoices, None):
        raise Unreadable("unsupported", N_("The XML holds several invoices. Upload it, and each becomes a document."))
    return first


def invoices_in(xml: str) -> Iterator[EInvoice]:
    """At least one. Raises Unreadable if the XML is damaged, or is no invoice."""
    root, mapping = _root_in(xml)
    for _ in _one_at_a_time(root, mapping):
        yield invoice_of(root, mapping)


def separated(xml: str) -> Iterator[bytes]:
    """A file of its own for each invoice."""
    root, mapping = _root_in(xml)
    for _ in _one_at_a_time(root, mapping):
        yield tostring(root, "utf-8", xml_declaration=True)


def is_meant_as_invoice(name: str, content: bytes) -> bool:
    """By its file name or its first element, for XML that cannot be parsed."""
    if name in FILE_NAMES:
        return True
    first = START_TAG.search(content[:4000])
    return first is not None and any(first[1].decode() in mapping.roots for mapping in mappings())


def without_attachments(xml: str) -> str:
    """An invoice may carry whole files, which would count against the limit on text and be stored twice."""
    return ATTACHED_FILE.sub(r"\1", xml)


def _root_in(xml: str) -> tuple[Element, FormatMapping]:
    """Networks such as Peppol deliver the invoice inside an envelope."""
    try:
        outermost = ElementTree.fromstring(xml.lstrip("\ufeff \t\r\n"), forbid_dtd=True)
    except (ParseError, ValueError) as error:
        raise Unreadable("damaged", N_("The XML is damaged, or declares a DTD, and cannot be read.")) from error
    found = []
    for element in (outermost, *outermost):
        if mapping := _mapping_for(element):
            found.append((element, mapping))
    if len(found) != 1:
        raise _no_invoice()
    return found[0]


def _no_invoice() -> Unreadable:
    return Unreadable("unsupported", N_("The XML is not an e-invoice in CII, UBL, Facturae, CFDI, FatturaPA or NF-e."))


def _mapping_for(element: Element) -> FormatMapping | None:
    for mapping in mappings():
        if name_of(element) not in mapping.roots or mapping.namespace not in element.tag:
            continue
        if not mapping.only_with or paths.has(element, mapping.only_with):
            return mapping
    return None


def _one_at_a_time(root: Element, mapping: FormatMapping) -> Iterator[None]:
    """Changes the tree so that at each step it holds one of its invoices, with the parties that they share."""
    if not mapping.each_invoice:
        yield
        return
    parent, invoices = _taken_out(root, mapping.each_invoice)
    if not invoices:
        raise _no_invoice()
    for path in mapping.about_all:
        _taken_out(root, path)
    for invoice in invoices:
        parent.append(invoice)
        yield
        parent.remove(invoice)


def _taken_out(root: Element, path: str) -> tuple[Element, list[Element]]:
    """Removes the elements at the path, and gives them with their parent."""
    steps, _, name = path.rpartition("/")
    taken = list(paths.elements(root, [path]))
    parents = list(paths.elements(root, [steps or "."]))
    for parent in parents:
        parent[:] = [child for child in parent if name_of(child) != name]
    return parents[0] if parents else root, taken
