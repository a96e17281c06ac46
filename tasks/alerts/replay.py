"""What past nights would have sent, decided by the nightly run's own code."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.fitting import fit_many
from regimewatch.models.job import Job
from regimewatch.models.options import Options
from regimewatch.tasks.alerts.deciding import advance
from regimewatch.tasks.alerts.inputs import Watched
from regimewatch.tasks.alerts.messages import Message
from regimewatch.tasks.alerts.settings import Thresholds
from regimewatch.tasks.alerts.state import Label, State

BATCH = 2_000_000  # observations fitted at once, which bounds the memory of a long replay

COLUMNS = (
    *("raised_on", "kind", "changepoint_id", "date", "probability", "before", "after"),
    *("watch", "earliest", "latest", "direction", "level_before", "level_after"),
    *("message_id", "message"),
)


class Planned(NamedTuple):
    """A watch on one night, before it is fitted."""

    name: str
    job: Job
    thresholds: Thresholds
    fingerprint: str = ""
    site: str | None = None


class Unplanned(NamedTuple):
    """A watch that cannot be fitted on one night."""

    name: str
    error: FitError


Plan = Callable[[Label], Iterable[Planned | Unplanned]]
_Night = tuple[Label, list[Planned | Unplanned]]


@dataclass
class Replay:
    """The messages of a run of nights."""

    sent: list[tuple[Label, Message]] = field(default_factory=list)
    errors: dict[str, FitError] = field(default_factory=dict)  # by watch, on the last night

    def table(self) -> pd.DataFrame:
        """One row for each alert, with its change as it was believed on that night."""
        rows = [
            vars(alert.change)
            | {"raised_on": night, "kind": alert.kind, "direction": alert.change.direction}
            | {"message_id": message.message_id, "message": message.body}
            for night, message in self.sent
            for alert in message.alerts
            if alert.change
        ]
        table = pd.DataFrame(rows, columns=COLUMNS)
        if table.empty or isinstance(table["raised_on"][0], date):
            table = table.astype({"raised_on": "datetime64[us]"})
        return table


def replay_nights(nights: Iterable[Label], plan: Plan) -> Replay:
    """Run each night's plan from an empty history, so that the first night sets the baseline."""
    state, replay = State(), Replay()
    for batch in _batches(nights, plan):
        fits = _fits([p for _, planned in batch for p in planned if isinstance(p, Planned)])
        for night, planned in batch:
            watched, replay.errors = [], {}
            for p in planned:
                if isinstance(p, Unplanned):
                    replay.errors[p.name] = p.error
                elif isinstance(fit := next(fits), FitError):
                    replay.errors[p.name] = fit
                else:
                    watched.append(Watched(p.name, fit, p.thresholds, p.fingerprint, p.site))
            replay.sent += [(night, message) for message in advance(state, night, watched)]
    return replay


def tracked_part(options: Options) -> Options:
    """The options less those that only shape the regimes shown, some of which are slow."""
    return replace(options, blocks=None, breaks=None, errors="ar1", method="exact", sharpness=None)


def _fits(planned: Iterable[Planned]) -> Iterator[Fit | FitError]:
    """Each one's fit. A night that brought a watch nothing new reuses the last."""
    jobs: list[Job] = []
    latest: dict[str, int] = {}  # by watch, its last job's place in `jobs`
    places = []
    for p in planned:
        job = replace(p.job, options=tracked_part(p.job.options))
        if p.name not in latest or not _same(job, jobs[latest[p.name]]):
            latest[p.name] = len(jobs)
            jobs.append(job)
        places.append(latest[p.name])
    fits = fit_many(jobs)
    return (fits[place] for place in places)


def _same(a: Job, b: Job) -> bool:
    return (
        np.array_equal(a.y, b.y)
        and (a.x is None or b.x is None or np.array_equal(a.x, b.x))
        and a.index.equals(b.index)
        and a.options == b.options
    )


def _batches(nights: Iterable[Label], plan: Plan) -> Iterator[list[_Night]]:
    batch, observations = [], 0
    for night in nights:
        planned = list(plan(night))
        batch.append((night, planned))
        observations += sum(len(p.job.y) for p in planned if isinstance(p, Planned))
        if observations >= BATCH:
            yield batch
            batch, observations = [], 0
    if batch:
        yield batch
