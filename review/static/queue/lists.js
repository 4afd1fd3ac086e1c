// The queue and the document list: filters that apply as you type, live counts, selection and keys.
(() => {
  document.querySelector("form[data-continue]")?.submit();
  if (!document.getElementById("listing")) return;

  const BUSY_SECONDS = 3;
  const IDLE_SECONDS = 20;
  const ARROWS = { ArrowDown: "j", ArrowUp: "k" };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const boxes = () => all("#listing [name=id]");
  const bulk = () => document.getElementById("bulk");
  const filters = document.getElementById("filters");
  // The number of the last load that a person asked for. The answer to an earlier one is dropped.
  let latest = 0;
  let loadedAt = Date.now();
  let pointedAt = 0;
  let typing;
  let lastBox;

  // Rows must not move under someone who is choosing among them.
  const inUse = () => boxes().some((box) => box.checked) || Date.now() - pointedAt < 2000;
  document.addEventListener("pointermove", ({ target }) => {
    if (target.closest?.("#listing tbody")) pointedAt = Date.now();
  });

  async function load(address, { quietly = false } = {}) {
    const mine = quietly ? latest : ++latest;
    loadedAt = Date.now();
    const response = await fetch(address).catch(() => null);
    const text = response?.ok && !response.redirected && (await response.text());
    while (reservo.isPressed()) await new Promise((resolve) => setTimeout(resolve, 50));
    if (mine !== latest) return;
    if (quietly && (!text || inUse() || address !== location.href)) return;
    if (text) show(new DOMParser().parseFromString(text, "text/html"), address);
    else if (!reservo.isLeaving()) location.assign(address);
  }

  function show(fresh, address) {
    const uploading = document.querySelector("dialog[open], [data-status=sending]");
    // The first documents bring the filters, which are no live part.
    if (!filters && fresh.getElementById("filters") && !uploading) {
      if (!reservo.isLeaving()) location.reload();
      return;
    }
    const focused = document.activeElement.id;
    for (const part of all("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    for (const shown of fresh.querySelectorAll(".toast")) reservo.toast(shown.textContent, shown.classList[1]);
    history.replaceState(null, "", address);
  }

  function applyFilters() {
    clearTimeout(typing);
    const given = String(new URLSearchParams([...new FormData(filters)].filter(([, value]) => value)));
    load(location.pathname + (given && `?${given}`));
  }
  filters?.addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(applyFilters, target.matches("select") ? 0 : 250);
  });
  filters?.addEventListener("submit", (event) => {
    event.preventDefault();
    applyFilters();
  });

  setInterval(() => {
    const seconds = document.querySelector("#listing [data-busy]") ? BUSY_SECONDS : IDLE_SECONDS;
    if (Date.now() - loadedAt > seconds * 1000 && !document.hidden && !inUse()) load(location.href, { quietly: true });
  }, 1000);
  document.getElementById("upload-dialog")?.addEventListener("close", () => load(location.href, { quietly: true }));

  function selected() {
    if (bulk().elements.everything.checked) return Number(bulk().dataset.total);
    return boxes().filter((box) => box.checked).length;
  }

  function showSelection() {
    if (!bulk()) return;
    const ticked = boxes().filter((box) => box.checked).length;
    const whole = ticked === boxes().length;
    if (!whole) bulk().elements.everything.checked = false;
    Object.assign(document.getElementById("pick-page"), { checked: whole, indeterminate: ticked > 0 && !whole });
    bulk().classList.toggle("armed", ticked > 0);
    bulk().querySelector("[data-count]").textContent = bulk().dataset.selected.replace("{count}", selected());
  }

  function tick(chosen, checked) {
    for (const box of chosen) box.checked = checked;
    showSelection();
  }

  // With Shift, all boxes from the last one that was clicked follow this one.
  function tickRange(box, shiftKey) {
    const start = shiftKey && lastBox?.isConnected ? lastBox : box;
    const ends = [boxes().indexOf(start), boxes().indexOf(box)];
    tick(boxes().slice(Math.min(...ends), Math.max(...ends) + 1), box.checked);
    lastBox = box;
  }

  // Rejecting needs a reason and a confirmation.
  function prepareToSubmit(button) {
    const rejects = button.value === "reject";
    bulk().elements.reason.required = rejects;
    if (rejects) button.dataset.confirm = bulk().dataset.ask.replace("{count}", selected());
  }

  function openRowOf(target) {
    const isSelectingText = String(getSelection()) !== "";
    if (target.closest("a") || isSelectingText) return;
    target.closest("#listing tbody tr")?.querySelector("[data-open]").click();
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    if (target.id === "pick-page") {
      tick(boxes(), target.checked);
    } else if (target.matches("#bulk [name=everything]")) {
      tick(target.checked ? boxes() : [], true);
    } else if (target.matches("#listing [name=id]")) {
      tickRange(target, shiftKey);
    } else if (target.matches("#bulk button")) {
      prepareToSubmit(target);
    } else if (target.matches("[data-unfold]")) {
      target.setAttribute("aria-expanded", filters.classList.toggle("unfolded"));
    } else if (target.matches("#listing td.pick")) {
      target.querySelector("input").click();
    } else {
      openRowOf(target);
    }
  });
  // The browser restores ticks on the way back to the page.
  addEventListener("pageshow", showSelection);

  const currentRow = () => document.activeElement.closest("#listing tbody tr");

  function move(step) {
    const rows = all("#listing tbody tr");
    rows[currentRow() ? rows.indexOf(currentRow()) + step : 0]?.querySelector("[data-open]").focus();
  }

  const KEYS = {
    j: () => move(1),
    k: () => move(-1),
    x: () => currentRow()?.querySelector("[name=id]")?.click(),
    b: () => bulk()?.querySelector("select").focus(),
    "/": () => filters?.elements.q.select(),
    "[": () => document.querySelector("[rel=prev]")?.click(),
    "]": () => document.querySelector("[rel=next]")?.click(),
    Escape: () => tick(boxes(), false),
  };

  // Each of these two returns what a key does, or null if the browser is to handle it.
  function inList({ key }) {
    const meant = currentRow() && key in ARROWS ? ARROWS[key] : key;
    if (KEYS[meant]) return KEYS[meant];
    const control = all("[data-key]").find((element) => element.dataset.key === key);
    return control ? () => control.click() : null;
  }

  function inInput({ key, target }) {
    if (key === "Escape") return () => target.blur();
    if (key === "ArrowDown" && target.name === "q") return () => move(1);
    if (key === "Enter" && target.name === "reason") return () => bulk().querySelector("[value=reject]").click();
    return null;
  }

  document.addEventListener("keydown", (event) => {
    // Some layouts need AltGr or Option for the brackets.
    const modified = event.metaKey || (event.altKey ? !"[]".includes(event.key) : event.ctrlKey);
    if (modified || document.querySelector("dialog[open]")) return;
    const act = reservo.isTyping(event) ? inInput(event) : inList(event);
    if (act) {
      event.preventDefault();
      act();
    }
  });
})();
