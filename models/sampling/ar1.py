"""`ar1` by sampling: each regime's posterior, under both assumptions on its first value."""

from dataclasses import replace

import numpy as np

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.model import Description
from regimewatch.models.options import Initial
from regimewatch.models.sampling.first_value import PARAMETERS, disagreement, has_noise, sample_both
from regimewatch.models.sampling.refining import exact_stands, label, moved
from regimewatch.models.sampling.runner import estimates, worst

_SUFFIXES: dict[Initial, str] = {"conditional": "", "stationary": "_stationary"}


def refine(exact: Fit) -> Fit:
    job, starts = exact.job, [change.at for change in exact.boundaries]
    regimes = dict(zip([0, *starts], np.split(job.y, starts), strict=True))
    for start, y in regimes.items():
        if not has_noise(y, intercept=True):
            raise FitError(
                f"The regime from {label(job, start)} is too short or too regular to sample. "
                'Raise min_length, or use method="exact".'
            )
    runs = {start: sample_both(y, job.options.seed, intercept=True) for start, y in regimes.items()}
    diagnostics = worst(run for both in runs.values() for run in both.values())
    if not diagnostics.converged:
        return exact_stands(exact, diagnostics.complaint, diagnostics._asdict())

    draws = {
        name + suffix: np.stack([both[initial].draws[name] for both in runs.values()], axis=-1)
        for initial, suffix in _SUFFIXES.items()
        for name in PARAMETERS
    }
    means = {name: values.mean(axis=(0, 1)) for name, values in draws.items() if name != "rho"}
    parameters = {**exact.parameters, **estimates(draws["rho"]), **means}
    dates = [(change.earliest, change.at, change.latest) for change in exact.boundaries]
    notes = (
        f"In the regime from {label(job, start)}: {said}"
        for start, both in runs.items()
        if (said := disagreement(both))
    )
    return replace(
        exact,
        boundaries=moved(exact, dates, Description(parameters, exact.fitted, 0.0, 0)),
        parameters=parameters,
        fit={**exact.fit, **diagnostics._asdict()},
        notes=(*exact.notes, *notes),
        draws=draws,
    )
