// Sends the form, one request at a time, and keeps the claim while someone works.
import { morph } from "./morph.js";

export const form = document.getElementById("sheet");
const CHECK_AFTER = 200, SAVE_AFTER = 2500, CLAIM_EVERY = 30_000, POLL_EVERY = 700, AHEAD_AFTER = 600;
const BACKGROUND = new Set(["check", "draft"]);
const texts = document.getElementById("toasts").dataset;
// The form has a control named "action", which hides that property.
const address = () => form.getAttribute("action");

let line = Promise.resolve();
let waiting = 0, refusals = 0, overtakings = 0, checkTimer, saveTimer;
let dirty = false, leaving = false, active = true, typingIn = null;
// The request under way, if it carries edits.
let carrying = null;

export let keystrokes = 0;

const hasUnsaved = () => dirty || Boolean(carrying) || "unsaved" in form.dataset;
const say = (text) => document.getElementById("saved")?.replaceChildren(text);

function contents(action, extra = {}) {
  const data = new FormData(form);
  if (action !== "attach") data.delete("annex");
  for (const [name, value] of Object.entries({ action, ...token(), ...extra })) data.set(name, value);
  return action === "attach" ? data : new URLSearchParams(data);
}

// Resolves to whether it was done. What the person asked for before a refusal is dropped: they have not seen why.
// `extra` may be a promise, which keeps its turn. Without a result, the edits are only saved.
export function send(action, extra = {}) {
  const before = { refusals, overtakings, keystrokes };
  // Once the form is read-only, another answer would take away the list of edits that came too late.
  const isWanted = (action) =>
    BACKGROUND.has(action) ? overtakings === before.overtakings && "editable" in form.dataset : refusals === before.refusals;
  const take = (action, more) => {
    if (leaving || !isWanted(action)) return false;
    // A value is tidied when it is finished. Under someone who has typed on, 53 would become 53,00 before its last digit.
    if (!BACKGROUND.has(action) && keystrokes === before.keystrokes) typingIn = null;
    return exchange(action, more);
  };
  clearTimeout(checkTimer);
  if (action !== "check") clearTimeout(saveTimer);
  waiting++;
  form.setAttribute("aria-busy", "true");
  line = line
    .then(() => extra)
    .then(async (more) => {
      if (more) return take(action, more);
      await take("draft");
      return false;
    })
    .finally(() => form.setAttribute("aria-busy", String(--waiting > 0)));
  return line;
}

async function exchange(action, extra) {
  if (action === "draft" && !hasUnsaved()) return true;
  const body = contents(action, extra), changing = hasUnsaved() || !["check", "save"].includes(action);
  if (action !== "check" && changing) say(form.dataset.saving);
  carrying = hasUnsaved() ? action : null;
  dirty = false;
  let response, html;
  try {
    response = await fetch(address(), { method: "POST", body, headers: { "HX-Request": "true" } });
    html = await response.text();
  } catch {
    return failed(texts.offline);
  } finally {
    carrying = null;
  }
  const destination = response.headers.get("HX-Redirect");
  // Going to the login page would lose the edits. They can be saved after logging in from another tab.
  if (destination?.startsWith("/accounts/login/") || response.status === 403) return failed(texts.forbidden);
  if (destination) return go(destination);
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("sheet");
  if (!fresh) return failed(texts.failed);
  if (!response.ok) refusals++;
  if (response.status === 409) overtakings++;
  show(fresh, body);
  if (response.status === 409 && !BACKGROUND.has(action) && "editable" in form.dataset) window.reservo.toast(form.dataset.notDone);
  if (hasUnsaved() || (changing && response.ok)) say(hasUnsaved() ? form.dataset.notSaved : form.dataset.saved);
  else say("");
  return response.ok;
}

function show(fresh, sent) {
  const typedSince = (input) => sent.has(input.name) && input.value !== sent.get(input.name).replaceAll("\r\n", "\n");
  fresh.setAttribute("aria-busy", "true");
  morph(form, fresh, (input) => input.matches(".entry") && (input === typingIn || typedSince(input)));
  form.dispatchEvent(new Event("shown"));
  watch();
}

function failed(text) {
  dirty = true;
  refusals++;
  say(form.dataset.notSaved);
  window.reservo.toast(text, "error");
  return false;
}

function go(destination) {
  leaving = true;
  if (new URL(destination, location).pathname === location.pathname) location.reload();
  else location.assign(destination);
  return false;
}

// From the cookie, since logging in again in another tab makes the form's own worthless.
function token() {
  return { csrfmiddlewaretoken: document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? form.elements.csrfmiddlewaretoken.value };
}

// The first page of the document that is likely to come next, so that it is there when that one opens.
async function fetchAhead() {
  const { image } = await fetch(form.dataset.upcoming).then((response) => response.json()).catch(() => ({}));
  if (image) Object.assign(new Image(), { fetchPriority: "low", src: image });
}

async function claim() {
  if (!form.dataset.claim || leaving || waiting || !(active || "held" in form.dataset)) return;
  active = false;
  const stamp = form.elements.stamp.value;
  const state = await fetch(form.dataset.claim, { method: "POST", body: new URLSearchParams(token()) }).then((r) => r.json()).catch(() => null);
  if (!state || waiting || stamp !== form.elements.stamp.value) return;
  if (String(state.stamp) !== stamp || state.held !== "held" in form.dataset) send("check");
}

let polling = false;
async function watch() {
  if (!form.dataset.status || polling) return;
  polling = true;
  for (let pause = 150; ; pause = Math.min(pause * 1.5, POLL_EVERY * (document.hidden ? 10 : 1))) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const state = await fetch(form.dataset.status).then((r) => (r.status === 404 ? {} : r.json())).catch(() => null);
    if (state?.busy) document.getElementById("status").textContent = state.status;
    // Edits that came too late are shown only here, so the page stays until the person leaves it.
    else if (state) return hasUnsaved() || go(location.href);
  }
}

form.addEventListener("input", ({ target }) => {
  keystrokes++;
  if (!target.matches(".entry")) return;
  dirty = true;
  typingIn = target;
  clearTimeout(checkTimer);
  clearTimeout(saveTimer);
  checkTimer = setTimeout(() => send("check"), CHECK_AFTER);
  // An emptied input is usually about to be filled, so it is saved only when it is left.
  if (target.value) saveTimer = setTimeout(() => send("draft"), SAVE_AFTER);
});
form.addEventListener("focusout", ({ target, relatedTarget }) => {
  if (target !== typingIn) return;
  typingIn = null;
  // A button saves by itself, and must not move away under the pointer before it is released.
  if (relatedTarget?.matches("#sheet button[name=action]:hover")) return;
  dirty = true;
  send("draft");
});
for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, () => (active = true), { passive: true });

addEventListener("online", () => hasUnsaved() && send("draft"));

// A beacon carries 64 kB at most, and its answer is never seen. A save that gets there first must hold the same edits.
function canSaveOnLeaving() {
  const hasNoRival = !waiting || (waiting === 1 && (carrying === "check" || (carrying === "draft" && !dirty)));
  const isRefused = form.matches("[data-held], [data-overtaken], :has(.issue[data-open]:not([id]))");
  return hasNoRival && !isRefused && String(contents("draft")).length < 60_000;
}
addEventListener("beforeunload", (event) => {
  if (!leaving && form.dataset.claim && hasUnsaved() && !canSaveOnLeaving()) event.preventDefault();
});
addEventListener("pagehide", () => {
  if (leaving || !form.dataset.claim) return;
  if (hasUnsaved()) navigator.sendBeacon(address(), contents("draft", { leaving: "1" }));
  else navigator.sendBeacon(form.dataset.claim, new URLSearchParams({ ...token(), leaving: "1" }));
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

claim();
setInterval(claim, CLAIM_EVERY);
if (form.dataset.upcoming) setTimeout(fetchAhead, AHEAD_AFTER);
watch();
