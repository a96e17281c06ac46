"""Which patterns are more than their own usual noise, and which of those matter."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from regimewatch.models.causes import noise as noises
from regimewatch.models.causes.blocks import Blocks, without_bursts
from regimewatch.models.causes.noise import TAILS, TINY, Comparison, Noise
from regimewatch.models.causes.search import Pattern, Search
from regimewatch.models.causes.segments import Dimension, segments_of
from regimewatch.models.job import Floats, Ints

_CORRELATION = 0.3  # of the noise of a segment's leaves, until its own history says otherwise
_LEAST_ERRORS = 1.5  # standard errors: a smaller move is never a cause
_MOST_ERRORS = 15.0  # and beyond this, size alone tells causes apart
_MOST_BURST = 5.0  # the same for a rise in counts, since bursts of any size come unasked
_BURST_ODDS = 2.0


class Move(NamedTuple):
    """A segment that moved apart from the rest."""

    segment: dict[Hashable, Any]
    leaves: Ints
    excess: float  # events beyond those that the common move would give it
    surprise: float  # the log odds of its move, as a change against as noise
    probability: float  # that it changed, and that it is this segment and no overlapping one


class Moves(NamedTuple):
    """What happened from the blocks before a change to the one after."""

    segments: list[Move]
    expected: Floats  # each leaf's events, had nothing changed
    common: float  # the events that all leaves gained together, shrunk by their usual sway


def find_moves(
    dimensions: Sequence[Dimension], events: Floats, exposure: Floats, bursts: bool
) -> Moves:
    """The arrays are (leaves, blocks, periods). Counts have `bursts`, and ratios do not."""
    are_whole = (events == np.rint(events)).all()
    unit = 1.0 if are_whole else 0.01 * float(np.median(events[events > 0]))
    blocks = Blocks(events.sum(axis=-1), exposure.sum(axis=-1))
    shared = noises.shared_noise(blocks, unit)
    if bursts:
        blocks = blocks._replace(
            events=without_bursts(events, exposure, float(shared.dispersion)).sum(-1)
        )
    sway = noises.common_steps(blocks, shared)
    level = np.exp(np.r_[0, np.cumsum(sway), sway.sum()] - sway.sum())
    apart = blocks._replace(exposure=blocks.exposure * level)
    noise = noises.own_noise(apart, noises.shared_noise(apart, unit))
    compared = noises.against_baseline(blocks, noise)
    segments = segments_of(dimensions, np.maximum(compared.events, compared.expected))
    patterns, common = Search(compared, noise, segments).patterns()

    moves = []
    for pattern, own in _owned(patterns, [segments.leaves(each.segment) for each in patterns]):
        excess = float(np.sum(compared.events[own] - compared.expected[own] * np.exp(common)))
        errors, error = _standard_errors(own, apart, noise, compared, common)
        if errors * np.sign(excess) < _LEAST_ERRORS or excess * pattern.effect <= 0:
            continue
        agreement = 0.2 * np.clip(pattern.evidence, 0, 5)  # a little for leaves that move together
        prior = 0.5 * segments.log_prior[pattern.segment]
        real = expit(_surprise(errors, error) + agreement + prior)
        is_burst = bursts and excess > 0
        errors = min(abs(errors), _MOST_BURST if is_burst else _MOST_ERRORS)
        surprise = _surprise(errors, error) + agreement - _BURST_ODDS * is_burst
        named, leaves = segments.named(pattern.segment), segments.leaves(pattern.segment)
        moves.append(Move(named, leaves, excess, surprise, float(real * pattern.sureness)))
    clearness = common**2 / (common**2 + 9 * (np.sqrt(np.mean(sway**2)) + 0.02) ** 2)
    return Moves(moves, compared.expected, np.expm1(common) * clearness * compared.expected.sum())


def _surprise(errors: float, error: float) -> float:
    """A flat density against Student's, in logs, so many standard errors out."""
    return float((TAILS + 1) / 2 * np.log1p(errors**2 / TAILS) + np.log(min(error, 0.5) / 0.1))


def _owned(patterns: Sequence[Pattern], leaves: Sequence[Ints]) -> Iterator[tuple[Pattern, Ints]]:
    """Each pattern, with those of its leaves that no stronger one has."""
    taken = np.zeros(0, int)
    pairs = zip(patterns, leaves, strict=True)
    for pattern, every in sorted(pairs, key=lambda p: (p[0].evidence <= 0, -abs(p[0].effect))):
        if len(own := np.setdiff1d(every, taken)):
            taken = np.concatenate([taken, own])
            yield pattern, own


def _standard_errors(
    leaves: Ints, blocks: Blocks, noise: Noise, compared: Comparison, common: float
) -> tuple[float, float]:
    """A segment's move beyond the common one, in its own history's standard errors; and one such.

    Its leaves are summed with less weight on the erratic, and with their mix held as it is now.
    """
    expected, spread = compared.expected[leaves] + TINY, noise.spread[leaves]
    weight = noise.usual(compared.information)[leaves] ** -0.5
    size = weight * expected / (weight @ expected)
    weight /= size @ (weight * noise.dispersion[leaves])  # which makes the sum's dispersion 1
    rate = expected / (blocks.exposure[leaves, -1] + TINY) * (blocks.exposure[leaves, -1] > 0)
    exposure = (weight * rate) @ blocks.exposure[leaves]
    exposure[-1] *= np.exp(common)
    summed = Blocks((weight @ blocks.events[leaves])[None], exposure[None])
    together = (1 - _CORRELATION) * size**2 @ spread + _CORRELATION * (size @ np.sqrt(spread)) ** 2
    own = noises.own_noise(summed, Noise(np.ones(1), together))
    whole = noises.against_baseline(summed, own)
    usual = own.usual(whole.information)
    errors = np.sign(whole.events - whole.expected) * np.sqrt(whole.deviance / usual)
    return float(errors[0]), float(np.sqrt(usual / (whole.information + TINY))[0])
