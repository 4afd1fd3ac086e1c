// Where the person is in the form, where they go next, and the thread from there to the evidence.
import { form } from "./saving.js";
import { highlight, pages, showAll } from "./viewer.js";

const body = () => document.getElementById("body");
const all = (selector, within = form) => [...within.querySelectorAll(selector)];
export const keyOf = (entry) => entry.name.slice("f.".length);
const entryFor = (key) => document.getElementById(`f.${key}`) ?? document.getElementById(`slot.${key}`)?.querySelector(".entry");

// The input last worked in, which a click on the page fills, and the element whose evidence is shown.
let entry = null, shown = null, textAtFocus = "";
export const currentEntry = () => (entry?.isConnected ? entry : null);

// The open errors of the focused input, then those of its row and table.
export function issuesHere() {
  const focused = document.activeElement;
  if (!focused.matches(".entry")) return [focused.closest(".issue[data-open]")].filter(Boolean);
  const own = all(".issue[data-open]").filter((issue) => `${keyOf(focused)}.`.startsWith(`${issue.dataset.for}.`));
  return own.sort((one, other) => other.dataset.for.length - one.dataset.for.length);
}

export function focus(element) {
  if (!element) return;
  element.focus({ preventScroll: true });
  if (element.matches(".entry")) element.select();
  textAtFocus = element.value;
  element.closest(".slot, .issue, #annex")?.scrollIntoView({ block: "nearest" });
  element.scrollIntoView({ block: "nearest" });
}

// Where an error is settled: among its choices, on its own button, or in its input.
function targetOf(issue) {
  const choices = all(".offer", issue), input = issue.dataset.for && entryFor(issue.dataset.for);
  if (choices.length > 1) return choices[0];
  if (issue.dataset.for && !document.getElementById(`f.${issue.dataset.for}`)) {
    return issue.querySelector("[data-settles], summary") ?? input;
  }
  return input || issue.querySelector("button, summary");
}

function targets() {
  const annex = form.querySelector("section#annex")?.querySelector(".primary, input");
  return [...new Set([annex, ...all(".issue[data-open]").map(targetOf)].filter(Boolean))];
}

// To the error after or before this place, wrapping around. Without errors, to the button that approves.
export function toError(step = 1, from = document.activeElement) {
  const found = step > 0 ? targets() : targets().reverse();
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const next = found.find((target) => from?.isConnected && from.compareDocumentPosition(target) & side) ?? found[0];
  focus(next ?? document.getElementById("approve"));
}

// After an action on this input: stay if it was changed and is still in error.
export function onwardFrom(input) {
  const still = input?.isConnected && input.value !== textAtFocus && all(".issue[data-open]").find((issue) => issue.dataset.for === keyOf(input));
  if (still) focus(targetOf(still));
  else toError(1, input);
}

// Up or down: within its column in a table, and otherwise through inputs and offered values.
export function step(from, direction) {
  const cell = from.closest("td");
  const reachable = (other) => {
    if (!other.matches("td > .entry")) return true;
    return other.parentNode.cellIndex === (cell?.closest("table") === other.closest("table") ? cell.cellIndex : 0);
  };
  const stops = all(".entry, .offer").filter((other) => other === from || reachable(other));
  focus(stops[stops.indexOf(from) + direction]);
}

function thread() {
  const path = document.querySelector("#thread path"), mark = pages.querySelector(".current");
  path.removeAttribute("d");
  if (!mark || !shown?.isConnected) return;
  const from = mark.getBoundingClientRect(), to = (shown.closest(".offer, .slot, tr") ?? shown).getBoundingClientRect();
  const frame = pages.getBoundingClientRect(), list = body().getBoundingClientRect(), own = shown.getBoundingClientRect();
  const y0 = from.top + from.height / 2, y1 = own.top + own.height / 2;
  const visible = y0 > frame.top && y0 < frame.bottom && from.right > frame.left && from.right < frame.right;
  if (!visible || y1 < list.top || y1 > list.bottom || list.left < frame.right - 1) return;
  const bend = Math.max(from.right + 4, frame.right - 44), middle = (bend + list.left) / 2;
  // It runs under the line, so that it never strikes out the words beside the value.
  const y = from.bottom + 2;
  path.setAttribute("d", `M${from.right} ${y}H${bend}C${middle} ${y} ${middle} ${y1} ${list.left} ${y1}H${to.left}`);
}

function redraw() {
  showAll(all(".entry, .offer"));
  if (!shown?.isConnected) shown = currentEntry();
  highlight(shown, false);
  thread();
}

form.addEventListener("focusin", ({ target }) => {
  const issue = target.closest(".issue");
  if (!target.matches(".entry") && !issue) return;
  textAtFocus = target.value;
  entry = issue ? entryFor(issue.dataset.for) : target;
  shown = target.matches(".offer") && target.dataset.marks !== "[]" ? target : entry;
  highlight(shown, true);
  thread();
});
form.addEventListener("shown", redraw);
pages.addEventListener("reshaped", redraw);
addEventListener("resize", redraw);
addEventListener("scroll", thread, { capture: true, passive: true });
form.addEventListener("toggle", thread, true);

redraw();
if (targets().length) toError(1, null);
else focus("editable" in form.dataset ? form.querySelector(".entry") : null);
