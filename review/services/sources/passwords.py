"""The mailbox's password, in a file that only the site's user can read and that backups leave out.

It is kept with the account that it is for. So it is never sent to another server, or over another kind of connection,
after someone has changed the settings or restored a backup.
"""

import json
import tempfile
from pathlib import Path

from django.conf import settings

from reservo_site.core.messages import N_, Problem
from review.models import Mailbox


def _path() -> Path:
    return settings.RESERVO.home / "mailbox-password"


def _account(mailbox: Mailbox) -> list[object]:
    return [mailbox.host, mailbox.port, str(mailbox.security), mailbox.username]


def saved_for(mailbox: Mailbox) -> str | None:
    try:
        saved = json.loads(_path().read_text("utf-8"))
    except (OSError, ValueError):
        return None
    return str(saved["password"]) if saved["account"] == _account(mailbox) else None


def save(mailbox: Mailbox, password: str) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=settings.RESERVO.home) as folder:
            draft = Path(folder) / "password"
            draft.touch(mode=0o600)
            draft.write_text(json.dumps({"account": _account(mailbox), "password": password}), "utf-8")
            draft.replace(_path())
    except OSError as error:
        raise Problem("storage", N_("The file could not be stored: %(cause)s."), cause=error.strerror) from error


def forget() -> None:
    _path().unlink(missing_ok=True)
