"""Sums and moments within each regime of a segmentation."""

import numpy as np
from scipy.special import stdtrit

from regimewatch.models.job import Floats, Ints

TAIL = 0.05  # on each side of a 90% interval
TINY = 1e-300


class Spans:
    """The regimes that start at 0 and at each of `changes`."""

    def __init__(self, changes: Ints, length: int) -> None:
        self.starts = np.concatenate([[0], changes]).astype(np.int64)
        self.ends = np.concatenate([changes, [length]]).astype(np.int64)
        self.lengths = self.ends - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def whole(self) -> "Spans":
        """One regime over all of these."""
        return Spans(self.starts[:0], int(self.ends[-1]))

    def sum(self, values: Floats) -> Floats:
        """Each regime's total."""
        return np.add.reduceat(values, self.starts)

    def mean(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Each regime's mean."""
        if weights is None:
            return self.sum(values) / self.lengths
        return ratio(self.sum(values * weights), self.sum(weights))

    def spread(self, by_regime: Floats) -> Floats:
        """Each regime's value, at each of its observations."""
        return np.repeat(by_regime, self.lengths)

    def centre(self, values: Floats, weights: Floats | None = None) -> Floats:
        """The values less their regime's mean."""
        return values - self.spread(self.mean(values, weights))

    def previous(self, values: Floats) -> Floats:
        """The value one step earlier in the same regime; 0 at a regime's start."""
        earlier = np.concatenate([[0.0], values[:-1]])
        earlier[self.starts] = 0.0
        return earlier

    def persistence(self, centred: Floats) -> Floats:
        """Each regime's lag-one autocorrelation."""
        return ratio(self.sum(centred * self.previous(centred)), self.sum(centred**2))

    def normal_log_likelihood(self, residuals: Floats, floor: float) -> float:
        """Of independent normal residuals with each regime's own variance, at least `floor`."""
        squares = self.mean(residuals**2)
        variance = np.maximum(squares, max(floor, TINY))
        return float(-0.5 * self.lengths @ (np.log(2 * np.pi * variance) + squares / variance))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def interval(estimate: Floats, error: Floats, freedom: Floats | Ints) -> dict[str, Floats]:
    """An estimate with its 90% Student interval."""
    reach = stdtrit(np.maximum(freedom, 1), 1 - TAIL) * error
    return {
        "estimate": estimate,
        "estimate_low": estimate - reach,
        "estimate_high": estimate + reach,
    }


def explained(y: Floats, residuals: Floats) -> float:
    """R squared; 0 for a constant series."""
    total = float(y.var())
    return 1 - float(np.mean(residuals**2)) / total if total > 0 else 0.0


def ranks(values: Floats) -> Floats:
    """Standardized, so that no value stands far out."""
    return standardized(np.sort(values).searchsorted(values).astype(float))


def rank_persistence(values: Floats) -> float:
    """The lag-one autocorrelation of the ranks."""
    own = ranks(values)
    return float(own[1:] @ own[:-1] / len(own))


def standardized(values: Floats) -> Floats:
    """Mean 0 and variance 1; all 0 for a constant series."""
    if values.min() == values.max():
        return np.zeros_like(values)
    centred = values - values.mean()
    centred /= np.abs(centred).max()  # so that squaring neither overflows nor underflows
    return centred / np.sqrt(centred @ centred / len(values))  # type: ignore[no-any-return]
