"""`correlation` of levels with gradual transitions: a regression, told as Pearson's r."""

import numpy as np

from regimewatch.models.fit import Fit
from regimewatch.models.regimes.model import Description
from regimewatch.models.regimes.pearson import pearson
from regimewatch.models.sampling.gradual import Blended, Series, soften
from regimewatch.models.sampling.regression import describe_lines
from regimewatch.models.spans import standardized


def refine(exact: Fit) -> Fit:
    job = exact.job
    assert job.x is not None
    y, x, ones = standardized(job.y), standardized(job.x), np.ones(len(job.y))
    persistent = job.options.errors == "ar1"

    def describe(blended: Blended) -> Description:
        lines = describe_lines(y, blended)
        parameters = pearson(y, x, ones, blended.spans, persistent=persistent)
        parameters["slope"] = lines.parameters["estimate"]
        parameters |= {name: lines.parameters[name] for name in ("intercept", "sigma")}
        fitted = blended.spans.spread(parameters["estimate"])
        return lines._replace(parameters=parameters, fitted=fitted)

    return soften(exact, Series(y, x, ones, persistent), describe)
