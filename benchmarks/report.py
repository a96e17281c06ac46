"""The report's size and speed on a large site: `python -m benchmarks.report DATA [--pages N]`.

DATA is the folder of real data. The pages are its Wikipedia panels, thinned at random so that no
two are alike. Opening the report needs Chromium.
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from regimewatch.flows.nightly import run_night
from regimewatch.tasks.present.report.page import write_report

DAYS = 1000
SETTINGS = '[series.site]\nfiles = "site.csv"\ncolumns = "*"\n[watch.site]\nseries = "site"\n'
PANELS = ("wikipedia_parks", "wikimedia_sites")


def stored_site(data: Path, folder: Path, pages: int) -> None:
    """Two nights of a site. Between them, every second page loses 70%."""
    panels = [pd.read_parquet(data / "panels" / f"{name}.parquet") for name in PANELS]
    real = [panel[name].dropna().to_numpy(int)[-DAYS:] for panel in panels for name in panel]
    real = [values for values in real if len(values) > 800]
    rng, dates = np.random.default_rng(0), pd.date_range(end="2025-12-31", periods=DAYS)
    site = {}
    for n in range(pages):
        values = rng.binomial(real[n % len(real)], 0.8)
        values[-50:] = rng.binomial(values[-50:], 0.3 if n % 2 else 1)
        site[f"/section-{n % 20}/page-{n}"] = pd.Series(values, dates[-len(values) :])
    pd.DataFrame(site).to_csv(folder / "site.csv", index_label="date")
    (folder / "regimewatch.toml").write_text(SETTINGS)
    for night in dates[[-60, -1]]:
        run_night(folder / "regimewatch.toml", night.date())


def measure(folder: Path) -> None:
    """Print what writing the report and opening it take."""
    report, started = folder / "regimes.html", time.process_time()
    write_report(folder / "regimes.duckdb", report)
    took = time.process_time() - started
    print(f"{report.stat().st_size / 1e6:.1f} MB, written in {took:.1f} CPU seconds")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.goto(report.as_uri())
        page.locator("#watches tbody a").last.wait_for()
        print(f"The table after {busy():.1f} CPU seconds of the page's thread")
        page.locator("#watches tbody a").last.click()
        page.locator("#view .js-line").first.wait_for(state="attached")
        print(f"A page's chart after {busy():.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=1000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        stored_site(arguments.data, Path(name), arguments.pages)
        measure(Path(name))
