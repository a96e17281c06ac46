"""365 nights in a row of a site with 100 pages: how the database and a night's work grow.

python -m benchmarks.year [--panel WIDE_PARQUET] [--nights 365] [--keep FOLDER]

The site begins with 400 days. Each night a file with the last four weeks is added to its folder,
and the real steps run, from reading it to writing the report. Prefect is not started.
"""

import argparse
import logging
import re
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.timing import sites
from regimewatch.flows.nightly import run_night

PAGES, HISTORY, WINDOW = 100, 400, 30
SETTINGS = '[series.site]\nfiles = "exports"\nsplit_by = "page"\n[watch.site]\nseries = "site"\n'


class Steps(logging.Handler):
    """CPU seconds by step, each of which logs its name as it begins."""

    def begin(self):
        self.seconds, self.step, self.since = {}, "Opening", time.process_time()

    def emit(self, record):
        self.turn(re.sub(r" [(\d].*", "", record.getMessage()))

    def turn(self, step):
        now = time.process_time()
        self.seconds[self.step] = now - self.since
        self.step, self.since = step, now


def views(panel, days):
    if panel is None:
        return sites(PAGES, days).set_axis(pd.date_range("2023-01-01", periods=days))
    frame = pd.read_parquet(panel)[:days].rename(index=pd.Timestamp)
    return frame[frame.median().nlargest(PAGES).index]


def nights(folder, site):
    """A row for each night."""
    (folder / "exports").mkdir(parents=True)
    (folder / "regimewatch.toml").write_text(SETTINGS)
    log, steps = logging.getLogger("regimewatch"), Steps()
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [steps], False
    for end in range(HISTORY, len(site)):
        export, night = site[end - 28 if end > HISTORY else 0 : end], site.index[end].date()
        rows = export.rename_axis(index="date", columns="page").stack().dropna().rename("views")
        rows.to_csv(folder / "exports" / f"{night}.csv")
        steps.begin()
        summary = run_night(folder / "regimewatch.toml", night)
        steps.turn("")
        assert not summary.problems, summary.problems
        yield {
            "night": end - HISTORY + 1,
            "database MB": (folder / "regimes.duckdb").stat().st_size / 1e6,
            "report MB": summary.report.stat().st_size / 1e6,
            "CPU seconds": sum(steps.seconds.values()),
            **steps.seconds,
        }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--panel", help="real daily counts, with a column for each series")
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the project")
    given = parser.parse_args()
    print(f"Medians of each {WINDOW} nights, which leaves out compiling.")
    with tempfile.TemporaryDirectory() as scratch:
        done = []
        for row in nights(given.keep or Path(scratch), views(given.panel, HISTORY + given.nights)):
            done.append(row)
            if row["night"] % WINDOW == 0 or row["night"] == given.nights:
                recent = pd.DataFrame(done[-WINDOW:]).drop(columns="night").median()
                figures = ", ".join(f"{name} {value:.2f}" for name, value in recent.items())
                print(f"To night {row['night']}: {figures}", flush=True)
    print(f"Database: {done[0]['database MB']:.1f} MB after the first night, ", end="")
    print(f"{done[-1]['database MB']:.1f} MB after the last.")


if __name__ == "__main__":
    main()
