"""How well the default models find changes, beside Rbeast and ruptures.

    python -m benchmarks.accuracy [--quick] [--seed N] [--data FOLDER] [--plots FOLDER]

The models were developed on seeds below 1,000. Reported figures use the default seed, and the
`beyond` lines use parameter ranges that were not developed on.
"""

import argparse
import os
from pathlib import Path

import numpy as np

import regimewatch as rw
from benchmarks import peers, real_traffic
from benchmarks.scoring import Score, match, positions, share
from regimewatch.models import simulate

DAYS = 730


def simulated_sites(seed, count, change=lambda site, rng: site):
    """(series, true changes), with 0 to 3 steps in turn."""
    sites = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        steps = simulate.random_steps(rng, DAYS, number % 4)
        site = change(simulate.random_site(rng), rng)
        sites.append((simulate.traffic(rng, DAYS, steps, site), list(steps)))
    return sites


def rougher(site, rng):
    return site._replace(
        noise=rng.uniform(0.16, 0.22),
        weekend=rng.uniform(0.1, 0.5),
        spikes=0.02,
        decay=rng.uniform(0, 0.6),
        growth=rng.uniform(-0.4, 1.0),
    )


def fit_sites(sites):
    return list(rw.detect_many(dict(enumerate(series for series, _ in sites))).values())


def score(sites, found):
    return Score.of(found, [true for _, true in sites], within=7)


def calibration(sites, results):
    """The share of intervals that hold the true date: of all, and of those over a week long;
    and the share of the changes given 0.9 or more that are real."""
    held, held_if_wide, real = [], [], []
    for (_, true), result in zip(sites, results, strict=True):
        changes = result.changes
        for place, date in match(positions(result), true, within=30).items():
            held.append(changes[place].earliest <= date <= changes[place].latest)
            if changes[place].latest - changes[place].earliest >= 7:
                held_if_wide.append(held[-1])
        near = match(positions(result), true, within=7)
        real += [place in near for place, c in enumerate(changes) if c.interval_probability >= 0.9]
    return share(held), share(held_if_wide), share(real)


def steady_pairs(seed, count):
    """The share of pairs with one correlation throughout that give no change."""
    rngs = [np.random.default_rng([seed, 1, number]) for number in range(count)]
    pairs = [simulate.market_pair(rng, 2000, {0: rng.uniform(-0.8, 0.8)}) for rng in rngs]
    return share([not rw.detect(*pair).changes for pair in pairs])


def moved_pairs(seed, count):
    """The share of the dates of a move of 0.4, lasting 500 days, that are found within 60."""
    found = []
    for number in range(count):
        rng = np.random.default_rng([seed, 2, number])
        start, low = int(rng.integers(300, 1200)), rng.uniform(-0.7, 0.3)
        usual, moved = rng.permutation([low, low + 0.4])
        pair = simulate.market_pair(rng, 2000, {0: usual, start: moved, start + 500: usual})
        hits = match(positions(rw.detect(*pair)), [start, start + 500], within=60)
        found += [date in hits.values() for date in (start, start + 500)]
    return share(found)


def unrelated_walks(seed, count, length, rough):
    """The share of pairs of unrelated random walks that give no change in their levels."""
    rngs = [np.random.default_rng([seed, 3, number]) for number in range(count)]
    pairs = [simulate.market_pair(rng, length, rough=rough) for rng in rngs]
    return share([not rw.detect(*pair, basis="levels").changes for pair in pairs])


def plot_reliability(sites, results, path):
    """For each week, the probability of a change in it against how often there was one."""
    from matplotlib.figure import Figure

    weeks = np.arange(0, DAYS, 7)
    said = np.concatenate([np.add.reduceat(r.start_probability, weeks) for r in results]).clip(0, 1)
    was = np.concatenate([np.isin(weeks // 7, np.array(true, int) // 7) for _, true in sites])
    bins = np.digitize(said, [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
    count = np.bincount(bins)
    x, y = np.bincount(bins, said) / count, np.bincount(bins, was) / count
    figure = Figure(figsize=(4.5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7")
    axes.errorbar(x, y, 1.645 * np.sqrt(y * (1 - y) / count), fmt="o")
    axes.set(
        xlabel="Probability given to a change in a week", ylabel="Share of such weeks with one"
    )
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the series, no peers")
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA"))
    parser.add_argument("--plots", type=Path, help="a folder for the pictures")
    arguments = parser.parse_args()
    seed, scale = arguments.seed, 1 if arguments.quick else 10

    sites = simulated_sites(seed, 200 * scale)
    results = fit_sites(sites)
    found = [positions(result) for result in results]
    print(f"Traffic, {len(sites)} series: {score(sites, found)}")
    print(
        "  90% intervals hold {}; those over a week {}; real at 0.9 or more {}".format(
            *calibration(sites, results)
        )
    )
    beyond = simulated_sites(seed + 1, 40 * scale, rougher)
    print(f"  beyond: {score(beyond, map(positions, fit_sites(beyond)))}", flush=True)
    if not arguments.quick:
        few = sites[:200]
        print(f"  the first {len(few)}: {score(few, found[: len(few)])}")
        print(f"  Rbeast: {score(few, [peers.rbeast(y.to_numpy()) for y, _ in few])}")
        tuned = (
            score(few, [peers.ruptures_kernel(y.to_numpy(), p) for y, _ in few])
            for p in (3, 6, 9, 12, 18, 25)
        )
        print(f"  ruptures, with the best of six penalties: {max(tuned, key=lambda s: s.f1)}")
    print(f"Pairs with one correlation give no change: {steady_pairs(seed, 40 * scale)}")
    print(f"A move of 0.4 is dated within 60 days: {moved_pairs(seed, 40 * scale)}")
    for length, rough in ((200, True), (2000, False), (2000, True)):
        quiet = unrelated_walks(seed, 15 * scale, length, rough)
        print(f"Unrelated walks of {length}, rough={rough}, give no change: {quiet}")
    if arguments.plots:
        plot_reliability(sites, results, arguments.plots / "reliability.png")
    if arguments.data:
        real_traffic.report(arguments.data, seed, 10 * scale, arguments.plots)


if __name__ == "__main__":
    main()
