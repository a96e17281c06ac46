// What each chart shows: a watch's series with its regimes, an incident, a scatter, or the belief in one change.

// The offset of the first date that is not before a day, or else of the last.
const placeOf = (dates, day) => (dates.at(-1) < day ? dates.length - 1 : dates.findIndex((date) => date >= day));

// What an incident expected on each of its watch's dates.
function expectedOf(dates, { start, expected }) {
  const first = placeOf(dates, start);
  return dates.map((_, i) => expected[i - first] ?? null);
}

// A trace that is broken where values are missing, so that no line suggests them.
function broken(data, values) {
  const usual = (data.usualGap ??= data.gaps.toSorted((a, b) => a - b)[data.gaps.length >> 1]);
  // A market's weekend is no gap.
  const allowed = data.gaps.includes(3) && !data.level ? usual + 4 : 1.5 * usual;
  const isAfterGap = (i) => data.gaps[i - 1] > allowed;
  return [data.dates, values].map((column) => column.flatMap((value, i) => (isAfterGap(i) ? [null, value] : value)));
}

function valuePanel(data, { name, values, ceiling, log }, level, [from, to]) {
  const seen = values.filter((_, i) => data.dates[i] >= from && data.dates[i] <= to);
  const low = seen.reduce((a, b) => Math.min(a, b), Infinity);
  const high = seen.reduce((a, b) => Math.max(a, b), -Infinity);
  // Someone who has zoomed in close wants to see a spike whole.
  const clipped = ceiling !== null && high > ceiling && low < ceiling && seen.length > 45;
  const top = clipped ? ceiling : high;
  const margin = 0.06 * (top - low) || 1;
  const range = log ? [Math.log10(low / 1.05), Math.log10(top * 1.05)] : [low - margin, top + margin];
  const mode = data.dates.length < 100 ? "lines+markers" : "lines";
  const meta = data.x ? `${plain(name)}: ` : "observed: ";
  const traces = [line(...broken(data, values), level ? "data" : "ink", 1, "%{meta}%{y:,}", { meta, mode, marker: { size: 4 } })];
  if (level) {
    // A gap at each change, so that no line suggests a path from one regime to the next.
    const starts = new Set(data.regimes.map((regime) => regime.start));
    const x = data.dates.flatMap((date) => (starts.has(date) ? [null, date] : date));
    const y = level.flatMap((value, i) => (starts.has(data.dates[i]) ? [null, value] : value));
    traces.push(line(x, y, "blue", 2.5, "fitted: %{y:,}"));
  }
  const fitted = level ? ` and <b style="color:${colour("blue")}">fitted</b>` : "";
  return {
    title: `<b>${data.x ? plain(name) : "Observed"}</b>${fitted}${clipped ? ", spikes cut off" : ""}${log ? ", log scale" : ""}`,
    weight: data.x ? 2 : 3.4,
    axis: { range: seen.length ? range : undefined, type: log ? "log" : "linear", nticks: log ? 3 : 6, separatethousands: true },
    traces,
  };
}

// Each regime's r, slope or volatility, as a block that is coloured by its sign.
function estimatePanel(data, [from, to], pixels) {
  const traces = data.regimes.flatMap((regime, i) => {
    const end = data.regimes[i + 1]?.start ?? data.dates.at(-1);
    const dates = data.dates.filter((date) => date >= regime.start && date < end);
    const [left, right] = [regime.start > from ? regime.start : from, end < to ? end : to];
    if (right <= left) return [];
    const middle = new Date((Date.parse(left) + Date.parse(right)) / 2).toISOString();
    const text = pixels(right) - pixels(left) > 8 * regime.label.length ? regime.label : "";
    const sign = regime.estimate < 0 ? "orange" : "blue";
    return [
      line([regime.start, end], [regime.estimate, regime.estimate], sign, 2.5, null, {
        fill: "tozeroy",
        fillcolor: tint(sign),
      }),
      line(dates, dates.map(() => regime.estimate), sign, 0, `${plain(data.estimate.toLowerCase()).replaceAll("%", "&#37;")}: ${regime.interval.replaceAll("%", "&#37;")}`),
      line([middle, middle], [regime.low, regime.high], sign, 1),
      // Across the axis from the block, and clear of its interval.
      regime.estimate < 0
        ? label(middle, Math.max(0, regime.high), text, "top center")
        : label(middle, Math.min(0, regime.low), text, "bottom center"),
    ];
  });
  // With room for the labels, on whichever side of zero they stand.
  const behind = (data.behind ?? []).filter((_, i) => data.dates[i] >= from && data.dates[i] <= to);
  const shown = data.regimes.filter((regime, i) => regime.start <= to && !(data.regimes[i + 1]?.start <= from));
  const values = [0, ...behind, ...shown.flatMap(({ low, high }) => [low, high])];
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const room = (sign) => (shown.some(({ estimate }) => sign * estimate > 0) ? 0.3 : 0.06) * (high - low || 1);
  const range = [Math.min(1.06 * low, -room(1)), Math.max(1.06 * high, room(-1))];
  const bounds = data.bounded ? { range: [-1.05, 1.05], tickvals: [-1, 0, 1] } : { range, nticks: 4 };
  const axis = { zeroline: true, zerolinecolor: colour("data"), tickformat: data.percent ? "~%" : undefined, ...bounds };
  if (data.behind) traces.unshift(line(data.dates, data.behind, "data", 1));
  const more = data.behind ? `, and ${data.window > 1 ? `over ${data.window} observations` : "on each date"}` : "";
  return { title: `<b>${plain(data.estimate)}</b> in each regime`, more, weight: 2, axis, traces };
}

// The probability on each date, and each change's interval under its overall probability.
function probabilityPanel(data, pixels) {
  const daily = line(data.dates, data.probability, "quiet", 1, "a change on this date: %{y:.1%}", {
    fill: "tozeroy",
    fillcolor: colour("quiet"),
  });
  daily.line.shape = "hvh";
  const changes = data.regimes.slice(1);
  // A date's bar is a step wide, and a band has to cover its first and last bars.
  const step = (Date.parse(data.dates.at(-1)) - Date.parse(data.dates[0])) / (data.dates.length - 1);
  const edge = (date, side) => Array(2).fill(new Date(Date.parse(date) + (side * step) / 2).toISOString());
  const bands = ["blue", "data"].map((name) => {
    const own = changes.filter(({ describes }) => describes === (name === "data"));
    return line(
      own.flatMap(({ earliest, latest }) => [...edge(earliest, -1), ...edge(latest, 1), null]),
      own.flatMap(() => [0, data.peak, data.peak, 0, null]),
      name, 0, null, { fill: "toself", fillcolor: tint(name) },
    );
  });
  // From the latest back, as many as have room.
  let taken = Infinity;
  const labels = changes.reverse().flatMap(({ start, chance }) => {
    if (pixels(start) < 0 || taken - pixels(start) < 7 * Math.max(chance.length, 8)) return [];
    const atEdge = pixels(data.dates.at(-1)) - pixels(start) < 28;
    taken = pixels(start) - (atEdge ? 28 : 0);
    return label(start, data.peak, chance, atEdge ? "top left" : "top center");
  });
  const axis = { range: [0, 1.45 * data.peak], tickvals: [0, data.peak], tickformat: ".0%" };
  return { title: "<b>Change probability</b>", more: ", with 90% intervals", weight: 1, axis, traces: [...bands, daily, ...labels] };
}

function seriesFigure(data, range, size) {
  const [from, to] = range.map(Date.parse);
  const pixels = (date) => ((size.width - 50) * (Date.parse(date) - from)) / (to - from);
  const panels = [valuePanel(data, data.y, data.level, range)];
  if (data.x) panels.push(valuePanel(data, data.x, null, range));
  if (data.x || !data.level) panels.push(estimatePanel(data, range, pixels));
  const figure = stack([...panels, probabilityPanel(data, pixels)], range, size);
  figure.layout.shapes = panels.map((_, i) => ({
    type: "path",
    path: data.regimes.slice(1).map(({ start }) => `M${start},0L${start},1`).join(""),
    yref: `y${i ? i + 1 : ""} domain`,
    layer: "below",
    line: { color: colour("data"), width: 1, dash: "3px,3px" },
  }));
  for (const { start, end } of Object.values(data.incidents).filter(({ shaded }) => shaded)) {
    const times = [Date.parse(start) - DAY / 2, Date.parse(end ?? data.dates.at(-1)) + DAY / 2];
    const [x0, x1] = times.map((time) => new Date(time).toISOString());
    const band = { layer: "below", line: { width: 0 }, fillcolor: tint("orange"), opacity: 0.5 };
    figure.layout.shapes.push({ type: "rect", x0, x1, y0: 0, y1: 1, yref: "y domain", ...band });
    figure.layout.annotations[0].text = `${panels[0].title}; <b style="color:${colour("orange")}">incidents</b>`;
  }
  return figure;
}

function incidentFigure(data, range, size, id) {
  const { dates, y } = data;
  const expected = expectedOf(dates, data.incidents[id]);
  const known = dates.flatMap((_, i) => (expected[i] === null ? [] : i));
  // Each observation is a step wide, so that the shaded area is the sum, and one day has an area.
  const half = (DAY * Math.min(...known.map((i) => data.gaps[i - 1] ?? 1), 366)) / 2;
  const moment = (i, side) => new Date(Date.parse(dates[i]) + side * half).toISOString();
  const shade = (name, sign) => {
    const bars = known.filter((i) => sign * (expected[i] - y.values[i]) > 0);
    const x = bars.flatMap((i) => [moment(i, -1), moment(i, -1), moment(i, 1), moment(i, 1), null]);
    const heights = bars.flatMap((i) => [y.values[i], expected[i], expected[i], y.values[i], null]);
    return line(x, heights, name, 0, null, { fill: "toself", fillcolor: tint(name) });
  };
  const steps = (trace) => ({ ...trace, line: { ...trace.line, shape: "hvh" } });
  const seen = dates.flatMap((date, i) => (date >= range[0] && date <= range[1] ? [[y.values[i], expected[i] ?? 0]] : []));
  const observed = seen.map(([value]) => value).sort((a, b) => a - b);
  const usual = Math.max(observed[Math.floor(0.95 * (observed.length - 1))], ...seen.map(([, value]) => value));
  const top = Math.max(usual, Math.min(observed.at(-1), 1.6 * usual || Infinity));
  const lost = known.reduce((sum, i) => sum + expected[i] - y.values[i], 0) >= 0;
  const named = (text, name) => `<b style="color:${colour(name)}">${text}</b>`;
  const against = known.length ? `, ${named("expected", "blue")}${lost ? `, ${named("lost", "orange")}` : ""}` : "";
  const panel = {
    title: `<b>Observed</b>${against}${observed.at(-1) > top ? "; spikes cut off" : ""}`,
    weight: 1,
    axis: { range: [Math.min(0, observed[0]), 1.08 * top || 1], separatethousands: true },
    traces: [
      shade("orange", 1),
      shade("blue", -1),
      line(known.flatMap((i) => [moment(i, -1), moment(i, 1)]), known.flatMap((i) => [expected[i], expected[i]]), "blue", 1.5),
      line(dates, expected, "blue", 0, "expected: %{y:,}"),
      steps(line(...broken(data, y.values), "ink", 1.2, "observed: %{y:,}")),
    ],
  };
  const figure = stack([panel], range, size);
  const start = moment(placeOf(dates, data.incidents[id].start), known.length ? -1 : 0);
  const mark = { color: colour("data"), width: 1, dash: "3px,3px" };
  figure.layout.shapes = [{ type: "line", x0: start, x1: start, y0: 0, y1: 1, yref: "paper", layer: "below", line: mark }];
  return figure;
}

function scatterFigure({ dates, scatter }) {
  const dots = dates.length > 600 ? { size: 3, opacity: 0.35 } : { size: 5, opacity: 0.6 };
  const points = scatter.clouds.map(({ name, colour: color, across, up }) => ({
    x: across, y: up, mode: "markers", marker: { color, ...dots }, showlegend: false,
    hovertemplate: `%{x}, %{y}<extra>${name}</extra>`,
  }));
  const lines = scatter.clouds.map(({ name, colour: color, line_across: x, line_up: y }) => ({
    x, y, name, mode: "lines", line: { color, width: 2.5 }, hoverinfo: "skip",
  }));
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: colour("line"), nticks: 6 };
  const legend = { orientation: "h", y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false };
  const margin = { l: 8, r: 8, t: 8, b: 30 };
  return { traces: [...points, ...lines], layout: { ...themed(), margin, xaxis: axis, yaxis: { ...axis }, showlegend: scatter.legend, legend } };
}

function beliefFigure(data, range, size) {
  const steps = (trace) => ({ ...trace, line: { ...trace.line, shape: "hv" } });
  const dots = { mode: "lines+markers", marker: { size: 6 }, cliponaxis: false };
  // The band runs on past the last night, whose interval would otherwise have no width.
  const [start, last] = [data.nights[0], data.nights.at(-1)].map(Date.parse);
  const end = new Date(last + (last - start) / 12).toISOString();
  const edge = (dates, more) => line([...data.nights, end], [...dates, dates.at(-1)], "blue", 0, null, more);
  const date = [
    edge(data.earliest),
    edge(data.latest, { fill: "tonexty", fillcolor: tint("blue") }),
    line(data.nights, data.dates, "blue", 2, "dated %{y|%-d %b %Y}", dots),
  ];
  const sure = [line(data.nights, data.probability, "ink", 2, "%{y:.0%}, %{text}", { ...dots, text: data.status })];
  const [low, high] = [data.earliest.toSorted()[0], data.latest.toSorted().at(-1)].map(Date.parse);
  const days = Math.ceil((high - low) / DAY / 3) || 1;
  const axis = {
    type: "date", tickformat: days < 60 ? "%-d %b %Y" : "%b %Y", dtick: days * DAY,
    range: [low - (days * DAY) / 2, high + (days * DAY) / 2].map((time) => new Date(time).toISOString()),
  };
  const percent = { range: [0, 1.1], tickvals: [0, 0.5, 1], tickformat: ".0%" };
  const panels = [
    { title: "<b>Its date</b> on each night", more: ", with the 90% interval", weight: 1.4, axis, traces: date.map(steps) },
    { title: "<b>Its probability</b> on each night", weight: 1, axis: percent, traces: sure.map(steps) },
  ];
  return stack(panels, [range[0], range[1] === data.nights.at(-1) ? end : range[1]], size);
}
