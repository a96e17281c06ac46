"""`counts` with gradual transitions.

The exact model's cycles, calendar and spikes are taken as known. On its compressed scale, each
regime of what remains is a straight line in time, and the errors' persistence takes up any drift.
"""

from dataclasses import replace
from functools import partial

import jax
import numpy as np

from regimewatch.models.batching import padded_size
from regimewatch.models.errors import FitError
from regimewatch.models.exact import fit_exact
from regimewatch.models.fit import Fit
from regimewatch.models.job import Floats, Job
from regimewatch.models.programs import program
from regimewatch.models.regimes import counts
from regimewatch.models.regimes.model import Description, Inputs
from regimewatch.models.sampling.gradual import Blended, Series, soften
from regimewatch.models.spans import ratio
from regimewatch.models.traffic.scale import expand


def refine(exact: Fit) -> Fit:
    inputs = counts.inputs(exact.job)
    cleaned = _clean(inputs)
    # A spike is in the next observation's innovation too.
    noise = np.maximum(cleaned.variance, np.append(0.0, cleaned.variance[:-1]))
    series = Series(np.asarray(cleaned.y), inputs.x, noise / np.median(noise), persistent=True)
    return soften(exact, series, partial(_describe, exact.job, inputs.x, cleaned))


def _clean(inputs: Inputs) -> counts.Cleaned:
    length = len(inputs.y)
    after = padded_size(max(length, inputs.span)) - length
    padded = [np.pad(values, (0, after), constant_values=np.nan) for values in (inputs.y, inputs.x)]
    with jax.enable_x64(True):
        clean = partial(counts.clean, cadence=inputs.flavour)
        cleaned = program(f"clean {inputs.flavour!r}", clean, *padded)(*padded)
    return counts.Cleaned(*(np.asarray(values)[:length] for values in cleaned))


def _describe(job: Job, time: Floats, cleaned: counts.Cleaned, blended: Blended) -> Description:
    """Mean counts are the exact model's, between the sampled dates. Levels are the lines'."""
    spans = blended.spans
    breaks = tuple(spans.starts[1:].tolist())
    options = replace(job.options, blocks=None, breaks=breaks)
    (split,) = fit_exact([replace(job, options=options)])
    if isinstance(split, FitError):
        raise split

    trend, ordinary = np.asarray(cleaned.trend), np.asarray(cleaned.ordinary)
    shape = expand(blended.line + trend)
    # Averaging on the compressed scale falls short of the mean, so match the total.
    scale = ratio(np.sum(ordinary * job.y), np.sum(ordinary * shape))
    first, last = (
        scale * expand(blended.mean("intercept") + blended.mean("slope") * time[at] + trend[at])
        for at in (spans.starts, spans.ends - 1)
    )
    persistence = np.full(len(spans), blended.mean("rho"))
    own = {"start_level": first, "end_level": last, "persistence": persistence}
    return Description(
        {**split.parameters, **own},
        scale * shape,
        blended.log_likelihood,
        size=3 * len(spans) + 1,
        sides=(last[:-1], first[1:]),
    )
