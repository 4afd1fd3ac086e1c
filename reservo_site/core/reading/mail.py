"""Mails: their attachments, and their own text."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from email.message import EmailMessage

from reservo_site.core.messages import N_
from reservo_site.core.reading import html
from reservo_site.core.reading.blocks import Block, Paragraph, Span
from reservo_site.core.reading.encoding import decode
from reservo_site.core.reading.model import Unreadable

NO_DOCUMENTS = ("signature", "pgp-keys", "calendar", "vcard", "/ics", "delivery-status", "rfc822-headers")
# A photo pasted into a mail is inline like a logo, but far larger.
LARGEST_LOGO = 100_000
TRANSFER = "Content-Transfer-Encoding"
VERBATIM = email.policy.EmailPolicy(refold_source="none")


def attachments(data: bytes) -> list[tuple[str, bytes]]:
    """The name and bytes of each attachment that may be a document."""
    try:
        found = [(part, content) for part in _leaves(_parse(data)) if (content := _document(part)) is not None]
        return [(_name(part, number), content) for number, (part, content) in enumerate(found, start=1)]
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise _damaged() from error


def blocks_of(data: bytes) -> list[Block]:
    """The date of sending is left out, since it would pass for the document's own date."""
    try:
        message = _parse(data)
        headers = "\n".join(f"{name}: {message[name]}" for name in ("From", "To", "Subject") if message[name])
        body = [block for part in _bodies(message) for block in _body_blocks(part)]
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise _damaged() from error
    return [Paragraph((Span(headers.encode(errors="replace").decode()),)), *body]


def _damaged() -> Unreadable:
    return Unreadable("damaged", N_("The mail is damaged and cannot be read."))


def _parse(data: bytes) -> EmailMessage:
    if b"\0" in data[:100]:
        data = decode(data).encode()
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _parts(message: EmailMessage) -> list[EmailMessage]:
    return [part for part in message.get_payload() if isinstance(part, EmailMessage)]


def _leaves(message: EmailMessage) -> Iterator[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        yield message
        return
    for part in _parts(message):
        yield from _leaves(part)


def _is_body(part: EmailMessage) -> bool:
    return (
        part.get_content_type() in {"text/plain", "text/html"} and not part.is_attachment() and not part.get_filename()
    )


def _bodies(message: EmailMessage) -> list[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        return [message] if _is_body(message) else []
    found = [bodies for part in _parts(message) if (bodies := _bodies(part))]
    # Alternatives run from the plainest to the richest.
    shown = found[-1:] if message.get_content_subtype() == "alternative" else found
    return [body for bodies in shown for body in bodies]


def _body_blocks(part: EmailMessage) -> list[Block]:
    text = decode(_content(part), part.get_content_charset())
    if part.get_content_subtype() == "html":
        return html.blocks_of(text)
    return [Paragraph((Span(paragraph),), preformatted="  " in paragraph.strip()) for paragraph in text.split("\n\n")]


def _content(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes(policy=VERBATIM) for inner in _parts(part))
    # With a space after its name, the library would not know the encoding, and hand back the encoded text.
    if encoding := part.get(TRANSFER):
        part.replace_header(TRANSFER, "".join(re.findall(r"[\w-]+", str(encoding), re.A)[:1]) or "8bit")
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _document(part: EmailMessage) -> bytes | None:
    if _is_body(part) or part.get_content_type().endswith(NO_DOCUMENTS):
        return None
    content = _content(part)
    is_decoration = part.get_content_maintype() == "image" and not part.is_attachment()
    return None if is_decoration and (len(content) < LARGEST_LOGO or content.startswith(b"GIF")) else content


def _name(part: EmailMessage, number: int) -> str:
    return part.get_filename() or f"attachment-{number}{mimetypes.guess_extension(part.get_content_type()) or ''}"
