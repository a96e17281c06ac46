"""Fits written by hand, so that tracking is tested apart from any model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regimewatch.models.fit import Change, Fit
from regimewatch.models.job import Job
from regimewatch.models.options import Options
from regimewatch.models.periods import Spacing
from regimewatch.tasks.incidents.deciding import advance
from regimewatch.tasks.incidents.state import State
from regimewatch.tasks.prepare.watches import Result, Watch
from regimewatch.tasks.present.messages import compose
from regimewatch.tasks.settings.alerts import Thresholds

DAYS = pd.date_range("2024-01-01", periods=2000)


def step(at, probability=1.0, right=50.0, left=100.0, spread=0):
    """A change on day `at`: by default a sure fall by half."""
    return Change(
        at=at,
        earliest=at - spread,
        latest=at + spread,
        probability=probability,
        interval_probability=0.9 * probability,
        before=left,
        after=right,
        left=left,
        right=right,
    )


def fit(days, *changes, model="counts", rest=None, skip=(), converged=True):
    """A fit of days 0 to `days` - 1 but `skip`. `rest` is posterior mass outside the changes."""
    kept = np.setdiff1d(np.arange(days), skip)
    mass = np.zeros(days)
    for at, probability in {**(rest or {}), **{c.at: c.probability for c in changes}}.items():
        mass[at] = probability
    dates = ("at", "earliest", "latest")
    placed = tuple(
        Change(**vars(c) | {name: int(kept.searchsorted(getattr(c, name))) for name in dates})
        for c in changes
    )
    level = np.full(len(kept), 100.0)
    estimates = np.full(len(changes) + 1, 100.0)
    return Fit(
        job=Job(DAYS[kept], kept, level, None, Options(model=model)),
        boundaries=placed,
        changes=placed,
        start_probability=mass[kept],
        count_probability=np.ones(1),
        parameters=dict.fromkeys(["estimate", "estimate_low", "estimate_high"], estimates),
        fitted=level,
        fit={},
        converged=converged,
    )


def traffic_fit(y, *changes, countries=None):
    """A fit of a daily Series with no cycles, which has incidents."""
    options, size = Options(model="counts", countries=countries), len(y)
    job = Job(y.index, np.arange(size), y.to_numpy(float), None, options, spacing=Spacing("day", 1))
    return replace(fit(size, *changes), job=job, shape=np.ones(size))


def watched(name, fit, thresholds=None, fingerprint="", site=None):
    return Result(Watch(name, site, name, thresholds or Thresholds()), fit, fingerprint)


def messages_of(state, as_of, results, health=()):
    return compose(advance(state, as_of, results, health), as_of)


class Nights:
    """Runs nights in memory, after a quiet first one with 100 days of data."""

    def __init__(self, first=None, **thresholds):
        self.state, self.thresholds = State(), Thresholds(**thresholds)
        self.first = self(first or fit(100))

    def __call__(self, tonight, fingerprint=""):
        """The kinds of alert that one more night raises."""
        result = watched("blog", tonight, self.thresholds, fingerprint)
        self.messages = messages_of(self.state, tonight.job.index[-1].date(), [result])
        return [alert.kind for message in self.messages for alert in message.alerts]

    @property
    def changes(self):
        return self.state.changes["blog"]

    @property
    def statuses(self):
        return [change.status for change in self.changes]
