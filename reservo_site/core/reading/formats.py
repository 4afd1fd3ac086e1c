"""Tells a file's format by its bytes, since names are often wrong."""

import base64
import codecs
import re
from enum import StrEnum

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable


class Format(StrEnum):
    """The values are media types."""

    PDF = "application/pdf"
    JPEG = "image/jpeg"
    PNG = "image/png"
    WEBP = "image/webp"
    TIFF = "image/tiff"
    HEIC = "image/heic"
    DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    ZIP = "application/zip"
    HTML = "text/html"
    XML = "application/xml"
    # Also Outlook's .msg and winmail.dat.
    MAIL = "message/rfc822"
    SIGNED = "application/pkcs7-mime"
    TEXT = "text/plain"

    @property
    def is_image(self) -> bool:
        return self.startswith("image/")


OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
PDF_HEADER = re.compile(rb"%PDF-\d")
# How Outlook's streams are named, which tells a .msg from Office's other old formats.
MSG_STREAM = "__substg1.0_".encode("utf-16-le")
# A sequence that starts with the object identifier of PKCS #7 or of an authenticated S/MIME envelope.
CMS = re.compile(rb"\x30.{1,5}\x06[\x09\x0b]\x2a\x86\x48\x86\xf7\x0d\x01[\x07\x09]", re.S)
CMS_IN_BASE64 = re.compile(rb"\s*(?:-----BEGIN [A-Z0-9 ]+-----\s*)?(M[A-Za-z0-9+/]{31})")
SIGNATURES = {
    rb"\xff\xd8\xff": Format.JPEG,
    rb"\x89PNG\r\n": Format.PNG,
    rb"RIFF....WEBP": Format.WEBP,
    rb"II[*+]\0|MM\0[*+]": Format.TIFF,
    rb"....ftyp(?:hei|hev|mif1(?!.{0,24}avif))": Format.HEIC,
    TNEF_SIGNATURE: Format.MAIL,
}
UNSUPPORTED = {
    OLE_SIGNATURE: "DOC, XLS",
    rb"\s*\{\\rtf": "RTF",
    rb"GIF8[79]a": "GIF",
    rb"BM....\0\0\0\0": "BMP",
    rb"....ftyp(mif1|avif)": "AVIF",
    rb"Rar!\x1a": "RAR",
    rb"7z\xbc\xaf": "7z",
    rb"\x1f\x8b\x08": "gzip",
    rb"%!PS": "PostScript",
    rb"PK\x03\x04.{26}mimetype.{0,60}opendocument": "OpenDocument",
}
HEAD = 16_384
ZIP_TAIL = 4_000_000
PROLOGUE = r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+"
HTML_PAGE = re.compile(PROLOGUE + r"<(?:!doctype\s+html|html|head|body|meta|title|style)[\s>]", re.I | re.S)
HTML_FRAGMENT = re.compile(
    PROLOGUE + r"<(?:div|table|p|h[1-6]|section|article|main|center|span|pre|ul)[\s>]", re.I | re.S
)
XML = re.compile(r"\s*<\?xml\s|" + PROLOGUE + r"<[\w:.-]+\s[^>]*xmlns", re.S)
MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
HEADER_NAME = re.compile(r"^([\w-]+):", re.M)
# Nobody types these at the top of a text.
MAIL_ONLY_HEADERS = {"mime-version", "message-id", "return-path", "delivered-to", "content-type", "dkim-signature"}
HTML_TAG = re.compile(r"</\w+>|<br", re.I)


def format_of(data: bytes, name: str = "") -> Format:
    """The name only settles what the bytes leave open. Raises Unreadable for a format that has no reader."""
    if not data or data.isspace():
        raise empty()
    for signature, found in SIGNATURES.items():
        if re.match(signature, data, re.S):
            return found
    if data.startswith(OLE_SIGNATURE) and MSG_STREAM in data:
        return Format.MAIL
    if is_signed(data):
        return Format.SIGNED
    for signature, label in UNSUPPORTED.items():
        if re.match(signature, data, re.S):
            raise _unsupported(label)
    if data.startswith(ZIP_SIGNATURES):
        return _zip_format(data)
    if _is_pdf(data):
        return Format.PDF
    return _text_format(_head(data), name.lower())


def is_signed(data: bytes) -> bool:
    """Whether it is a CMS envelope, in binary or in Base64."""
    encoded = CMS_IN_BASE64.match(data)
    return CMS.match(base64.b64decode(encoded[1]) if encoded else data) is not None


def empty() -> Unreadable:
    return Unreadable("empty", N_("The file is empty."))


def _unsupported(label: str) -> Unreadable:
    message = N_("Files of this format (%(format)s) cannot be read. Save it as PDF, or as ZIP if it is an archive.")
    return Unreadable("unsupported", message, format=label)


def _is_pdf(data: bytes) -> bool:
    """A PDF's header may follow other bytes. A text that only mentions the header has no objects."""
    if not PDF_HEADER.search(data[:1024]):
        return False
    return data.startswith(b"%PDF") or b"endobj" in data


def _zip_format(data: bytes) -> Format:
    """Looks for the entries' headers, because opening a hostile directory is not cheap."""

    def has(entry: bytes) -> bool:
        return re.search(rb"PK\x01\x02.{42}" + entry, data[-ZIP_TAIL:], re.S) is not None

    if has(rb"\[Content_Types\]\.xml"):
        if has(rb"word/document"):
            return Format.DOCX
        raise _unsupported("XLSX, PPTX")
    return Format.ZIP


def _head(data: bytes) -> str:
    """Markup and mail headers are ASCII, so the zero bytes of UTF-16 and UTF-32 can simply go."""
    head = data[:HEAD].replace(b"\0", b"")
    for mark in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        head = head.removeprefix(mark)
    return head.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")


def _text_format(head: str, name: str) -> Format:
    if HTML_PAGE.match(head):
        return Format.HTML
    if XML.match(head) and not HTML_FRAGMENT.match(head):
        return Format.XML
    if name.endswith((".md", ".markdown")):
        return Format.TEXT
    if HTML_FRAGMENT.match(head):
        return Format.HTML
    if name.endswith((".html", ".htm")) and HTML_TAG.search(head):
        return Format.HTML
    return Format.MAIL if _is_mail(head, name) else Format.TEXT


def _is_mail(head: str, name: str) -> bool:
    """A typed invoice may start with "From:" and "Date:" too, so those alone count only in an .eml file."""
    headers = MAIL_HEADERS.match(head.lstrip())
    if not headers:
        return False
    names = set(HEADER_NAME.findall(headers.group().lower()))
    if names & MAIL_ONLY_HEADERS:
        return True
    return name.endswith(".eml") and "from" in names and bool(names & {"subject", "to"})
