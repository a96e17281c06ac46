"""Soften an exact fit's boundaries into gradual transitions."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np
from scipy.special import logit

from regimewatch.models.errors import FitError
from regimewatch.models.exact.fits import fit_measures
from regimewatch.models.exact.queries import padded_size
from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Floats
from regimewatch.models.model import Description
from regimewatch.models.numerics.spans import Spans, standardized
from regimewatch.models.regimes import model_for
from regimewatch.models.runtime.programs import program
from regimewatch.models.sampling import blend, transitions
from regimewatch.models.sampling.chains import Start
from regimewatch.models.sampling.refining import exact_stands, moved
from regimewatch.models.sampling.runner import estimates, sample

# The time grows with both. At these limits a fit takes minutes.
MOST_REGIMES = 20
MOST_CELLS = 50_000  # observations times regimes


class Series(NamedTuple):
    """What a model wants lines fitted to."""

    y: Floats
    x: Floats
    noise: Floats  # each observation's relative variance
    persistent: bool


class Blended(NamedTuple):
    """The posterior, in the units of the `Series`."""

    draws: dict[str, Floats]  # tau, sharpness, intercept, slope, sigma, and rho if persistent
    spans: Spans  # split at each tau's posterior median
    line: Floats  # with the next, at those dates and the posterior means of the rest
    log_likelihood: float

    def mean(self, name: str) -> Floats:
        """A parameter's posterior mean."""
        return np.asarray(self.draws[name].mean(axis=(0, 1)))


class _Units(NamedTuple):
    """What the model's standardized data must be scaled by, and then shifted."""

    y_scale: float
    y_centre: float
    x_scale: Floats  # by block, so that each block's level and slope are nearly independent
    x_centre: Floats


def soften(exact: Fit, series: Series, describe: Callable[[Blended], Description]) -> Fit:
    """Sample the blend of as many lines as `exact` has regimes. `describe` tells the result."""
    job = exact.job
    spans = Spans(np.array([change.at for change in exact.boundaries], np.int64), len(job.y))
    if len(spans) > MOST_REGIMES or len(spans) * len(job.y) > MOST_CELLS:
        raise FitError(
            f'method="nuts" takes at most {MOST_REGIMES} regimes, and {MOST_CELLS:,} observations '
            f"times regimes. Here there are {len(job.y):,} observations in {len(spans)}. "
            "Set blocks, or fit a shorter stretch or longer periods."
        )
    units = _units(series, spans)
    data = _data(exact, series, spans, units)
    rugged = ("place", "pace") if exact.boundaries else ()
    start = _start(exact, spans, data)
    draws, diagnostics = sample(blend.blended_lines, data, start, job.options.seed, rugged)
    if not diagnostics.converged:
        return exact_stands(exact, diagnostics.complaint, diagnostics._asdict())

    blended = _blended(draws, data, series, units)
    told = describe(blended)
    verdicts = transitions.judge(exact, blended.spans, draws["sharpness"], data.sharpness)
    # A learned sharpness is a parameter only where it makes the model differ from a step.
    measures = fit_measures(
        told._replace(size=told.size + verdicts.words.count("gradual")), blended.spans
    )
    if verdicts.words:
        measures["transitions"] = verdicts.words
    return replace(
        exact,
        boundaries=_moved(exact, blended, told),
        parameters={**told.parameters, **verdicts.parameters},
        fitted=told.fitted,
        fit=measures | diagnostics._asdict(),
        notes=exact.notes + verdicts.notes,
        draws=blended.draws,
    )


def _units(series: Series, spans: Spans) -> _Units:
    spread = np.sqrt(spans.mean(spans.centre(series.x) ** 2))
    overall = float(series.x.std()) or 1.0
    x_scale = np.where(spread > 1e-6 * overall, spread, overall)
    y_scale = float(series.y.std()) or 1.0
    return _Units(y_scale, float(series.y.mean()), x_scale, spans.mean(series.x))


def _data(exact: Fit, series: Series, spans: Spans, units: _Units) -> blend.Data:
    options, y = exact.job.options, standardized(series.y)
    x = (series.x - units.x_centre[:, None]) / units.x_scale[:, None]
    own_x = spans.centre(series.x) / spans.spread(units.x_scale)
    level, slope = spans.mean(y), spans.mean(own_x * y)
    residuals = spans.centre(y) - spans.spread(slope) * own_x
    # One observation's worth of the overall noise, for a regime too short to show its own.
    squares = residuals**2 / series.noise
    sigma = np.sqrt((spans.sum(squares) + squares.mean()) / spans.lengths + blend.LEAST_VARIANCE)

    shortest = options.min_length or model_for(options).inputs(exact.job).min_length
    if options.breaks is not None:
        shortest = len(y)  # leaves no date any room
    dates = transitions.date_bounds(exact.boundaries, len(y), shortest)
    lines = (level[:, None] + slope[:, None] * x)[:, spans.starts[1:]]
    sharpness = transitions.sharpness_bounds(spans, np.diag(np.diff(lines, axis=0)), sigma)
    if options.sharpness is not None:
        sharpness[:] = options.sharpness

    after = padded_size(len(y)) - len(y)

    def padded(values: Floats) -> Floats:
        return np.concatenate([values, np.zeros((*values.shape[:-1], after))], axis=-1)

    y, x, noise = map(padded, (y, x, series.noise))
    return blend.Data(y, x, noise, sigma, dates, sharpness, float(series.persistent))


def _start(exact: Fit, spans: Spans, data: blend.Data) -> Start:
    """At the exact dates, as unsure of each as the exact posterior is, and rather sharp."""
    width = data.dates[1] - data.dates[0]
    place = (spans.starts[1:] - 0.5 - data.dates[0]) / width
    doubt = np.array([change.latest - change.earliest + 1 for change in exact.boundaries]) / 4
    ones, offsets = np.ones(len(place)), np.ones(2 * len(spans))
    guesses = {
        "place": (logit(place), np.minimum(doubt / (width * place * (1 - place)), 1.0)),
        "pace": (ones, ones),
        "memory": (0.0, 0.5),
        "sigma": (np.log(data.sigma), spans.lengths**-0.5),
        "offsets": (0 * offsets, offsets),
    }
    return Start(*({name: guess[part] for name, guess in guesses.items()} for part in (0, 1)))


def _blended(draws: dict[str, Floats], data: blend.Data, series: Series, units: _Units) -> Blended:
    length = len(series.y)
    point = {name: values.mean(axis=(0, 1)) for name, values in draws.items()}
    # Between two likely dates, the mean is an unlikely one.
    point["tau"] = np.median(np.concatenate(draws["tau"]), axis=0)
    with jax.enable_x64(True):
        arguments = jax.tree.map(np.asarray, (data, point))
        line, density = map(np.asarray, program("blend", blend.evaluate, *arguments)(*arguments))
    level, slope = np.moveaxis(units.y_scale * draws["lines"], 2, 0)
    slope = slope / units.x_scale
    named = {
        "tau": draws["tau"],
        "sharpness": draws["sharpness"],
        "intercept": units.y_centre + level - slope * units.x_centre,
        "slope": slope,
        "sigma": units.y_scale * draws["sigma"],
        "rho": draws["rho"] if series.persistent else np.empty(0),
    }
    return Blended(
        {name: values for name, values in named.items() if values.size},
        Spans(np.ceil(point["tau"]).astype(np.int64), length),
        units.y_centre + units.y_scale * line[:length],
        float(density - length * np.log(units.y_scale)),
    )


def _moved(exact: Fit, blended: Blended, told: Description) -> tuple[Change, ...]:
    if not exact.boundaries:
        return ()
    _, earliest, latest = map(np.ceil, estimates(blended.draws["tau"]).values())
    dates = zip(earliest, blended.spans.starts[1:], latest, strict=True)
    return moved(exact, dates, told)
