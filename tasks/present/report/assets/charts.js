// When charts are drawn: as they come into view, and again on a zoom, a resize or a new theme.
const FIGURES = { series: seriesFigure, belief: beliefFigure };
const RANGES = { "3 months": 92, "1 year": 366, "5 years": 1827 };
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false };
const charts = new Map();

const daysBefore = (date, days) => new Date(Date.parse(date) - days * DAY).toISOString().slice(0, 10);

function draw(node) {
  const { data, range, buttons } = charts.get(node);
  const { traces, layout } = FIGURES[node.dataset.kind](data, range, node);
  for (const [button, start] of buttons) button.ariaPressed = start === range[0];
  Plotly.react(node, traces, { ...layout, width: node.clientWidth, height: node.clientHeight }, CONFIG);
}

function zoom(node, range) {
  charts.get(node).range = range;
  draw(node);
}

// A button for each range that is shorter than the data and still holds enough of it.
function addRanges(node, dates) {
  const last = dates.at(-1);
  const ranges = Object.entries(RANGES)
    .map(([label, days]) => [label, daysBefore(last, days)])
    .filter(([, start]) => start > dates[0] && start < dates.at(-40));
  if (!ranges.length) return [];
  return [...ranges, ["All", dates[0]]].map(([label, start]) => {
    const button = Object.assign(document.createElement("button"), { textContent: label });
    button.addEventListener("click", () => zoom(node, [start, last]));
    node.closest(".card").querySelector(".ranges").append(button);
    return [button, start];
  });
}

function start(node) {
  if (charts.has(node)) return;
  const data = JSON.parse(node.querySelector("script").textContent);
  const dates = data.nights ?? data.dates;
  const whole = [dates[0], dates.at(-1)];
  const buttons = data.nights ? [] : addRanges(node, dates);
  // Open on the news, if there is any: the shortest range that shows it with some history.
  const near = data.news && buttons.find(([, start]) => start < daysBefore(data.news, 45));
  charts.set(node, { data, buttons, range: near ? [near[1], whole[1]] : whole });
  draw(node);
  node.on("plotly_doubleclick", () => zoom(node, whole));
  node.on("plotly_relayout", ({ "xaxis.range[0]": from, "xaxis.range[1]": to }) => {
    if (from && from.slice(0, 10) < to.slice(0, 10)) zoom(node, [from.slice(0, 10), to.slice(0, 10)]);
  });
}

const inView = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => start(entry.target)),
  { rootMargin: "300px" },
);
const resized = new ResizeObserver((entries) =>
  entries.forEach(({ target }) => charts.has(target) && target.clientWidth && draw(target)),
);
for (const node of document.querySelectorAll(".chart")) {
  inView.observe(node);
  resized.observe(node);
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => [...charts.keys()].forEach(draw));
addEventListener("beforeprint", () => document.querySelectorAll(".card > .chart").forEach(start));
