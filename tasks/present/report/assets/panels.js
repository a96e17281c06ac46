// The parts of a Plotly figure, in the page's colours: traces, and panels stacked on one date axis.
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

const themed = () => ({
  paper_bgcolor: colour("card"),
  plot_bgcolor: colour("card"),
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("quiet") },
  hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink") } },
});

function stack(panels, range, size) {
  const margin = { l: 8, r: 8, t: 26, b: 40 };
  const gap = 34 / (size.height - margin.t - margin.b);
  const unit = (1 - gap * (panels.length - 1)) / panels.reduce((sum, panel) => sum + panel.weight, 0);
  const days = (Date.parse(range[1]) - Date.parse(range[0])) / DAY;
  const layout = {
    margin,
    showlegend: false,
    ...themed(),
    // On a touch screen a drag has to scroll the page; the range buttons zoom there.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    hovermode: "x unified",
    hoversubplots: "axis",
    annotations: [],
    xaxis: {
      type: "date", range: [...range], anchor: `y${panels.length}`, showgrid: false, tickangle: 0,
      ticklabelstandoff: 5,
      hoverformat: "%a %-d %b %Y", tickformat: days < 250 ? "%-d %b\n%Y" : days < 1500 ? "%b\n%Y" : undefined,
      nticks: Math.max(4, Math.floor(size.width / 80)),
      dtick: days < 10 ? DAY * Math.ceil(days / 5) : undefined,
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
      text: panel.title + (size.width > 520 ? (panel.more ?? "") : ""), x: 0, y: top, xref: "paper", yref: "paper", xanchor: "left", yanchor: "bottom",
      showarrow: false, font: { color: colour("ink") },
    });
    top = domain[0] - gap;
    return panel.traces.map((trace) => ({ ...trace, yaxis: `y${suffix}` }));
  });
  return { traces, layout };
}
