// The table of all watches. Only the rows on show are in the document, so 10,000 sort at once.
const FIRST_ROWS = 15;
const MORE_ROWS = 100;
const CELLS = { lost: "Lost so far", now: "Regime", change: "Last change", since: "On", sure: "Probability", last: "Data to" };

const overview = document.querySelector("#watches");
const filter = overview.querySelector("input");
const group = overview.querySelector("select");
const more = overview.querySelector(".more");
const headings = [...overview.querySelectorAll("th[data-key]")];
const collator = new Intl.Collator(undefined, { numeric: true });
const figure = (value) => value.toLocaleString("en");
// A word matches whatever its case and accents.
const bare = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
let limit = FIRST_ROWS;
let order = "rank"; // a heading's key, after a "-" if it descends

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
  const pills = row.states.flatMap((state) => [element("span", { className: `pill ${state}` }, state), " "]);
  const [lost, ...others] = Object.entries(CELLS).map(([key, label]) => {
    const cell = element("td", {}, row[key]?.[0] ?? "");
    if (label) cell.dataset.label = label;
    return cell;
  });
  const name = element("td", {}, element("a", { href: row.link }, row.watch));
  return element("tr", {}, name, element("td", {}, ...pills), lost, element("td", {}, sparkline(row)), ...others);
}

function sorted(found) {
  const [key, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
  const valueOf = (row) => (Array.isArray(row[key]) ? row[key][1] : row[key]) ?? null;
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.key !== key ? null : sign > 0 ? "ascending" : "descending";
  }
  // Rows that have no value come last either way.
  return found.sort((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    return a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
  });
}

function showRows(most = limit) {
  const words = bare(filter.value).split(/\s+/).filter(Boolean);
  const matches = (row) => words.every((word) => row.states.includes(word) || bare(row.watch).includes(word));
  const found = sorted(rows.filter((row) => (!group.value || row.groups.includes(group.value)) && matches(row)));
  overview.querySelector("tbody").replaceChildren(...found.slice(0, most).map(tableRow));
  overview.querySelector("table").hidden = !found.length;
  more.hidden = found.length <= most;
  const none = words.length ? `No watch matches “${filter.value.trim()}”${group.value && ` in ${group.value}`}.` : "There are no watches.";
  const some = found.length < rows.length ? `, out of ${figure(rows.length)} in all` : "";
  const shown = more.hidden ? figure(found.length) : `${figure(most)} of ${figure(found.length)}`;
  overview.querySelector("output").textContent = !found.length ? none : some || !more.hidden ? `Showing ${shown}${some}.` : "";
}

// The table's state is in the address, so a reload and the way back both keep it.
function tableFrom(wanted) {
  filter.value = wanted.get("q") ?? "";
  group.value = wanted.get("in") ?? "";
  if (group.selectedIndex < 0) group.value = "";
  order = wanted.get("sort") ?? "rank";
  showRows();
}

function tableChanged() {
  const state = Object.entries({ q: filter.value, in: group.value, sort: order === "rank" ? "" : order });
  const kept = new URLSearchParams(state.filter(([, value]) => value)).toString();
  history.replaceState(null, "", `#watches${kept && `&${kept}`}`);
  showRows();
}

// Each site and section that has several watches, with how many of them are down.
function addGroups() {
  const members = new Map();
  for (const row of rows) for (const name of row.groups) (members.get(name) ?? members.set(name, []).get(name)).push(row);
  const names = [...members.keys()].filter((name) => members.get(name).length > 1 && members.get(name).length < rows.length);
  const options = names.sort(collator.compare).map((name) => {
    const down = members.get(name).filter((row) => row.states.includes("down")).length;
    return new Option(`${name} (${figure(members.get(name).length)}${down ? `, ${figure(down)} down` : ""})`, name);
  });
  group.append(new Option("Everything", ""), ...options);
  group.hidden = !options.length;
}

for (const heading of headings) {
  heading.addEventListener("click", () => {
    const descends = heading.ariaSort ? heading.ariaSort === "ascending" : heading.dataset.first;
    order = (descends ? "-" : "") + heading.dataset.key;
    tableChanged();
  });
}
filter.addEventListener("input", tableChanged);
group.addEventListener("change", tableChanged);
more.addEventListener("click", () => {
  const next = limit;
  showRows((limit += MORE_ROWS));
  overview.querySelectorAll("tbody a")[next].focus();
});
addEventListener("beforeprint", () => showRows(Infinity));
addEventListener("afterprint", () => showRows());
addGroups();
