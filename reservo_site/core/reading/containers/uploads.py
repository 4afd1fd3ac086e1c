"""What unpacking gives."""

from dataclasses import dataclass, field
from datetime import datetime

from reservo_site.core.reading.model import Unreadable


@dataclass(frozen=True)
class Letter:
    """What a mail says apart from its attachments, as plain text. Nothing proves that the sender is who it names."""

    sender: str
    subject: str
    body: str = field(repr=False)
    sent_at: datetime | None = None


@dataclass(frozen=True)
class Upload:
    """One future document. `name` has no folder in it. With a `problem`, `data` may be empty."""

    name: str
    data: bytes = field(repr=False)
    problem: Unreadable | None = None
    # The mails that it came in. A forwarded mail follows the one that forwards it.
    letters: tuple[Letter, ...] = ()
    # Its folder in a ZIP archive, such as "2026/march".
    folder: str = ""
