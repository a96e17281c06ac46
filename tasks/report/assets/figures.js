// What each chart shows, as Plotly figures: panels that are stacked on one date axis.
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const tint = (name) => `${colour(name)}38`;

// Plotly reads a few HTML tags in labels, and a name may hold anything.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function line(x, y, name, width, hovertemplate, more = {}) {
  const hover = hovertemplate ? { hovertemplate: `${hovertemplate}<extra></extra>` } : { hoverinfo: "skip" };
  return { x, y, mode: "lines", line: { color: colour(name), width }, ...hover, ...more };
}

function label(x, y, text, textposition) {
  return { x: [x], y: [y], text, textposition, mode: "text", textfont: { color: colour("ink") }, hoverinfo: "skip" };
}

function valuePanel(data, { name, values, ceiling }, level, [from, to]) {
  const seen = values.filter((_, i) => data.dates[i] >= from && data.dates[i] <= to);
  const low = seen.reduce((a, b) => Math.min(a, b), Infinity);
  const high = seen.reduce((a, b) => Math.max(a, b), -Infinity);
  const clipped = ceiling !== null && high > ceiling && low < ceiling && seen.length > 100;
  const top = clipped ? ceiling : high;
  const margin = 0.06 * (top - low) || 1;
  const traces = [line(data.dates, values, level ? "data" : "ink", 1, "%{y:,}")];
  if (level) {
    // A gap at each change, so that no line suggests a path from one regime to the next.
    const starts = new Set(data.regimes.map((regime) => regime.start));
    const x = data.dates.flatMap((date) => (starts.has(date) ? [null, date] : date));
    const y = level.flatMap((value, i) => (starts.has(data.dates[i]) ? [null, value] : value));
    traces.push(line(x, y, "blue", 2.5, "fitted %{y:,}"));
  }
  const fitted = level ? ` and <b style="color:${colour("blue")}">fitted</b>` : "";
  return {
    title: `<b>${data.x ? plain(name) : "Observed"}</b>${fitted}${clipped ? ", spikes cut off" : ""}`,
    weight: data.x ? 2 : 3.4,
    axis: { range: seen.length ? [low - margin, top + margin] : undefined, separatethousands: true },
    traces,
  };
}

// Each regime's r or slope, as a block that is coloured by its sign.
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
      line(dates, dates.map(() => regime.estimate), sign, 0, regime.interval),
      line([middle, middle], [regime.low, regime.high], sign, 1),
      // Across the axis from the block, and clear of its interval.
      regime.estimate < 0
        ? label(middle, Math.max(0, regime.high), text, "top center")
        : label(middle, Math.min(0, regime.low), text, "bottom center"),
    ];
  });
  const bounds = data.bounded ? { range: [-1.05, 1.05], tickvals: [-1, 0, 1] } : {};
  const axis = { zeroline: true, zerolinecolor: colour("data"), ...bounds };
  return { title: `<b>${data.estimate}</b> in each regime`, weight: 2, axis, traces };
}

// The probability on each date, and each change's interval under its overall probability.
function probabilityPanel(data, pixels) {
  const daily = line(data.dates, data.probability, "quiet", 1, "a change on this date: %{y:.1%}", {
    fill: "tozeroy",
    fillcolor: colour("quiet"),
  });
  daily.line.shape = "hvh";
  const changes = data.regimes.slice(1);
  const bands = line(
    changes.flatMap(({ earliest, latest }) => [earliest, earliest, latest, latest, null]),
    changes.flatMap(() => [0, data.peak, data.peak, 0, null]),
    "blue", 0, null, { fill: "toself", fillcolor: tint("blue") },
  );
  // From the latest back, as many as have room.
  let taken = Infinity;
  const labels = changes.reverse().flatMap(({ start, chance }) => {
    if (pixels(start) < 0 || taken - pixels(start) < 56) return [];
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
  if (data.x) panels.push(valuePanel(data, data.x, null, range), estimatePanel(data, range, pixels));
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
  const date = [
    line(data.nights, data.earliest, "blue", 0),
    line(data.nights, data.latest, "blue", 0, null, { fill: "tonexty", fillcolor: tint("blue") }),
    line(data.nights, data.dates, "blue", 2, "dated %{y|%-d %b %Y}", dots),
  ];
  const sure = [line(data.nights, data.probability, "ink", 2, "%{y:.0%}, %{text}", { ...dots, text: data.status })];
  const [first, last] = [data.earliest.toSorted()[0], data.latest.toSorted().at(-1)].map(Date.parse);
  const days = Math.ceil((last - first) / 864e5 / 3) || 1;
  const axis = {
    type: "date", tickformat: "%-d %b", dtick: days * 864e5,
    range: [first - days * 432e5, last + days * 432e5].map((time) => new Date(time).toISOString()),
  };
  const percent = { range: [0, 1.1], tickvals: [0, 0.5, 1], tickformat: ".0%" };
  const panels = [
    { title: "<b>Its date</b> on each night, with the 90% interval", weight: 1.4, axis, traces: date.map(steps) },
    { title: "<b>Its probability</b> on each night", weight: 1, axis: percent, traces: sure.map(steps) },
  ];
  return stack(panels, range, node);
}

function stack(panels, range, node) {
  const margin = { l: 8, r: 8, t: 26, b: 28 };
  const gap = 34 / (node.clientHeight - margin.t - margin.b);
  const unit = (1 - gap * (panels.length - 1)) / panels.reduce((sum, panel) => sum + panel.weight, 0);
  const days = (Date.parse(range[1]) - Date.parse(range[0])) / 864e5;
  const layout = {
    margin,
    showlegend: false,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(node).fontFamily, size: 12, color: colour("quiet") },
    // On a touch screen a drag has to scroll the page; the range buttons zoom there.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    hovermode: "x unified",
    hoversubplots: "axis",
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink") } },
    annotations: [],
    xaxis: {
      type: "date", range: [...range], anchor: `y${panels.length}`, showgrid: false, tickangle: 0,
      ticklabelstandoff: 5,
      hoverformat: "%a %-d %b %Y", tickformat: days < 250 ? "%-d %b" : undefined,
      dtick: days < 10 ? 864e5 * Math.ceil(days / 5) : undefined,
      spikecolor: colour("data"), spikethickness: 1, spikedash: "solid",
    },
  };
  let top = 1;
  const traces = panels.flatMap((panel, i) => {
    const domain = [Math.max(0, top - unit * panel.weight), top];
    const suffix = i ? i + 1 : "";
    layout[`yaxis${suffix}`] = {
      domain, fixedrange: true, automargin: true, zeroline: false, gridcolor: colour("line"),
      nticks: 6, ticklabelstandoff: 6, ...panel.axis,
    };
    layout.annotations.push({
      text: panel.title, x: 0, y: top, xref: "paper", yref: "paper", xanchor: "left", yanchor: "bottom",
      showarrow: false, font: { color: colour("ink") },
    });
    top = domain[0] - gap;
    return panel.traces.map((trace) => ({ ...trace, yaxis: `y${suffix}` }));
  });
  return { traces, layout };
}
