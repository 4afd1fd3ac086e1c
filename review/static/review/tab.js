// Names this browser tab and numbers its requests, so that the server can tell its own saves from other people's.

// A page hands these on to the next one in its tab. They are not kept meanwhile, since a duplicated tab copies storage.
const handedOn = JSON.parse(sessionStorage.getItem("tab") ?? "{}");
sessionStorage.removeItem("tab");

const key = handedOn.key ?? crypto.getRandomValues(new Uint32Array(3)).reduce((text, n) => text + n.toString(36), "");
const opened = (handedOn.turn ?? 0) + 1;
let turn = opened;

// Whether the last page in this tab was of this document, and sent a save as it went.
export const isSaveOnItsWay = handedOn.saved === location.pathname;

// What every request carries.
export function credentials() {
  // From the cookie, since logging in again in another tab makes the form's own token worthless.
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  return {
    csrfmiddlewaretoken: token ?? document.querySelector("[name=csrfmiddlewaretoken]").value,
    tab: `${key}.${opened}.${turn++}`,
  };
}

export function handOn({ isSaving }) {
  sessionStorage.setItem("tab", JSON.stringify({ key, turn, saved: isSaving ? location.pathname : "" }));
}
