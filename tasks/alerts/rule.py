"""How much evidence confirms a change, and how long a change stays news."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from regimewatch.tasks.alerts.inputs import Watched
from regimewatch.tasks.alerts.state import Label, Tracked
from regimewatch.tasks.alerts.wording import COUNT_MODELS


@dataclass(frozen=True)
class Bar:
    """One model's defaults. `python -m benchmarks.alerts` measures their effect."""

    probability: float = 0.95
    observations: int = 5  # in the new regime
    size: float = 0.0  # in the units of `min_size`
    news_days: int = 90  # a change found later than this is a new reading of history
    slack_days: int = 7  # how far two datings of one change may lie apart


BARS = {
    "counts": Bar(probability=0.9, observations=3, size=0.1),
    "poisson": Bar(observations=3),
    "correlation": Bar(probability=0.9, news_days=730, slack_days=60),
}


class Rule:
    """A model's bar and a watch's thresholds, on the calendar of tonight's fit."""

    def __init__(self, watched: Watched) -> None:
        self.watched = watched
        self.index = watched.fit.job.index
        self.last: Label = self.index[-1]
        self.bar = BARS.get(watched.fit.model, Bar())

    @cached_property
    def slack(self) -> Any:
        """How far two datings of one change may lie apart."""
        return self._span(self.bar.slack_days, observations=2)

    @cached_property
    def horizon(self) -> Any:
        """How long a change stays news."""
        shortest_regime = self.watched.fit.job.options.min_length or 0
        return self._span(self.bar.news_days, observations=max(24, 2 * shortest_regime))

    def count(self, first: Label, last: Label) -> int:
        """The number of observations from one date to another, both included."""
        return int(self.index.searchsorted(last, side="right") - self.index.searchsorted(first))

    def confirms(self, change: Tracked, through: Label, pages: int = 1) -> bool:
        """Whether a change is sure and has lasted. One page among many must be surer."""
        doubt = 1 - (self.watched.thresholds.min_probability or self.bar.probability)
        return (
            change.probability >= 1 - doubt / pages
            and size(change) >= self.bar.size
            and self.count(change.date, through) >= self.bar.observations
        )

    def wants(self, change: Tracked) -> bool:
        """Whether the owner asked to hear of a change like this one, and does not know of it."""
        thresholds = self.watched.thresholds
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
    return step / max(change.level_before, 1e-9) if change.model in COUNT_MODELS else step
