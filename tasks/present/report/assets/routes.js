// Which view the address asks for: #watch=NAME, #incident=ID, #year, or else the first page.
const [home, detail, view, back] = ["home", "detail", "view", "back"].map((id) => document.getElementById(id));
const title = document.title;
let left; // the link by which the first page was left, and how far down that was

function notice(heading, ...text) {
  return element("section", { className: "card" }, element("h2", {}, heading), element("p", {}, ...text)).outerHTML;
}

// The HTML of a view, or nothing for the first page.
async function viewOf(wanted) {
  if (wanted.has("year")) return unpack("year");
  const [watch, id] = [wanted.get("watch"), wanted.get("incident")];
  if (watch === null && id === null) return null;
  const row = id === null ? rowOfWatch.get(watch) : rowOfIncident.get(id);
  if (!row && id === null) return notice("No such watch", `This report has no watch named “${watch}”.`);
  if (!row) {
    const why = "This report has the last year's incidents, of the watches that are still in the settings.";
    return notice("No such incident", `${why} The view tracked_incidents in the database has them all.`);
  }
  if (row.bundle === null) {
    const command = element("code", {}, "regimewatch report --watch NAME");
    return notice(row.watch, "To keep this file small, it has no chart of this watch. For one, run ", command, ".");
  }
  const details = await detailsOf(row.watch);
  return id === null ? details.view : details.incidents[id];
}

function focusOn(heading) {
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

function showHome(wanted) {
  document.title = title;
  tableFrom(wanted);
  const part = ["watches", "sources"].find((id) => wanted.has(id));
  if (left?.hash === location.hash) {
    scrollTo(0, left.top);
    [...home.querySelectorAll("a")].find((link) => link.hash === left.to)?.focus({ preventScroll: true });
  } else if (part) {
    document.getElementById(part).scrollIntoView();
    focusOn(document.querySelector(`#${part} h2`));
  }
  left = undefined;
}

async function route(event) {
  const { hash } = location;
  const wanted = new URLSearchParams(hash.slice(1));
  const html = await viewOf(wanted);
  if (hash !== location.hash) return;
  if (html && event && !home.hidden) {
    left = { hash: new URL(event.oldURL).hash, to: hash, top: scrollY };
    back.href = left.hash || "#";
  }
  dropCharts(view);
  view.innerHTML = html ?? "";
  [home.hidden, detail.hidden] = [Boolean(html), !html];
  if (!html) return showHome(wanted);
  const heading = view.querySelector("h2");
  document.title = `${heading.firstChild.textContent.trim()} · Regimewatch`;
  scrollTo(0, 0);
  focusOn(heading);
  addCharts(view);
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && home.hidden) back.click();
  if (event.key === "/" && !home.hidden && event.target !== filter) {
    event.preventDefault();
    filter.focus();
  }
});
await route();
addCharts(home);
