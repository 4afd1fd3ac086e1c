// The queue and the document list: filters that apply as you type, live counts, selection and keys.
(() => {
  document.querySelector("form[data-continue]")?.submit();
  if (!document.getElementById("listing")) return;

  const BUSY_SECONDS = 3, IDLE_SECONDS = 20;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const boxes = () => all("#listing [name=id]");
  const bulk = () => document.getElementById("bulk");
  const filters = document.getElementById("filters");
  let latest = 0, loadedAt = Date.now(), pointedAt = 0, typing, lastBox;

  // Rows must not move under someone who is choosing among them.
  const inUse = () => boxes().some((box) => box.checked) || Date.now() - pointedAt < 2000;
  document.addEventListener("pointermove", ({ target }) => target.closest?.("#listing tbody") && (pointedAt = Date.now()));

  async function load(address, { quietly = false } = {}) {
    const mine = quietly ? latest : ++latest;
    loadedAt = Date.now();
    const response = await fetch(address).catch(() => null);
    const text = response?.ok && !response.redirected && (await response.text());
    while (reservo.isPressed()) await new Promise((resolve) => setTimeout(resolve, 50));
    if (mine !== latest || (quietly && (!text || inUse() || address !== location.href))) return;
    if (!text) return reservo.isLeaving() || location.assign(address);
    const fresh = new DOMParser().parseFromString(text, "text/html");
    const uploading = document.querySelector("dialog[open], [data-status=sending]");
    // The first documents bring the filters, which are no live part.
    if (!filters && fresh.getElementById("filters") && !uploading) return reservo.isLeaving() || location.reload();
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
    return bulk().elements.everything.checked ? Number(bulk().dataset.total) : boxes().filter((box) => box.checked).length;
  }

  function showSelection() {
    if (!bulk()) return;
    const ticked = boxes().filter((box) => box.checked).length, whole = ticked === boxes().length;
    if (!whole) bulk().elements.everything.checked = false;
    Object.assign(document.getElementById("pick-page"), { checked: whole, indeterminate: ticked > 0 && !whole });
    bulk().classList.toggle("armed", ticked > 0);
    bulk().querySelector("[data-count]").textContent = bulk().dataset.selected.replace("{count}", selected());
  }

  function tick(chosen, checked) {
    for (const box of chosen) box.checked = checked;
    showSelection();
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    if (target.id === "pick-page") tick(boxes(), target.checked);
    else if (target.matches("#bulk [name=everything]")) tick(target.checked ? boxes() : [], true);
    else if (target.matches("#listing [name=id]")) {
      const ends = [boxes().indexOf(shiftKey && lastBox?.isConnected ? lastBox : target), boxes().indexOf(target)];
      tick(boxes().slice(Math.min(...ends), Math.max(...ends) + 1), target.checked);
      lastBox = target;
    } else if (target.matches("#bulk button")) {
      const rejects = target.value === "reject";
      bulk().elements.reason.required = rejects;
      if (rejects) target.dataset.confirm = bulk().dataset.ask.replace("{count}", selected());
    } else if (target.matches("[data-unfold]")) target.setAttribute("aria-expanded", filters.classList.toggle("unfolded"));
    else if (target.matches("#listing td.pick")) target.querySelector("input").click();
    else if (!target.closest("a") && !String(getSelection())) target.closest("#listing tbody tr")?.querySelector("[data-open]").click();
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

  document.addEventListener("keydown", (event) => {
    // Some layouts need AltGr or Option for the brackets.
    const modified = event.metaKey || (event.altKey ? !"[]".includes(event.key) : event.ctrlKey);
    if (modified || document.querySelector("dialog[open]")) return;
    let act;
    if (!reservo.isTyping(event)) {
      const arrow = currentRow() && { ArrowDown: "j", ArrowUp: "k" }[event.key];
      const control = all("[data-key]").find((element) => element.dataset.key === event.key);
      act = KEYS[arrow || event.key] || (control && (() => control.click()));
    } else if (event.key === "Escape") act = () => event.target.blur();
    else if (event.key === "ArrowDown" && event.target.name === "q") act = () => move(1);
    else if (event.key === "Enter" && event.target.name === "reason") act = () => bulk().querySelector("[value=reject]").click();
    if (act) {
      event.preventDefault();
      act();
    }
  });
})();
