"""Outlook mails, signed files and portfolios, written as their specifications lay them out."""

import io
import struct

import pypdfium2
from asn1crypto import cms

from tests.support.files import pdf_of

END, FREE, FAT_SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD
STRING, BINARY, INTEGER = 0x1F, 0x102, 0x3


def signed(content, kind="signed_data"):
    """A CMS envelope without signers, since none is verified. `None` gives a detached signature."""
    if kind != "signed_data":
        return cms.ContentInfo({"content_type": kind}).dump()
    inner = {"content_type": "data", "content": content}
    data = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    return cms.ContentInfo({"content_type": kind, "content": data}).dump()


def with_attachments(attachments, cover="Open this portfolio in Acrobat 9.0 or later.", *, portfolio=True):
    document, output = pypdfium2.PdfDocument(pdf_of(cover)), io.BytesIO()
    for name, content in attachments.items():
        document.new_attachment(name).set_data(content)
    document.save(output)
    # A key of the same length gives way, so that the table of offsets stays right.
    return output.getvalue().replace(b"/PageMode/UseNone", b"/Collection<<  >>") if portfolio else output.getvalue()


def msg_of(body, attachments=None, subject="Factura nº 7"):
    """`attachments` maps names to bytes, or to the arguments of an attached mail."""
    return _compound_file(_message(body, attachments or {}, subject, header=32))


def _message(body, attachments, subject, header):
    storage = _properties({0x37: subject, 0x1000: body, 0xC1A: "Ana Muñoz", 0xC1F: "ana@example.com"}, header)
    for number, (name, content) in enumerate(attachments.items()):
        if isinstance(content, bytes):
            attachment = _properties({0x3705: 1, 0x3707: name, 0x3701: content}, 8)
        else:
            attachment = _properties({0x3705: 5}, 8) | {"__substg1.0_3701000D": _message(*content, header=24)}
        storage[f"__attach_version1.0_#{number:08X}"] = attachment
    return storage


def _properties(values, header):
    streams, table = {}, bytes(header)
    for number, value in values.items():
        kind = {str: STRING, bytes: BINARY, int: INTEGER}[type(value)]
        if kind != INTEGER:
            content = value.encode("utf-16-le") if kind == STRING else value
            streams[f"__substg1.0_{number:04X}{kind:04X}"], value = content, len(content)
        table += struct.pack("<HHIQ", kind, number, 6, value)
    return streams | {"__properties_version1.0": table}


def _append(area, chain, content, size):
    """Adds the content in sectors of this size, and gives the number of the first."""
    first, count = len(chain), -(-len(content) // size)
    area += content.ljust(count * size, b"\0")
    chain += [*range(first + 1, first + count), END][:count]
    return first if count else END


def _compound_file(tree):
    sectors, fat, small, small_fat = bytearray(), [], bytearray(), []
    entries = [{"name": "Root Entry", "kind": 5}]

    def add_children(parent, children):
        previous, link = parent, "child"
        for name, content in children.items():
            previous[link] = len(entries)
            entries.append(entry := {"name": name, "kind": 1})
            if isinstance(content, dict):
                add_children(entry, content)
            else:
                place = (small, small_fat, content, 64) if len(content) < 4096 else (sectors, fat, content, 512)
                entry.update(kind=2, size=len(content), start=_append(*place))
            previous, link = entry, "right"

    add_children(entries[0], tree)
    entries[0].update(size=len(small), start=_append(sectors, fat, bytes(small), 512))
    small_table = _append(sectors, fat, struct.pack(f"<{len(small_fat)}I", *small_fat), 512)
    directory = _append(sectors, fat, b"".join(map(_directory_entry, entries)), 512)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10I", 0, 1, directory, 0, 4096, small_table, -(-len(small_fat) // 128), END, 0, len(fat))
    table = struct.pack("<128I", *fat, FAT_SECTOR, *[FREE] * (127 - len(fat)))
    return header.ljust(512, b"\xff") + bytes(sectors) + table


def _directory_entry(entry):
    name = entry["name"].encode("utf-16-le")
    links = FREE, entry.get("right", FREE), entry.get("child", FREE)
    place = entry.get("start", 0), entry.get("size", 0)
    return struct.pack("<64sHBB3I36xIQ", name, len(name) + 2, entry["kind"], 1, *links, *place)
