"""Series that a change did not touch, weighted into one guide."""

import numpy as np

from regimewatch.models.job import Floats

_MOST = 30
_TINY = 1e-12


def weights_of(own: Floats, others: Floats, recency: Floats) -> Floats:
    """By how closely each control's past surprises have followed the series' own."""
    own, others = (np.nan_to_num(each) for each in (own, others))
    own_size, sizes = (
        np.abs(each) @ recency / (recency.sum() + _TINY) + 1e-6 for each in (own, others)
    )
    own, others = np.tanh(own / own_size / 2), np.tanh(others / sizes[:, None] / 2)
    close = (others * recency) @ own / np.sqrt((others**2 @ recency) * (own**2 @ recency) + _TINY)
    close = close.clip(0.01, 0.995)
    weights = (close**2 / (1 - close**2)) ** 1.25
    weights[np.argsort(-weights)[_MOST:]] = 0
    # A control that swings further than the series is scaled down, and a calmer one up.
    return np.asarray(weights / weights.sum() * np.sqrt((own_size / sizes).clip(0.2, 5)))


def blended(weights: Floats, surprises: Floats) -> Floats:
    """The weighted sum, in which the controls that are known stand in for those that are not."""
    weights, surprises = weights[weights > 0], surprises[weights > 0]
    known = weights @ np.isfinite(surprises)
    return np.asarray(weights @ np.nan_to_num(surprises) * weights.sum() / (known + _TINY))
