// Where the person is in the form, where they go next, and the thread from there to the evidence.
import { form, isEditable, keyOf } from "./sheet.js";
import { highlight, pages, showAll } from "./viewer.js";

// Beyond this many inputs, a table's evidence is drawn only around the focus and for errors.
const MAX_MARKED = 400;
const THREAD_BEND = 20;

const all = (selector, within = form) => [...within.querySelectorAll(selector)];
const inputFor = (key) => document.getElementById(`f.${key}`);
const entryFor = (key) => inputFor(key) ?? document.getElementById(`slot.${key}`)?.querySelector(".entry");
const isFolded = (element) => element.closest("details:not([open])") !== null;

// The input last worked in, which a click on the page fills, and the element whose evidence is shown.
let entry = null;
let shown = null;
let textAtFocus = "";
export const currentEntry = () => (entry?.isConnected ? entry : null);

// The open errors of the focused input, then those of its row and table.
export function issuesHere() {
  const focused = document.activeElement;
  if (!focused.matches(".entry")) return [focused.closest(".issue[data-open]")].filter(Boolean);
  const own = all(".issue[data-open]").filter((issue) => `${keyOf(focused)}.`.startsWith(`${issue.dataset.for}.`));
  return own.sort((one, other) => other.dataset.for.length - one.dataset.for.length);
}

// The values that a number takes: those of the errors here, or else the field's runners-up.
export function offersHere() {
  const slot = document.activeElement.closest(".slot");
  return [...issuesHere().flatMap((issue) => all(".offer", issue)), ...(slot ? all(".runners-up .offer", slot) : [])];
}

export function focus(element) {
  if (!element) return;
  if (element.closest(".folded")) element.closest(".folded").open = true;
  element.focus({ preventScroll: true });
  if (element.matches(".entry")) element.select?.();
  textAtFocus = element.value;
  element.closest(".slot, .issue, #annex")?.scrollIntoView({ block: "nearest" });
  element.scrollIntoView({ block: "nearest" });
}

// Where an error is settled: among its choices, on its own button, or in its input.
function targetOf(issue) {
  const choices = all(".offer", issue);
  const key = issue.dataset.for;
  if (choices.length > 1) return choices[0];
  if (!key) return issue.querySelector("button, summary");
  return inputFor(key) ?? issue.querySelector("[data-settles], summary") ?? entryFor(key);
}

// What holds up the approval, in the form's order. `more` also selects inputs that only deserve a look.
function targets(more = ":not(*)") {
  const found = all(`section#annex, .issue[data-open], ${more}`).map((element) => {
    if (element.matches("#annex")) return element.querySelector(".primary, input");
    return element.matches(".issue") ? targetOf(element) : element;
  });
  return [...new Set(found.filter(Boolean))];
}

const UNCONFIRMED = ".unconfirmed .entry";

function firstBeyond(found, from, direction) {
  if (!from?.isConnected) return undefined;
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  return found.find((target) => from.compareDocumentPosition(target) & side);
}

// To the error or unconfirmed value after or before the focus, wrapping around.
export function toDoubt(direction) {
  const found = direction > 0 ? targets(UNCONFIRMED) : targets(UNCONFIRMED).reverse();
  focus(firstBeyond(found, document.activeElement, direction) ?? found[0] ?? document.getElementById("approve"));
}

// After an action on this input: stay if it was changed and is still in error, or else go to the next error. Someone
// who is confirming values that hold nothing up goes on to the next of those. The last stop is the button that approves.
export function onwardFrom(input, { isConfirming }) {
  const wasChanged = input?.isConnected && input.value !== textAtFocus;
  const still = wasChanged && all(".issue[data-open]").find((issue) => issue.dataset.for === keyOf(input));
  if (still) {
    focus(targetOf(still));
    return;
  }
  const next = firstBeyond(targets(isConfirming ? UNCONFIRMED : undefined), input, 1);
  focus(next ?? targets()[0] ?? document.getElementById("approve"));
}

// Up or down: within its column in a table, and otherwise through inputs and offered values.
export function step(from, direction) {
  const cell = from.closest("td");
  const table = cell?.closest("table");
  const isStop = (other) => {
    if (isFolded(other) || other.disabled) return false;
    if (other.matches(".unconfirmed .offer")) return false;
    if (!other.matches("td > .entry")) return true;
    return other.parentNode.cellIndex === (table?.contains(other) ? cell.cellIndex : 0);
  };
  focus(neighbour(".entry, .offer", from, direction, isStop));
}

// As the Tab key would, but only to inputs.
export function tab(from, direction) {
  focus(neighbour(".entry", from, direction, (other) => !isFolded(other)));
}

function neighbour(selector, from, direction, isStop) {
  const found = direction > 0 ? all(selector) : all(selector).reverse();
  return found.slice(found.indexOf(from) + 1).find(isStop);
}

// It starts in the margin beside the value, so that it crosses no text on the page.
function drawThread() {
  const path = document.querySelector("#thread path");
  const mark = pages.querySelector(".current");
  path.removeAttribute("d");
  if (!mark || !shown?.isConnected) return;
  const frame = pages.getBoundingClientRect();
  const list = document.getElementById("body").getBoundingClientRect();
  const middle = (element) => element.getBoundingClientRect().top + element.getBoundingClientRect().height / 2;
  const y0 = middle(mark);
  const y1 = middle(shown);
  const isBeside = list.left >= frame.right - 1;
  if (!isBeside || y0 < frame.top || y0 > frame.bottom || y1 < list.top || y1 > list.bottom) return;
  const x0 = Math.min(mark.closest(".leaf").getBoundingClientRect().right, frame.right);
  const x1 = Math.max((shown.closest(".slot, tr") ?? shown).getBoundingClientRect().left, list.left);
  const bend = Math.max(x0, frame.right - THREAD_BEND);
  const between = (bend + x1) / 2;
  path.setAttribute("d", `M${x0} ${y0 - 7}v14m0 -7H${bend}C${between} ${y0} ${between} ${y1} ${x1} ${y1}`);
}

function marked() {
  const found = all(".entry[data-marks], .issue .offer");
  if (found.length <= MAX_MARKED) return found;
  const group = currentEntry()?.closest("tbody");
  const wanted = found.filter((other) => !other.closest("td") || other.dataset.state || group?.contains(other));
  return wanted.slice(0, MAX_MARKED);
}

function redraw() {
  showAll(marked());
  if (!shown?.isConnected) shown = currentEntry();
  highlight(shown, false);
  drawThread();
}

form.addEventListener("focusin", ({ target, relatedTarget }) => {
  const owner = target.closest(".issue, .runners-up");
  // The focus also comes back from the input that holds what is typed ahead, which is no arrival.
  if ((!target.matches(".entry") && !owner) || relatedTarget?.id === "typed-ahead") return;
  textAtFocus = target.value;
  entry = owner ? entryFor(owner.dataset.for) : target;
  shown = target.matches(".offer") && target.dataset.marks !== "[]" ? target : entry;
  highlight(shown, true);
  drawThread();
});
form.addEventListener("shown", redraw);
pages.addEventListener("reshaped", redraw);
addEventListener("resize", redraw);
addEventListener("scroll", drawThread, { capture: true, passive: true });
form.addEventListener("toggle", drawThread, true);

redraw();
focus(targets()[0] ?? (isEditable() ? (form.querySelector(UNCONFIRMED) ?? form.querySelector(".entry")) : null));
