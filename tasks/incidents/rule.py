"""How much evidence confirms a change, and how long a change stays news."""

from functools import cached_property
from typing import Any

import pandas as pd

from regimewatch.models.fit import Fit
from regimewatch.models.model import Bar
from regimewatch.models.regimes import model_for, model_named
from regimewatch.tasks.incidents.state import Label, Tracked
from regimewatch.tasks.prepare.watches import Watch

SMALL_PENALTY = 1000  # how many times less doubt a small change may leave
SMALL_GROWTH = 0.07  # the largest chance step grows with the pages searched: by half for 300
# What a step must pass where it may well be a bump: if it is small, or in a restless series,
# unless it is drastic or beyond doubt.
PATIENT = Bar(0.9, 12)
DRASTIC, BEYOND_DOUBT = 0.5, 0.99
# The change probability for each observation, beside the changes found, of a restless series.
# Of simulated steady sites, 99% have under half of this. Real ones have up to fifteen times more.
NEAR_CHANGES = 0.1 / 365
ODD_RUN = 7  # observations: a page's chance run of odd days is seldom this long
RECENT = 30  # observations in which a change may still be taking shape


class Rule:
    """A model's bar and a watch's thresholds, on the calendar of tonight's fit."""

    def __init__(self, watch: Watch, fit: Fit, fingerprint: str) -> None:
        self.watch, self.fit, self.fingerprint = watch, fit, fingerprint
        self.index = fit.job.index
        self.last: Label = self.index[-1]
        self.defaults = model_for(fit.job.options).alerting

    @cached_property
    def slack(self) -> Any:
        """How far two datings of one change may lie apart."""
        return self._span(self.defaults.slack_days, observations=2)

    @cached_property
    def horizon(self) -> Any:
        """How long a change stays news."""
        shortest_regime = self.fit.job.options.min_length or 0
        return self._span(self.defaults.news_days, observations=max(24, 2 * shortest_regime))

    @cached_property
    def restless(self) -> bool:
        """Whether the counts' history is full of near-changes, as where traffic drifts."""
        fit = self.fit
        settled = len(self.index) - RECENT
        if not self.defaults.wary_of_bumps or settled < 1:
            return False
        told = sum(change.probability for change in fit.changes if change.at < settled)
        untold = fit.start_probability[:settled].sum() - told
        return bool(untold > NEAR_CHANGES * max(settled, 730))

    def count(self, first: Label, last: Label) -> int:
        """The number of observations from one date to another, both included."""
        return int(self.index.searchsorted(last, side="right") - self.index.searchsorted(first))

    def confirms(self, change: Tracked, through: Label, pages: int = 1) -> bool:
        """Whether a change is sure and has lasted. One page among many must be surer."""
        thresholds = self.watch.settings
        bar = self.defaults.rise if change.direction == "up" else self.defaults.fall
        small = min(bar.small, thresholds.min_size or bar.small)
        plain = size(change) >= DRASTIC or change.probability >= BEYOND_DOUBT
        if size(change) < small or (not plain and self.restless):
            bar = PATIENT
        doubt = (1 - (thresholds.min_probability or bar.probability)) / pages
        if size(change) < small * pages**SMALL_GROWTH:
            doubt /= SMALL_PENALTY
        return (
            1 - change.probability <= doubt
            and size(change) >= small / 2
            and self.count(change.date, through) >= bar.observations
        )

    def is_lasting(self, change: Tracked) -> bool:
        """Whether a change is more than one page's run of odd days, of which a site has many."""
        drastic = _is_relative(change) and size(change) >= DRASTIC
        return drastic or self.count(change.date, self.last) >= ODD_RUN

    def wants(self, change: Tracked) -> bool:
        """Whether the owner asked to hear of a change like this one, and does not know of it."""
        thresholds = self.watch.settings
        return (
            thresholds.direction in ("both", change.direction)
            and size(change) >= thresholds.min_size
            and change.acknowledged_at is None
        )

    def _span(self, days: int, observations: int) -> Any:
        """That many days or that many observations, whichever is longer."""
        if not isinstance(self.index, pd.DatetimeIndex):
            return max(days, observations)
        steps = min(len(self.index) - 1, 30)
        step = (self.last - self.index[-1 - steps]) / max(steps, 1)
        return max(pd.Timedelta(days=days), step * observations)


def size(change: Tracked) -> float:
    """How far a change moved: as a share of the earlier level for counts, else as a difference."""
    step = abs(change.level_after - change.level_before)
    return step / max(change.level_before, 1e-9) if _is_relative(change) else step


def _is_relative(change: Tracked) -> bool:
    return model_named(change.model).sizes == "relative"
