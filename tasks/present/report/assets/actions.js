// The buttons under a chart: copy its link, save its picture, get its data.
function download(href, node, extension) {
  const name = [node.dataset.watch, node.dataset.incident].join(" ").replace(/[^\p{L}\p{N}]+/gu, " ");
  element("a", { href, download: `${name.trim().replaceAll(" ", "-") || "chart"}.${extension}` }).click();
}

// Its headings are fixed words, so a spreadsheet finds no formula in it.
function csvOf({ dates, y, x, level, probability, incidents }, id) {
  const columns = { date: dates, observed: y.values, against: x?.values, fitted: level };
  if (id) columns.expected = expectedOf(dates, incidents[id]);
  const kept = Object.entries({ ...columns, change_probability: probability }).filter(([, values]) => values);
  const lines = [kept.map(([name]) => name), ...dates.map((_, i) => kept.map(([, values]) => values[i]))];
  return lines.map((cells) => `${cells.join(",")}\n`).join("");
}

const ACTIONS = {
  async link(node, bar) {
    const link = new URL(bar.dataset.link, location.href).href;
    const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    bar.querySelector("output").textContent = copied ? "Copied." : link;
  },
  async picture(node) {
    const figure = figureOf(node, 960);
    const text = `<b>${plain(node.parentNode.querySelector("h2").firstChild.textContent)}</b>`;
    figure.layout.title = { text, x: 0.01, y: 1, yanchor: "top", pad: { t: 14 }, font: { size: 16, color: colour("ink") } };
    figure.layout.margin.t += 36;
    download(await Plotly.toImage(figure, { width: 960, height: figure.layout.height + 36, scale: 2 }), node, "png");
  },
  data(node) {
    const text = csvOf(charts.get(node).data, node.dataset.incident);
    download(URL.createObjectURL(new Blob([text], { type: "text/csv" })), node, "csv");
  },
};

addEventListener("click", async ({ target }) => {
  if (!target.dataset?.do) return;
  const node = target.closest(".card").querySelector(".chart");
  await start(node);
  ACTIONS[target.dataset.do](node, target.parentNode);
});
