"""What the form's buttons do. Whichever is pressed, what was typed is saved first."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.contrib import messages
from django.db import transaction
from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext
from pydantic import TypeAdapter, ValidationError

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, ensure
from reservo_site.core.messages import N_
from review.extraction.corrections.pick import Pointed, pick
from review.extraction.doctypes.kinds import Kind
from review.extraction.errors import Error
from review.models import Document, Status
from review.models.documents import BUSY, OPEN
from review.queries.selection import is_id
from review.services import gate
from review.services.pipeline import files
from review.services.reviewing import annexes, by_hand, claims, decisions, deletion, editing, queue, tabs
from review.services.reviewing.claims import Refused
from review.services.tuning import doctypes
from review.views.document.draft import Draft, Key
from review.views.document.wording import READY_WAIVERS, TYPE_IS_RIGHT

POINTED = TypeAdapter(Pointed)
REASON = "reason."
# The page sends these by itself.
BACKGROUND = frozenset({"check", "draft"})
# The form is left after these, and text that could not be saved would go with it.
NEEDS_ALL_SAVED = frozenset({"approve", "skip", "rerun", "change_type", "attach", "detach"})


def reasons_in(form: QueryDict) -> dict[str, str]:
    """The reasons typed for waivers. Each is under the keys of its errors, joined by hyphens."""
    return {name.removeprefix(REASON): str(form[name]) for name in form if name.startswith(REASON) and form[name]}


@dataclass
class Submission:
    """`document` is as this request found or last changed it, and `seen` the stamp that the person acted on."""

    request: UserRequest
    document: Document
    draft: Draft
    seen: int
    sender: tabs.Sender | None = None
    argument: str = ""
    # Where to go on to. Without one, the person stays with the form.
    destination: str = field(default="", init=False)
    # A queued document that is attached only once the person has agreed to its leaving the queue.
    question: Document | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.stamp_at_start = self.document.stamp

    def perform(self, action: str) -> None:
        """Raises a Problem, and leaves in the draft what was not saved."""
        name, _, self.argument = action.partition(":")
        if name in TYPING:
            # With an old stamp, the button was meant for other values. Saving then refuses the request.
            if self.document.stamp == self.seen:
                TYPING[name](self)
            self.save()
        elif name in DECIDING:
            if self.draft.changes and name != "delete":
                self.save()
            if self.draft.changes and name in NEEDS_ALL_SAVED:
                raise Refused("unreadable_value", N_("A value cannot be read. Correct it first."))
            DECIDING[name](self)
        elif name == "check":
            self.renew_claim()
        else:
            raise _unknown()

    @transaction.atomic
    def renew_claim(self) -> None:
        """Takes or renews the claim. Raises a Problem if someone else holds the document, or has changed it."""
        if claims.lock(self.document.pk, self.request.user, self.seen).is_editable:
            claims.claim(self.document.pk, self.request.user)

    def save(self) -> None:
        """One field that cannot be read does not hold up the others."""
        if not (self.draft.changes and self.document.sheet.result):
            self.renew_claim()
            return
        typed = self.draft.typed(self.document.sheet)
        _edits, causes = editing.read(self.document, typed)
        unreadable = {name for name, _row, _column in causes}
        readable = {name: text for name, text in typed.items() if name not in unreadable}
        self._write(editing.enter, readable)
        self.draft.changes = {name: self.draft.changes[name] for name in unreadable}

    @transaction.atomic
    def _write(self, service: Callable[..., Document], *arguments: object) -> None:
        """Calls a service that changes the sheet, and notes that this tab made the change."""
        document = service(self.document.pk, self.request.user, *arguments, seen=self.seen)
        if self.sender:
            tabs.note_save(document, self.sender, self.seen)
        self.document, self.seen = document, document.stamp

    def _key(self) -> Key:
        """The input, row or table that the button names."""
        key = self.draft.key_of(self.argument.partition(":")[0])
        if not self.draft.target(key):
            raise _unknown()
        return key

    def use(self) -> None:
        """`use:field:text`. Without text, the field is absent."""
        key = self._key()
        if key.row and not key.column:
            raise _unknown()
        self.draft.put(key, self.argument.partition(":")[2])

    def confirm(self) -> None:
        self.draft.confirm(self._key())

    def restore(self) -> None:
        self.draft.restore(self._key())

    def remove_row(self) -> None:
        key = self._key()
        if not key.row:
            raise _unknown()
        self.draft.remove_row(key)

    def pick(self) -> None:
        key, form = self._key(), self.request.POST
        target = self.draft.target(key)
        try:
            pointed = POINTED.validate_json(form.get("pointed", ""))
        except ValidationError:
            raise _unknown() from None
        if not target or target.columns:
            raise _unknown()
        text, place = pick(target, pointed, files.stored_source(self.document))
        before = self.draft.text(key).strip()
        text = _with_picked(before, text, target.kind, appends="append" in form, is_double_click=pointed.cell)
        self.draft.put(key, text)
        self.draft.places[key] = place

    def waive(self) -> None:
        """The errors named by the button, and every other for which a reason was typed."""
        reasons: dict[str, str] = {}
        for keys, text in reasons_in(self.request.POST).items():
            reasons |= dict.fromkeys(keys.split("-"), text)
        for error in self.document.sheet.open_errors:
            reason = reasons.get(error.key, "")
            if reason.strip() or error.key in self.argument.split("-"):
                self._write(editing.waive, error.key, reason)

    def confirm_type(self) -> None:
        self._write(editing.waive, Error.of("unsure_type").key, TYPE_IS_RIGHT)

    def let_pass(self) -> None:
        """Waives an error with its set reason. If what was just typed has changed the error, it stays open."""
        for error in self.document.sheet.open_errors:
            if error.key == self.argument and error.code in READY_WAIVERS:
                self._write(editing.waive, error.key, READY_WAIVERS[error.code].reason)

    def withdraw(self) -> None:
        self._write(editing.withdraw_waiver, self.argument)

    def approve(self) -> None:
        self.waive()
        gate.approve(self.document.pk, self.request.user, self.seen)
        self._go_on(gettext("Approved %(name)s."))

    def reject(self) -> None:
        decisions.reject(self.document.pk, self.request.user, self.request.POST.get("reject_reason", ""), self.seen)
        self._go_on(gettext("Rejected %(name)s."))

    def skip(self) -> None:
        decisions.skip(self.document.pk, self.request.user, self.request.POST.get("note", ""))
        self._go_on(gettext("Skipped %(name)s."))

    def rerun(self) -> None:
        decisions.rerun(self.document.pk, self.request.user)
        self._reload()

    def change_type(self) -> None:
        chosen = doctypes.live_version(self.request.POST.get("type", "")).document_type
        decisions.rerun(self.document.pk, self.request.user, chosen)
        self._reload()

    def reopen(self) -> None:
        decisions.reopen(self.document.pk, self.request.user, self.seen)
        self._reload()

    def type_in(self) -> None:
        version = doctypes.live_version(self.request.POST.get("typed_as", ""))
        by_hand.start(self.document.pk, self.request.user, version)
        self._reload()

    def attach(self) -> None:
        """A button's document, or else the chosen files, or else the document whose number was typed."""
        uploads, typed = self.request.FILES.getlist("annex"), self.request.POST.get("annex_number", "").strip()
        if self.argument:
            annexes.attach_document(self.document.pk, self.request.user, _number(self.argument))
        elif uploads or not typed:
            named = [(upload.read(), upload.name or "") for upload in uploads]
            annexes.attach_upload(self.document.pk, self.request.user, named)
        else:
            undecided = Document.objects.filter(status__in=[*OPEN, *BUSY, Status.FAILED]).exclude(pk=self.document.pk)
            self.question = undecided.filter(pk=_number(typed)).first()
            if self.question:
                return
            annexes.attach_document(self.document.pk, self.request.user, _number(typed))
        self._reload()

    def detach(self) -> None:
        annexes.detach(self.document.pk, self.request.user, _number(self.argument))
        self._reload()

    def delete(self) -> None:
        ensure(self.request.user, Ability.ADMINISTER)
        deletion.delete(self.document.pk, self.request.user)
        messages.success(self.request, gettext("Deleted %(name)s.") % {"name": self.document.name})
        self.destination = reverse("documents")

    def _reload(self) -> None:
        self.destination = self.request.get_full_path()

    def _go_on(self, done: str) -> None:
        """To the next document under the queue's filters, which the address carries."""
        messages.success(self.request, done % {"name": self.document.name})
        params = self.request.GET.dict() | {"after": str(self.document.pk)}
        if following := queue.next_for(self.request.user, params):
            self.destination = reverse("document", args=[following]) + queue.carried(params)
        else:
            messages.info(self.request, queue.why_none(self.request.user, params).render(gettext))
            self.destination = reverse("queue") + queue.carried(params)


def _number(text: str) -> int:
    digits = text.strip().lstrip("#")
    if not is_id(digits):
        raise Refused("no_number", N_("Give the number of a document."))
    return int(digits)


def _with_picked(before: str, picked: str, kind: Kind, *, appends: bool, is_double_click: bool) -> str:
    """An input's text after words were picked on the page. A list gains a line, and any other text is replaced."""
    if not before or kind not in {Kind.TEXT, Kind.TEXT_LIST}:
        return picked
    if appends:
        return f"{before} {picked}"
    if kind is Kind.TEXT:
        return picked
    lines = before.splitlines()
    if is_double_click and lines[-1] in picked:  # Its first click has just added one of the words.
        lines.pop()
    return "\n".join([*lines, picked])


def _unknown() -> Refused:
    return Refused("unknown_action", N_("That does not fit this document any more. Look at it again."))


Action = Callable[[Submission], None]
# These change the draft before it is saved.
TYPING: dict[str, Action] = {
    "draft": lambda submission: None,
    "use": Submission.use,
    "confirm": Submission.confirm,
    "restore": Submission.restore,
    "remove_row": Submission.remove_row,
    "pick": Submission.pick,
}
DECIDING: dict[str, Action] = {
    "save": Submission.waive,
    "waive": Submission.waive,
    "confirm_type": Submission.confirm_type,
    "pass": Submission.let_pass,
    "withdraw": Submission.withdraw,
    "approve": Submission.approve,
    "reject": Submission.reject,
    "skip": Submission.skip,
    "rerun": Submission.rerun,
    "change_type": Submission.change_type,
    "type_in": Submission.type_in,
    "reopen": Submission.reopen,
    "attach": Submission.attach,
    "detach": Submission.detach,
    "delete": Submission.delete,
}
