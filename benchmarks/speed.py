"""Time every model, method and interface, beside the peers in the same run.

    python -m benchmarks.speed [PART ...] [--data FOLDER]

Run `make peers` first, and nothing else meanwhile. Times are wall-clock medians.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import regimewatch as rw
from benchmarks import peers
from benchmarks.night import REGIMEWATCH, fastest, measure
from benchmarks.real_traffic import load
from benchmarks.timing import pair, site, sites, warm

INPUTS = 8  # different series behind each figure


def answer(*series, **options):
    """Detect, and build the table of changes, which is what the peers return."""
    return rw.detect(*series, **options).changepoints


def each(function, inputs, **options):
    """The mean time of a call over `inputs`."""
    return warm(lambda: [function(*own, **options) for own in inputs]) / len(inputs)


def beside(title, ours, theirs, inputs):
    print(f"{title}: {ours * 1000:.1f} ms")
    for peer in theirs:
        seconds = each(peer, inputs)
        print(f"  {peer.__name__}: {seconds * 1000:.1f} ms, {seconds / ours:.2g} times", flush=True)


def counts(_):
    bayesian = peers.changepoint, peers.fast_bocpd, peers.rbeast_trend_only
    for length in (1000, 5000):
        series = [(site(number, length),) for number in range(INPUTS)]
        arrays = [(y.to_numpy(),) for (y,) in series[:3]]
        others = (*bayesian, peers.skchange_counts, peers.ruptures_kernel)
        beside(f"counts, {length:,}", each(answer, series), others, arrays)


def correlation(_):
    for length in (1000, 5000):
        pairs = [pair(number, length) for number in range(INPUTS)]
        changes = [(np.diff(np.c_[np.log(y), x], axis=0) / [0.009, 0.045],) for y, x in pairs[:2]]
        others = peers.ruptures_covariance, peers.skchange_covariance
        beside(f"correlation, {length:,}", each(answer, pairs), others, changes)


def many(_):
    frame = sites(1000, 1000)
    arrays = [(y.to_numpy(),) for _, y in frame.iloc[:, :100].items()]
    others = peers.skchange_counts, peers.ruptures_kernel
    beside("detect_many, for each of 1,000", warm(rw.detect_many, frame) / 1000, others, arrays)
    ragged = {name: y[: 300 + name * 7 // 10] for name, y in frame.items()}
    print(f"  for each of 1,000 of 300 to 1,000 days: {warm(rw.detect_many, ragged):.1f} ms")


def models(_):
    print("model, then ms at 100 and 5,000 points, without and with changes")
    for options in (
        *({"model": name} for name in ("counts", "level", "ar1", "correlation", "regression")),
        {"model": "correlation", "basis": "levels"},
        {"model": "poisson"},
        {"model": "poisson", "method": "variational"},
    ):
        times = []
        for length, changes in ((100, 0), (100, 2), (5000, 0), (5000, 3)):
            series = (site(0, length, changes),)
            if options["model"] in ("correlation", "regression"):
                series = pair(0, length, changes)
            if options["model"] == "poisson":
                rates = 20 + 10 * (np.arange(length) * (changes + 1) // length % 2)
                series = (np.random.default_rng(0).poisson(rates),)
            times.append(f"{warm(answer, *series, seconds=0.3, **options) * 1000:.1f}")
        print(" ", *options.values(), *times, flush=True)


def growth(_):
    for title, changes in (
        ("no change", lambda n: 0),
        ("3 changes", lambda n: 3),
        ("one in 1,000", lambda n: n // 1000),
    ):
        small, large = (warm(answer, site(0, n, changes(n)).to_numpy()) for n in (10_000, 100_000))
        print(
            f"{title}: {small:.3f} s at 10,000, {large:.3f} at 100,000: {large / small:.1f} times"
        )
        # A child's own high-water mark: its resource usage starts from this process's size.
        script = (
            f"from benchmarks.speed import *; answer(site(0, 100_000, {changes(100_000)}));"
            "print(Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
        )
        print(f"  peak {int(subprocess.check_output([sys.executable, '-c', script])) / 1e6:.2f} GB")


def real(data):
    if not data:
        return
    frame = pd.read_csv(data / "published/gold_ir.csv", index_col=0, parse_dates=True)
    options = {"basis": "levels", "errors": "independent", "blocks": 5}
    seconds = warm(answer, frame.iloc[:, 1], frame.iloc[:, 0], **options)
    print(f"gold_ir.csv in 5 blocks: {seconds * 1000:.0f} ms")
    for name, (series, _) in load(data).items():
        print(f"{name}, {len(series):,} days: {warm(answer, series) * 1000:.0f} ms", flush=True)


def replay(data):
    inputs = {f"simulated, {length:,} days": site(1, length, 2) for length in (730, 3650)}
    if data:
        inputs |= {name: series for name, (series, _) in load(data).items()}
    for name, series in inputs.items():
        seconds = warm(rw.replay, series, start=series.index[-365], seconds=0)
        print(f"replay of a year, {name}: {seconds:.1f} s", flush=True)


def cold(_):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        site(0, 365, 1).to_csv(folder / "site.csv")
        floor = fastest(7, folder, sys.executable, "-c", "import jax, pandas")
        print(f"import jax, pandas: {floor:.2f} s")
        script = "import regimewatch as rw; rw.detect(rw.read_series('site.csv'))"
        for title, command in (
            ("detect", (REGIMEWATCH, "detect", "site.csv")),
            ("Python", (sys.executable, "-c", script)),
        ):
            seconds = fastest(7, folder, *command)
            print(f"  {title}: {seconds:.2f} s, {seconds / floor:.1f} times")
        empty = measure(
            folder, "env", f"REGIMEWATCH_CACHE={name}", REGIMEWATCH, "detect", "site.csv"
        )
        print(f"  detect with nothing compiled: {empty[0]:.1f} s", flush=True)


def _module(name):
    return lambda _: subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


PARTS = {
    **{
        part.__name__: part
        for part in (counts, correlation, many, models, growth, real, replay, cold)
    },
    **{name: _module(name) for name in ("sampling", "night", "reading")},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA"))
    arguments = parser.parse_args()
    if arguments.data:
        os.environ["REGIMEWATCH_TEST_DATA"] = str(arguments.data)
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.data)


if __name__ == "__main__":
    main()
