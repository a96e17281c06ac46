"""Each regime's weighted least squares on any number of regressors, and what moved between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regimewatch.models.aspects import Move
from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import Spans, ratio

# Weights that fall for large residuals hide part of the noise, which an honest error puts back.
HIDDEN_NOISE = 1.1
CLEAR = 3.0  # standard errors: a slope that moved this far is what moved, whatever else did
NEARBY = 10  # observations on each side, at whose regressors two lines are compared


class Lines(NamedTuple):
    """By regime, and where there are two axes, by regressor."""

    slopes: Floats
    errors: Floats  # of the slopes
    freedom: Floats
    sigma: Floats  # of the residuals
    residuals: Floats  # by observation, and not weighted
    explained: float  # R squared

    def at(self, x: Floats, spans: Spans) -> Floats:
        """What each observation's slopes make of `x`."""
        return _times(self.slopes, x, spans)


def _times(slopes: Floats, x: Floats, spans: Spans) -> Floats:
    return np.asarray(np.sum(np.repeat(slopes, spans.lengths, axis=0).T * x, axis=0))


def fit_lines(y: Floats, x: Floats, constant: bool, root: Floats, spans: Spans) -> Lines:
    """`x` has a row for each regressor, and `root` is the square root of each weight."""
    weight = root**2
    cy, *cx = (spans.centre(own, weight) if constant else own for own in (y, *x))
    centred = np.array(cx)
    scale = np.sqrt([spans.sum(weight * own**2) for own in centred]).T
    # What is left of a constant regressor is rounding error.
    scale *= scale > 1e-12 * np.sqrt([spans.sum(weight * own**2) for own in x]).T
    unit = ratio(root * centred, np.repeat(scale, spans.lengths, axis=0).T)
    gram = np.array([[spans.sum(a * b) for b in unit] for a in unit]).transpose(2, 0, 1)
    inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True)
    cross = np.array([spans.sum(own * root * cy) for own in unit]).T
    slopes = ratio(np.einsum("rij,rj->ri", inverse, cross), scale)
    residuals = cy - _times(slopes, centred, spans)
    freedom = np.maximum(spans.sum(np.sign(root)) - len(x) - constant, 1)
    squares = spans.sum(weight * residuals**2)
    errors = ratio(np.sqrt(np.einsum("rii,r->ri", inverse, squares / freedom)), scale)
    errors *= HIDDEN_NOISE if np.ptp(root[root > 0] if root.any() else root) else 1.0
    total = weight @ (y - ratio(weight @ y, weight.sum())) ** 2
    sigma = np.sqrt(spans.sum(np.sign(root) * residuals**2) / freedom)
    explained = float(1 - squares.sum() / total) if total else 0.0
    return Lines(slopes, errors, freedom, sigma, residuals, explained)


def slope_moves(lines: Lines, names: Sequence[str]) -> tuple[list[Move], Floats]:
    """At each change, the slope that moved by the most standard errors, and how many those are."""
    spread = np.hypot(lines.errors[1:], lines.errors[:-1])
    gaps = np.abs(np.diff(lines.slopes, axis=0))
    z = ratio(gaps, spread + 1e-9 * gaps)
    before, after = lines.slopes[:-1].tolist(), lines.slopes[1:].tolist()
    moves = [
        Move("slope", before[k][j], after[k][j], names[j] if len(names) > 1 else None)
        for k, j in enumerate(z.argmax(axis=1))
    ]
    return moves, z.max(axis=1)


def line_moves(
    lines: Lines, names: Sequence[str], x: Floats, intercept: Floats, rho: float, spans: Spans
) -> list[Move]:
    """The same where a line may also shift, or errors of persistence `rho` may widen."""
    moves, z = slope_moves(lines, names)
    for k in np.flatnonzero(z < CLEAR):
        at, both = spans.starts[k + 1], slice(k, k + 2)
        near = x[:, max(at - NEARBY, 0) : at + NEARBY].mean(axis=1)
        levels = intercept[both] + lines.slopes[both] @ near
        noises, counts = lines.sigma[both], spans.lengths[both]
        error = np.sqrt(np.sum(noises**2 / counts)) + 1e-9 * np.ptp(levels)
        shift = ratio(np.ptp(levels) * (1 - rho), error)
        widening = np.ptp(np.log(noises + 1e-300)) / np.sqrt(np.sum(0.5 / counts))
        if max(shift, widening) > z[k]:
            moves[k] = (
                Move("level", *levels.tolist())
                if shift > widening
                else Move("noise", *noises.tolist())
            )
    return moves
