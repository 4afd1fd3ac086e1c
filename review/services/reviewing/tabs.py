"""The browser tabs that have a document open. A claim lasts until its holder closes the last of them.

A tab also remembers which changes were its own. A page that is reloaded saves its edits as it goes, and that save may
arrive after the new page was drawn. Or a save arrives and its answer is lost. Either way the form then has an old
stamp, though nobody else has changed anything, and that is no conflict.
"""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

from django.db import transaction
from django.utils import timezone

from reservo_site.accounts.models import User
from review.models import Document, Tab
from review.services.reviewing import claims

FORGOTTEN_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class Sender:
    """The tab that sent a request. `turn` numbers its requests, and `opened` is the first turn of this page."""

    user: User
    key: str
    opened: int
    turn: int


class SavedBy(Enum):
    THIS_PAGE = auto()
    EARLIER_PAGE = auto()
    OTHERS = auto()


@transaction.atomic
def keep_open(document_id: int, sender: Sender) -> None:
    tab = _locked_tab(document_id, sender)
    if tab and sender.opened >= tab.opened:
        tab.opened, tab.open_until = sender.opened, claims.expiry()
        tab.save()


@transaction.atomic
def close(document_id: int, sender: Sender) -> None:
    """A page's closing request that arrives after the tab has loaded the document again closes nothing."""
    tab = _locked_tab(document_id, sender)
    if tab and sender.opened >= tab.opened:
        tab.opened, tab.open_until = sender.opened, timezone.now()
        tab.save()
    document = Document.objects.filter(pk=document_id)
    claims.release_unless_open(document, sender.user)
    # Another tab may have crashed without closing. The claim then ends when that tab's would have.
    if last := Tab.objects.filter(document=document_id, user=sender.user).order_by("open_until").last():
        document.filter(claimed_by=sender.user, claimed_until__gt=last.open_until).update(claimed_until=last.open_until)


def note_save(document: Document, sender: Sender, stamp_before: int) -> None:
    """Call this inside the transaction that saved."""
    if tab := _locked_tab(document.pk, sender):
        if tab.saved_to != stamp_before:
            tab.saved_from = stamp_before
        tab.saved_to, tab.saved_turn = document.stamp, sender.turn
        tab.save()


def saved_by(document: Document, sender: Sender, seen: int) -> SavedBy:
    """Who has changed the document since it had the stamp `seen`. A tab's later request counts as another's."""
    own = Tab.objects.filter(document=document, user=sender.user, key=sender.key)
    tab = own.filter(saved_from__lte=seen, saved_to=document.stamp, saved_turn__lt=sender.turn).first()
    if tab is None:
        return SavedBy.OTHERS
    return SavedBy.THIS_PAGE if tab.saved_turn >= sender.opened else SavedBy.EARLIER_PAGE


def _locked_tab(document_id: int, sender: Sender) -> Tab | None:
    """The document's lock stands for its tabs'. There is none once the document has been deleted."""
    if not Document.objects.select_for_update().filter(pk=document_id).values_list("pk"):
        return None
    now = timezone.now()
    tab, is_new = Tab.objects.get_or_create(
        document_id=document_id, user=sender.user, key=sender.key, defaults={"open_until": now}
    )
    if is_new:
        Tab.objects.filter(open_until__lt=now - FORGOTTEN_AFTER).delete()
    return tab
