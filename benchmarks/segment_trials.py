"""Changes planted in segments of real and simulated tables, for `benchmarks.causes`."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

HISTORY, LASTS = 56, 7  # days
EARLIER, LATER = (
    slice(165),
    slice(165, None),
)  # a real table's dates: to develop on, and to report on


class Trial(NamedTuple):
    frame: pd.DataFrame
    by: list
    at: pd.Timestamp
    causes: list  # of segments
    out_of: str | None = None


def wikipedia(data):
    frame = pd.read_parquet(data / "panels" / "wikipedia_by_dimension.parquet")
    users = frame[frame["agent"] == "user"].rename(columns={"views": "value"})
    users = users.astype(dict.fromkeys(["language", "article", "access"], "category"))
    return users, ["language", "article", "access"]


def channels(data):
    frame = pd.read_parquet(data / "panels" / "ga4_channels.parquet")
    return frame.rename(columns={"sessions": "value"}), ["channel"]


def has_bots(trial):
    """Whether a wave of them took some day's total to over five times the usual one."""
    days = trial.frame.groupby("date")["value"].sum()
    return days.max() > 5 * days.quantile(0.25)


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


def planted(rng, frame, by, days, causes, factor=0.5, least=0.05):
    """So many segments, of the `least` share to 70%, change for a week. With none, all does."""
    whole, dates = frame, np.sort(frame["date"].unique())[HISTORY : -LASTS + 1][days or slice(None)]
    at = pd.Timestamp(rng.choice(dates))
    age = (frame["date"] - at).dt.days
    frame = frame[(age >= -HISTORY) & (age < LASTS)].reset_index(drop=True)
    after = (frame["date"] >= at).to_numpy()
    recent = frame[~after & (frame["date"] >= at - pd.Timedelta(days=28))]
    able = [segment for segment, share in shares(recent, by) if least <= share <= 0.7]
    chosen, hit = [], np.full(len(frame), not causes)
    for pick in rng.permutation(len(able)):
        if len(chosen) < causes and not (hit & (mask := inside(frame, able[pick]))).any():
            chosen, hit = [*chosen, able[pick]], hit | mask
    if len(chosen) < causes:  # one segment has nearly everything
        return planted(rng, whole, by, days, causes, factor, least)
    values = frame["value"].to_numpy()
    moved = values * int(factor) + rng.binomial(values, factor % 1)
    return Trial(frame.assign(value=np.where(hit & after, moved, values)), by, at, chosen)


def conversions(rng, causes, factor=0.5):
    """The simulated site's orders out of sessions, with the rate changed as `planted` would."""
    frame, by = simulated_site(rng)
    sessions, rate = frame["value"], rng.uniform(0.01, 0.1)
    for name in (*by, "date"):
        codes, values = pd.factorize(frame[name])
        rate = rate * rng.lognormal(0, 0.05 if name == "date" else 0.3, len(values))[codes]
    orders = rng.binomial(sessions, np.minimum(rate * rng.gamma(30, 1 / 30, len(frame)), 0.25))
    frame = frame.assign(value=orders, sessions=sessions)
    return planted(rng, frame, by, None, causes, factor)._replace(out_of="sessions")


def varied(rng, is_simulated):
    """How many causes, and a factor. Only a simulation can be left with no change at all."""
    causes = rng.choice([1, 1, 2, 0])
    if is_simulated and not causes and rng.random() < 0.5:
        return 0, 1
    return causes, 0.5 if rng.random() < 0.5 else rng.choice([0, 0.2, 0.7, 0.8, 1.5, 2, 4])


def varied_counts(rng, data, days, count):
    """Falls and rises of any size, in segments of any size or in everything."""
    real = [(*load(data), days) for load in (wikipedia, channels, channels)] if data else []
    for _ in range(count):
        for table in ((*simulated_site(rng), None), *real):
            least = rng.choice([0.005, 0.05, 0.05])
            yield planted(rng, *table, *varied(rng, table[2] is None), least)
