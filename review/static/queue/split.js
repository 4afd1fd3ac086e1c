// Shows which document each page will be in, and moves between pages by keyboard.
const form = document.getElementById("split");
const cards = [...form.querySelectorAll(".thumbnails > li")];
const startOf = (card) => card.querySelector('[name="start"]');

function showDocuments() {
  let count = 0;
  let isStarting = true;
  for (const card of cards) {
    const isLeftOut = card.querySelector('[name="keep"]')?.checked === false;
    isStarting ||= startOf(card).checked;
    if (isStarting && !isLeftOut) {
      count += 1;
      isStarting = false;
    }
    const owner = isLeftOut ? form.dataset.leftOut : form.dataset.label.replace("{number}", count);
    card.querySelector("[data-owner]").textContent = owner;
  }
  document.getElementById("count").textContent = form.dataset.count.replace("{count}", count);
}

function stepFor(key) {
  const columns = cards.filter((card) => card.offsetTop === cards[0].offsetTop).length;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  return { ...steps, Home: -cards.length, End: cards.length }[key];
}

function focusOn(index) {
  const card = cards[Math.max(0, Math.min(index, cards.length - 1))];
  startOf(card).focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
    return;
  }
  const step = stepFor(event.key);
  if (step && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const current = cards.indexOf(event.target.closest(".thumbnails > li"));
    focusOn(current < 0 ? 0 : current + step);
  }
});

form.addEventListener("change", showDocuments);
showDocuments();
focusOn(0);
