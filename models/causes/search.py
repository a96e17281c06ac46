"""The segments whose leaves moved together, and apart from the rest.

A leaf's rate is multiplied by a factor that all leaves share, and by one for each pattern that it
lies in. Patterns are added one at a time, by their evidence summed over a grid of effects, and each
is then chosen again with the others in place. In a ratio, a pattern may instead add a chance, which
multiplies the rate of a leaf that seldom fails by far more than that of one that often does.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from regimewatch.models.causes.noise import TAILS, TINY, Comparison, Noise
from regimewatch.models.causes.segments import Segments
from regimewatch.models.job import Floats, Ints

MOST_PATTERNS = 8
_SIZES = np.array([0.07, 0.14, 0.22, 0.32, 0.43, 0.56, 0.7, 0.9, 1.15, 1.5, 1.9, 2.5, 3.3, 4.5, 7])
_SIGNED = np.concatenate([-_SIZES[::-1], _SIZES])
# A cause seldom hits all its leaves equally: their effects vary by one of these shares of its own.
_UNEVEN = (0.06, 0.4)
_EFFECTS = np.tile(_SIGNED, len(_UNEVEN))
_VARIANCES = np.concatenate([(share * _SIGNED) ** 2 for share in _UNEVEN])
_UNEVEN_CHANCE = 0.6  # the same for a chance that is added
_USUAL_COMMON = 0.1  # in logs
_CLEAR = 2.0  # log odds
_LEAST_EVIDENCE = -6.0  # a lone leaf has little, and its own history may yet speak for it
_STEADY_REST = 0.03  # of the whole: with less outside its patterns, a change is everywhere


class Pattern(NamedTuple):
    segment: int
    effect: Floats  # in logs, for each of its leaves
    variance: Floats
    evidence: float  # the log odds against no pattern, were the leaves independent
    sureness: float  # that it is this segment, and not one that overlaps it


class Search:
    """The likelihood of the leaves, and the patterns that it favours."""

    def __init__(
        self, compared: Comparison, noise: Noise, segments: Segments, trials: Floats | None
    ) -> None:
        self.segments, self._expected, self._seen = segments, compared.expected, compared.events
        self._grid = _grid(compared.expected, trials, noise)
        total = compared.events + compared.baseline
        usual = noise.usual(compared.information)
        # Heavy tails would bias a sparse leaf, whose usual outcome is below its mean.
        tails = TAILS + 40 * noise.dispersion / (total + noise.dispersion)
        odds = np.log(compared.share / (1 - compared.share))
        columns = compared.events, total, compared.saturated, compared.information, usual
        scaled = np.array(columns) / usual
        self._leaves = np.array([*scaled[:4], tails, odds], np.float32)
        self._all = np.arange(len(total))

    def patterns(self) -> tuple[list[Pattern], float]:
        """The patterns, and the effect that all leaves share."""
        found, common = self._start()
        found = self._add(self._gains(self._all, found, common), found, common, MOST_PATTERNS)
        common = self._common(self._all, found)
        return self._chosen_again(found, common), common

    def _start(self) -> tuple[list[Pattern], float]:
        """Two patterns are first sought with nothing shared. Otherwise a segment that is most of
        the whole would pass for the whole, and the steady rest for a pattern."""
        gains = self._gains(self._all, [], 0.0)
        everywhere = logsumexp(gains.sum(axis=0, dtype=float)) - np.log(gains.shape[1])
        found = self._add(gains.copy(), [], 0.0, 2)
        if found:  # the best one alone may be a blur of two others
            other = self._add(gains, [], 0.0, 2, found[:1])
            found = other if _support(other) > _support(found) + 2 * _CLEAR else found
        while found:
            rest = self._all[self._placed(found, 0.0)[0] == 0]
            if self._expected[rest].sum() > _STEADY_REST * self._expected.sum():
                break
            found.pop()
        if not found or _support(found) + _CLEAR < everywhere:
            return [], self._common(self._all, [])
        common = self._common(rest, [])
        return [each._replace(effect=each.effect - common) for each in found], common

    def _common(self, leaves: Ints, patterns: Sequence[Pattern]) -> float:
        """The effect that these leaves share, beside the patterns'.

        Small leaves may outvote the few that hold most of the whole, which must bear it out.
        """
        effect, variance = (each[leaves] for each in self._placed(patterns, 0.0))
        best = 0.0
        for grid in (np.r_[0, _SIGNED], np.linspace(-0.12, 0.12, 17)):
            tried = best + grid * max(1, 2 * abs(best))
            fit = self._fit(leaves, effect, variance, tried, 0 * tried).sum(axis=0, dtype=float)
            best = float(tried[np.argmax(fit - np.minimum((tried / _USUAL_COMMON) ** 2, _CLEAR))])
        moved = np.log((self._seen + 0.5) / (self._expected + 0.5))
        middle = np.quantile(moved, 0.5, weights=self._expected + TINY, method="inverted_cdf")
        return float(np.median([0, best, 2 * middle]))

    def _add(
        self,
        gains: Floats,
        found: list[Pattern],
        common: float,
        most: int,
        barred: Sequence[Pattern] = (),
    ) -> list[Pattern]:
        while len(found) < most and (best := self._best(gains, [*found, *barred])):
            found = [*found, best]
            leaves = self.segments.leaves(best.segment)
            gains[leaves] = self._gains(leaves, found, common)
        return found

    def _chosen_again(self, found: list[Pattern], common: float) -> list[Pattern]:
        gains = self._gains(self._all, found, common)
        for old in found:
            others = [each for each in found if each is not old]
            leaves = self.segments.leaves(old.segment)
            gains[leaves] = self._gains(leaves, others, common)
            found = others
            if best := self._best(gains, others):
                found = [*others, best]
                leaves = self.segments.leaves(best.segment)
                gains[leaves] = self._gains(leaves, found, common)
        return found

    def _best(self, gains: Floats, taken: Sequence[Pattern]) -> Pattern | None:
        members = self.segments.members
        table = (members @ gains).astype(float)
        odds = logsumexp(table, axis=1) - np.log(gains.shape[1]) + self.segments.log_prior
        odds[[each.segment for each in taken]] = -np.inf
        if not len(odds) or odds.max() <= _LEAST_EVIDENCE:
            return None
        best = int(odds.argmax())
        inside = np.zeros(members.shape[1], np.float32)
        inside[self.segments.leaves(best)] = 1
        rivals = odds[members @ inside > 0]
        weights = softmax(table[best])
        sureness = softmax(rivals / 2).max()  # leaves are not independent, so it counts half
        effect, variance = self._grid[:, self.segments.leaves(best), 1:] @ weights
        return Pattern(best, effect, variance, odds[best], sureness)

    def _placed(self, patterns: Sequence[Pattern], common: float) -> tuple[Floats, Floats]:
        effect, variance = np.full(len(self._all), common), np.zeros(len(self._all))
        for pattern in patterns:
            leaves = self.segments.leaves(pattern.segment)
            effect[leaves] += pattern.effect
            variance[leaves] += pattern.variance
        return effect, variance

    def _gains(self, leaves: Ints, patterns: Sequence[Pattern], common: float) -> Floats:
        """What each further effect would add to each leaf's log-likelihood."""
        effect, variance = (each[leaves] for each in self._placed(patterns, common))
        fit = self._fit(leaves, effect, variance, *self._grid[:, leaves])
        return fit[:, 1:] - fit[:, :1]

    def _fit(
        self, leaves: Ints, effect: Floats, variance: Floats, effects: Floats, variances: Floats
    ) -> Floats:
        """Log-likelihoods, by leaf and by added effect. Single precision halves the time."""
        events, total, saturated, information, tails, odds = self._leaves[:, leaves, None]
        odds = odds + _single(effect)[:, None] + _single(effects)
        deviance = 2 * np.maximum(saturated - events * odds + total * np.log1p(np.exp(odds)), 0)
        wider = 1 + information * (_single(variance)[:, None] + _single(variances))
        fit: Floats = -0.5 * (np.log(wider) + (tails + 1) * np.log1p(deviance / (tails * wider)))
        return fit


def _grid(expected: Floats, trials: Floats | None, noise: Noise) -> NDArray[Any]:
    """(effects and their variances, leaves, those to try), of which the first is none."""
    alike = np.array([np.r_[0, _EFFECTS], np.r_[0, _VARIANCES]], np.float32)[:, None]
    alike = np.broadcast_to(alike, (2, len(expected), alike.shape[-1]))
    if trials is None:
        return alike
    rate, one = (expected.sum() + 1) / (trials.sum() + 1), noise.dispersion
    rarer = (rate * trials + one) / (expected + one)
    added = np.log1p(np.expm1(np.sqrt(_SIZES[1:] * _SIZES[:-1])) * rarer[:, None])
    added = np.array([added, (_UNEVEN_CHANCE * np.expm1(-added)) ** 2], np.float32)
    return np.concatenate([alike, added], axis=-1)


def _single(values: Floats) -> NDArray[np.float32]:
    return values.astype(np.float32, copy=False)


def _support(patterns: Sequence[Pattern]) -> float:
    """The log odds for patterns that were added in turn, or for the first few of them."""
    return float(max(np.cumsum([each.evidence for each in patterns]), default=-np.inf))
