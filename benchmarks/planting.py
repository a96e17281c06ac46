"""Incidents planted in real series, by thinning their counts from a random date."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from benchmarks.panels import Sample

LEAD = 7  # nights that are replayed before the date

# The share of the traffic that is left on each day, from the date to the last night.
SHAPES = {
    "fall 30%": np.full(15, 0.7),
    "fall 50%": np.full(15, 0.5),
    "fall 90%": np.full(15, 0.1),
    "doubling": np.full(22, 2.0),
    "2 days at 2%": np.r_[0.02, 0.02, np.ones(7)],
    "5 days at 0": np.r_[np.zeros(5), np.ones(25)],
    "slide": np.r_[np.linspace(1, 0.5, 70), np.full(15, 0.5)],
}
TWICE = ("fall 30%", "fall 50%")  # these are told about half the time, and so need more trials


class Plant(NamedTuple):
    """A series that ends on the last night, and the row at which its incident begins."""

    name: str
    y: pd.Series
    at: int


def plants(sample: Sample) -> Iterator[Plant]:
    """Each shape at a date of its own, which depends only on the series' name."""
    rng = np.random.default_rng(crc32(str(sample.y.name).encode()))
    for name in (*SHAPES, *TWICE):
        shares = SHAPES[name]
        at = int(rng.integers(sample.start + LEAD, sample.end - len(shares)))
        y = sample.y.iloc[: at + len(shares)].copy()
        counts = y.to_numpy()[at:].astype(int)
        y.iloc[at:] = counts * (shares // 1) + rng.binomial(counts, shares % 1)
        yield Plant(name, y, at)
