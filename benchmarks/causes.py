"""How often `explain` names a planted cause exactly, beside a plain rule; and how long it takes.

python -m benchmarks.causes [--data FOLDER] [--trials N] [--seed N] [--earlier]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import rel_entr

import regimewatch as rw
from benchmarks import failure_trials
from benchmarks import segment_trials as trials


def ours(trial):
    return rw.explain(trial.frame, "value", trial.by, trial.at, trial.out_of)["segment"].tolist()


def plain(trial):
    """The segment with the largest squared loss over its usual count."""
    if trial.out_of:
        return likeliest(trial)
    frame, age = trial.frame, (trial.frame["date"] - trial.at).dt.days
    usual, now = frame["value"] * age.between(-28, -1) / 4, frame["value"] * (age >= 0)
    frame = frame.assign(usual=usual, now=now)
    sides = (trials.shares(frame, trial.by, side) for side in ("usual", "now"))
    losses = [
        (max(was * usual.sum() - is_now * now.sum(), 0) ** 2 / (was * usual.sum() + 1), segment)
        for (segment, was), (_, is_now) in zip(*sides, strict=True)
    ]
    return [max(losses, key=lambda loss: loss[0])[1]]


def likeliest(trial):
    """For a ratio, the best likelihood ratio against the rest, less a tenth for each condition."""
    frame, is_now = trial.frame, trial.frame["date"] >= trial.at
    past = (frame[["value", trial.out_of]].mul(~is_now, axis=0)).groupby(
        [frame[n] for n in trial.by]
    )
    failed, tried = past.transform("sum").to_numpy().T
    rate = (failed + 0.5 * failed.sum() / tried.sum()) / (tried + 0.5)
    now = frame.assign(expected=rate * frame[trial.out_of])[is_now]
    sides = (trials.shares(now, trial.by, side, (1, 2, 3)) for side in ("value", "expected"))
    gains = [
        ((rel_entr(seen, usual) + rel_entr(1 - seen, 1 - usual)) * 0.9 ** len(segment), segment)
        for (segment, seen), (_, usual) in zip(*sides, strict=True)
        if usual < seen < 1
    ]
    return [max(gains, key=lambda gain: gain[0])[1]] if gains else []


def informed(trial):
    """A ceiling: of the segments that could have been chosen, the one that fell furthest."""
    frame, age = trial.frame, (trial.frame["date"] - trial.at).dt.days
    frame = frame.assign(
        size=frame["value"] * age.between(-28, -1),
        usual=frame["value"] * (age < 0) * 0.5 ** (-age // 7),
        now=frame["value"] * (age >= 0),
    )
    sides = (trials.shares(frame, trial.by, side) for side in ("size", "usual", "now"))
    left = [
        (now / usual, segment)
        for (segment, size), (_, usual), (_, now) in zip(*sides, strict=True)
        if 0.05 <= size <= 0.7
    ]
    return [segment for _, segment in sorted(left, key=lambda each: each[0])[: len(trial.causes)]]


def calibration(cases):
    """By stated probability: how many causes were named, and how many of them were planted."""
    rows = []
    for trial in cases:
        leaves = trial.frame[trial.by].drop_duplicates()
        truth = {trials.inside(leaves, cause).tobytes() for cause in trial.causes}
        for cause in rw.explain(
            trial.frame, "value", trial.by, trial.at, trial.out_of
        ).itertuples():
            rows += [(cause.probability, trials.inside(leaves, cause.segment).tobytes() in truth)]
    rows = pd.DataFrame(rows, columns=["stated", "right"])
    bands = rows.groupby(pd.cut(rows["stated"], [0, 0.5, 0.7, 0.9, 1]), observed=True)
    return bands.mean().round(2).assign(named=bands.size())


def show_calibration(rng, data, days, count):
    counts = list(trials.varied_counts(rng, data, days, count))
    kinds = {
        "the site and Wikipedia": [trial for trial in counts if len(trial.by) > 1],
        "channels": [trial for trial in counts if len(trial.by) == 1],
        "ratios": list(failure_trials.varied_ratios(rng, count)),
    }
    for name, cases in kinds.items():
        if cases:
            print(name, calibration(cases), sep="\n", flush=True)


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
    days = trials.EARLIER if given.earlier else trials.LATER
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
        if name == "channels":
            calm = [trial for trial in every if not trials.has_bots(trial)]
            print(
                f"  told what was planted: {scores(one, informed)[0]:.0%} and F1 "
                f"{scores(two, informed)[1]:.2f}; without bots, none blamed {scores(calm)[2]:.0%}"
            )
    for simulated in (failure_trials.failures, failure_trials.viewers, failure_trials.calls):
        cases = [simulated(rng, [1, 0.35][n % 2]) for n in count]
        found = f"F1 {scores(cases)[1]:.2f} (plain {scores(cases, plain)[1]:.2f})"
        print(f"{simulated.__name__}: {found}", flush=True)
    show_calibration(np.random.default_rng(given.seed), given.data, days, given.trials // 2)
    for sizes, periods in [((100, 10, 3), 334), ((1000, 5, 3), 67), ((50, 4, 10, 10, 10), 5)]:
        trial = million_rows(rng, sizes, periods)
        started, found = time.process_time(), ours(trial)
        print(f"{len(trial.frame):,} rows of {sizes}: {time.process_time() - started:.2f} s", found)


if __name__ == "__main__":
    main()
