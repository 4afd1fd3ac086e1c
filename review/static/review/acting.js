// Sends what a person asked for, and then puts the focus where they will want it.
import { currentEntry, focus, onwardFrom } from "./focus.js";
import { send } from "./saving.js";
import { form, keystrokes } from "./sheet.js";
import { beginWait, discard, endWait, replay } from "./typeahead.js";

// After these the focus moves on.
const SETTLING = /^(use|confirm|confirm_type|pass|waive|save|approve)\b/;

// `press(event)` carries out a key that was typed ahead.
export async function act(action, press, extra) {
  const entry = currentEntry();
  const before = {
    entry,
    focused: document.activeElement,
    keystrokes,
    isConfirming: Boolean(entry?.closest(".unconfirmed")),
    table: entry?.closest("table"),
    row: entry?.closest("tr")?.rowIndex,
  };
  const isWaiting = SETTLING.test(action) && beginWait();
  const isDone = await send(action, extra);
  if (isWaiting) endWait();
  const isFocusOurs = showOutcome(action, isDone, before);
  if (!isWaiting) return;
  if (isDone && isFocusOurs) replay({ type: (text) => typeAhead(text, entry), press });
  else discard();
}

// Returns whether it was free to move the focus.
function showOutcome(action, isDone, before) {
  const refusal = document.getElementById("refusal");
  const question = document.getElementById("question");
  const dialog = form.querySelector(":popover-open");
  if (refusal && dialog) {
    window.reservo.toast(refusal.textContent, "error");
    return false;
  }
  if (question) {
    dialog?.hidePopover();
    question.querySelector("a").focus();
    return false;
  }
  // Someone who has moved on meanwhile is left where they are, and so is someone who has typed on.
  const hasMovedOn = document.activeElement !== before.focused || keystrokes !== before.keystrokes;
  if (hasMovedOn && document.activeElement !== document.body) return false;

  const goesOn = action === "approve" ? refusal : isDone && SETTLING.test(action);
  const isFocusLost = !before.focused.isConnected;
  if (goesOn) onwardFrom(before.entry, before);
  else if (before.entry?.isConnected && (isDone || isFocusLost)) focus(before.entry);
  else if (isFocusLost) focus(entryBelow(before) ?? form.querySelector(".entry"));
  return true;
}

// In the row that has taken a deleted one's place.
function entryBelow({ table, row }) {
  const rows = table ? [...table.rows].slice(row) : [];
  return rows.find((other) => other.querySelector(".entry"))?.querySelector(".entry");
}

// Never into the entry that was just left: if the focus is still there, its value was not accepted.
function typeAhead(text, left) {
  if (document.activeElement.matches(".offer")) focus(currentEntry());
  const input = document.activeElement;
  if (input === left || !input.matches("input:not([type]), textarea") || input.readOnly) return false;
  input.setRangeText(text, input.selectionStart, input.selectionEnd, "end");
  input.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}
