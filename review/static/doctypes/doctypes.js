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

  // A role fits one kind. The example's page brings its form later, so this listens on the document.
  function offerRoles() {
    const kind = document.getElementById("id_kind")?.value;
    const select = document.getElementById("id_role");
    if (!select) return;
    for (const option of select.querySelectorAll("[data-kind]")) {
      option.hidden = option.disabled = option.dataset.kind !== kind;
      if (option.hidden && option.selected) select.value = "";
    }
    select.closest(".field").hidden = !select.querySelector("[data-kind]:not([hidden])");
  }
  document.addEventListener("change", (event) => event.target.id === "id_kind" && offerRoles());
  document.addEventListener("htmx:afterSwap", offerRoles);
  offerRoles();

  const files = document.querySelector(".drop input");
  if (files) {
    const zone = files.closest(".drop");
    const status = zone.querySelector("[data-busy]");
    const chosen = () => "sends" in files.dataset && files.files.length && files.form.requestSubmit();
    files.addEventListener("change", chosen);
    files.form.addEventListener("submit", () => (status.textContent = files.files.length ? status.dataset.busy : ""));
    document.addEventListener("dragover", (event) => {
      event.preventDefault();
      zone.classList.add("over");
    });
    document.addEventListener("dragleave", () => zone.classList.remove("over"));
    document.addEventListener("drop", (event) => {
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      zone.classList.remove("over");
      const all = new DataTransfer();
      for (const file of [...files.files, ...event.dataTransfer.files]) all.items.add(file);
      files.files = all.files;
      chosen();
    });
  }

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
