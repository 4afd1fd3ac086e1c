"""Outlook's own formats, `.msg` and `winmail.dat`, turned into ordinary mails."""

import logging
import mimetypes
import struct
from dataclasses import replace
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

from oxmsg import Message
from oxmsg.storage import Storage
from tnefparse import TNEF

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable

# Names and numbers from Microsoft's MS-OXMSG and MS-OXPROPS.
PROPERTIES = "__properties_version1.0"
ATTACHED_MESSAGE = "__substg1.0_3701000D"
ATTACHED_MESSAGE_HEADER = 24
SHORT_FILE_NAME, CONTENT_ID = 0x3704, 0x3712
ERRORS = (ValueError, LookupError, OSError, AssertionError, NameError, TypeError, struct.error, RecursionError)

# Its warnings may quote the mail.
logging.getLogger("tnefparse").disabled = True


def from_msg(data: bytes) -> EmailMessage:
    try:
        return _from_message(Message.load(data))
    except ERRORS as error:
        raise _damaged() from error


def from_tnef(data: bytes) -> EmailMessage:
    try:
        packed = TNEF(data, do_checksum=False)
        mail = EmailMessage()
        _set_body(mail, packed.body, packed.htmlbody)
        for attachment in packed.attachments:
            has_id = any(attribute.name == CONTENT_ID for attribute in attachment.mapi_attrs)
            _attach(mail, _tnef_name(attachment), attachment.data, is_inline=has_id)
    except ERRORS as error:
        raise _damaged() from error
    return mail


def _damaged() -> Unreadable:
    return Unreadable("damaged", N_("The Outlook mail is damaged and cannot be read."))


def _from_message(message: Message) -> EmailMessage:
    mail = EmailMessage()
    mail["From"] = _one_line(message.sender or "")
    mail["Subject"] = _one_line(message.subject)
    if message.sent_date:
        mail["Date"] = format_datetime(message.sent_date)
    _set_body(mail, message.body, message.html_body)
    for attachment in message.attachments:
        inner = _attached_message(attachment)
        if inner is not None:
            mail.add_attachment(_from_message(inner))
            continue
        name = attachment.file_name or attachment.properties.str_prop_value(SHORT_FILE_NAME) or ""
        has_id = bool(attachment.properties.str_prop_value(CONTENT_ID))
        _attach(mail, name, attachment.file_bytes or b"", is_inline=has_id)
    return mail


def _one_line(text: str) -> str:
    return " ".join(text.rstrip("\0").split())


def _attached_message(attachment: Any) -> Message | None:
    """The library has no public way to a mail that is attached to another."""
    for storage in attachment._storage.storages:
        if storage.name == ATTACHED_MESSAGE and _is_message(storage):
            return Message(_with_full_header(storage))
    return None


def _is_message(storage: Storage) -> bool:
    return any(stream.name == PROPERTIES for stream in storage.streams)


def _with_full_header(storage: Storage) -> Storage:
    """An attached mail's properties lack the eight reserved bytes that end the header of a whole file's."""
    streams = []
    for stream in storage.streams:
        if stream.name == PROPERTIES:
            header, properties = stream.bytes_[:ATTACHED_MESSAGE_HEADER], stream.bytes_[ATTACHED_MESSAGE_HEADER:]
            stream = replace(stream, bytes_=header + bytes(8) + properties)
        streams.append(stream)
    return replace(storage, streams=tuple(streams))


def _tnef_name(attachment: Any) -> str:
    """The library would take a name in the sender's code page for UTF-8."""
    try:
        return str(attachment.long_filename())
    except UnicodeError:
        return str(attachment._name.decode(attachment.codepage or "cp1252", errors="replace"))


def _set_body(mail: EmailMessage, text: str | bytes | None, html: str | bytes | None) -> None:
    body = html or text or ""
    subtype = "html" if html else "plain"
    content = body.encode(errors="replace") if isinstance(body, str) else body
    mail.set_content(content.rstrip(b"\0"), "text", subtype)


def _attach(mail: EmailMessage, name: str, content: bytes, *, is_inline: bool) -> None:
    name = _one_line(name)
    is_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
    disposition = "inline" if is_inline and is_picture else "attachment"
    maintype = "image" if is_picture else "application"
    mail.add_attachment(content, maintype, "octet-stream", filename=name or None, disposition=disposition)
