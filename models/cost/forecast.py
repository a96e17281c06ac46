"""The expected values after a change, and the error of their sum.

The log rate of the coming stretch, less the middle level, is a regression on

    short - middle level,   middle - long level,   last year's surprise,   the controls' surprise.

It is fitted to every earlier stretch of the same length, about coefficients that suit most traffic,
and its errors on those stretches give the interval. `python -m benchmarks.cost` measures both.
"""

from typing import NamedTuple

import numpy as np

from regimewatch.models.cost.controls import blended, weights_of
from regimewatch.models.cost.levels import Levels, cycle_factors, levels_of
from regimewatch.models.job import Floats

_USUAL = np.array([0.55, -0.1, 0.45, 0.65])  # the coefficients a priori, for four weeks ahead
_DOUBT = np.array([0.3, 0.2, 0.25, 0.2])  # and their standard deviations
_MEMORY = 240  # days, in which an earlier stretch loses half its weight
_UPWARDS = 1.15  # traffic surprises further upwards than downwards
_TINY = 1e-12


class Calendar(NamedTuple):
    """In periods."""

    day: float
    cycles: tuple[int, ...]  # the longest first
    year: int | None


class Forecast(NamedTuple):
    expected: Floats  # for each period from the change on
    low: float  # a 90% interval for their sum, as shares of it
    high: float


def forecast(
    values: Floats, before: int, calendar: Calendar, shape: Floats | None, controls: Floats | None
) -> Forecast:
    """`values` has every period, NaN where unknown, and only those `before` are looked at."""
    day, ahead = calendar.day, len(values) - before
    shape = cycle_factors(values[None], before, calendar.cycles)[0] if shape is None else shape
    past = np.where(np.arange(len(values)) < before, values, np.nan)
    own = levels_of(past[None], shape[None], day)
    terms = _Terms(own, before, calendar, controls)

    stretch = max(1, min(ahead, before // 3))
    outcomes = own.outcome(stretch)[0, : before - stretch + 1]
    origins = terms.first + np.flatnonzero(np.isfinite(outcomes[terms.first :]))
    recency = 0.5 ** ((before - origins) / (_MEMORY * day + 4 * stretch))
    inputs, now = terms.over(stretch)[:, origins].T, terms.over(ahead)[:, before]
    ordinary = own.outcome(stretch, ordinary=True)[0, origins]
    overlap = (stretch + 7 * day) / 3
    fitted, information = _regression(inputs, ordinary, recency / overlap, terms.usual)

    # The sum is spread over the periods as the terms are.
    path = shape[before:] * np.exp(fitted @ terms.by_period())
    rate = max(np.exp(own.middle[0, before] + now @ fitted) - own.floor[0, 0], 0)
    expected = path * rate * shape[before:].sum() / (path.sum() + _TINY)

    missed = recency @ _tamed(outcomes[origins] - inputs @ fitted) / (recency.sum() + _TINY)
    reach = missed * (ahead / stretch) ** 0.2 + _recent_noise(own, before, day) / np.sqrt(ahead)
    reach *= 1.15 * (1 + 0.7 / max(recency.sum() / stretch, 0.7))
    reach += 2.2 * np.sqrt(now @ np.linalg.solve(information, now))
    return Forecast(expected, float(np.exp(-reach)), float(np.exp(min(_UPWARDS * reach, 10))))


class _Terms:
    """The regression's inputs."""

    def __init__(
        self, own: Levels, before: int, calendar: Calendar, controls: Floats | None
    ) -> None:
        self.own, self.before, self.calendar = own, before, calendar
        day, ahead = calendar.day, own.values.shape[1] - before
        self.first = min(int(14 * day), before // 3) + 1  # earlier levels rest on too little
        self.usual = np.r_[min(0.8, _USUAL[0] * (28 * day / ahead) ** 0.3), _USUAL[1:]]
        self.others = None
        if controls is not None and len(controls):
            self.others = levels_of(controls, cycle_factors(controls, before, calendar.cycles), day)
            periods = max(1, int(2 * day))
            seen = np.arange(self.first, before - periods + 1)
            mine, theirs = (self._surprises(of, periods)[:, seen] for of in (own, self.others))
            self.weights = weights_of(mine[0], theirs, 0.5 ** ((before - seen) / (_MEMORY * day)))

    def over(self, periods: int) -> Floats:
        """(terms, origins), for stretches of so many periods."""
        own = self.own
        terms = np.zeros((4, own.values.shape[1]))
        terms[0], terms[1] = own.short - own.middle, own.middle - own.long
        terms[2] = self._years_ago(self._surprises(own, periods)[0])
        if self.others:
            terms[3] = blended(self.weights, self._surprises(self.others, periods))
        return terms

    def by_period(self) -> Floats:
        """(terms, periods from the change on), each but for a constant."""
        own, before, day = self.own, self.before, self.calendar.day
        ahead = np.arange(own.values.shape[1] - before)
        terms = np.zeros((4, len(ahead)))
        terms[0] = (own.short - own.middle)[0, before] * 0.5 ** (ahead / (14 * day))
        terms[1] = (own.middle - own.long)[0, before] * 2 * ahead / len(ahead)
        week = max(1, int(7 * day))
        rates = np.roll((own.outcome(week, ordinary=True) + own.middle)[0], week // 2)
        terms[2] = self._years_ago(rates - own.long[0])[before:]
        if others := self.others:
            rates = others.outcome(1, ordinary=True) + others.middle - others.middle[:, [before]]
            terms[3] = blended(self.weights, rates[:, before:])
        return terms

    def _surprises(self, of: Levels, periods: int) -> Floats:
        """How each stretch turned out, against what the usual coefficients made of the levels."""
        lean = self.usual[0] * (of.short - of.middle) + self.usual[1] * (of.middle - of.long)
        surprises: Floats = of.outcome(periods, ordinary=True) - lean
        surprises[:, : self.first] = np.nan
        return surprises

    def _years_ago(self, values: Floats) -> Floats:
        """The mean of what the same dates held in the last three years."""
        if not self.calendar.year:
            return np.zeros(len(values))
        places = np.arange(len(values)) - self.calendar.year * np.arange(1, 4)[:, None]
        found = np.where(places >= self.first, values[places.clip(0)], np.nan)
        return np.asarray(np.nansum(found, axis=0) / np.isfinite(found).sum(axis=0).clip(1))


def _regression(
    inputs: Floats, target: Floats, weight: Floats, usual: Floats
) -> tuple[Floats, Floats]:
    """The coefficients and their precision, with Student's errors."""
    fitted = usual
    for _ in range(3):
        errors = target - inputs @ fitted
        scale = 1.25 * (weight @ np.abs(errors) + 0.02) / (weight.sum() + 0.2)
        weighted = inputs.T * weight * 1.25 / (scale**2 + errors**2 / 4)
        information = weighted @ inputs + np.diag(_DOUBT**-2)
        fitted = np.linalg.solve(information, weighted @ target + usual / _DOUBT**2)
    return fitted, information


def _tamed(errors: Floats) -> Floats:
    """Their sizes, with those of an earlier outage cut down: it is no noise to expect again."""
    sizes = np.abs(errors)
    return np.minimum(sizes, 10 * np.median(sizes)) if len(sizes) else sizes


def _recent_noise(own: Levels, before: int, day: float) -> float:
    """How far single periods of the last four weeks lay from the level, in logs."""
    known = np.flatnonzero(own.exposure[0, :before])[1:][-int(28 * day) :]
    rates, one = own.values[0, known] / own.exposure[0, known], 28 * day * own.floor[0, 0]
    strays = _tamed(np.log((rates + one) / (np.exp(own.middle[0, known]) + one)))
    # With sparse counts that is damped by `one`, and counting noise takes over.
    sparse = one / (np.exp(own.middle[0, before]) + own.floor[0, 0])
    return float(np.hypot(strays.sum() / max(len(known), 1), np.sqrt(sparse**2 / (1 + sparse))))
