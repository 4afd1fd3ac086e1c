// The form: what has been typed in it, what a request needs to say of that, and how an answer is shown.
import { Idiomorph } from "./vendor/idiomorph.esm.js";

export const form = document.getElementById("sheet");
export const texts = document.getElementById("texts").dataset;
export const isEditable = () => "editable" in form.dataset;
export const keyOf = (entry) => entry.name.slice("f.".length);

// How many inputs the form has had, and for each entry with an unsaved input, the number of its last.
export let keystrokes = 0;
const typedAt = new Map();
// The entry in which a value may be half typed. Tidying 5 into 5,00 would spoil the 53 that is on its way.
let typingIn = null;

form.addEventListener("input", ({ target }) => {
  keystrokes++;
  if (!target.matches(".entry")) return;
  typedAt.set(target, keystrokes);
  typingIn = target;
});

export const isTypingIn = (entry) => entry === typingIn;
export const hasUnsaved = () => typedAt.size > 0 || "unsaved" in form.dataset;
const isUntidy = (entry) => entry.value !== entry.dataset.was;

// The next save tidies the value that was being typed.
export function finishTyping() {
  if (typingIn && isUntidy(typingIn)) typedAt.set(typingIn, keystrokes);
  typingIn = null;
}

// The server has taken what was typed up to this keystroke.
export function markSent(keystroke) {
  for (const [entry, at] of typedAt) {
    if (at <= keystroke) typedAt.delete(entry);
  }
}

// Puts an entry's saved text into `saved`, which has a text for each field, and for a table one by row and column.
function addSavedText(saved, entry) {
  const [field, row, column] = keyOf(entry).split(".");
  if (row === undefined) {
    saved[field] = entry.dataset.was;
  } else if (!entry.closest("tr.new")) {
    saved[field] ??= Object.create(null);
    saved[field][row] ??= {};
    saved[field][row][column] = entry.dataset.was;
  }
}

function savedTexts(entries) {
  const saved = Object.assign(Object.create(null), JSON.parse(form.dataset.removed));
  for (const entry of entries) addSavedText(saved, entry);
  return JSON.stringify(saved);
}

export const allSavedTexts = () => savedTexts(form.querySelectorAll(".entry"));

// What has changed: the entries that were touched, with the rest of their rows, and the rows that are not saved yet.
// `about` is the key of an input or row that the action concerns.
export function changes(about) {
  const touched = [...form.querySelectorAll(".entry")].filter((entry) => typedAt.has(entry) || isUntidy(entry));
  const concerned = document.getElementById(`slot.${about.split(".", 2).join(".")}`);
  const rows = new Set(form.querySelectorAll("tr.new"));
  for (const element of [...touched, concerned]) {
    if (element?.closest("tr")) rows.add(element.closest("tr"));
  }
  const entries = new Set([...touched, ...[...rows].flatMap((row) => [...row.querySelectorAll(".entry")])]);
  const rowNames = [...rows].map((row) => row.querySelector("[name^='rows.']"));
  const others = form.querySelectorAll("[name]:not(button, .entry, [type=file], [name=was], tr [type=hidden])");

  const data = new URLSearchParams();
  for (const control of [...others, ...rowNames, ...entries]) {
    if (control && (control.checked || !control.matches("[type=checkbox], [type=radio]"))) {
      data.append(control.name, control.value);
    }
  }
  data.set("was", savedTexts(entries));
  // The server leaves out the parts that the page has. One that was typed in no longer is what the server sent.
  const typedIn = new Set(touched.map((entry) => entry.closest("[data-part]")));
  const parts = [...form.querySelectorAll("[data-part]")].filter((part) => !typedIn.has(part));
  data.set("parts", parts.map((part) => part.dataset.part).join(" "));
  return data;
}

// Makes the form match the server's new one, for a request that was sent at this keystroke. What stays is not
// replaced, so focus, selection and scrolling hold.
export function show(fresh, keystroke) {
  renameRows(JSON.parse(fresh.dataset.renamed));
  const unchanged = withStandIns(fresh);
  const focused = document.activeElement;
  const selectedText = focused.matches(".entry") && isAllSelected(focused) ? focused.value : null;

  function beforeNodeMorphed(old, coming) {
    if (old.nodeType !== Node.ELEMENT_NODE) return true;
    if (unchanged.has(coming) || old.hasAttribute("data-keep")) return false;
    if (old.hasAttribute("data-own")) return old.name !== coming.name;
    const isNewer = old === typingIn || typedAt.get(old) > keystroke;
    if (isNewer && !coming.hasAttribute("readonly")) coming.value = old.value;
    // Folds are the person's to open and close, unless one has come to hold something that they must see.
    if (coming.hasAttribute("data-unfolds") && !old.hasAttribute("data-unfolds")) old.open = true;
    return true;
  }

  fresh.setAttribute("aria-busy", "true");
  Idiomorph.morph(form, fresh, { callbacks: { beforeNodeMorphed, beforeAttributeUpdated: (name) => name !== "open" } });
  if (selectedText !== null && focused.value !== selectedText) focused.select();
  for (const entry of typedAt.keys()) {
    if (!entry.isConnected) typedAt.delete(entry);
  }
  form.dispatchEvent(new Event("shown"));
}

// Someone else's row may have taken the key of one that is being typed in. The inputs follow their own row, or the
// half-typed text would land in the other person's.
function renameRows(renamed) {
  const rowOf = (key) => document.getElementById(`slot.${key}`);
  const moves = Object.entries(renamed).map(([from, to]) => ({ row: rowOf(from), from, to }));
  for (const { to } of moves) {
    if (!(to in renamed)) rowOf(to)?.remove();
  }
  for (const { row, from, to } of moves) {
    for (const element of row ? [row, ...row.querySelectorAll("[id]")] : []) element.id = element.id.replace(from, to);
  }
}

const isAllSelected = (entry) => entry.selectionEnd - entry.selectionStart === entry.value.length;

// Replaces each placeholder with an empty copy of the part that it stands for, and returns those copies.
function withStandIns(fresh) {
  const parts = new Map([...form.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
  const standIns = new Set();
  for (const placeholder of fresh.querySelectorAll("template[data-same]")) {
    const standIn = parts.get(placeholder.dataset.same).cloneNode(false);
    placeholder.replaceWith(standIn);
    standIns.add(standIn);
  }
  return standIns;
}
