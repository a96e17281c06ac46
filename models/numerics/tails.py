"""How much evidence of a change skewed or fat-tailed noise gives a normal model by chance."""

import numpy as np
from scipy.ndimage import median_filter

from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import rank_persistence, ranks

FEWEST = 30  # observations, to tell the tails by
NORMAL_TAIL = 3.1  # the noise's 95th percentile over its 55th, which normal noise seldom passes
COST, MOST_COST = 4.0, 10.0  # log evidence, for each 1 beyond that
LONG = 500  # observations, from which a real step has evidence to spare
STEADY = 1.8  # the largest cumulative sum of ranks that noise alone is likely to show


def chance_evidence(y: Floats) -> float:
    """In logs. It is 0 where the noise persists, since observations then count for less anyway."""
    if len(y) < FEWEST:
        return 0.0
    noise = y - median_filter(y, 21, mode="mirror")
    usual, large = np.quantile(np.abs(noise), [0.55, 0.95])
    if usual <= 0 or rank_persistence(noise) > 2.5 / np.sqrt(len(y)):
        return 0.0
    cost = np.clip(COST * (large / usual - NORMAL_TAIL), 0.0, MOST_COST)
    # Ranks know no tails. Where they show a change too, a short series is given the benefit.
    drift = max(np.abs(ranks(own).cumsum()).max() for own in (y, np.abs(noise)))
    return float(cost * (1.0 if drift < STEADY * np.sqrt(len(y)) else min(len(y) / LONG, 1.0)))
