"""`correlation` of levels with gradual transitions: a regression, told as Pearson's r."""

import numpy as np

from regimewatch.models.fit import Fit
from regimewatch.models.model import Description
from regimewatch.models.numerics.spans import standardized
from regimewatch.models.regimes.correlation import as_correlations
from regimewatch.models.sampling.gradual import Blended, Series, soften
from regimewatch.models.sampling.regression import describe_lines


def refine(exact: Fit) -> Fit:
    job = exact.job
    assert job.x is not None
    y, x, ones = standardized(job.y), standardized(job.x), np.ones(len(job.y))
    persistent = job.options.errors == "ar1"

    def describe(blended: Blended) -> Description:
        lines = describe_lines(y, blended)
        return as_correlations(lines, y, x, blended.spans, persistent=persistent)

    return soften(exact, Series(y, x, ones, persistent), describe)
