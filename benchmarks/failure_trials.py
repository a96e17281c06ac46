"""Simulated incidents in a failure ratio, by the minute, for `benchmarks.causes`.

The three simulations share as little as they can, so that no one set of assumptions is rewarded.
"""

import numpy as np
import pandas as pd

from benchmarks.segment_trials import Trial, conversions, inside, shares, varied


def failures(rng, strength=1):
    """Failures out of requests, by the minute: sparse leaves, overdispersion, uneven causes."""
    sizes = rng.choice([2, 3, 5, 8, 15, 30], rng.integers(3, 6))
    requests = int(10 ** rng.uniform(3.7, 5.5))
    drawn = {
        f"d{n}": rng.choice(k, 20_000, p=rng.dirichlet([0.8] * k)) for n, k in enumerate(sizes)
    }
    leaves = pd.DataFrame(drawn).value_counts().rename("weight").reset_index()
    by, minutes = list(drawn), rng.integers(5, 11)
    shape = len(leaves), minutes
    weight = leaves["weight"].to_numpy() * rng.lognormal(0, 1, len(leaves))
    load = weight[:, None] / weight.sum() * requests * rng.lognormal(0, 0.1, shape)
    odds = rng.uniform(-5, -2.7) + rng.normal(0, 0.5, (len(leaves), 1))
    odds = odds + rng.normal(0, rng.uniform(0.05, 0.5), shape) + rng.normal(0, 0.05, minutes)
    for name, size in zip(by, sizes, strict=True):
        own = rng.normal(0, 0.4, (size, 1)) + 0.06 * rng.standard_t(3, (size, minutes))
        odds = odds + own[leaves[name]]
    able = list(shares(leaves.assign(weight=weight), by, "weight", rng.choice([1, 1, 2, 2, 3], 1)))
    able = [(segment, share) for segment, share in able if 0.01 < share < 0.6]
    if not able:
        return failures(rng, strength)
    chance = np.sqrt([share for _, share in able])
    picks = rng.choice(
        len(able), min(rng.choice([1, 1, 1, 2]), len(able)), False, chance / sum(chance)
    )
    for segment, share in (able[pick] for pick in picks):
        effect = np.log1p(
            strength * 10 ** rng.uniform(-0.6, 0.4) / share
        )  # the total rises 25 to 250%
        uneven = effect * rng.normal(1, rng.uniform(0.05, 0.5), len(leaves)).clip(0)
        uneven *= rng.random(len(leaves)) > rng.uniform(0, 0.25)  # some leaves are spared
        uneven += effect * rng.normal(0, rng.uniform(0, 0.35), 30)[leaves[rng.choice(by)]]
        odds[:, -1] += inside(leaves, segment) * uneven
        odds[:, -2] += inside(leaves, segment) * uneven * rng.choice([0, 0, 0.3, 0.6])  # its onset
    trials = rng.poisson(load)
    failed = rng.binomial(trials, 1 / (1 + np.exp(-odds)))
    return _trial(leaves, by, failed, trials, [able[pick][0] for pick in picks])


def viewers(rng, strength=1):
    """Viewers who stall. A cause adds to the chance, builds up, spills over and moves traffic."""
    leaves, by = _tangled_leaves(rng, rng.choice([2, 4, 6, 9, 14, 30], rng.integers(3, 6)))
    shape = len(leaves), rng.integers(5, 11)
    weight = leaves["weight"].to_numpy()[:, None]
    load = weight * 10 ** rng.uniform(3.5, 5.3) * np.exp(rng.normal(0, 0.06, shape).cumsum(1))
    load *= (rng.random(shape) > 0.15) | (weight > 0.002)  # small leaves come and go
    logs = np.log(rng.uniform(0.01, 0.05)) + rng.normal(0, 0.6, (len(leaves), 1))
    for names in [*by, *(list(rng.choice(by, 2, False)) for _ in range(3))]:
        group = leaves.groupby(names).ngroup().to_numpy()
        own = rng.uniform(0.02, 0.1) * rng.standard_t(3, (group.max() + 1, shape[1])).clip(-8, 8)
        logs = logs + (rng.normal(0, 0.35, (len(own), 1)) + own + np.roll(own, 1, 1) / 2)[group]
    chance = np.exp(logs).clip(max=0.7)
    hopeless = (rng.random(len(leaves)) < 0.04) & (weight[:, 0] < 0.004)
    chance[hopeless] = rng.uniform(0.4, 1, (hopeless.sum(), shape[1]))
    usual = (chance * load).sum() / load.sum()

    causes, rise = _causes(rng, leaves, by), strength * usual * 10 ** rng.uniform(-0.55, 0.4)
    for segment in causes:
        hit = inside(leaves, segment)
        uneven = rng.gamma(each := rng.uniform(1.5, 10), 1 / each, len(leaves))
        group = leaves.groupby(rng.choice(by)).ngroup().to_numpy()
        uneven *= rng.lognormal(0, rng.uniform(0, 0.6), group.max() + 1)[group]
        uneven *= (chance.mean(1) / usual) ** rng.uniform(0, 0.7) * hit
        added = uneven * rise * rng.uniform(0.6, 1.4) / len(causes) / (uneven @ weight)
        course = np.r_[np.zeros(shape[1]), [[1], [1], [0.4, 1], [0.2, 0.6, 1]][rng.integers(4)]]
        course = course[-shape[1] :]
        chance += (1 - chance) * (added[:, None] * course).clip(max=0.9)
        chance[:, -1] *= 1 + strength * rng.uniform(0, 0.12)
        load[hit] *= rng.lognormal(0, 0.25 * strength) ** course
    trials, chance = rng.poisson(load), chance.clip(1e-6, 1 - 1e-6)
    alike = 10 ** rng.uniform(1.5, 3) * np.sqrt(1 + trials / 30)  # viewers share their troubles
    failed = rng.binomial(trials, rng.beta(chance * alike, (1 - chance) * alike))
    return _trial(leaves, by, failed, trials, causes)


def calls(rng, strength=1):
    """Calls that seldom fail, but then in bursts of retries. Blips come and go on their own."""
    leaves, by = _tangled_leaves(rng, rng.choice([3, 5, 8, 20, 50], rng.integers(3, 6)))
    shape = len(leaves), rng.integers(5, 11)
    weight = leaves["weight"].to_numpy()
    swing = rng.gamma(3, 1 / 3, shape) ** np.where(weight < 0.01, 1, 0.2)[:, None]
    trials = rng.poisson(weight[:, None] * 10 ** rng.uniform(4, 5.7) * swing)
    chance = 10 ** rng.uniform(-2.7, -1.5) * rng.gamma(0.7, 1 / 0.7, (len(leaves), 1))
    chance = chance * rng.lognormal(0, 0.25, shape)
    chance[(rng.random(len(leaves)) < 0.03) & (weight < 0.001)] = 1
    usual = (chance * trials).sum() / trials.sum()
    for minute in rng.integers(shape[1], size=rng.poisson(shape[1])):
        example = leaves.iloc[rng.choice(len(leaves), p=np.sqrt(weight) / np.sqrt(weight).sum())]
        hit = inside(leaves, example[list(rng.choice(by, rng.integers(2, len(by) + 1), False))])
        chance[hit, minute] += min(usual * rng.exponential(0.1) / weight[hit].sum(), 0.5)
    causes, rise = _causes(rng, leaves, by), strength * usual * 10 ** rng.uniform(-0.3, 0.7)
    for segment in causes:
        hit = inside(leaves, segment)
        uneven = hit * rng.lognormal(0, rng.uniform(0.1, 0.8), len(leaves))
        uneven *= (rng.random(len(leaves)) > 0.15) | (weight > 0.1 * weight[hit].sum())
        chance[:, -1] += uneven * rise / len(causes) / (uneven @ weight + 1e-9)
    retries = rng.uniform(1, 6)
    bursts = rng.poisson(trials * chance / retries)
    failed = np.where(chance >= 1, trials, bursts + rng.poisson(bursts * (retries - 1)))
    return _trial(leaves, by, np.minimum(failed, trials), trials, causes)


def varied_ratios(rng, count):
    """Plain and faint incidents, minutes with none or with a rise everywhere, and conversions."""
    for _ in range(count):
        yield conversions(rng, *varied(rng, True))
        for simulated in (failures, viewers, calls):
            strength = rng.choice([1, 1, 1, 0.35, 0.35, 0.35, 0])
            trial = simulated(rng, strength)
            if not strength:
                rows = trial.frame
                added = rows["value"].sum() / rows["requests"].sum() * rng.choice([0, 0.7])
                more = rng.binomial(rows["requests"] - rows["value"], added)
                rows = rows.assign(value=rows["value"] + more * (rows["date"] == trial.at))
                trial = trial._replace(frame=rows, causes=[])
            yield trial


def _tangled_leaves(rng, sizes):
    """Integer codes of very unequal weight, in which each dimension depends on an earlier one."""
    drawn = {}
    for n, size in enumerate(sizes):
        usual = rng.permutation(np.arange(1, size + 1) ** -rng.uniform(0.8, 2))
        parent = list(drawn.values())[rng.integers(n)] if n else np.zeros(30_000, int)
        tables = rng.dirichlet(usual / usual.sum() * rng.choice([2, 8, 50]) + 0.02, 50)
        drawn[f"d{n}"] = (rng.random((len(parent), 1)) > tables.cumsum(1)[parent, :-1]).sum(1)
    leaves = (100 * pd.DataFrame(drawn)).value_counts(normalize=True).rename("weight")
    return leaves.reset_index(), list(drawn)


def _causes(rng, leaves, by):
    """One or two segments of 1 to 3 conditions, each of which leaves out a fifth or more."""
    weight = leaves["weight"].to_numpy()
    depth, count = rng.choice([1, 2, 3], p=[0.45, 0.35, 0.2]), rng.choice([1, 2], p=[0.8, 0.2])
    found, taken, names = [], np.zeros(len(leaves), bool), rng.choice(by, depth, False)
    for attempt in range(300):
        if attempt % 10 == 9 or (found and rng.random() < 0.3):
            names = rng.choice(by, depth if attempt < 200 else 1, False)
        example = rng.choice(len(leaves), p=weight**0.7 / np.sum(weight**0.7))
        segment = {str(name): int(leaves[name].iloc[example]) for name in names}
        hit = inside(leaves, segment)
        wider = ({k: v for k, v in segment.items() if k != name} for name in segment)
        most = min(0.6, *(0.8 * weight @ inside(leaves, each) for each in wider))
        if 0.01 < weight @ hit < most and not (hit & taken).any():
            found, taken = [*found, segment], taken | hit
        if len(found) == count:
            break
    return found


def _trial(leaves, by, failed, trials, causes):
    dates = pd.date_range("2025-03-01 12:00", periods=trials.shape[1], freq="min")
    frame = leaves[by].merge(pd.DataFrame({"date": dates}), how="cross")
    frame = frame.assign(value=failed.ravel(), requests=trials.ravel())
    return Trial(frame[frame["requests"] > 0], by, dates[-1], causes, "requests")
