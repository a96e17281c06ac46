"""What the models make of random walks, persistent errors and several regressors.

python -m benchmarks.markets [--quick] [--seed N] [--data FOLDER] [PART ...]
"""

import argparse
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import regimewatch as rw
from regimewatch.models.job import Floats
from regimewatch.models.simulate import market_pair

Rng = np.random.Generator
Figure = tuple[str, float]

NOISES: dict[str, Callable[[Rng, int], Floats]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "Student, 3 degrees": lambda rng, n: rng.standard_t(3, n),
    "lognormal": lambda rng, n: rng.lognormal(size=n) - math.exp(0.5),
}


class Trial(NamedTuple):
    """From which seed to simulate, and what share of the series."""

    seed: int = 7
    share: float = 1.0
    data: Path | None = None

    def seeds(self, count: int, *part: int) -> list[Rng]:
        """A generator for each of a part's series."""
        return np.random.default_rng([self.seed, *part]).spawn(math.ceil(count * self.share))


def _quiet(series: list[Floats], model: str | None = None) -> float:
    fits = rw.detect_many(dict(enumerate(series)), model=model).values()
    return float(np.mean([fit.changepoints.empty for fit in fits]))


def walks(trial: Trial) -> Iterator[Figure]:
    """Prices whose returns never change, by default and under a watch on their level."""
    for length in (200, 1000, 5000):
        for name, noise in NOISES.items():
            returns = [0.01 * noise(rng, length) for rng in trial.seeds(100, 0, length)]
            prices = [100 * np.exp(own.cumsum()) for own in returns]
            yield f"No change by default, walks of {length:,} steps, {name}", _quiet(prices)
        bursts = [market_pair(rng, length)[0].to_numpy() for rng in trial.seeds(100, 1, length)]
        yield "  and with volatility that itself drifts threefold", _quiet(bursts)
    for name, noise in NOISES.items():
        paths = [noise(rng, 500).cumsum() for rng in trial.seeds(12, 2)]
        alerts = [rw.replay(y, start=250, model="level")["kind"].eq("change").sum() for y in paths]
        yield f"Alerts in 250 steps of a watch on a walk's level, {name}", float(np.mean(alerts))


def tails(trial: Trial) -> Iterator[Figure]:
    """Independent noise under `level`."""
    for length in (100, 500):
        for name, noise in NOISES.items():
            series = [noise(rng, length) for rng in trial.seeds(100, 3, length)]
            yield f"No change in {length} values of noise, {name}", _quiet(series, "level")


def persistent_pair(rng: Rng, rho: float, length: int = 500) -> tuple[Floats, Floats]:
    """A slope of 2 on a random walk, with AR(1) errors."""
    x = rng.normal(size=length).cumsum()
    return 1 + 2 * x + lfilter([1], [1, -rho], rng.normal(size=2 * length))[length:], x


def slopes(trial: Trial) -> Iterator[Figure]:
    """How often the 90% interval holds the truth."""
    for rho in (0.0, 0.8, 0.99):
        pairs = (persistent_pair(rng, rho) for rng in trial.seeds(400, 4, int(100 * rho)))
        last = pd.concat([rw.detect(*pair, model="regression").regimes.tail(1) for pair in pairs])
        held = (last["estimate_low"] <= 2) & (last["estimate_high"] >= 2)
        yield f"Slope intervals that hold the truth, persistence {rho}", held.mean()


def three_regressors(rng: Rng, move: float, length: int) -> tuple[Floats, pd.DataFrame, int, str]:
    """Regressors that correlate at 0.3, and the row from which one's slope is `move` higher."""
    x = np.sqrt(0.7) * rng.normal(size=(length, 3)) + np.sqrt(0.3) * rng.normal(size=(length, 1))
    at, which = int(rng.integers(0.3 * length, 0.7 * length)), int(rng.integers(3))
    y = x @ [0.5, -0.5, 0.3] + rng.normal(size=length)
    y[at:] += move * x[at:, which]
    return y, pd.DataFrame(x, columns=[*"abc"]), at, "abc"[which]


def regressors(trial: Trial) -> Iterator[Figure]:
    """Right is one change, within 25 rows, of the right slope. Regressors and noise have sd 1."""
    for basis in ("changes", "levels"):
        for move in (0.0, 0.5, 0.75, 1.0):
            right = []
            for rng in trial.seeds(100, 5, int(100 * move)):
                y, x, at, name = three_regressors(rng, move, 1000)
                pair = (y.cumsum(), x.cumsum()) if basis == "changes" else (y, x)
                found = rw.detect(*pair, model="regression", basis=basis).boundaries
                told = [(abs(each.at - at) <= 25, each.moved.regressor) for each in found]
                right.append(told == ([(True, name)] if move else []))
            yield f"Right of three regressors, on {basis}, a move of {move}", float(np.mean(right))


def _fits(y: Floats, x: Floats, rho: float) -> tuple[float, float]:
    """The log-likelihood, less a constant, of one line with AR(1) errors and of the best two."""
    white = np.c_[np.ones(len(y) - 1), x[1:] - rho * x[:-1], y[1:] - rho * y[:-1]]
    sums = np.cumsum(white[:, :, None] * white[:, None, :], axis=0)
    whole, early, late = (
        np.linalg.det(own) / np.linalg.det(own[..., :2, :2])
        for own in (sums[-1], sums[24:-24], sums[-1] - sums[24:-24])
    )
    return -len(white) / 2 * np.log(whole), -len(white) / 2 * np.log((early + late).min())


def stationary(trial: Trial) -> Iterator[Figure]:
    """Whether errors of a fixed persistence can tell gold's break from those of unrelated walks."""
    if trial.data is None:
        return
    price, rate = (rw.read_series(trial.data / "market" / f) for f in ("GLD.csv", "DFII10.csv"))
    y, x = (own["2006":"2026-07"].resample("MS").mean().to_numpy() for own in (np.log(price), rate))
    weeks = (rng.normal(size=(2, 4 * len(y))).cumsum(axis=1) for rng in trial.seeds(1000, 6))
    pairs = [own.reshape(2, -1, 4).mean(axis=2) for own in weeks]
    for rho in (0.0, 0.8, 0.9):
        one, two = _fits(y, x, rho)
        gains = np.array([np.diff(_fits(a, b, rho)) for a, b in pairs])
        yield (
            f"Unrelated pairs with as large a break, persistence {rho}",
            np.mean(gains >= two - one),
        )
        yield "  gold's log-likelihood with it, less a walk's without", two - _fits(y, x, 1.0)[0]


PARTS = {part.__name__: part for part in (walks, tails, slopes, regressors, stationary)}


def main() -> None:
    """Print each figure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="simulate a fifth as much")
    parser.add_argument("--seed", type=int, default=Trial().seed)
    parser.add_argument("--data", type=Path, help="the folder of real files")
    given = parser.parse_args()
    for name in given.parts or PARTS:
        for what, value in PARTS[name](Trial(given.seed, 0.2 if given.quick else 1.0, given.data)):
            print(f"{what:<75}{value:>6.2f}", flush=True)


if __name__ == "__main__":
    main()
