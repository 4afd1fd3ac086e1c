"""Files in a CMS envelope (`.p7m`). The signature is not verified."""

import base64
import re

from asn1crypto import cms

from reservo_site.core.messages import N_
from reservo_site.core.reading.model import Unreadable

DER_SEQUENCE = b"\x30"
PEM_MARK = re.compile(rb"-----[A-Z0-9 ]+-----")


def content_of(data: bytes) -> bytes:
    """What was signed. The envelope may be binary or Base64."""
    try:
        binary = data if data.startswith(DER_SEQUENCE) else base64.b64decode(PEM_MARK.sub(b"", data))
        envelope = cms.ContentInfo.load(binary)
        if envelope["content_type"].native != "signed_data":
            raise Unreadable("password", N_("The mail or file is encrypted. Open it, and save its documents."))
        content = envelope["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise Unreadable("damaged", N_("The signed file is damaged and cannot be read.")) from error
    if not isinstance(content, bytes):
        raise Unreadable("empty", N_("The file is only a signature, without the document that it signs."))
    return content
