// The keyboard and the selection on the list of findings. A key acts on the ticked rows, or else on the current one.
(() => {
  const find = (selector) => document.querySelector(`#triage ${selector}`);
  const rows = () => [...document.querySelectorAll("#triage tbody tr")];
  const boxes = () => [...document.querySelectorAll("#triage [name=ids]")];
  const ticked = () => boxes().filter((box) => box.checked);
  const waiting = [];
  let position = 0;
  let busy = false;
  let typedAhead = "";
  let borrowed = null; // The box that "d" ticked by itself, to clear again if the dismissal is called off.

  function go(to, focus = true) {
    const all = rows();
    position = Math.max(0, Math.min(to, all.length - 1));
    all.forEach((row, index) => row.classList.toggle("current", index === position));
    if (!focus) return;
    all[position]?.focus({ preventScroll: true });
    all[position]?.scrollIntoView({ block: "nearest" });
  }

  function tick(some, on) {
    for (const box of some) box.checked = on;
    const page = find("[data-tick-page]");
    if (!page) return;
    const count = ticked().length;
    page.checked = count === boxes().length;
    page.indeterminate = count > 0 && !page.checked;
    const everything = find("[name=all_up_to]");
    if (everything && !page.checked) everything.checked = false;
    const status = find("[data-selected]");
    status.textContent = count && !everything?.checked ? status.dataset.selected.replace("#", count) : "";
    find("form").dataset.confirm = everything?.checked ? everything.dataset.question : "";
  }

  function choose() {
    borrowed = ticked().length ? null : boxes()[position];
    if (borrowed) tick([borrowed], true);
  }

  function callOff() {
    if (borrowed) tick([borrowed], false);
    borrowed = null;
  }

  function decide(decision) {
    const button = find(`[name=decision][value=${decision}]`);
    if (!button) return;
    choose();
    button.click();
  }

  const keys = {
    j: () => go(position + 1),
    k: () => go(position - 1),
    x: () => boxes().length && tick([boxes()[position]], !boxes()[position].checked),
    "*": () => tick(boxes(), ticked().length < boxes().length),
    o: () => rows()[position]?.querySelector(".message").click(),
    a: () => decide("accepted"),
    u: () => decide("open"),
    d: () => {
      const reason = find("[name=reason]");
      const ahead = typedAhead;
      typedAhead = "";
      if (!reason) return;
      choose();
      reason.focus();
      if (ahead) reason.value = ahead;
      else reason.select();
    },
    "/": () => document.querySelector("[name=text]")?.focus(),
  };

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target.matches("[name=reason]")) {
      callOff();
      go(position);
    }
    if (waiting.includes("d") && event.key.length === 1) {
      // The reason is being typed ahead of the page, and its letters are not commands.
      event.preventDefault();
      typedAhead += event.key;
      return;
    }
    const elsewhere = reservo.isTyping(event) || document.querySelector("dialog[open]");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    // A key that is held down may move, but must not decide findings that nobody has read.
    if (event.repeat && !"jk".includes(event.key)) return;
    if (busy) waiting.push(event.key);
    else keys[event.key]();
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-tick-page], [name=all_up_to]")) tick(boxes(), target.checked);
    else if (target.matches("[name=ids]")) tick([], false);
  });
  document.addEventListener("focusin", ({ target }) => {
    const index = rows().indexOf(target.closest("tr"));
    if (index >= 0) go(index, false);
  });

  let next = [];
  document.addEventListener("htmx:beforeRequest", () => {
    busy = true;
    go(position);
    const decided = ticked().map((box) => box.value);
    next = boxes().slice(position).map((box) => box.value).filter((id) => !decided.includes(id));
  });
  document.addEventListener("htmx:afterSettle", () => {
    const index = boxes().findIndex((box) => box.value === next[0]);
    go(index < 0 ? position : index);
    busy = false;
    borrowed = null;
    while (waiting.length && !busy) keys[waiting.shift()]();
  });
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.successful) return;
    // Whatever is still being typed must land in the reason, not act on findings.
    if (waiting.includes("d") || detail.requestConfig.parameters.decision === "dismissed") find("[name=reason]").focus();
    else callOff();
    busy = false;
    waiting.length = 0;
    typedAhead = "";
  });
  go(0, false);
})();
