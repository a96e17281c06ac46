"""How much evidence confirms a change, and how long a change stays news."""

from functools import cached_property
from typing import Any

import pandas as pd

from regimewatch.models.fit import Fit
from regimewatch.models.incidents.onsets import step_chance
from regimewatch.models.regimes import model_for, model_named
from regimewatch.models.traffic.scale import SHARE
from regimewatch.tasks.incidents.state import Label, Tracked
from regimewatch.tasks.prepare.watches import Watch

DRASTIC = 0.5  # a move of this share is no page's odd days, and no straggler of a milder event
ODD_RUN = 7  # observations: a page's chance run of odd days is seldom this long


class Rule:
    """A model's bar and a watch's thresholds, on the calendar of tonight's fit."""

    def __init__(self, watch: Watch, fit: Fit, fingerprint: str) -> None:
        self.watch, self.fit, self.fingerprint = watch, fit, fingerprint
        self.index, self.course = fit.job.index, fit.course
        self.last: Label = self.index[-1]
        self.defaults = model_for(fit.job.options).alerting
        self._places: dict[Label, int] = {}

    @cached_property
    def slack(self) -> Any:
        """How far two datings of one change may lie apart."""
        return self._span(self.defaults.slack_days, observations=2)

    @cached_property
    def horizon(self) -> Any:
        """How long a change stays news."""
        shortest_regime = self.fit.job.options.min_length or 0
        return self._span(self.defaults.news_days, observations=max(24, 2 * shortest_regime))

    def place(self, label: Label) -> int:
        """The offset of the first observation from a date on."""
        if label not in self._places:
            self._places[label] = int(self.index.searchsorted(label))
        return self._places[label]

    def is_recent(self, label: Label, horizons: int = 1) -> bool:
        """Whether a date is still news, or within so many times as long."""
        return bool(label >= self.last - horizons * self.horizon)

    def count(self, first: Label, last: Label) -> int:
        """The number of observations from one date to another, both included."""
        return int(self.index.searchsorted(last, side="right") - self.index.searchsorted(first))

    def confirms(
        self, change: Tracked, through: Label, pages: int = 1, share: float = SHARE
    ) -> bool:
        """Whether a change is sure and has lasted. One page among many must be surer."""
        thresholds = self.watch.settings
        bar = self.defaults.rise if change.direction == "up" else self.defaults.fall
        doubt = (1 - (thresholds.min_probability or bar.probability)) / pages
        if change.kind != "change":
            return 1 - change.probability <= doubt
        at, end = self.place(change.date), self.count(self.index[0], through)
        if self.course is None or change.aspect == "pattern":
            return 1 - change.probability <= doubt and end - at >= bar.observations
        # The fit only proposes a step, and the level's course decides.
        if 1 - change.probability > (doubt if thresholds.min_probability else 2 * doubt):
            return False
        if self.course.ordinary[at:end].sum() < bar.observations:
            return False
        share = min(share, 0.75 * thresholds.min_size or share)
        return (
            1 - step_chance(self.course, at, end, change.sign, change.probability, share) <= doubt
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
    return abs(change.size if _is_relative(change) else change.step)


def _is_relative(change: Tracked) -> bool:
    return model_named(change.model).sizes == "relative"
