"""The mailbox's password. It holds only for the server, the kind of connection and the user that it was saved with."""

from reservo_site.secret_files import SecretFile
from review.models import Mailbox

_FILE = SecretFile("mailbox-password")


def _account(mailbox: Mailbox) -> list[object]:
    return [mailbox.host, mailbox.port, str(mailbox.security), mailbox.username]


def saved_for(mailbox: Mailbox) -> str | None:
    return _FILE.saved_for(_account(mailbox))


def save(mailbox: Mailbox, password: str) -> None:
    _FILE.save(_account(mailbox), password)


def forget() -> None:
    _FILE.forget()
