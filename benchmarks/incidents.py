"""Alerts on real traffic: incidents planted in it, and the same series untouched.

    python -m benchmarks.incidents [--half development] [--quick] [--plots FOLDER] [--data FOLDER]

Rules are developed on one half of the series, and figures come from the other. To measure another
release, put it first on PYTHONPATH: this uses nothing but `rw.replay`.
"""

import argparse
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import regimewatch as rw
from benchmarks.panels import HALVES, HINDSIGHT, YEAR, Sample, samples
from benchmarks.planting import LEAD, SHAPES, Plant, plants

BEGINNINGS = ["change", "outage", "slide"]
QUICK = 10  # --quick takes every tenth series

# The alerts of a series from one row's night to another's, with the columns of `rw.replay`.
Replay = Callable[[pd.Series, int, int], pd.DataFrame]


class Outcome(NamedTuple):
    """The alerts of one sample: untouched, and with each of its plants."""

    sample: Sample
    untouched: pd.DataFrame
    planted: Sequence[pd.DataFrame]


def ours(y: pd.Series, first: int, last: int) -> pd.DataFrame:
    """With default settings."""
    return rw.replay(y, start=y.index[first], end=y.index[last])


def by_hand(share: float, days: int, y: pd.Series, first: int, last: int) -> pd.DataFrame:
    """Alert when each of the last days is under a share of its weekday's median of four weeks."""
    usual = pd.concat([y.shift(7 * weeks) for weeks in range(1, 5)], axis=1).median(axis=1)
    low = ((y < share * usual).rolling(days).sum() == days).to_numpy()
    rows = np.flatnonzero(low[first + 1 : last + 1] & ~low[first:last]) + first + 1
    told = {"raised_on": y.index[rows], "date": y.index[rows - days + 1], "message_id": rows}
    return pd.DataFrame(told | {"kind": "change", "direction": "down"})


def outcome(sample: Sample, replay: Replay) -> Outcome:
    """Replay the sample's last year, and each plant from a week before it."""
    planted = [replay(y, at - LEAD, len(y) - 1) for _, y, at in plants(sample)]
    return Outcome(sample, replay(sample.y, sample.start, sample.end), planted)


def figures(outcomes: Iterable[Outcome]) -> dict[str, float]:
    """Each figure is a mean over the plants, or a rate for each series-year."""
    trials: dict[str, list[float]] = defaultdict(list)
    counts: dict[str, float] = defaultdict(float)
    for sample, untouched, planted in outcomes:
        for plant, table in zip(plants(sample), planted, strict=True):
            for what, value in _of_plant(plant, table).items():
                trials[f"{plant.name}: {what}"].append(value)
        for what, value in _of_untouched(sample, untouched).items():
            counts[what] += value
    years, alerts, retracted = (counts.pop(name) for name in ("years", "alerts", "retracted"))
    return {
        **{what: float(np.mean(values)) for what, values in sorted(trials.items())},
        **{f"untouched: {what} a year": count / years for what, count in counts.items()},
        "untouched: share retracted": retracted / max(alerts, 1),
        "untouched: series-years": years,
    }


def _of_plant(plant: Plant, table: pd.DataFrame) -> dict[str, float]:
    name, y, at = plant
    table = table[table["raised_on"] >= y.index[at]]
    way = "up" if SHAPES[name][1] > 1 else "down"
    told = table[table["kind"].isin(BEGINNINGS) & (table["direction"] == way)]
    days = (told["raised_on"].min() - y.index[at]).days if len(told) else math.inf
    if name == "2 days at 2%":
        return {"told on the first day": days < 1, "told by the second day": days <= 1}
    if name == "5 days at 0":
        after = {
            f"then a {kind}": kind in set(table["kind"]) for kind in ("recovery", "retraction")
        }
        return {"told": days <= 5} | after
    if name == "slide":
        few = table["message_id"].nunique() <= 2
        dated = {}
        for slide in told[told["kind"] == "slide"].head(1).itertuples():
            dated["start's interval holds"] = slide.earliest <= y.index[at] <= slide.latest
            dated["days by which its start is off"] = abs((slide.date - y.index[at]).days)
        return {"told within 84 days": days <= 84, "at most two messages": few} | dated
    found = {f"told within {limit:2} days": days <= limit for limit in (3, 7, 14)}
    if "size_low" in told and len(steps := told[told["kind"] == "change"]):
        step = steps.iloc[0]
        found["size interval holds"] = step["size_low"] <= SHAPES[name][0] - 1 <= step["size_high"]
    return found


def _of_untouched(sample: Sample, table: pd.DataFrame) -> dict[str, float]:
    kind, place = table["kind"], sample.y.index.get_loc
    falls = table[(kind == "change") & (table["direction"] == "down")]
    dates = zip(falls["date"], falls["raised_on"], strict=True)
    return {
        "years": (sample.end - sample.start) / YEAR,
        "alerts": kind.isin(BEGINNINGS).sum(),
        "retracted": (kind == "retraction").sum(),
        "messages but recoveries": table["message_id"][kind != "recovery"].nunique(),
        "unfounded falls": sum(not borne_out(sample.y, place(a), place(b)) for a, b in dates),
        "falls": len(falls),
        "rises": ((kind == "change") & (table["direction"] == "up")).sum(),
        **{f"{name} alerts": (kind == name).sum() for name in ("outage", "slide", "recovery")},
    }


def borne_out(y: pd.Series, at: int, night: int) -> bool:
    """Whether the four weeks after an alert are 15% under both such spans before the fall."""
    spans = (night + 1, max(at - HINDSIGHT, 0), max(at - 2 * HINDSIGHT, 0))
    after, *before = (y.iloc[start : start + HINDSIGHT].median() for start in spans)
    return bool(after <= 0.85 * min(before))


def plot(outcomes: Sequence[Outcome], path: Path) -> None:
    """Each untouched series with its messages: a bar from the date to the night that told it."""
    from matplotlib.figure import Figure

    colours = {"change": "C3", "outage": "k", "slide": "C1", "recovery": "C2", "retraction": "C4"}
    rows = math.ceil(len(outcomes) / 3)
    figure = Figure(figsize=(20, 2.2 * rows), layout="constrained")
    for axes, (sample, table, _) in zip(figure.subplots(rows, 3).flat, outcomes, strict=False):
        y = sample.y
        axes.plot(y, color="0.55", linewidth=0.6)
        axes.set(title=f"{sample.panel}: {y.name}"[:70], ylim=(0, 1.6 * y.quantile(0.97)))
        axes.axvline(y.index[sample.start], color="0.8", linestyle=":")
        for number, alert in enumerate(table.itertuples()):
            height, colour = axes.get_ylim()[1] * (0.9 - 0.09 * (number % 4)), colours[alert.kind]
            axes.plot([alert.date, alert.raised_on], [height] * 2, "|-", color=colour)
            axes.text(alert.raised_on, height, f" {alert.kind} {alert.direction}", color=colour)
    figure.savefig(path, dpi=80)


def main() -> None:
    """Print each figure beside those of two rules that people set up by hand."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default=HALVES[1])
    parser.add_argument("--quick", action="store_true", help="a tenth of the series")
    parser.add_argument("--plots", type=Path, help="a folder for pictures of the series")
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA"))
    given = parser.parse_args()
    chosen = samples(given.data, given.half)[:: QUICK if given.quick else 1]
    rules: dict[str, Replay] = {
        "Regimewatch": ours,
        "80% for 7 days": partial(by_hand, 0.8, 7),
        "70% for 3 days": partial(by_hand, 0.7, 3),
    }
    outcomes = {name: [outcome(each, rule) for each in chosen] for name, rule in rules.items()}
    table = pd.DataFrame({name: figures(found) for name, found in outcomes.items()})
    print(table.to_string(float_format="%.3f"))
    for first in range(0, len(chosen), 15) if given.plots else ():
        plot(outcomes["Regimewatch"][first : first + 15], given.plots / f"series{first}.png")


if __name__ == "__main__":
    main()
