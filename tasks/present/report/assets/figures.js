// What each chart shows: a watch's series with its regimes, or the belief in one change.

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
  const traces = [line(data.dates, values, level ? "data" : "ink", 1, "%{meta}%{y:,}", { meta, mode })];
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
    axis: { range: seen.length ? range : undefined, type: log ? "log" : "linear", separatethousands: true },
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
    const text = pixels(right) - pixels(left) > 36 ? regime.label : "";
    const sign = regime.estimate < 0 ? "orange" : "blue";
    return [
      line([regime.start, end], [regime.estimate, regime.estimate], sign, 2.5, null, {
        fill: "tozeroy",
        fillcolor: tint(sign),
      }),
      line(dates, dates.map(() => regime.estimate), sign, 0, `${plain(data.estimate.toLowerCase()).replaceAll("%", "&#37;")}: ${regime.interval}`),
      line([middle, middle], [regime.low, regime.high], sign, 1),
      // Across the axis from the block, and clear of its interval.
      regime.estimate < 0
        ? label(middle, Math.max(0, regime.high), text, "top center")
        : label(middle, Math.min(0, regime.low), text, "bottom center"),
    ];
  });
  const bounds = data.bounded ? { range: [-1.05, 1.05], tickvals: [-1, 0, 1] } : {};
  const axis = { zeroline: true, zerolinecolor: colour("data"), ...bounds };
  if (data.rolling) traces.unshift(line(data.dates, data.rolling, "data", 1));
  const behind = data.rolling ? `, and over ${data.window} observations` : "";
  return { title: `<b>${plain(data.estimate)}</b> in each regime${behind}`, weight: 2, axis, traces };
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
  const bands = line(
    changes.flatMap(({ earliest, latest }) => [...edge(earliest, -1), ...edge(latest, 1), null]),
    changes.flatMap(() => [0, data.peak, data.peak, 0, null]),
    "blue", 0, null, { fill: "toself", fillcolor: tint("blue") },
  );
  // From the latest back, as many as have room.
  let taken = Infinity;
  const labels = changes.reverse().flatMap(({ start, chance }) => {
    if (pixels(start) < 0 || taken - pixels(start) < 7 * Math.max(chance.length, 8)) return [];
    const atEdge = pixels(data.dates.at(-1)) - pixels(start) < 28;
    taken = pixels(start) - (atEdge ? 28 : 0);
    return label(start, data.peak, chance, atEdge ? "top left" : "top center");
  });
  const axis = { range: [0, 1.45 * data.peak], tickvals: [0, data.peak], tickformat: ".0%" };
  return { title: "<b>Change probability</b>, with 90% intervals", weight: 1, axis, traces: [bands, daily, ...labels] };
}

function seriesFigure(data, range, node) {
  const [from, to] = range.map(Date.parse);
  const pixels = (date) => ((node.clientWidth - 50) * (Date.parse(date) - from)) / (to - from);
  const panels = [valuePanel(data, data.y, data.level, range)];
  if (data.x) panels.push(valuePanel(data, data.x, null, range));
  if (data.x || !data.level) panels.push(estimatePanel(data, range, pixels));
  const figure = stack([...panels, probabilityPanel(data, pixels)], range, node);
  figure.layout.shapes = panels.map((_, i) => ({
    type: "path",
    path: data.regimes.slice(1).map(({ start }) => `M${start},0L${start},1`).join(""),
    yref: `y${i ? i + 1 : ""} domain`,
    layer: "below",
    line: { color: colour("data"), width: 1, dash: "3px,3px" },
  }));
  return figure;
}

function beliefFigure(data, range, node) {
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
    type: "date", tickformat: days < 60 ? "%-d %b" : "%b %Y", dtick: days * DAY,
    range: [low - (days * DAY) / 2, high + (days * DAY) / 2].map((time) => new Date(time).toISOString()),
  };
  const percent = { range: [0, 1.1], tickvals: [0, 0.5, 1], tickformat: ".0%" };
  const panels = [
    { title: "<b>Its date</b> on each night, with the 90% interval", weight: 1.4, axis, traces: date.map(steps) },
    { title: "<b>Its probability</b> on each night", weight: 1, axis: percent, traces: sure.map(steps) },
  ];
  return stack(panels, [range[0], range[1] === data.nights.at(-1) ? end : range[1]], node);
}
