"""How far a transition's date and sharpness may range, and what their draws say of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regimewatch.models.aspects import LEAST_CERTAINTY
from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import Spans
from regimewatch.models.sampling.refining import label
from regimewatch.models.sampling.runner import estimates

# A sigmoid of sharpness k passes from 10% to 90% in RISE / k observations.
RISE = 2 * float(np.log(9))
SUDDEN = 3.0  # the most observations that a sudden change takes
SURE = 0.9  # the probability from which a change is called sudden, or gradual


class Verdicts(NamedTuple):
    """What a fit says of its transitions."""

    parameters: dict[str, Floats]  # by regime, for the change that began it
    words: tuple[str, ...]  # sudden, gradual or unclear; none if the sharpness was fixed
    notes: tuple[str, ...]


def date_bounds(changes: Sequence[Change], length: int, shortest: int) -> Floats:
    """Each tau's range, such that no regime can become shorter than `shortest`.

    Two changes share what the regime between them has to spare, and meet halfway between their
    exact intervals. A regime that starts on observation `t` has its tau between `t - 1` and `t`.
    """
    dates = np.array([(c.earliest, c.at, c.latest) for c in changes], dtype=float).reshape(-1, 3)
    earliest, at, latest = dates.T
    meeting = np.clip((latest[:-1] + earliest[1:] - shortest) // 2, at[:-1], at[1:] - shortest)
    first, last = np.append(shortest, meeting + shortest), np.append(meeting, length - shortest)
    return np.stack([np.minimum(first, at) - 1, np.maximum(last, at)])


def sharpness_bounds(spans: Spans, jumps: Floats, sigma: Floats) -> Floats:
    """From as slow as the shorter adjoining regime, to a step that the noise cannot tell from it.

    A slower change would leave that regime no stretch of its own. A sharper one would add nothing
    but cliffs for the sampler: half an observation from tau, exp(-k / 2) of the jump remains.
    """
    slowest = np.maximum(np.minimum(spans.lengths[:-1], spans.lengths[1:]), 2 * SUDDEN)
    contrast = np.hypot(jumps, np.diff(sigma)) / np.minimum(sigma[:-1], sigma[1:])
    return np.stack([RISE / slowest, 2 * np.log(9 + 2 * contrast)])


def judge(exact: Fit, spans: Spans, sharpness: Floats, bounds: Floats) -> Verdicts:
    """Each transition's length and, if that was learned, whether it is sudden or gradual."""
    job = exact.job
    if len(spans) == 1:
        return Verdicts({}, (), ())
    mean, low, high = estimates(RISE / sharpness).values()
    columns = {"transition_length": mean, "transition_low": low, "transition_high": high}
    words: tuple[str, ...] = ()
    if job.options.sharpness is None:
        chance = columns["gradual_probability"] = _gradual_probability(sharpness, bounds)
        words = tuple(map(_word, chance))
    dates = [label(job, at) for at in spans.starts[1:]]
    notes = map(_sentence, exact.boundaries, dates, words, low, high)
    by_regime = {name: np.concatenate([[np.nan], values]) for name, values in columns.items()}
    return Verdicts(by_regime, words, tuple(notes))


def _gradual_probability(sharpness: Floats, bounds: Floats) -> Floats:
    """At even prior odds, so that the width of the bounds does not decide."""
    softest, sharpest = bounds
    prior = (RISE / SUDDEN - softest) / (sharpest - softest)
    posterior = np.mean(RISE / sharpness > SUDDEN, axis=(0, 1))
    gradual, sudden = posterior / prior, (1 - posterior) / (1 - prior)
    return np.asarray(gradual / (gradual + sudden))


def _word(gradual: float) -> str:
    return "gradual" if gradual >= SURE else "sudden" if gradual <= 1 - SURE else "unclear"


def _sentence(boundary: Change, date: str, word: str, low: float, high: float) -> str:
    if boundary.probability < LEAST_CERTAINTY:
        return f"The boundary at {date} only describes the data: it is no evidence of a change."
    change = f"change at {date}"
    if word == "sudden":
        return f"The {change} was sudden: it took at most {SUDDEN:.0f} observations."
    took = f"it took {low:.0f} to {high:.0f} observations"
    if word == "gradual":
        return f"The {change} was gradual: {took}."
    return f"The data cannot tell whether the {change} was sudden or gradual: {took}."
