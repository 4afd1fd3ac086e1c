"""Takes each mail of an IMAP folder in, once.

A check asks for the UIDs above the last one that it has taken. For each mail it stores the documents, then records the
mail's hash, and then moves the last UID on. After a crash between those steps the mail is fetched again, and either its
hash or its files' hashes show that it is known. When the server numbers its mails anew (a new UIDVALIDITY), all are
fetched again, and the hashes skip the known ones, also those whose documents have since been deleted.
"""

import email.parser
import email.policy
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading.limits import MB
from reservo_site.limits import limits
from reservo_site.work import jobs
from review.models import Arrival, Mailbox, Source, SourceKind
from review.services.pipeline import files, intake
from review.services.sources import checks, passwords

if TYPE_CHECKING:
    from review.services.sources.imap import Folder

HEADER_BYTES = 65_536
LONGEST_NAME = 120


def current() -> Mailbox | None:
    return Mailbox.objects.select_related("source").first()


def count_mails(mailbox: Mailbox, password: str) -> int:
    """Tests the settings, and gives the number of mails that they cover. Raises a Problem that names the cause."""
    from review.services.sources import imap

    with imap.opened(mailbox, password) as folder:
        return len(folder.uids(0, mailbox.since))


@transaction.atomic
def save(mailbox: Mailbox, password: str, user: User) -> None:
    """There is one mailbox, which this replaces. The next check looks at the whole folder."""
    source, _ = Source.objects.select_for_update().get_or_create(kind=SourceKind.MAILBOX)
    mailbox.pk = Mailbox.objects.values_list("pk", flat=True).first()
    mailbox.source = source
    mailbox.save()
    Source.objects.filter(pk=source.pk).update(progress={}, failure_code="", failure=None)
    _start_over(source.pk)
    audit.record(user, "mailbox_saved", mailbox, after=f"{mailbox} · {mailbox.folder}")
    passwords.save(mailbox, password)


@transaction.atomic
def pause(mailbox: Mailbox, user: User, is_paused: bool) -> None:
    Mailbox.objects.filter(pk=mailbox.pk).update(is_paused=is_paused)
    _start_over(mailbox.source_id)
    audit.record(user, "mailbox_saved", mailbox, field="paused", after=is_paused)


@transaction.atomic
def remove(mailbox: Mailbox, user: User) -> None:
    """The hashes of its mails stay, so that connecting it again takes none twice."""
    audit.record(user, "mailbox_removed", mailbox, before=str(mailbox))
    Source.objects.filter(pk=mailbox.source_id).delete()
    transaction.on_commit(passwords.forget)


def check_now(mailbox: Mailbox) -> None:
    check_job.enqueue(mailbox.source_id)


def _start_over(source_id: int) -> None:
    """A check that is under way stops at its next mail."""
    Source.objects.filter(pk=source_id).update(lease="", lease_until=None, due_at=timezone.now())


def wake() -> None:
    if Mailbox.objects.filter(is_paused=False).exists():
        checks.wake_if_due(SourceKind.MAILBOX, check_job)


def check(source_id: int) -> None:
    if Mailbox.objects.filter(source=source_id, is_paused=False).exists():
        checks.run(source_id, _take_new_mail, settings.RESERVO.mailbox_seconds)


check_job = jobs.Job(check)


def _take_new_mail(turn: checks.Turn) -> None:
    from review.services.sources import imap

    mailbox = Mailbox.objects.filter(source=turn.source).first()
    if mailbox is None:
        raise checks.Superseded
    password = passwords.saved_for(mailbox)
    if password is None:
        raise Problem("no_password", N_("The password is missing, as it is after a restore. Enter it again."))
    with imap.opened(mailbox, password) as folder:
        _take_from(folder, mailbox.since, turn)


def _take_from(folder: "Folder", since: date | None, turn: checks.Turn) -> None:
    progress = turn.source.progress
    last = progress["uid"] if progress.get("validity") == folder.validity else 0
    withheld = set()
    for uid in folder.uids(last, since):
        # One byte over the limit is enough to refuse it.
        content = folder.fetch(uid, limits().file_mb * MB + 1)
        if content is None:
            withheld.add(uid)
        else:
            _take(content)
        # A withheld mail holds up no other, and is asked for again at the next check.
        if not withheld:
            last = uid
        turn.save_progress({"validity": folder.validity, "uid": last})
    if withheld:  # Someone may have moved it away in the meantime.
        withheld &= set(folder.uids(last, since))
    if withheld:
        raise Problem("withheld", N_("The server does not hand out the mail with UID %(uid)s."), uid=min(withheld))


def _take(content: bytes) -> None:
    digest = files.digest_of(content)
    if not Arrival.objects.filter(digest=digest).exists():
        received = intake.receive(content, _name(content), intake.Options())
        checks.record_arrival(SourceKind.MAILBOX, received, digest)


def _name(content: bytes) -> str:
    """For a mail that is itself the document, or that cannot be opened."""
    subject = ""
    with suppress(ValueError, LookupError, AttributeError, TypeError):
        headers = email.parser.BytesHeaderParser(policy=email.policy.default).parsebytes(content[:HEADER_BYTES])
        subject = str(headers["Subject"] or "")
    subject = " ".join(subject.replace("/", "-").replace("\\", "-").split())
    return f"{subject[:LONGEST_NAME] or 'mail'}.eml"
