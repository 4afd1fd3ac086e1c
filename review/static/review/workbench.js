// The review screen's buttons and keys.
import { currentEntry, focus, issuesHere, keyOf, onwardFrom, step, toError } from "./focus.js";
import { form, keystrokes, send } from "./saving.js";
import { listen, pages, view } from "./viewer.js";

const isEditable = () => "editable" in form.dataset;
const SETTLING = /^(use|confirm|confirm_type|waive|save|approve)\b/;

async function act(action, extra) {
  const entry = currentEntry(), from = document.activeElement;
  const row = entry?.closest("tbody > tr")?.sectionRowIndex, table = entry?.closest("tbody");
  const typedBefore = keystrokes, done = await send(action, extra);
  const refusal = document.getElementById("refusal");
  if (refusal && form.querySelector(":popover-open")) return window.reservo.toast(refusal.textContent, "error");
  // Someone who has moved on meanwhile is left where they are, and so is someone who has typed on.
  if (document.activeElement !== document.body && (document.activeElement !== from || keystrokes !== typedBefore)) return;
  if (action === "approve" ? refusal : done && SETTLING.test(action)) onwardFrom(entry);
  else if (entry?.isConnected && (done || !from.isConnected)) focus(entry);
  else if (!from.isConnected) focus([...(table?.rows ?? [])].slice(row).map((r) => r.querySelector(".entry")).find(Boolean) ?? form.querySelector(".entry"));
}

function waive() {
  const box = [...issuesHere(), form].map((issue) => issue.querySelector(".waive")).find(Boolean);
  if (!box) return;
  box.open = true;
  focus(box.querySelector("input"));
}

function unfold() {
  const folds = [...form.querySelectorAll(".fold")], open = !folds.every((fold) => fold.open);
  for (const fold of folds) fold.open = open;
  if (open) folds[0].scrollIntoView();
}

const onEntry = (action) => () => isEditable() && currentEntry() && act(action(keyOf(currentEntry())));
const takeOffer = (number) => issuesHere().flatMap((issue) => [...issue.querySelectorAll(".offer")])[number - 1];

// With Alt, by the key's place on the keyboard: on a Mac, Alt changes the character.
const WITH_ALT = {
  ArrowDown: () => toError(1),
  ArrowUp: () => toError(-1),
  KeyA: onEntry((key) => `use:${key}:`),
  KeyZ: onEntry((key) => `restore:${key}`),
  KeyW: waive,
  KeyL: () => focus((currentEntry()?.closest("table") ?? form).querySelector(".spare .entry")),
  KeyK: () => currentEntry()?.closest("tr")?.querySelector(".tool")?.click(),
  KeyX: () => focus(form.querySelector("#annex :is(.primary, input)")),
  KeyH: unfold,
};
const VIEW_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit", ".": "turn" };
const VIEW_CODES = { Equal: "in", Minus: "out", Digit0: "fit", Period: "turn" };

function withAlt(event) {
  // A letter is taken as printed on the key where the system says which it is, as on French and German keyboards.
  const code = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
  const button = form.querySelector(`[data-key="${code}"]`) ?? takeOffer(code.match(/^Digit([1-9])$/)?.[1]);
  return button ? () => button.click() : (WITH_ALT[code] ?? view[VIEW_KEYS[event.key] ?? VIEW_CODES[code]]);
}

function onEnter({ target, shiftKey, ctrlKey, metaKey }) {
  if (shiftKey) return null;
  const inBox = target.closest("[popover], #annex");
  if ((ctrlKey || metaKey) && !inBox) return isEditable() && (() => act("approve"));
  if (target.dataset.enter) return () => act(target.dataset.enter);
  if (!target.matches(".entry")) return null;
  if (!isEditable()) return () => step(target, 1);
  const settles = issuesHere().find((issue) => issue.dataset.for === keyOf(target))?.querySelector("[data-settles]");
  return () => act(settles?.value ?? "save");
}

function plain(event) {
  const { key, target } = event, typing = window.reservo.isTyping(event);
  const direction = { ArrowDown: 1, ArrowUp: -1, PageDown: 1, PageUp: -1 }[key];
  if (key.startsWith("Page")) return () => pages.scrollBy({ top: direction * pages.clientHeight * 0.85 });
  if (direction && target.matches(".entry:not([list]), .offer") && !movesCaret(target, direction)) return () => step(target, direction);
  if (/^[1-9]$/.test(key) && target.matches(".offer")) return () => takeOffer(key)?.click();
  // Focus is nearly always in an input, and no value starts with a question mark.
  if (key === "?" && target.matches(".entry") && (target.readOnly || !target.selectionStart)) return () => document.getElementById("keys").showModal();
  if (key === "Escape" && target.closest(".waive[open]")) return () => closeWaiver(target.closest(".waive"));
  return !typing && view[VIEW_KEYS[key]];
}

function movesCaret(input, direction) {
  if (input.localName !== "textarea") return false;
  return (direction > 0 ? input.value.slice(input.selectionEnd) : input.value.slice(0, input.selectionStart)).includes("\n");
}

function closeWaiver(box) {
  box.open = false;
  focus(currentEntry() ?? box.querySelector("summary"));
}

// One Enter too many on the last document would accept a value on this one, which nobody can have read yet.
const STUTTER = 500, arrivedAt = Number(sessionStorage.enteredAt ?? -Infinity);
function isStutter() {
  sessionStorage.enteredAt = Date.now();
  return !keystrokes && Math.abs(Date.now() - arrivedAt) < STUTTER;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key || document.querySelector("dialog[open]")) return;
  // A key that is held down must not accept or approve what comes next, unseen.
  if (event.repeat && (event.key === "Enter" || (event.altKey && !event.key.startsWith("Arrow")))) return event.preventDefault();
  if (event.key === "Enter" && isStutter()) return event.preventDefault();
  const combined = event.ctrlKey || event.metaKey;
  const handle = event.key === "Enter" ? onEnter(event) : !combined && (event.altKey ? withAlt(event) : plain(event));
  if (!handle) return;
  event.preventDefault();
  handle();
});

// The second half of a double click would land on whatever the first has put there: the next row, or the next document.
form.addEventListener("click", (event) => event.detail > 1 && event.target.closest("[name=action]") && event.preventDefault());
form.addEventListener("submit", (event) => {
  if (event.submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  act(event.submitter?.value ?? "save");
});
form.addEventListener("change", ({ target }) => target.name === "annex" && target.files.length && act("attach"));
form.addEventListener("toggle", ({ target }) => {
  if (target.matches(":popover-open")) target.querySelector("textarea, select, input, button").focus();
  else if (target.matches(".waive[open]")) focus(target.querySelector("input"));
  // A reason that is out of sight must not waive anything.
  else if (target.matches(".waive")) target.querySelector("input").value = "";
}, true);

listen(isEditable, (pointed, append) => {
  if (!currentEntry()) return pointed.then((words) => words && window.reservo.toast(form.dataset.noField));
  act(`pick:${keyOf(currentEntry())}`, pointed.then((words) => words && { pointed: JSON.stringify(words), ...(append && { append: "1" }) }));
});
