"""From the bytes of an e-invoice, signed or not, to its XML."""

from reservo_site.core.messages import N_
from reservo_site.core.reading.einvoice.parsing import without_attachments
from reservo_site.core.reading.encoding import declared_encoding, decode
from reservo_site.core.reading.formats import Format, format_of, is_signed
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.model import Unreadable


def xml_in(data: bytes, limits: Limits) -> str:
    """Without the files that it carries."""
    limits.check_file(len(data))
    if is_signed(data):
        from reservo_site.core.reading.containers import signed

        data = signed.content_of(data)
        if format_of(data) is not Format.XML:
            raise Unreadable("unsupported", N_("The signed file holds no e-invoice. Unpack it first."))
    xml = without_attachments(decode(data, declared_encoding(data)))
    limits.check_text(len(xml))
    return xml
