"""Time NUTS on monthly gold in 5 blocks, and check that three seeds agree.

    python -m benchmarks.sampling [--data FOLDER] [--sharpness K]

Each group of lines is a new process: first with nothing compiled, then with the stored programs.
The data is FOLDER/published/gold_ir.csv, or a simulated pair as long where that is absent.
"""

import argparse
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd

SEEDS = (0, 1, 2)


def monthly_pair(file: Path) -> tuple[pd.Series, pd.Series]:
    """The real rate and gold, as monthly means."""
    if file.is_file():
        means = pd.read_csv(file, index_col=0, parse_dates=True).resample("MS").mean()
        return means["Calculated_Real_IR"], means["Gold_Price"]
    rng, lengths = np.random.default_rng(0), [24, 60, 38, 26, 38]
    gold = np.cumsum(rng.normal(0.01, 0.1, sum(lengths)))
    level, slope = np.repeat([[-1, 0.5, -0.5, -3, 1], [-1, -0.5, 0.5, 1, -0.5]], lengths, axis=1)
    rate = level + slope * gold + rng.normal(0, 0.25, len(gold))
    months = pd.date_range("2011-01-01", periods=len(gold), freq="MS")
    return pd.Series(rate, months), pd.Series(gold, months)


def measure(title: str, file: Path, sharpness: float | None) -> None:
    """Fit once for each seed. The first time includes importing JAX and NumPyro."""
    started = perf_counter(), process_time()
    from regimewatch.models.fit import Fit
    from regimewatch.models.fitting import fit_many
    from regimewatch.models.options import Options
    from regimewatch.models.runtime import device
    from regimewatch.tasks.prepare.jobs import prepare

    print(f"{title}, sharpness {sharpness or 'learned'}, on {device.describe()}")
    starts = []
    for seed in SEEDS:
        options = Options(
            model="correlation",
            basis="levels",
            errors="independent",
            blocks=5,
            min_length=12,
            method="nuts",
            sharpness=sharpness,
            seed=seed,
        )
        (fit,) = fit_many([prepare(*monthly_pair(file), options)])
        assert isinstance(fit, Fit) and fit.converged, fit
        wall, cpu = perf_counter() - started[0], process_time() - started[1]
        starts.append(fit.changepoints["position"])
        print(
            f"  seed {seed}: {wall:5.1f} s ({cpu:4.1f} s of CPU), R-hat {fit.fit['r_hat']:.3f}, "
            f"ESS {fit.fit['ess']:4.0f},",
            *fit.changepoints["date"].dt.strftime("%Y-%m"),
        )
        started = perf_counter(), process_time()
    print(
        f"  The seeds' dates differ by at most {np.ptp(starts, axis=0).max()} months.", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA", "."))
    parser.add_argument("--sharpness", type=float, default=2.0, help="for each month")
    arguments = parser.parse_args()
    file = arguments.data / "published" / "gold_ir.csv"
    print(file.name if file.is_file() else "Simulated data", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["REGIMEWATCH_CACHE"] = cache
        for title, sharpness in (
            ("Nothing compiled", arguments.sharpness),
            ("Stored programs", arguments.sharpness),
            ("Stored programs", None),
        ):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                process.submit(measure, title, file, sharpness).result()


if __name__ == "__main__":
    main()
