"""Real daily series to measure on, split once into a set to develop on and a set to report on."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

YEAR = 365
HINDSIGHT = 28  # days after the last night, by which an alert is judged
LONGEST = 2 * YEAR + HINDSIGHT
FEWEST = 20  # a day, in the median
HALVES = ("development", "held-out")


class Sample(NamedTuple):
    """A series, and the row of its first night."""

    panel: str
    y: pd.Series
    start: int

    @property
    def end(self) -> int:
        """The row of its last night."""
        return len(self.y) - 1 - HINDSIGHT


def samples(data: Path, half: str) -> list[Sample]:
    """Every second series of each panel, in a fixed random order, up to the panel's share."""
    chosen = []
    for panel, table, most in _panels(data / "panels"):
        rng = np.random.default_rng(0)
        usable = [y for name in rng.permutation(table.columns) if len(y := _cut(table[name], rng))]
        own = usable[HALVES.index(half) :: 2][:most]
        chosen += [Sample(panel, y, YEAR if len(y) == LONGEST else YEAR // 2) for y in own]
    return chosen


def _panels(folder: Path) -> Iterator[tuple[str, pd.DataFrame, int]]:
    def read(name: str) -> pd.DataFrame:
        return pd.read_parquet(folder / f"{name}.parquet")

    def wide(rows: pd.DataFrame, by: str | list[str], value: str) -> pd.DataFrame:
        table = rows.pivot_table(value, "date", by, aggfunc="sum", observed=True)
        return table.set_axis([str(name) for name in table], axis="columns")

    yield "wikis", read("wikimedia_sites"), 30
    yield "parks", read("wikipedia_parks"), 30
    yield "packages", read("cran_downloads"), 10
    articles = read("wikipedia_by_dimension").query("agent == 'user'")
    yield "articles", wide(articles, ["language", "article"], "views"), 20
    sites = [
        read("two_sites"),
        wide(read("search_console"), "site", "clicks"),
        wide(read("ga4_channels"), "channel", "sessions"),
    ]
    yield "sites", pd.concat(sites, axis="columns", sort=True), 10


def _cut(column: pd.Series, rng: np.random.Generator) -> pd.Series:
    """Two years and a month from a random date, or all there is. Empty if too short or sparse."""
    y = column.dropna().astype(float)
    first = int(rng.integers(max(len(y) - LONGEST, 0) + 1))
    y = y.iloc[first : first + LONGEST].rename(str(column.name))
    y.index = pd.DatetimeIndex(y.index)
    return y if len(y) >= 0.9 * YEAR and y.median() >= FEWEST else y.iloc[:0]
