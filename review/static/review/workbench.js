// The review screen's buttons and keys.
import { act as actWith } from "./acting.js";
import { currentEntry, focus, issuesHere, offersHere, step, tab, toDoubt } from "./focus.js";
import "./presence.js";
import { form, isEditable, keyOf, keystrokes, texts } from "./sheet.js";
import { hold } from "./typeahead.js";
import { listen, pages, view } from "./viewer.js";

const STUTTER = 500;
const PAGE_SHARE = 0.85;
const VIEW_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit", ".": "turn" };
const VIEW_CODES = { Equal: "in", Minus: "out", Digit0: "fit", Period: "turn" };
const DIRECTIONS = { ArrowDown: 1, ArrowUp: -1, PageDown: 1, PageUp: -1 };

const act = (action, extra) => actWith(action, pressAgain, extra);

function actOnEntry(actionFor) {
  if (isEditable() && currentEntry()) act(actionFor(keyOf(currentEntry())));
}

function openWaiver() {
  const box = [...issuesHere(), form].map((issue) => issue.querySelector(".waive")).find(Boolean);
  if (!box) return;
  box.open = true;
  focus(box.querySelector("input"));
}

function closeWaiver(box) {
  box.open = false;
  focus(currentEntry() ?? box.querySelector("summary"));
}

function unfold() {
  const folds = [...form.querySelectorAll(".fold")];
  const opens = !folds.every((fold) => fold.open);
  for (const fold of folds) fold.open = opens;
  if (opens) folds[0].scrollIntoView();
}

// With Alt, by the key's place on the keyboard: on a Mac, Alt changes the character.
const WITH_ALT = {
  ArrowDown: () => toDoubt(1),
  ArrowUp: () => toDoubt(-1),
  KeyA: () => actOnEntry((key) => `use:${key}:`),
  KeyZ: () => actOnEntry((key) => `restore:${key}`),
  KeyW: openWaiver,
  KeyL: () => focus((currentEntry()?.closest("table") ?? form).querySelector(".spare .entry")),
  KeyK: () => currentEntry()?.closest("tr")?.querySelector(".tool")?.click(),
  KeyX: () => focus(form.querySelector("#annex :is(.primary, input)")),
  KeyH: unfold,
};

// Each of these returns what a key does with the focus on `target`, or nothing if the browser is to handle it.

function withAlt(event) {
  // A letter is taken as printed on the key where the system says which it is, as on French and German keyboards.
  const code = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
  const number = code.match(/^Digit([1-9])$/)?.[1];
  const button = number ? offersHere()[number - 1] : form.querySelector(`[data-key="${code}"]`);
  if (button) return () => button.click();
  return WITH_ALT[code] ?? view[VIEW_KEYS[event.key] ?? VIEW_CODES[code]];
}

function onEnter({ shiftKey, ctrlKey, metaKey }, target) {
  if (shiftKey) return null;
  if ((ctrlKey || metaKey) && !target.closest("[popover], #annex")) return isEditable() ? () => act("approve") : null;
  if (target.dataset.enter) return () => act(target.dataset.enter);
  if (!target.matches(".entry")) return null;
  if (!isEditable()) return () => step(target, 1);
  const own = issuesHere().find((issue) => issue.dataset.for === keyOf(target)) ?? target.closest(".unconfirmed");
  return () => act(own?.querySelector("[data-settles]")?.value ?? "save");
}

function plain({ key }, target) {
  const direction = DIRECTIONS[key];
  if (key.startsWith("Page")) return () => pages.scrollBy({ top: direction * pages.clientHeight * PAGE_SHARE });
  if (direction && target.matches(".entry:not([list]), .offer") && !movesCaret(target, direction)) {
    return () => step(target, direction);
  }
  if (/^[1-9]$/.test(key) && target.matches(".offer")) return () => offersHere()[key - 1]?.click();
  // Focus is nearly always in an input, and no value starts with a question mark.
  if (key === "?" && target.matches(".entry") && (target.readOnly || !target.selectionStart)) {
    return () => document.getElementById("keys").showModal();
  }
  if (key === "Escape" && target.closest(".waive[open]")) return () => closeWaiver(target.closest(".waive"));
  return window.reservo.isTyping({ target }) ? null : view[VIEW_KEYS[key]];
}

function handlerOf(event, target) {
  if (event.key === "Enter") return onEnter(event, target);
  if (event.ctrlKey || event.metaKey) return null;
  return event.altKey ? withAlt(event) : plain(event, target);
}

function movesCaret(input, direction) {
  if (input.localName !== "textarea") return false;
  const beyond = direction > 0 ? input.value.slice(input.selectionEnd) : input.value.slice(0, input.selectionStart);
  return beyond.includes("\n");
}

// For a key that was typed ahead.
function pressAgain(event) {
  if (event.key === "Tab") tab(document.activeElement, event.shiftKey ? -1 : 1);
  else handlerOf(event, document.activeElement)?.();
}

// One Enter too many on the last document would accept a value on this one, which nobody can have read yet.
const arrivedAt = Number(sessionStorage.enteredAt ?? -Infinity);
function isStutter() {
  sessionStorage.enteredAt = Date.now();
  return !keystrokes && Math.abs(Date.now() - arrivedAt) < STUTTER;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key || document.querySelector("dialog[open]")) return;
  // A key that is held down must not accept or approve what comes next, unseen.
  const isHeldDown = event.repeat && (event.key === "Enter" || (event.altKey && !event.key.startsWith("Arrow")));
  if (isHeldDown || (event.key === "Enter" && isStutter())) {
    event.preventDefault();
    return;
  }
  const handle = hold(event) ? null : handlerOf(event, event.target);
  if (!handle) return;
  event.preventDefault();
  handle();
});

// The second half of a double click would land on whatever the first has put there: the next row, or the next document.
form.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[name=action]")) event.preventDefault();
});

form.addEventListener("submit", (event) => {
  if (event.submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  act(event.submitter?.value ?? "save");
});

form.addEventListener("change", ({ target }) => {
  if (target.name === "annex" && target.files.length) act("attach");
});

function onToggle({ target }) {
  if (target.matches(":popover-open")) {
    target.querySelector("textarea, select, input, button").focus();
  } else if (target.matches(".waive[open]")) {
    focus(target.querySelector("input"));
  } else if (target.matches(".waive")) {
    // A reason that is out of sight must not waive anything.
    target.querySelector("input").value = "";
  }
}
form.addEventListener("toggle", onToggle, true);

listen(isEditable, async (pointed, appends) => {
  if (!currentEntry()) {
    if (await pointed) window.reservo.toast(texts.noField);
    return;
  }
  const extra = pointed.then((words) => words && { pointed: JSON.stringify(words), ...(appends && { append: "1" }) });
  act(`pick:${keyOf(currentEntry())}`, extra);
});
