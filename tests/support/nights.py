"""A user's project in a folder, and its nights without Prefect's ten seconds of start-up."""

import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd

from regimewatch.flows.nightly import run_night
from regimewatch.storage.database import reading

BLOG = """
[series.blog]
files = "blog/*.csv"

[watch.blog]
series = "blog"
"""


def visits(*regimes, start="2024-01-01", seed=0):
    """Daily counts with a clear-cut regime for each (days, level)."""
    level = np.concatenate([np.full(days, float(level)) for days, level in regimes])
    rng = np.random.default_rng(seed)
    counts = rng.poisson(level * rng.lognormal(0, 0.05, len(level)))
    return pd.Series(counts, pd.date_range(start, periods=len(level), name="Date"), name="Users")


class Project:
    def __init__(self, folder, settings=BLOG):
        self.folder = folder
        self.config = folder / "regimewatch.toml"
        self.database = folder / "regimes.duckdb"
        folder.mkdir(exist_ok=True)
        self.config.write_text(settings, encoding="utf-8")

    def export(self, data, name="blog/export.csv"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        data.to_csv(self.folder / name)

    def night(self, as_of=None):
        return run_night(self.config, as_of and date.fromisoformat(str(as_of)))

    def sql(self, query):
        with reading(self.database) as db:
            return db.execute(query).fetchall()

    def command(self, *arguments, **options):
        """Run the real command line in the project's folder."""
        return subprocess.run(
            [sys.executable, "-m", "regimewatch", *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            **options,
        )
