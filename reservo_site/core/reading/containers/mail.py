"""Mails: their attachments, and their own text."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from reservo_site.core.messages import N_
from reservo_site.core.reading.containers.uploads import Letter
from reservo_site.core.reading.encoding import decode, plain
from reservo_site.core.reading.formats import OLE_SIGNATURE, TNEF_SIGNATURE, is_signed
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.markup import html
from reservo_site.core.reading.markup.blocks import Block, Paragraph, Span, as_text
from reservo_site.core.reading.model import Unreadable

NO_DOCUMENTS = ("signature", "pgp-keys", "calendar", "vcard", "/ics", "delivery-status", "rfc822-headers")
# A detached signature, and the delivery record of Italy's certified mail.
NO_DOCUMENT_NAMES = {"smime.p7s", "daticert.xml"}
# A photo pasted into a mail is inline like a logo, but far larger.
LARGEST_LOGO = 100_000
LONGEST_HEADER = 500
LONGEST_BODY = 100_000
TRANSFER = "Content-Transfer-Encoding"
ENCODING_NAME = re.compile(r"[\w-]+", re.A)
# Servers may pad the end of a line, and the library would then leave the break in the middle of a word or an IBAN.
SOFT_BREAK = re.compile(r"=[ \t]*(?:\r\n|\r|\n)")
VERBATIM = email.policy.EmailPolicy(refold_source="none")


def opened(data: bytes, limits: Limits) -> tuple[Letter, list[tuple[str, bytes]]]:
    """What the mail says, and the name and bytes of each attachment that may be a document."""
    with _parsing():
        message = _parse(data, limits)
        attachments: list[tuple[str, bytes]] = []
        for part in _leaves(message):
            content = _document(part)
            if content is not None:
                attachments.append((_name(part, len(attachments) + 1), content))
        return _letter(message), attachments


def blocks_of(data: bytes, limits: Limits) -> list[Block]:
    """The date of sending is left out, since it would pass for the document's own date."""
    with _parsing():
        message = _parse(data, limits)
        headers = "\n".join(f"{name}: {message[name]}" for name in ("From", "To", "Subject") if message[name])
        body: list[Block] = []
        for part in _bodies(message):
            body += _body_blocks(part)
    return [Paragraph((Span(headers.encode(errors="replace").decode()),)), *body]


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise Unreadable("damaged", N_("The mail is damaged and cannot be read.")) from error


def _parse(data: bytes, limits: Limits, depth: int = 1) -> EmailMessage:
    """The mail as a mail program shows it: a `winmail.dat` or an S/MIME envelope gives way to what it holds."""
    message = _message(data)
    for part in list(_leaves(message)):
        if _is_wrapper(part):
            limits.check_nesting(depth)
            inner = _parse(_content(part), limits, depth + 1)
            part.clear_content()
            part.make_mixed()
            part.attach(inner)
    return message


def _message(data: bytes) -> EmailMessage:
    if data.startswith((OLE_SIGNATURE, TNEF_SIGNATURE)):
        from reservo_site.core.reading.containers import outlook

        return outlook.from_msg(data) if data.startswith(OLE_SIGNATURE) else outlook.from_tnef(data)
    if is_signed(data):
        from reservo_site.core.reading.containers import signed

        data = signed.content_of(data)
    if b"\0" in data[:100]:
        data = decode(data).encode()
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _is_wrapper(part: EmailMessage) -> bool:
    """A signed attachment with a name of its own, such as `invoice.xml.p7m`, is a document and no wrapper."""
    name = (part.get_filename() or "").lower()
    if name == "smime.p7m" or (not name and part.get_content_type().endswith("pkcs7-mime")):
        return True
    may_be_tnef = name == "winmail.dat" or part.get_content_type().endswith("ms-tnef")
    return may_be_tnef and _content(part).startswith(TNEF_SIGNATURE)


def _letter(message: EmailMessage) -> Letter:
    texts = []
    for part in _bodies(message):
        # A body that is not text must not cost the attachments.
        with suppress(Unreadable):
            texts.append(plain(as_text(_body_blocks(part))).strip())
    # Outlook repeats the body inside winmail.dat.
    body = "\n\n".join(dict.fromkeys(filter(None, texts)))
    return Letter(_header(message, "From"), _header(message, "Subject"), body[:LONGEST_BODY], _sent_at(message))


def _header(message: EmailMessage, name: str) -> str:
    """Empty where it is too malformed to parse."""
    with suppress(ValueError, LookupError, AttributeError, TypeError):
        text = str(message[name] or "").encode(errors="replace").decode()
        return " ".join(plain(text).split())[:LONGEST_HEADER]
    return ""


def _sent_at(message: EmailMessage) -> datetime | None:
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(_header(message, "Date"))
        if 1970 < sent.year < 3000:
            return sent.replace(tzinfo=sent.tzinfo or UTC)
    return None


def _parts(message: EmailMessage) -> list[EmailMessage]:
    return [part for part in message.get_payload() if isinstance(part, EmailMessage)]


def _leaves(message: EmailMessage) -> Iterator[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        yield message
        return
    for part in _parts(message):
        yield from _leaves(part)


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in {"text/plain", "text/html"}
    return is_text and not part.is_attachment() and not part.get_filename()


def _bodies(message: EmailMessage) -> list[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        return [message] if _is_body(message) else []
    has_alternatives = message.get_content_subtype() == "alternative"
    shown: list[EmailMessage] = []
    for part in _parts(message):
        bodies = _bodies(part)
        if bodies and has_alternatives:
            shown = bodies  # Alternatives run from the plainest to the richest, so the last one counts.
        else:
            shown += bodies
    return shown


def _body_blocks(part: EmailMessage) -> list[Block]:
    text = decode(_content(part), part.get_content_charset())
    if part.get_content_subtype() == "html":
        return html.blocks_of(text)
    return [Paragraph((Span(paragraph),), preformatted="  " in paragraph.strip()) for paragraph in text.split("\n\n")]


def _content(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes(policy=VERBATIM) for inner in _parts(part))
    _repair_transfer_encoding(part)
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _repair_transfer_encoding(part: EmailMessage) -> None:
    header = part.get(TRANSFER)
    if not header:
        return
    # With a space after its name, the library would not know the encoding, and hand back the encoded text.
    name = ENCODING_NAME.search(str(header))
    encoding = name[0] if name else "8bit"
    part.replace_header(TRANSFER, encoding)
    if encoding.lower() == "quoted-printable":
        encoded = str(part.get_payload())
        if encoded.isascii():
            part.set_payload(SOFT_BREAK.sub("", encoded))


def _document(part: EmailMessage) -> bytes | None:
    if _is_body(part) or part.get_content_type().endswith(NO_DOCUMENTS):
        return None
    if (part.get_filename() or "").lower() in NO_DOCUMENT_NAMES:
        return None
    content = _content(part)
    return None if _is_logo(part, content) else content


def _is_logo(part: EmailMessage, content: bytes) -> bool:
    if part.get_content_maintype() != "image" or part.is_attachment():
        return False
    return len(content) < LARGEST_LOGO or content.startswith(b"GIF")


def _name(part: EmailMessage, number: int) -> str:
    if name := part.get_filename():
        return name
    extension = mimetypes.guess_extension(part.get_content_type()) or ""
    return f"attachment-{number}{extension}"
