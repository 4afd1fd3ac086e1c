"""Passwords and keys for other services, each in a file that only the site's user can read and that backups leave out.

A secret is kept with the account that it is for. So it is never sent to another server after someone has changed the
settings or restored a backup.
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from reservo_site.core.messages import N_, Problem


@dataclass(frozen=True)
class SecretFile:
    """`name` is the file's, in the data folder. An account is any list that JSON can hold."""

    name: str

    @property
    def path(self) -> Path:
        return settings.RESERVO.home / self.name

    def saved_for(self, account: list[object]) -> str | None:
        try:
            saved = json.loads(self.path.read_text("utf-8"))
            return str(saved["password"]) if saved["account"] == account else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def save(self, account: list[object], secret: str) -> None:
        try:
            with tempfile.TemporaryDirectory(dir=settings.RESERVO.home) as folder:
                draft = Path(folder) / "password"
                draft.touch(mode=0o600)
                draft.write_text(json.dumps({"account": account, "password": secret}), "utf-8")
                draft.replace(self.path)
        except OSError as error:
            raise Problem("storage", N_("The file could not be stored: %(cause)s."), cause=error.strerror) from error

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)
