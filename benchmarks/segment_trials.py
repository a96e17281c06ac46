"""Changes planted in segments of real and simulated tables, for `benchmarks.causes`."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

HISTORY, LASTS = 56, 7  # days


class Trial(NamedTuple):
    frame: pd.DataFrame
    by: list
    at: pd.Timestamp
    causes: list  # of segments
    out_of: str | None = None


def wikipedia(data):
    frame = pd.read_parquet(data / "panels" / "wikipedia_by_dimension.parquet")
    users = frame[frame["agent"] == "user"].rename(columns={"views": "value"})
    return users, ["language", "article", "access"]


def channels(data):
    frame = pd.read_parquet(data / "panels" / "ga4_channels.parquet")
    return frame.rename(columns={"sessions": "value"}), ["channel"]


def simulated_site(rng, days=HISTORY + LASTS):
    """Pages in a tree, by channel and device. Each value of each has its own drift and bursts."""
    sections = ["/docs/api", "/docs/guide", "/blog/2023", "/blog/2024", "/shop", "/help"]
    pages = ["/", "/about"] + [f"{s}/p{n}" for s in sections for n in range(rng.integers(3, 15))]
    values = {
        "page": pages,
        "channel": ["Organic Search", "Direct", "Referral", "Email"],
        "device": ["mobile", "desktop", "tablet"],
    }
    leaves = pd.DataFrame(product(*values.values()), columns=list(values))
    dates = pd.date_range("2025-01-06", periods=days)
    logs = rng.normal(0, 0.4, (len(leaves), 1)) + rng.normal(0, 0.05, days)
    for name, each in values.items():
        shape = len(each), days
        own = rng.normal(0, 1, (len(each), 1)) + rng.normal(0, 0.012, shape).cumsum(axis=1)
        own += rng.normal(0, 0.06, shape) + (rng.random(shape) < 0.01) * rng.exponential(0.6, shape)
        own += rng.normal(-0.1, 0.15, (len(each), 1)) * (dates.day_of_week >= 5)
        logs = logs + own[pd.Index(each).get_indexer(leaves[name])]
    rates = np.exp(logs) * 10 ** rng.uniform(3, 5) / np.exp(logs).sum(axis=0).mean()
    counts = rng.poisson(rates * rng.gamma(30, 1 / 30, rates.shape))
    frame = leaves.merge(pd.DataFrame({"date": dates}), how="cross").assign(value=counts.ravel())
    return frame[frame["value"] > 0], list(values)


def inside(frame, segment):
    mask = np.ones(len(frame), bool)
    for name, value in segment.items():
        is_branch = str(value).endswith("/*")
        mask &= frame[name].str.startswith(value[:-1]) if is_branch else frame[name] == value
    return np.asarray(mask)


def shares(frame, by, column="value", depths=(1, 2)):
    """(segment, its share) for each value and branch, and each pair of them."""
    frame = frame.groupby(by, as_index=False)[column].sum()
    levels = [frame[name] for name in by]
    if "page" in by:
        folders = (r"^(/[^/]+/)", r"^(/[^/]+/[^/]+/)")
        levels += [(frame["page"].str.extract(each)[0] + "*").rename("page") for each in folders]
    for depth in depths:
        for keys in combinations(levels, depth):
            if len({key.name for key in keys}) == depth:
                sums = frame[column].groupby(list(keys)).sum().reset_index()
                for row in sums.to_dict("records"):
                    share = row.pop(column) / frame[column].sum()
                    yield row, share


def planted(rng, frame, by, days, causes, factor=0.5):
    """So many segments of 5 to 70% are thinned for a week. With none, everything is."""
    whole, dates = frame, np.sort(frame["date"].unique())[HISTORY : -LASTS + 1][days or slice(None)]
    at = pd.Timestamp(rng.choice(dates))
    age = (frame["date"] - at).dt.days
    frame = frame[(age >= -HISTORY) & (age < LASTS)].reset_index(drop=True)
    after = (frame["date"] >= at).to_numpy()
    recent = frame[~after & (frame["date"] >= at - pd.Timedelta(days=28))]
    able = [segment for segment, share in shares(recent, by) if 0.05 <= share <= 0.7]
    chosen, hit = [], np.full(len(frame), not causes)
    for pick in rng.permutation(len(able)):
        if len(chosen) < causes and not (hit & (mask := inside(frame, able[pick]))).any():
            chosen, hit = [*chosen, able[pick]], hit | mask
    if len(chosen) < causes:  # one segment has nearly everything
        return planted(rng, whole, by, days, causes, factor)
    values = frame["value"].to_numpy()
    moved = rng.binomial(values, factor) if factor < 1 else rng.poisson(values * factor)
    return Trial(frame.assign(value=np.where(hit & after, moved, values)), by, at, chosen)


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
    dates = pd.date_range("2025-03-01 12:00", periods=minutes, freq="min")
    frame = leaves[by].merge(pd.DataFrame({"date": dates}), how="cross")
    frame = frame.assign(value=failed.ravel(), requests=trials.ravel())
    causes = [able[pick][0] for pick in picks]
    return Trial(frame[frame["requests"] > 0], by, dates[-1], causes, "requests")
