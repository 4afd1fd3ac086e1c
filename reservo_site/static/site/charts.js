// Draws each [data-chart] from the JSON that follows it, in the stylesheet's current colours.
(() => {
  function draw(plot) {
    const style = getComputedStyle(plot);
    const colour = (_, value) => {
      const name = typeof value === "string" && /^var\((--[\w-]+)\)$/.exec(value);
      return (name && style.getPropertyValue(name[1]).trim()) || value;
    };
    const { data, layout } = JSON.parse(plot.nextElementSibling.textContent, colour);
    const isNew = !plot.on;
    Plotly.react(plot, data, layout, { displayModeBar: false, showSendToCloud: false, responsive: true });
    if (!isNew) return;
    const path = ({ points: [point] }) => /^\/(?![/\\])/.test(point.customdata ?? "") && point.customdata;
    const pointer = (on) => plot.classList.toggle("linked", Boolean(on));
    plot.on("plotly_click", (event) => path(event) && location.assign(path(event)));
    plot.on("plotly_hover", (event) => pointer(path(event)));
    plot.on("plotly_unhover", () => pointer(false));
  }

  const drawAll = () => document.querySelectorAll("[data-chart]").forEach(draw);
  drawAll();
  document.addEventListener("htmx:afterSettle", drawAll);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
})();
