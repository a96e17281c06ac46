"""How often `explain` names a planted cause exactly, beside a plain rule; and how long it takes.

python -m benchmarks.causes [--data FOLDER] [--trials N] [--seed N] [--earlier]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

import regimewatch as rw
from benchmarks import segment_trials as trials


def ours(trial):
    return rw.explain(trial.frame, "value", trial.by, trial.at, trial.out_of)["segment"].tolist()


def plain(trial):
    """The segment with the largest squared loss over its usual count."""
    frame, age = trial.frame, (trial.frame["date"] - trial.at).dt.days
    usual, now = frame["value"] * age.between(-28, -1) / 4, frame["value"] * (age >= 0)
    frame = frame.assign(usual=usual, now=now)
    sides = (trials.shares(frame, trial.by, side) for side in ("usual", "now"))
    losses = [
        (max(was * usual.sum() - is_now * now.sum(), 0) ** 2 / (was * usual.sum() + 1), segment)
        for (segment, was), (_, is_now) in zip(*sides, strict=True)
    ]
    return [max(losses, key=lambda loss: loss[0])[1]]


def scores(cases, method=ours):
    """The share named exactly and first, F1, and the share with nothing blamed."""
    first = right = named = planted = silent = 0
    for trial in cases:
        leaves = trial.frame[trial.by].drop_duplicates()
        truth = {trials.inside(leaves, cause).tobytes() for cause in trial.causes}
        hits = [trials.inside(leaves, segment).tobytes() in truth for segment in method(trial)]
        first, silent = first + any(hits[:1]), silent + (not hits)
        right, named, planted = right + sum(hits), named + len(hits), planted + len(truth)
    return first / len(cases), 2 * right / max(named + planted, 1), silent / len(cases)


def million_rows(rng, sizes, periods):
    leaves = pd.MultiIndex.from_product(map(range, sizes)).to_frame(index=False).astype(str)
    leaves[0] = "/s" + leaves[0].str[-1] + "/p" + leaves[0]
    dates = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=periods)})
    frame = leaves.assign(rate=rng.lognormal(1, 1.5, len(leaves))).merge(dates, how="cross")
    at = dates["date"].iloc[-min(7, periods // 5)]
    hit = (frame["date"] >= at) & trials.inside(frame, {0: "/s3/*", 1: "1"})
    frame["value"] = rng.poisson(frame["rate"] * np.where(hit, 0.5, 1))
    return trials.Trial(frame, list(leaves), at, [{0: "/s3/*", 1: "1"}])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of real data")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--earlier", action="store_true", help="use the dates kept for development")
    given = parser.parse_args()
    rng, count = np.random.default_rng(given.seed), range(given.trials)
    days = slice(165) if given.earlier else slice(165, None)
    tables = {"simulated site": lambda: (*trials.simulated_site(rng), None)}
    for load in (trials.wikipedia, trials.channels) if given.data else ():
        tables[load.__name__] = lambda table=load(given.data): (*table, days)  # noqa: B008
    for name, table in tables.items():
        one, two, every = ([trials.planted(rng, *table(), n) for _ in count] for n in (1, 2, 0))
        print(
            f"{name}: one cause first {scores(one)[0]:.0%} (plain {scores(one, plain)[0]:.0%}); "
            f"two causes F1 {scores(two)[1]:.2f}; all alike, none blamed {scores(every)[2]:.0%}",
            flush=True,
        )
    print(f"failure ratios: F1 {scores([trials.failures(rng) for _ in count])[1]:.2f}")
    for sizes, periods in [((100, 10, 3), 334), ((1000, 5, 3), 67), ((50, 4, 10, 10, 10), 5)]:
        trial = million_rows(rng, sizes, periods)
        started, found = time.process_time(), ours(trial)
        print(f"{len(trial.frame):,} rows of {sizes}: {time.process_time() - started:.2f} s", found)


if __name__ == "__main__":
    main()
