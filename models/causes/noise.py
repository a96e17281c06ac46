"""What a leaf or a segment was expected to do, and how far it usually strays from that.

Two stretches are compared by how their events divide between them, which needs no rate and so
holds for the sparsest leaf. The binomial deviance of that division is usually about

    dispersion + spread * information,   information = events * share * (1 - share)

for counting noise, and for noise that is a share of the level. Both have Student's tails.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import xlogy

from regimewatch.models.causes.blocks import Blocks
from regimewatch.models.job import Floats

TAILS = 4.0  # degrees of freedom
TINY = 1e-12
_PRIOR_BLOCKS = 5.0  # how many blocks of its own weigh as much as what all leaves share
_MEMORY = 0.85  # the weight of a block's noise, against the next one's
_SAMPLE = 4000


class Noise(NamedTuple):
    dispersion: Floats
    spread: Floats  # a variance, on the log scale

    def usual(self, information: Floats) -> Floats:
        """The deviance to expect."""
        return self.dispersion + self.spread * information


class Comparison(NamedTuple):
    """Events in a stretch and in its baseline, and the stretch's share of the exposure."""

    events: Floats
    baseline: Floats
    share: Floats

    @classmethod
    def of(cls, events: Floats, exposure: Floats, baseline: Floats, base: Floats) -> "Comparison":
        both = (exposure > 0) & (base > 0)
        share = np.where(both, exposure / (exposure + base + TINY), 0.5)
        return cls(events * both, baseline * both, np.clip(share, 1e-6, 1 - 1e-6))

    @property
    def information(self) -> Floats:
        return (self.events + self.baseline) * self.share * (1 - self.share)

    @property
    def expected(self) -> Floats:
        return self.baseline * self.share / (1 - self.share)

    @property
    def saturated(self) -> Floats:
        """The highest log-likelihood that any share gives."""
        total = self.events + self.baseline + TINY
        return np.asarray(sum(xlogy(part, part / total) for part in self[:2]))

    @property
    def deviance(self) -> Floats:
        fitted = self.events * np.log(self.share) + self.baseline * np.log1p(-self.share)
        return np.asarray(2 * np.maximum(self.saturated - fitted, 0))


def steps(blocks: Blocks) -> Comparison:
    """Each block before the change against the one before it."""
    events, exposure = blocks.events[:, :-1], blocks.exposure[:, :-1]
    return Comparison.of(events[:, 1:], exposure[:, 1:], events[:, :-1], exposure[:, :-1])


def common_steps(blocks: Blocks, noise: Noise) -> Floats:
    """How far the leaves moved together from each earlier block to the next, in logs."""
    step, moved = steps(blocks), np.zeros(blocks.events.shape[1] - 2)
    for _ in range(5):
        share = 1 / (1 + (1 / step.share - 1) * np.exp(-moved))
        now = step._replace(share=share)
        usual = noise.usual(now.information)
        weight = 1 / (usual + now.deviance / TAILS)
        excess = now.events - share * (now.events + now.baseline)
        moved += np.clip(
            (weight * excess).sum(0) / ((weight * now.information).sum(0) + TINY), -1, 1
        )
    return moved


def shared_noise(blocks: Blocks, unit: float) -> Noise:
    """The noise of a typical leaf. `unit` is a guess at the dispersion: 1 for counts."""
    step = steps(blocks)
    seen = np.flatnonzero(step.information.ravel() > 0)
    seen = seen[:: len(seen) // _SAMPLE + 1]
    deviance, information = step.deviance.ravel()[seen], step.information.ravel()[seen]
    guess = np.log([unit, 0.01])

    def cost(logs: Floats) -> float:
        usual = np.exp(logs[0]) + np.exp(logs[1]) * information
        misfit = np.log(usual) + (TAILS + 1) * np.log1p(deviance / (TAILS * usual))
        return float(misfit.sum() + np.sum((logs - guess) ** 2 / [1, 4]))

    found = minimize(cost, guess, method="L-BFGS-B", bounds=[(guess[0] - 2, None), (-8, 2)])
    return Noise(*np.exp(found.x))


def own_noise(blocks: Blocks, prior: Noise) -> Noise:
    """Each row's noise: the prior's, scaled by how its own history compares."""
    step = steps(blocks)
    columns = Noise(*(np.reshape(part, (-1, 1)) for part in prior))
    ratios = step.deviance / columns.usual(step.information)
    weight = _MEMORY ** np.arange(ratios.shape[1])[::-1] * (step.information > 0)
    scale = np.ones((len(ratios), 1))
    for _ in range(3):
        tamed = ratios * (TAILS + 1) / (TAILS + ratios / scale)
        scale = (_PRIOR_BLOCKS + (weight * tamed).sum(1, keepdims=True)) / (
            _PRIOR_BLOCKS + weight.sum(1, keepdims=True)
        )
    return Noise(prior.dispersion * scale[:, 0], prior.spread * scale[:, 0])


def against_baseline(blocks: Blocks, noise: Noise) -> Comparison:
    """The last block against the earlier ones, of which recent and ordinary ones weigh most."""
    events, exposure = blocks.events[:, :-1], blocks.exposure[:, :-1]
    dispersion, spread = (np.reshape(part, (-1, 1)) for part in noise)
    typical = np.median((events / (exposure + TINY))[:, -3:], axis=1, keepdims=True) * exposure
    wander = spread * typical.mean(axis=1, keepdims=True)
    age = np.arange(events.shape[1])[::-1]
    # Where counting noise outweighs the level's wander, old blocks say as much as recent ones.
    weight = (0.9 - 0.5 * wander / (wander + dispersion)) ** age
    stray = (events - typical) ** 2 / (dispersion * (typical + dispersion) + spread * typical**2)
    weight = weight / np.maximum(stray / TAILS, 1) * (exposure > 0)
    weight *= weight.sum(1, keepdims=True) / ((weight**2).sum(1, keepdims=True) + TINY)
    baseline, base = (weight * events).sum(1), (weight * exposure).sum(1)
    if (is_new := base == 0).any() and baseline.any():  # one event's worth of the overall rate
        unit = dispersion.mean()
        base[is_new], baseline[is_new] = unit * base.sum() / baseline.sum(), unit
    return Comparison.of(blocks.events[:, -1], blocks.exposure[:, -1], baseline, base)
