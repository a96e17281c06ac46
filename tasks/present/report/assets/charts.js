// When charts are drawn: as their view opens, and again on a zoom, a resize, a new theme or a print.
const FIGURES = { series: seriesFigure, incident: incidentFigure, belief: beliefFigure, scatter: scatterFigure };
const RANGES = { "3 months": 92, "1 year": 366, "5 years": 1827 };
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false };
const PAPER = 640; // pixels across a printed chart
const charts = new Map();

const daysBefore = (date, days) => isoDay(Date.parse(date) - days * DAY);

function figureOf(node, width) {
  const { data, range } = charts.get(node);
  const size = { width, height: node.clientHeight };
  const { traces, layout } = FIGURES[node.dataset.kind](data, range, size, node.dataset.incident);
  return { data: traces, layout: { ...layout, ...size }, config: CONFIG };
}

function draw(node, width = node.clientWidth) {
  if (!node.clientWidth) return;
  const { range, buttons } = charts.get(node);
  for (const [button, own] of buttons) button.ariaPressed = String(own) === String(range);
  Plotly.react(node, figureOf(node, width));
}

function zoom(node, range) {
  charts.get(node).range = range;
  draw(node);
}

// The ranges that are shorter than the data and still hold enough of it, by their labels.
function rangesOf({ dates, incidents }, id) {
  const last = dates.at(-1);
  if (id) {
    const [start, end] = [incidents[id].start, incidents[id].end ?? last].map((day) => placeOf(dates, day));
    const [from, to] = [start - Math.max(35, (end - start) >> 1), Math.min(end + 21, dates.length - 1)];
    return [["The incident", [dates[Math.max(from, 0)], dates[to]]]];
  }
  return Object.entries(RANGES)
    .map(([label, days]) => [label, [daysBefore(last, days), last]])
    .filter(([, [start]]) => start > dates[0] && start < dates.at(-40));
}

function addButtons(node, ranges) {
  const group = node.parentNode.querySelector(".ranges");
  if (!group || ranges.length < 2) return [];
  return ranges.map(([label, range]) => {
    const button = element("button", { onclick: () => zoom(node, range) }, label);
    group.append(button);
    return [button, range];
  });
}

// The arrow keys show what hovering does.
function step(node, event) {
  const chart = charts.get(node);
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move || event.altKey) return;
  event.preventDefault();
  const seen = chart.dates.filter((date) => date >= chart.range[0] && date <= chart.range[1]);
  const at = seen.indexOf(chart.cursor);
  chart.cursor = at < 0 ? seen.at(-1) : (seen[at + move] ?? chart.cursor);
  Plotly.Fx.hover(node, { xval: Date.parse(chart.cursor) });
}

async function start(node) {
  await loadPlotly();
  const { watch, incident } = node.dataset;
  const data = watch ? (await detailsOf(watch)).chart : JSON.parse(node.querySelector("script").textContent);
  if (charts.has(node) || !node.clientWidth) return; // or its view has closed meanwhile
  const dates = data.nights ?? data.dates;
  const whole = [dates[0], dates.at(-1)];
  const ranges = watch ? rangesOf(data, incident) : [];
  // Open on the news, if there is any: the shortest range that shows it with some history.
  const near = ranges.find(([, [from]]) => incident || (data.news && from < daysBefore(data.news, 45)));
  const buttons = addButtons(node, [...ranges, ["All", whole]]);
  charts.set(node, { data, dates, buttons, range: near ? near[1] : whole });
  draw(node);
  node.on("plotly_doubleclick", () => zoom(node, whole));
  node.on("plotly_relayout", ({ "xaxis.range[0]": from, "xaxis.range[1]": to }) => {
    if (from && from.slice(0, 10) < to.slice(0, 10)) zoom(node, [from.slice(0, 10), to.slice(0, 10)]);
  });
  if (node.closest(".brief, .cloud")) return;
  node.tabIndex = 0;
  node.addEventListener("keydown", (event) => step(node, event));
  node.addEventListener("blur", () => charts.has(node) && Plotly.Fx.unhover(node));
}

// One at a time, so that the page answers meanwhile. A chart that is hidden waits for its width.
let queue = Promise.resolve();
const resized = new ResizeObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.contentRect.width)) {
    const turn = () => (charts.has(target) ? draw(target) : start(target));
    queue = queue.then(() => new Promise(setTimeout)).then(turn).catch(reportError);
  }
});

function addCharts(root) {
  for (const node of root.querySelectorAll(".chart")) resized.observe(node);
}

function dropCharts(root) {
  for (const node of root.querySelectorAll(".chart")) {
    resized.unobserve(node);
    if (charts.delete(node)) Plotly.purge(node);
  }
}

const drawAll = (width) => charts.forEach((_, node) => draw(node, width));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll());
addEventListener("beforeprint", () => {
  document.documentElement.classList.add("paper");
  for (const folded of document.querySelectorAll(".news details")) folded.open = true;
  drawAll(PAPER);
});
addEventListener("afterprint", () => {
  document.documentElement.classList.remove("paper");
  drawAll();
});
