// Keeps the claim while someone works, and the page up to date with what happens to its document elsewhere.
import { State } from "./requests.js";
import { go, queue, send } from "./saving.js";
import { form, hasUnsaved, isEditable } from "./sheet.js";
import { credentials, isSaveOnItsWay } from "./tab.js";

const CLAIM_EVERY = 30_000;
const LOOK_FOR_SAVE_AFTER = [300, 1000, 3000];
const FIRST_POLL_AFTER = 150;
const POLL_EVERY = 700;
const FETCH_AHEAD_AFTER = 600;

let wasUsed = true;
let isPolling = false;

// Resolves to null if no JSON comes.
function json(address, options) {
  return fetch(address, options)
    .then((response) => (response.status === 404 ? {} : response.json()))
    .catch(() => null);
}

async function claim() {
  if (!isEditable() || queue.state === State.LEAVING) return;
  const stamp = form.elements.stamp.value;
  const now = await json(form.dataset.claim, { method: "POST", body: new URLSearchParams(credentials()) });
  // A request of the page's own brings newer news.
  if (!now?.stamp || queue.state === State.SENDING || stamp !== form.elements.stamp.value) return;
  const isShownAsHeld = "held" in form.dataset;
  if (String(now.stamp) !== stamp || now.held !== isShownAsHeld) send("check");
}

// A page that nobody uses lets its claim run out. One that waits for someone else's claim keeps asking.
function renewClaim() {
  if (wasUsed || "held" in form.dataset) claim();
  wasUsed = false;
}

async function followProcessing() {
  if (!form.dataset.status || isPolling) return;
  isPolling = true;
  let pause = FIRST_POLL_AFTER;
  let now = null;
  while (!now || now.busy) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(pause * 1.5, document.hidden ? POLL_EVERY * 10 : POLL_EVERY);
    now = await json(form.dataset.status);
    if (now?.busy) document.getElementById("status").textContent = now.status;
  }
  // Edits that came too late are shown only here, so the page stays until the person leaves it.
  if (!hasUnsaved()) go(location.href);
}

// The first page of the document that is likely to come next, so that it is there when that one opens.
async function fetchAhead() {
  const upcoming = await json(form.dataset.upcoming);
  if (upcoming?.image) Object.assign(new Image(), { fetchPriority: "low", src: upcoming.image });
}

for (const type of ["keydown", "pointerdown", "wheel"]) {
  addEventListener(type, () => (wasUsed = true), { passive: true });
}
form.addEventListener("shown", followProcessing);

claim();
setInterval(renewClaim, CLAIM_EVERY);
for (const delay of isSaveOnItsWay ? LOOK_FOR_SAVE_AFTER : []) setTimeout(claim, delay);
if (form.dataset.upcoming) setTimeout(fetchAhead, FETCH_AHEAD_AFTER);
followProcessing();
