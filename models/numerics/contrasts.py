"""What differs most between neighbouring regimes that are each a line with its own noise."""

import numpy as np

from regimewatch.models.aspects import Aspect, Move
from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import Spans, ratio

NEAREST = 10  # observations at least, among which a level at a change must lie


def sides(y: Floats, fitted: Floats, spans: Spans) -> tuple[Floats, Floats]:
    """The level on each side of each change. A line through a curve can end far from any value."""
    near = np.minimum(np.maximum(spans.lengths // 20, NEAREST), spans.lengths)
    left, right = np.empty((2, len(spans) - 1))
    for k, at in enumerate(spans.starts[1:]):
        before, after = y[at - near[k] : at], y[at : at + near[k + 1]]
        left[k] = min(max(fitted[at - 1], before.min()), before.max())
        right[k] = min(max(fitted[at], after.min()), after.max())
    return left, right


def moves(
    y: Floats, levels: tuple[Floats, Floats], slope: Floats, sigma: Floats, spans: Spans
) -> list[Move]:
    """At each change, whichever of level, trend and noise moved by the most standard errors."""
    counts, sloped = spans.lengths.astype(float), slope != 0
    floor = 1e-9 * np.ptp(y)
    variance = (sigma + floor) ** 2

    def errors(squares: Floats) -> Floats:
        return np.sqrt(squares[1:] + squares[:-1])

    jump = np.abs(levels[1] - levels[0] - (slope[1:] + slope[:-1]) / 2)
    # A line strays from a curve too, so noise has moved only as far as the steps show as well.
    steps = np.abs(spans.centre(np.diff(y, prepend=y[0]) * (spans.previous(np.ones(len(y))))))
    wider = np.diff(np.log([sigma + floor + 1e-300, spans.mean(steps) + floor + 1e-300]))
    noise = np.where(wider[0] * wider[1] > 0, np.abs(wider).min(axis=0), 0.0)
    z = [
        ratio(jump, errors(variance * (1 + 3 * sloped) / counts)),
        ratio(np.abs(np.diff(slope)), errors(12 * variance / counts**3)),
        noise / errors(0.5 / counts),
    ]
    figures: list[tuple[Aspect, Floats, Floats]] = [
        ("level", *levels),
        ("trend", slope[:-1], slope[1:]),
        ("noise", sigma[:-1], sigma[1:]),
    ]
    chosen = (figures[most] for most in np.argmax(z, axis=0))
    return [Move(name, float(old[k]), float(new[k])) for k, (name, old, new) in enumerate(chosen)]
