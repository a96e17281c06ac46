"""`correlation` of levels: standardized `y` regressed on standardized `x`, told as Pearson's r."""

import numpy as np

from regimewatch.models.job import Job
from regimewatch.models.regimes import regression
from regimewatch.models.regimes.model import Description, Inputs
from regimewatch.models.regimes.pearson import pearson
from regimewatch.models.spans import Spans, standardized

statistics = regression.statistics
evidence = regression.evidence


def inputs(job: Job) -> Inputs:
    """As for a regression, except that volatility is no change at any persistence."""
    flavour = regression.Flavour(job.options.errors == "ar1", scaled_from=0.0)
    return regression.inputs(job)._replace(flavour=flavour)


def describe(job: Job, spans: Spans, extras: tuple[()], candidate: int) -> Description:
    assert job.x is not None
    y, x, persistent = standardized(job.y), standardized(job.x), job.options.errors == "ar1"
    lines = regression.describe_lines(y, x, spans, persistent=persistent)
    parameters = pearson(y, x, np.ones(len(y)), spans, persistent=persistent)
    parameters["slope"] = lines.parameters["estimate"]
    parameters |= {name: lines.parameters[name] for name in ("intercept", "sigma")}
    return lines._replace(parameters=parameters, fitted=spans.spread(parameters["estimate"]))
