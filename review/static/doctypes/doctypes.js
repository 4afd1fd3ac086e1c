// The editors: inputs that only some kinds have, inserting into a check, and a warning about unsaved edits.
(() => {
  function follow(select, update) {
    if (!select) return;
    select.addEventListener("change", () => update(select.value));
    update(select.value);
  }

  follow(document.getElementById("id_kind"), (kind) => {
    for (const input of document.querySelectorAll("[data-kinds]")) {
      input.closest(".field").hidden = !input.dataset.kinds.split(" ").includes(kind);
    }
  });
  follow(document.getElementById("id_copy"), (copied) => {
    document.getElementById("first-field").hidden = Boolean(copied);
  });

  const check = document.getElementById("id_check");
  check?.addEventListener("input", () => {
    // The live result replaces the one from the last save.
    document.getElementById("id_check_error")?.remove();
    check.removeAttribute("aria-invalid");
  });
  document.addEventListener("click", (event) => {
    const text = event.target.dataset?.inserts;
    if (!text) return;
    check.setRangeText(text, check.selectionStart, check.selectionEnd, "end");
    check.focus();
    check.dispatchEvent(new Event("input", { bubbles: true }));
  });

  const form = document.querySelector("form[data-guarded]");
  // A refused edit is still only in the form.
  let unsaved = Boolean(form?.querySelector("[role=alert], [aria-invalid=true]"));
  form?.addEventListener("input", () => (unsaved = true));
  form?.addEventListener("submit", () => (unsaved = false));
  window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
})();
