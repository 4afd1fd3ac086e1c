"""Two reviewers, an admin, the worker and the clock act in any order on one document.

No saved edit may vanish unannounced, and the document is never approved against one. The model knows a value by its
target: a field, or a row's item and a column. A renamed field or column ends in `_b`, and is still the same target.
"""

from contextlib import suppress
from itertools import count

from django.db import transaction
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from review.extraction.corrections.carry import NOT_KEPT
from review.extraction.doctypes.schema import DocType
from review.models import Document
from review.queries import records
from review.services.pipeline import processing
from review.services.reviewing import decisions
from review.services.reviewing.claims import Refused
from review.services.tuning import doctypes
from tests.support.documents import add, fresh
from tests.support.screen import Screen

TEXT = """Damage report
Cause: Fire
Claimed: 300.00 EUR

Item           Serial      Room        Cost
Sofa           AB-1        Lounge      200.00
Lamp           CD-2        Hall        100.00
"""
CHANGES = ["add a choice", "drop a choice", "rename amount", "drop amount", "add room", "rename cost", "drop cost"]
EXAMPLES = 12
people = st.sampled_from([0, 1])


def doc_type(changes):
    def column(name, kind, label):
        return {"name": name + "_b" * (f"rename {name}" in changes), "kind": kind, "labels": [label]}

    choices = ["Fire", "Flood"] + ["Storm"] * ("drop a choice" not in changes) + ["Hail"] * ("add a choice" in changes)
    columns = [column("item", "text", "Item"), column("serial", "text", "Serial")]
    columns += [column("room", "text", "Room")] * ("add room" in changes)
    columns += [column("cost", "money", "Cost")] * ("drop cost" not in changes)
    fields = [column("cause", "choice", "Cause") | {"choices": choices}]
    fields += [column("amount", "money", "Claimed")] * ("drop amount" not in changes)
    return DocType.from_json(
        {"name": "damage", "fields": [*fields, {"name": "items", "kind": "table", "columns": columns}]}
    )


def by_target(values):
    found = {name.removesuffix("_b"): value for name, value in values.items() if name != "items"}
    for row in values["items"] or ():
        found |= {(row["item"], name.removesuffix("_b")): cell for name, cell in row.items()}
    return found


def inputs(screen):
    """The key of each target's input."""
    found = {}
    for key in (name.removeprefix("f.") for name in screen.page.xpath("//*[@class='entry'][not(@readonly)]/@name")):
        row, _, name = key.rpartition(".")
        found[(screen[f"{row}.item"], name.removesuffix("_b")) if row else name.removesuffix("_b")] = key
    return found


class Office(RuleBasedStateMachine):
    def __init__(self, clients, admin, seen):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.clients, self.admin, self.seen, self.changes, self.numbers = clients, admin, seen, set(), count(1)
        doctypes.publish(doc_type(self.changes), None)
        self.document = add(TEXT, doc_type="damage")
        self.reopen()
        self.screens = [Screen(client, self.document) for client in clients]
        # What each person has typed and not saved, what is saved, and what a rerun could not keep.
        self.typed, self.saved, self.lost = [{}, {}], {}, {}

    def teardown(self):
        transaction.set_rollback(True)
        self.undo.__exit__(None, None, None)

    @rule(who=people, data=st.data(), saves=st.booleans())
    def edit(self, who, data, saves):
        screen, keys = self.screens[who], inputs(self.screens[who])
        targets = [t for t in keys if t in {"cause", "amount", ("", "item")} or (t[0] and t[1] == "cost")]
        if not targets:
            return
        target, number = data.draw(st.sampled_from(targets)), next(self.numbers)
        key, value = keys[target], f"{400 + number}.00"
        if target == "cause":
            was = screen.form.inputs[f"f.{key}"].get("data-was")
            value = "Flood" if was == "Storm" else "Storm"
        elif target == ("", "item"):
            value = f"Rug {number}"
            target = (value, "item")
            screen[key.replace(".item", ".serial")] = f"R-{number}"
        screen[key] = self.typed[who][target] = value
        if saves:
            self.press(who, "save")

    @rule(who=people, action=st.sampled_from(["save", "approve", "pass", "remove_row"]))
    def act(self, who, action):
        if action == "remove_row":  # Under another's claim it would wait in the form, which the model leaves out.
            self.let_claims_run_out()
        self.press(who, action)

    def press(self, who, action):
        """Someone who is told of a change reads it and presses again."""
        for _ in range(2):
            screen = self.screens[who]
            button = next((button for button in screen.buttons if button.split(":")[0] == action), None)
            if button is None:
                return
            argument = button.partition(":")[2]
            item = screen[f"{argument}.item"] if action == "remove_row" else None
            passed = [error for error in fresh(self.document).sheet.open_errors if error.key == argument]
            has_left = screen.press(button)
            if has_left or screen.status != 409:
                self.take_saved(who, item, passed)
                if has_left:
                    self.screens[who] = Screen(self.clients[who], self.document)
                return
            self.seen.add("told of a change")
            self.check_still_shown(who)

    def take_saved(self, who, removed_item, passed):
        typed, self.typed[who] = self.typed[who], {}
        if "Choose one of these" in self.screens[who].text():
            self.typed[who]["cause"] = typed.pop("cause")
        self.saved |= typed
        decided = [error.received for error in passed]
        for target, value in list(self.lost.items()):
            if target in typed or any(value in text for text in decided):
                del self.lost[target]
        self.saved = {target: value for target, value in self.saved.items() if target[0] != removed_item}

    def check_still_shown(self, who):
        """What a refused person had typed is still in their form, or is listed for them."""
        screen, keys = self.screens[who], inputs(self.screens[who])
        stored = by_target(fresh(self.document).sheet.result.values)
        for target, value in list(self.typed[who].items()):
            is_in_form = target in keys and screen[keys[target]] == value
            assert is_in_form or value in screen.text("notices") or stored.get(target) == value
            if not is_in_form or stored.get(target) == value:
                del self.typed[who][target]

    @rule(who=people)
    def reload(self, who):
        self.screens[who], self.typed[who] = Screen(self.clients[who], self.document), {}

    @rule()
    def let_claims_run_out(self):
        Document.objects.update(claimed_until=timezone.now())

    @rule(change=st.sampled_from(CHANGES), finishes=st.booleans())
    def publish_and_rerun(self, change, finishes):
        self.changes ^= {change}
        doctypes.publish(doc_type(self.changes), None)
        self.let_claims_run_out()
        with suppress(Refused):
            decisions.rerun(self.document.pk, self.admin)
        if finishes:
            self.work()

    @rule()
    def work(self):
        processing.process(self.document.pk)
        self.edits_stand_or_are_announced()
        self.reopen()

    def reopen(self):
        if fresh(self.document).status == "approved":
            decisions.reopen(self.document.pk, self.admin)

    @invariant()
    def edits_stand_or_are_announced(self):
        document, record = fresh(self.document), records.record_of(self.document.pk)
        values = by_target(record["fields"])
        for target, value in list(self.saved.items()):
            if values.get(target) != value:
                self.lost[target] = self.saved.pop(target)
                self.seen.add("not kept")
        announced = " ".join(error.received or "" for error in document.sheet.open_errors if error.code in NOT_KEPT)
        assert [value for value in self.lost.values() if value not in announced] == []
        if record["status"] == "approved":
            assert not self.lost
            assert document.decided_by or not self.saved
        if self.saved and document.type_version.number > 1:
            self.seen.add("kept through a change")


def test_no_saved_edit_vanishes_unannounced(make_user, admin, client_for, configure):
    configure(spot_check_share=0)
    clients, seen = [client_for(make_user(name)) for name in ("ana", "berta")], set()
    # Shrinking a failure would take many minutes, and a run is short enough to read.
    how = settings(max_examples=EXAMPLES, stateful_step_count=30, phases=[Phase.generate], report_multiple_bugs=False)
    run_state_machine_as_test(lambda: Office(clients, admin, seen), settings=how)
    assert seen == {"told of a change", "kept through a change", "not kept"}
