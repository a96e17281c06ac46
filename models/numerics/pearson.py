"""Pearson's r within each regime, with an interval and a p-value that fat tails do not flatter."""

import numpy as np
from scipy.special import stdtr

from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import Spans, interval, ratio


def pearson(
    y: Floats, x: Floats, used: Floats, spans: Spans, *, persistent: bool
) -> dict[str, Floats]:
    """The correlation of the observations at which `used` is 1.

    Two persistent series hold fewer independent observations than rows: by Bartlett's formula,
    (1 - ab) / (1 + ab) as many, where a and b are their lag-one autocorrelations.
    """
    u, v = (_unit(used * spans.centre(values, used), spans) for values in (y, x))
    r = np.clip(spans.sum(u * v), -1.0, 1.0)
    count = spans.sum(used)
    fisher = np.clip(r, -1 + 1e-12, 1 - 1e-12)
    if persistent:
        both = np.clip(spans.persistence(u) * spans.persistence(v), 0.0, 1.0)
        influence = u * v - spans.spread(r) * (u**2 + v**2) / 2
        tails = count * spans.sum(influence**2) / (1 - fisher**2) ** 2  # 1 for normal data
        count = count * (1 - both) / (1 + both) / np.maximum(tails, 1.0)

    freedom = np.maximum(count - 2, 1.0)
    on_z = interval(np.arctanh(fisher), 1 / np.sqrt(np.maximum(count - 3, 0.25)), 10 * freedom)
    t = np.abs(fisher) * np.sqrt(freedom / (1 - fisher**2))
    return {
        "estimate": r,
        "estimate_low": np.minimum(np.tanh(on_z["estimate_low"]), r),
        "estimate_high": np.maximum(np.tanh(on_z["estimate_high"]), r),
        "p_value": 2 * stdtr(freedom, -t),
    }


def _unit(centred: Floats, spans: Spans) -> Floats:
    return ratio(centred, spans.spread(np.sqrt(spans.sum(centred**2))))
