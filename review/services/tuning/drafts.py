"""Edits collect in a type's draft until it is published. Each write says what its author saw, so none is lost."""

from dataclasses import dataclass
from functools import cached_property

from django.db import IntegrityError, transaction

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes import diff, merge
from review.extraction.doctypes.merge import Json, Part
from review.extraction.doctypes.schema import DocType
from review.models import DocumentType, Draft, TypeVersion
from review.services.tuning import doctypes, examples

MAX_NOTE = 500


class Stale(Problem):
    """Someone else has changed what this write would replace. Nothing was written."""


@dataclass(frozen=True)
class Working:
    """A type as its admins see it: the draft if there is one, or else the live version."""

    name: str
    live: TypeVersion | None
    draft: Draft | None

    @property
    def doc_type(self) -> DocType:
        shown = self.draft or self.live
        assert shown
        return shown.doc_type

    @property
    def stamp(self) -> str:
        return merge.digest([self.live and self.live.pk, self.draft and self.draft.definition])

    @property
    def is_behind(self) -> bool:
        """A version was published after the draft was started, and publishing the draft would undo it."""
        return bool(self.draft and self.live and self.draft.base_id != self.live.pk)

    @cached_property
    def changes(self) -> list[diff.Change]:
        return diff.changes(self.live.doc_type if self.live else None, self.doc_type)


def find(name: str) -> Working | None:
    document_type = DocumentType.objects.select_related("live").filter(name=name).first()
    live = document_type.live if document_type else None
    draft = Draft.objects.select_related("edited_by").filter(name=name).first()
    return Working(name, live, draft) if live or draft else None


def everything() -> list[Working]:
    live = {version.doc_type.name: version for version in doctypes.live_versions()}
    drafts = {draft.name: draft for draft in Draft.objects.order_by("pk")}
    return [Working(name, live.get(name), drafts.get(name)) for name in dict.fromkeys([*live, *drafts])]


def lock(name: str, seen: str | None = None) -> Working:
    """Locks the type and its draft for this transaction. Raises Stale if its stamp is no longer `seen`."""
    list(DocumentType.objects.select_for_update().filter(name=name))
    list(Draft.objects.select_for_update().filter(name=name))
    if not (working := find(name)):
        raise Stale("gone", N_("This document type no longer exists."))
    if seen is not None and seen != working.stamp:
        raise Stale("stale", N_("This document type has changed since you opened the page. Look at it again."))
    return working


@transaction.atomic
def create(doc_type: DocType, user: User) -> None:
    taken = Problem("taken", N_("There is already a document type %(name)s."), name=doc_type.name)
    if find(doc_type.name):
        raise taken
    try:
        with transaction.atomic():
            Draft.objects.create(name=doc_type.name, definition=doctypes.definition_of(doc_type), edited_by=user)
    except IntegrityError:
        raise taken from None


@transaction.atomic
def change(name: str, user: User, part: Part, value: Json | None, seen: str) -> None:
    """None removes the part. `seen` is the part's stamp, so edits to other parts do not stand in the way."""
    working = lock(name)
    if part.stamp(working.doc_type) != seen:
        raise Stale("stale_part", N_("Someone changed this while you were editing it, so nothing was saved."))
    store(working, part.replaced(working.doc_type, value), user)
    if part.section == "fields" and part.name and value and value["name"] != part.name:
        examples.copy_marks(name, part.name, value["name"])


@transaction.atomic
def move(name: str, user: User, part: Part, step: int) -> None:
    working = lock(name)
    store(working, part.moved(working.doc_type, step), user)


@transaction.atomic
def replace(doc_type: DocType, user: User, seen: str) -> None:
    """The whole draft, as by an import."""
    working = lock(doc_type.name, seen)
    store(working, doc_type, user, rebased=True)


@transaction.atomic
def catch_up(name: str, user: User, seen: str) -> list[str]:
    """Brings the live version's changes into the draft. Returns the places that both changed: the draft's stand."""
    working = lock(name, seen)
    if not (working.draft and working.live and working.is_behind):
        return []
    if working.draft.base:
        doc_type, clashes = merge.merged(working.draft.base.doc_type, working.doc_type, working.live.doc_type)
    else:
        doc_type, clashes = working.doc_type, [change.name or name for change in working.changes]
    store(working, doc_type, user, rebased=True)
    return clashes


@transaction.atomic
def discard(name: str, user: User, seen: str) -> None:
    """A type that was never published goes with its draft, and so do its examples."""
    working = lock(name, seen)
    if draft := working.draft:
        audit.record(user, "draft_discarded", draft, before=draft.doc_type.to_json())
        draft.delete()
    if not working.live:
        examples.remove_all(name, user)


@transaction.atomic
def publish(name: str, user: User, note: str, seen: str) -> TypeVersion:
    working = lock(name, seen)
    if not working.draft:
        raise Problem("no_draft", N_("There is no draft to publish."))
    if not working.doc_type.fields:
        raise Problem("no_fields", N_("A type needs a field."))
    if working.is_behind:
        raise Stale("behind", N_("A newer version is live. Bring its changes into the draft first."))
    version = doctypes.publish(working.doc_type, user, _required(note))
    working.draft.delete()
    return version


@transaction.atomic
def roll_back(name: str, number: int, user: User, note: str, seen: str) -> TypeVersion:
    """Publishes the earlier definition as the next version, so the history only grows. A draft stays."""
    working, earlier = lock(name, seen), doctypes.numbered(name, number)
    if working.live and working.live.definition == earlier.definition:
        raise Problem("already_live", N_("The live version is already the same as this one."))
    return doctypes.publish(earlier.doc_type, user, _required(note))


def require_unused(doc_type: DocType, field: str) -> None:
    """Before a field is removed or renamed."""
    using = [rule.name for rule in doc_type.rules if field in {rule.field, *doc_type.expression(rule.check).operands}]
    if using:
        raise Problem("used", N_("These rules use the field. Change them first: %(rules)s."), rules=", ".join(using))


def _required(note: str) -> str:
    note = note.strip()
    if not 0 < len(note) <= MAX_NOTE:
        raise Problem("note", N_("Say what changes and why, in up to %(limit)s characters."), limit=MAX_NOTE)
    return note


def store(working: Working, doc_type: DocType, user: User, *, rebased: bool = False) -> None:
    """Saves the type as the draft, or deletes the draft if it equals the live version."""
    definition = doctypes.definition_of(doc_type)
    if working.live and definition == doctypes.definition_of(working.live.doc_type):
        Draft.objects.filter(name=working.name).delete()
        return
    draft = working.draft or Draft(name=working.name, base=working.live)
    if rebased:
        draft.base = working.live
    draft.definition, draft.edited_by, draft.edited_at = definition, user, clock.now()
    draft.save()
