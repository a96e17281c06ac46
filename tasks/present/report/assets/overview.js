// The table of all watches. Only the rows on show are in the document, so 10,000 sort at once.
const FIRST_ROWS = 12;
const MORE_ROWS = 100;

const rows = JSON.parse(document.querySelector("#rows").textContent);
const overview = document.querySelector("#overview");
const filter = overview.querySelector("input");
const more = overview.querySelector(".more");
const headings = overview.querySelectorAll("th[data-key]");
const collator = new Intl.Collator(undefined, { numeric: true });
let limit = FIRST_ROWS;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function sparkline({ spark, zero }) {
  if (spark.length < 2) return "";
  const width = spark.length - 1;
  return shape(
    "svg",
    { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none", "aria-hidden": true },
    shape("line", { x2: width, y1: 100 - zero, y2: 100 - zero }),
    shape("polyline", { points: spark.map((height, i) => `${i},${100 - height}`).join(" ") }),
  );
}

function tableRow(row) {
  const cells = [
    row.anchor ? element("a", { href: `#${row.anchor}` }, row.watch) : row.watch,
    element("span", { className: `pill ${row.state}` }, row.state),
    sparkline(row),
    row.now,
    row.since,
    row.change,
  ];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function show() {
  const wanted = filter.value.trim().toLowerCase();
  const found = rows.filter((row) => row.state === wanted || row.watch.toLowerCase().includes(wanted));
  overview.querySelector("tbody").replaceChildren(...found.slice(0, limit).map(tableRow));
  more.hidden = found.length <= limit;
  more.textContent = `Show more (${limit} of ${found.length.toLocaleString("en")})`;
}

function sortBy(heading) {
  const key = heading.dataset.key;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  // Rows that have no value come last either way.
  rows.sort(({ [key]: a }, { [key]: b }) =>
    a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b),
  );
  show();
}

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
filter.addEventListener("input", show);
more.addEventListener("click", () => {
  limit += MORE_ROWS;
  show();
});
filter.hidden = rows.length <= FIRST_ROWS;
show();
