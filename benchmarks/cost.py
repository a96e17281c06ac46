"""The error and the interval of `impact`, on real series that are halved for four weeks.

python -m benchmarks.cost FOLDER [--trials N] [--seed N] [--development]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import regimewatch as rw
from benchmarks import cost_trials as trials


def scores(halvings):
    """A row for each: errors as shares of the true loss, and whether the intervals hold it."""
    rows = []
    for y, at, siblings, truth in halvings:
        row = {"plain": abs(trials.plain_loss(y, at) / truth - 1)}
        for name, controls in {"alone": None, "controls": siblings}.items():
            found = rw.impact(y, at, controls=controls)
            row[name] = abs(found.lost / truth - 1)
            row[f"held {name}"] = found.lost_low <= truth <= found.lost_high
        rows.append(row)
    return pd.DataFrame(rows)


def summary(rows):
    return {name: rows[name].mean() if "held" in name else rows[name].median() for name in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--development", action="store_true", help="use the other series")
    given = parser.parse_args()
    rng, half = np.random.default_rng(given.seed), int(not given.development)
    found = {
        name: scores(trials.halvings(rng, table, given.trials, half))
        for name, table in trials.panels(given.data).items()
    }
    found["all"] = pd.concat(found.values())
    print(pd.DataFrame({name: summary(rows) for name, rows in found.items()}).T.round(3))


if __name__ == "__main__":
    main()
