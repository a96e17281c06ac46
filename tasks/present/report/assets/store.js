// What the file holds in packed form: the table's rows, each watch's views and numbers, and Plotly.
const DAY = 864e5;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

function once(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

function unpack(name) {
  const text = atob(document.getElementById(`packed-${name}`).textContent);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

const rows = JSON.parse(await unpack("rows")).map((row, rank) => ({ ...row, rank }));
const rowOfWatch = new Map(rows.map((row) => [row.watch, row]));
const rowOfIncident = new Map(rows.flatMap((row) => row.incidents.map((id) => [id, row])));
const bundle = once(async (place) => JSON.parse(await unpack(`bundle-${place}`)));

const detailsOf = once(async (watch) => {
  const details = (await bundle(rowOfWatch.get(watch).bundle))[watch];
  const { chart } = details;
  if (!chart) return details;
  let time = Date.parse(chart.first);
  chart.dates = [0, ...chart.gaps].map((days) => isoDay((time += days * DAY)));
  for (const holder of [chart, chart.y, chart.x ?? {}, ...Object.values(chart.incidents), ...(chart.scatter?.clouds ?? [])]) {
    for (const [name, scaled] of Object.entries(holder)) {
      if (scaled?.per) holder[name] = scaled.whole.map((whole) => whole && whole / scaled.per);
    }
  }
  return details;
});

const loadPlotly = once(async () => {
  document.head.append(element("script", { textContent: await unpack("plotly") }));
});

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
