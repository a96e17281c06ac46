"""Whether a series wanders like a random walk, and which of its bends a walk would not make."""

import numpy as np
from scipy.special import ndtr, stdtr

from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import rank_persistence, ratio

FEWEST_FOR_A_PRICE = 100  # observations: in fewer, persistent noise cannot be told from a walk
WALK_ODDS = 20  # a priori, of a walk's chance bend against a real one that looks the same
PULLED = -5.0  # the t of a pull towards a level. About 1 walk in 50 shows a stronger one
NEAR = 3  # observations around a change, any of which may be its jump


def spread(y: Floats, lag: int) -> float:
    """The variance of `lag` steps together, over their variances' sum: 1 for a walk.

    It is 1 / `lag` for white noise.
    """
    if not (steps := _clipped_steps(y)).any():
        return 0.0
    path = np.cumsum(steps - steps.mean())
    return float(np.mean((path[lag:] - path[:-lag]) ** 2) / (lag * steps.var()))


def _clipped_steps(y: Floats) -> Floats:
    """So that a few jumps make no walk. They are all 0 on a straight line."""
    steps = np.diff(y)
    drift = np.median(steps)
    sizes = np.abs(steps - drift)
    reach = 5 * np.minimum(sizes, np.quantile(sizes, 0.98)).mean()
    if reach <= 1e-12 * np.abs(y).max():
        return np.zeros_like(steps)
    return np.asarray(np.clip(steps, drift - reach, drift + reach) / reach)


def _pull(y: Floats) -> float:
    """Dickey and Fuller's t, where the level may move once, at the date that makes it least."""
    steps = _clipped_steps(y)
    x, step = np.cumsum(steps)[:-1], steps[1:]
    sums = np.cumsum([np.ones(len(x)), x, step, x * x, x * step, step * step], axis=1)
    before = sums[:, len(x) // 10 : -len(x) // 10]
    n, sx, ss, *products = np.stack([before, sums[:, -1:] - before], axis=1)
    xx, xs, squares = (np.array(products) - np.array([sx * sx, sx * ss, ss * ss]) / n).sum(axis=1)
    return float(ratio(xs, np.sqrt(np.maximum(xx * squares - xs**2, 0) / len(x))).min())


def _far(y: Floats) -> float:
    """The spread over whole years of months, in which a season cancels."""
    return spread(y, 12 * min(len(y) // 72, 4) or max(len(y) // 6, 4))


def may_be_a_walk(y: Floats) -> bool:
    """True of nearly all walks, and so of some persistent noise and smooth curves too."""
    return len(y) >= 12 and spread(y, 4) > 0.55 - 0.8 / len(y) ** 0.5 and _far(y) > 0.15


def is_like_a_price(y: Floats) -> bool:
    """Whether it roams about as far as a walk does: neither held in place, nor on a set course."""
    # Noise around a level takes back half of each step, whatever jumps lie between.
    if len(y) < FEWEST_FOR_A_PRICE or rank_persistence(np.diff(y)) < -0.25:
        return False
    forms = [y, np.log(y)] if y.min() > 0 else [y]
    return any(
        spread(own, 4) > 0.55 and 0.25 < _far(own) < 6 and _pull(own) > PULLED for own in forms
    )


def beyond_a_walk(y: Floats, at: int, length: int, *, noise: bool) -> float:
    """The probability that a change is no chance bend. `y` holds the regimes on both sides of it.

    Its steps must show it, by a jump or another drift, or for a change of `noise` by another size.
    A p-value, times the `length` of places searched, is how many such bends a walk makes.
    """
    steps = np.diff(y)
    before, after = steps[: at - 1], steps[at:]
    if min(len(before), len(after)) < 2:
        return 0.0
    chance = min(_jump(steps, at - 1), _drift(before, after))
    if noise:
        chance = min(chance, _sizes(before, after))
    return 1 / (1 + WALK_ODDS * length * chance)


def _jump(steps: Floats, at: int) -> float:
    sizes = np.abs(steps - np.median(steps))
    near = np.abs(np.arange(len(steps)) - at) <= NEAR
    around = sizes[max(at - 50, 0) : at + 50]
    usual = max(np.quantile(sizes, 0.75), np.quantile(around, 0.75)) / 1.15
    if near.all() or usual <= 0:
        return float(sizes[near].max() <= sizes[~near].max(initial=0.0))
    # Where the other steps have fat tails, or are too few to tell, a far larger one is no surprise.
    tame = len(steps) > 60 and sizes[~near].max() < 4 * usual
    return float(2 * stdtr(8 if tame else 3, -sizes[near].max() / usual))


def _drift(before: Floats, after: Floats) -> float:
    rest = np.concatenate([before - before.mean(), after - after.mean()])
    rho = np.clip(rest[1:] @ rest[:-1] / (rest @ rest + 1e-300), -0.5, 0.9)
    shares = np.array([own.var(ddof=1) / len(own) for own in (before, after)]) + 1e-150
    freedom = shares.sum() ** 2 / (shares**2 @ (1 / (np.array([len(before), len(after)]) - 1)))
    error = np.sqrt(shares.sum() * (1 + rho) / (1 - rho))
    return float(2 * stdtr(freedom, -abs(after.mean() - before.mean()) / error))


def _sizes(before: Floats, after: Floats) -> float:
    """Mann and Whitney's test."""
    one, other = (np.sort(np.abs(own - np.median(own))) for own in (before, after))
    wins = (one.searchsorted(other, "left").sum() + one.searchsorted(other, "right").sum()) / 2
    pairs = len(one) * len(other)
    return float(
        2 * ndtr(-abs(wins - pairs / 2) / np.sqrt(pairs * (len(one) + len(other) + 1) / 12))
    )
