// Sends the form through the request queue: as someone types, when they act, and when they leave the page.
import { RequestQueue, State } from "./requests.js";
import * as sheet from "./sheet.js";
import { form, texts } from "./sheet.js";
import { credentials, handOn } from "./tab.js";

const CHECK_AFTER = 200;
const SAVE_AFTER = 2500;
// A browser sends 64 kB at most for a page that is closing.
const MAX_BEACON = 60_000;
// The document has changed, and the server needs every text that the page shows in order to say how.
const SEND_ALL_TEXTS = 428;
// The page sends these by itself. A check stores nothing.
const BACKGROUND = new Set(["check", "draft"]);

const toasts = document.getElementById("toasts");
// The form has a control named "action", which hides that property.
const address = () => form.getAttribute("action");
const say = (text) => document.getElementById("saved").replaceChildren(text);
let checkTimer;
let saveTimer;
let isReloading = false;

export const queue = new RequestQueue(perform, () => {
  form.setAttribute("aria-busy", String(queue.state === State.SENDING));
});

// Resolves to whether it was done. `extra` may be a promise, which keeps its turn. If that gives nothing, the edits are
// only saved.
export function send(action, extra = {}) {
  clearTimeout(checkTimer);
  if (action !== "check") clearTimeout(saveTimer);
  return queue.add({ action, extra, isBackground: BACKGROUND.has(action), askedAt: sheet.keystrokes });
}

export function go(destination) {
  queue.leave();
  isReloading = new URL(destination, location).pathname === location.pathname;
  if (isReloading) location.reload();
  else location.assign(destination);
  return State.LEAVING;
}

async function perform({ action, extra, isBackground, askedAt }) {
  const more = await extra;
  if (!more) return sheet.hasUnsaved() ? exchange("draft", {}) : State.IDLE;
  // Once the form is read-only, another answer would take away the list of edits that came too late.
  if (isBackground && !sheet.isEditable()) return State.IDLE;
  if (action === "draft" && !sheet.hasUnsaved()) return State.IDLE;
  if (!isBackground && sheet.keystrokes === askedAt) sheet.finishTyping();
  return exchange(action, more);
}

async function exchange(action, extra) {
  const keystroke = sheet.keystrokes;
  const isChanging = action !== "check" && (action !== "save" || sheet.hasUnsaved());
  if (isChanging) say(texts.saving);
  let response;
  let html;
  try {
    response = await post(action, extra);
    if (response.status === SEND_ALL_TEXTS) response = await post(action, { ...extra, known: sheet.allSavedTexts() });
    html = await response.text();
  } catch {
    return unanswered(toasts.dataset.offline);
  }

  const destination = response.headers.get("HX-Redirect");
  // Going to the login page would lose the edits. They can be saved after logging in from another tab.
  if (destination?.startsWith("/accounts/login/") || response.status === 403) {
    return unanswered(toasts.dataset.forbidden);
  }
  if (destination) return go(destination);
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("sheet");
  if (!fresh) return unanswered(toasts.dataset.failed);

  sheet.show(fresh, keystroke);
  if (action !== "check" || !("unsaved" in form.dataset)) sheet.markSent(keystroke);
  if (sheet.hasUnsaved()) say(texts.notSaved);
  else say(isChanging && response.ok ? texts.saved : "");
  if (response.ok && action !== "check") withdrawFailures();
  if (response.status !== 409) return response.ok ? State.IDLE : State.REFUSED;
  if (!BACKGROUND.has(action) && sheet.isEditable()) window.reservo.toast(texts.notDone);
  return State.OVERTAKEN;
}

function contents(action, extra) {
  const data = sheet.changes(action.split(":")[1] ?? "");
  for (const [name, value] of Object.entries({ action, ...credentials(), ...extra })) data.set(name, value);
  return data;
}

function post(action, extra) {
  let body = contents(action, extra);
  if (action === "attach") {
    const pairs = body;
    body = new FormData();
    for (const [name, value] of pairs) body.append(name, value);
    for (const file of form.elements.annex.files) body.append("annex", file);
  }
  return fetch(address(), { method: "POST", body, headers: { "HX-Request": "true" } });
}

function unanswered(text) {
  say(texts.notSaved);
  window.reservo.toast(text, "error");
  return State.UNANSWERED;
}

// "Nothing was saved" is no longer true.
function withdrawFailures() {
  const failures = [toasts.dataset.offline, toasts.dataset.forbidden, toasts.dataset.failed, texts.notDone];
  for (const text of toasts.querySelectorAll(".toast > span")) {
    if (failures.includes(text.textContent)) text.parentNode.remove();
  }
}

form.addEventListener("input", ({ target }) => {
  if (!target.matches(".entry")) return;
  clearTimeout(checkTimer);
  clearTimeout(saveTimer);
  checkTimer = setTimeout(() => send("check"), CHECK_AFTER);
  // An emptied input is usually about to be filled, so it is saved only when it is left.
  if (target.value) saveTimer = setTimeout(() => send("draft"), SAVE_AFTER);
});

form.addEventListener("focusout", ({ target, relatedTarget }) => {
  if (!sheet.isTypingIn(target)) return;
  sheet.finishTyping();
  // A button saves by itself, and must not move away under the pointer before it is released.
  if (relatedTarget?.matches("#sheet button[name=action]:hover")) return;
  send("draft");
});

addEventListener("online", () => {
  if (sheet.hasUnsaved()) send("draft");
});

// Nobody sees the answer to a save that is sent on leaving, so it must be one that cannot be refused.
function canSaveOnLeaving() {
  const isRefused = form.matches("[data-held], [data-overtaken], :has(.issue[data-open]:not([id]))");
  const isReachable = navigator.onLine && queue.state !== State.UNANSWERED;
  return isReachable && !isRefused && String(contents("draft", {})).length < MAX_BEACON;
}

const hasEditsToSave = () => queue.state !== State.LEAVING && sheet.isEditable() && sheet.hasUnsaved();

addEventListener("beforeunload", (event) => {
  if (hasEditsToSave() && !canSaveOnLeaving()) event.preventDefault();
});

addEventListener("pagehide", () => {
  const isSaving = hasEditsToSave() && navigator.sendBeacon(address(), contents("draft", { leaving: "1" }));
  if (!isSaving && !isReloading && form.dataset.claim) {
    navigator.sendBeacon(form.dataset.claim, new URLSearchParams({ ...credentials(), leaving: "1" }));
  }
  handOn({ isSaving });
});

addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
