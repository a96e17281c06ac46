"""`regression` with gradual transitions."""

from functools import partial

import numpy as np

from regimewatch.models.fit import Fit
from regimewatch.models.job import Floats
from regimewatch.models.model import Description
from regimewatch.models.numerics.spans import explained
from regimewatch.models.sampling.gradual import Blended, Series, soften
from regimewatch.models.sampling.runner import estimates


def refine(exact: Fit) -> Fit:
    job = exact.job
    assert job.x is not None
    series = Series(job.y, job.x, np.ones(len(job.y)), job.options.errors == "ar1")
    return soften(exact, series, partial(describe_lines, job.y))


def describe_lines(y: Floats, blended: Blended) -> Description:
    """Each regime's line. Under persistent errors, `sigma` is that of their innovations."""
    parameters = estimates(blended.draws["slope"])
    parameters |= {name: blended.mean(name) for name in ("intercept", "sigma")}
    persistent = "rho" in blended.draws
    if persistent:
        parameters["persistence"] = np.full(len(blended.spans), blended.mean("rho"))
    return Description(
        parameters,
        blended.line,
        blended.log_likelihood,
        size=3 * len(blended.spans) + persistent,
        r_squared=explained(y, y - blended.line),
    )
