"""Reads an IMAP folder without changing it: no mail is flagged, moved or deleted."""

import imaplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date

from imap_tools.errors import MailboxFolderSelectError, MailboxLoginError, UnexpectedCommandStatusError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted
from imap_tools.query import AND

from reservo_site.core.messages import N_, Problem
from review.models import Mailbox, Security

# For each step of the conversation.
TIMEOUT_SECONDS = 30


class Folder:
    def __init__(self, connection: BaseMailBox) -> None:
        self.connection = connection
        # The server changes this number when it numbers the folder's mails anew.
        (validity, *_) = connection.client.response("UIDVALIDITY")[1]
        self.validity = int(validity or 0)

    def uids(self, after: int, since: date | None) -> list[int]:
        """In order. A range that ends in `*` always includes the last mail, whatever its start."""
        criteria = f"UID {after + 1}:*"
        if since:
            criteria += f" {AND(date_gte=since)}"
        return sorted(uid for uid in map(int, self.connection.uids(criteria)) if uid > after)

    def fetch(self, uid: int, most_bytes: int) -> bytes | None:
        """The mail, cut after so many bytes. None if the server does not hand it out."""
        status, parts = self.connection.client.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{most_bytes}>)")
        contents = [part[1] for part in parts if isinstance(part, tuple)]
        return bytes(contents[0]) if status == "OK" and contents else None


@contextmanager
def opened(mailbox: Mailbox, password: str) -> Iterator[Folder]:
    """Raises a Problem that names the cause. The server's own words are left out, since they may echo the password."""
    place = f"{mailbox.host}:{mailbox.port}"
    try:
        connection = _connected(mailbox)
        try:
            _log_in(connection, mailbox.username, password)
            connection.folder.set(mailbox.folder, readonly=True)
            yield Folder(connection)
        finally:
            with suppress(OSError, imaplib.IMAP4.error):
                connection.client.logout()
    except MailboxLoginError:
        template = N_("The server refused the user name or the password. Some providers need an app password.")
        raise Problem("login", template) from None
    except MailboxFolderSelectError:
        raise Problem("folder", N_("The mailbox has no folder “%(folder)s”."), folder=mailbox.folder) from None
    except ssl.SSLCertVerificationError as error:
        template = N_("The certificate of %(place)s is not trusted: %(cause)s.")
        raise Problem("certificate", template, place=place, cause=error.verify_message.rstrip(".")) from None
    except (socket.gaierror, UnicodeError):
        raise Problem("host", N_("No server named %(host)s was found."), host=mailbox.host) from None
    except TimeoutError:
        template = N_("%(place)s did not answer within %(seconds)s seconds. Check the port and the encryption.")
        raise Problem("timeout", template, place=place, seconds=TIMEOUT_SECONDS) from None
    except (ssl.SSLError, imaplib.IMAP4.error, UnexpectedCommandStatusError, ValueError):
        template = N_("%(place)s did not answer as an IMAP server does. Check the port and the encryption.")
        raise Problem("protocol", template, place=place) from None
    except OSError as error:
        template = N_("The connection to %(place)s failed: %(cause)s.")
        raise Problem("connection", template, place=place, cause=error.strerror or type(error).__name__) from None


def _connected(mailbox: Mailbox) -> BaseMailBox:
    if mailbox.security == Security.NONE:
        return MailBoxUnencrypted(mailbox.host, mailbox.port, TIMEOUT_SECONDS)
    # Without a context, Python's IMAP client would accept any certificate.
    verifying = ssl.create_default_context()
    if mailbox.security == Security.STARTTLS:
        return MailBoxStartTls(mailbox.host, mailbox.port, TIMEOUT_SECONDS, ssl_context=verifying)
    return MailBox(mailbox.host, mailbox.port, TIMEOUT_SECONDS, ssl_context=verifying)


def _log_in(connection: BaseMailBox, username: str, password: str) -> None:
    """The LOGIN command can carry only printable ASCII."""
    credentials = username + password
    log_in = connection.login if credentials.isascii() and credentials.isprintable() else connection.login_utf8
    try:
        log_in(username, password, initial_folder=None)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:
        raise MailboxLoginError(("NO", []), "OK") from None
