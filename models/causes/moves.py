"""How far each pattern moved, and how far that is beyond its own usual noise."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from regimewatch.models.causes import noise as noises
from regimewatch.models.causes.blocks import Blocks, without_bursts
from regimewatch.models.causes.noise import TINY, Comparison, Noise
from regimewatch.models.causes.search import Pattern, Search
from regimewatch.models.causes.segments import Dimension, segments_of
from regimewatch.models.job import Floats, Ints

_CORRELATION = 0.3  # of the noise of a segment's leaves, until its own history says otherwise


class Signs(NamedTuple):
    """What speaks for a move."""

    errors: float  # how far it moved, in its own history's standard errors
    error: float  # one of those, in logs
    factor: float  # how far it moved, in logs
    evidence: float  # the log odds that its leaves moved together, were they independent
    sureness: float  # that it is this segment, and not one that overlaps it


class Move(NamedTuple):
    """A segment that moved apart from the rest."""

    segment: dict[Hashable, Any]
    leaves: Ints
    excess: float  # events beyond those that the common move would give it
    signs: Signs
    is_mix: bool = False  # it is a move of a ratio's trials, and `excess` is what that brought
    probability: float = 0.0  # once it has been weighed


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
    trials = None if bursts else blocks.exposure[:, -1]
    patterns, common = Search(compared, noise, segments, trials).patterns()

    moves = []
    for pattern, own in _owned(patterns, [segments.leaves(each.segment) for each in patterns]):
        seen, expected = compared.events[own].sum(), compared.expected[own].sum()
        # One that kept still while the rest moved is no cause, so the lesser move counts.
        beside = common if (seen - expected) * common > 0 else 0.0
        excess = float(seen - expected * np.exp(beside))
        errors, error = _standard_errors(own, apart, noise, compared, beside)
        if min(errors * excess, excess * (seen - expected), excess * pattern.effect.mean()) <= 0:
            continue
        factor = abs(np.log((seen + 1) / (expected * np.exp(beside) + 1)))
        signs = Signs(abs(errors), error, factor, pattern.evidence, pattern.sureness)
        named, leaves = segments.named(pattern.segment), segments.leaves(pattern.segment)
        moves.append(Move(named, leaves, excess, signs))
    clearness = common**2 / (common**2 + 9 * (np.sqrt(np.mean(sway**2)) + 0.02) ** 2)
    return Moves(moves, compared.expected, np.expm1(common) * clearness * compared.expected.sum())


def _owned(patterns: Sequence[Pattern], leaves: Sequence[Ints]) -> Iterator[tuple[Pattern, Ints]]:
    """Each pattern, with those of its leaves that no stronger one has."""
    taken = np.zeros(0, int)
    pairs = zip(patterns, leaves, strict=True)
    for pattern, every in sorted(
        pairs, key=lambda p: (p[0].evidence <= 0, -abs(p[0].effect.mean()))
    ):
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
