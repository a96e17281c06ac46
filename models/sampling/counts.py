"""`counts` with gradual transitions.

The exact model's cycles, calendar and spikes are taken as known. On its compressed scale, each
regime of what remains is a straight line in time, and the errors' persistence takes up any drift.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import jax
import numpy as np

from regimewatch.models.aspects import Move
from regimewatch.models.errors import FitError
from regimewatch.models.exact.fits import fit_exact
from regimewatch.models.exact.queries import padded_size
from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Floats, Job
from regimewatch.models.model import Description, Inputs
from regimewatch.models.numerics.spans import ratio
from regimewatch.models.regimes import counts
from regimewatch.models.runtime.programs import program
from regimewatch.models.sampling.gradual import Blended, Series, soften
from regimewatch.models.traffic.cadence import Cadence
from regimewatch.models.traffic.cleaning import Cleaned, clean
from regimewatch.models.traffic.outliers import OUTLYING
from regimewatch.models.traffic.scale import expand


def refine(exact: Fit) -> Fit:
    inputs = counts.inputs(exact.job)
    cleaned = _clean(inputs)
    noise = _noise(cleaned, exact.boundaries, inputs.min_length)
    series = Series(np.asarray(cleaned.y), inputs.x, noise / np.median(noise), persistent=True)
    return soften(exact, series, partial(_describe, exact.job, inputs.x, cleaned))


def _clean(inputs: Inputs) -> Cleaned:
    length = len(inputs.y)
    after = padded_size(max(length, inputs.span)) - length
    padded = [np.pad(values, (0, after), constant_values=np.nan) for values in (inputs.y, inputs.x)]
    with jax.enable_x64(True):
        function = partial(clean, cadence=cast(Cadence, inputs.flavour))
        cleaned = program(f"clean {inputs.flavour!r}", function, *padded)(*padded)
    return Cleaned._make(np.asarray(values)[:length] for values in cleaned)


def _noise(cleaned: Cleaned, changes: Sequence[Change], reach: int) -> Floats:
    """Each innovation's variance, up to a factor."""
    y, variance = np.asarray(cleaned.y), np.array(cleaned.variance)
    usual = variance * np.asarray(cleaned.ordinary)
    # Beside a change, a running median takes one level for an outlier of the other. But those
    # observations, and any between the two levels, are the ones that show how quick it was.
    for change in changes:
        near = np.arange(max(change.at - reach, 0), min(change.at + reach, len(y)))
        low, high = sorted(np.median(y[side]) for side in np.split(near, [change.at - near[0]]))
        beyond = y[near] - np.clip(y[near], low, high)
        between = near[beyond**2 < OUTLYING**2 * usual[near]]
        variance[between] = usual[between]
    # A spike is in the next observation's innovation too.
    return np.asarray(np.maximum(variance, np.append(0.0, variance[:-1])))


def _describe(job: Job, time: Floats, cleaned: Cleaned, blended: Blended) -> Description:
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
        moves=[
            Move(change.aspect, float(before), float(after))
            for change, before, after in zip(split.boundaries, last[:-1], first[1:], strict=True)
        ],
    )
