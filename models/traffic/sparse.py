"""Dates for changes in very few counts, which no normal noise describes well."""

import numpy as np
from scipy.special import gammaln

from regimewatch.models.job import Floats

FEW = 1.5  # counts in a period


def poisson_date(counts: Floats) -> tuple[int, int, int] | None:
    """The median and the 90% interval of the one change in `counts`, unless they are many.

    As (earliest, at, latest). Counts that come in clumps say less, by their dispersion.
    """
    mean = counts.mean()
    if not 0 < mean < FEW or len(counts) < 3:
        return None
    totals, lengths = np.cumsum(counts)[:-1] + 0.5, np.arange(1, len(counts))
    sides = np.stack([totals, counts.sum() + 1 - totals])
    evidence = np.sum(gammaln(sides) - sides * np.log([lengths, lengths[::-1]]), axis=0)
    evidence /= max(np.mean(np.diff(counts) ** 2) / (2 * mean), 1)
    mass = np.cumsum(np.exp(evidence - evidence.max()))
    earliest, at, latest = (1 + mass.searchsorted(mass[-1] * np.array([0.05, 0.5, 0.95]))).tolist()
    return earliest, at, latest
