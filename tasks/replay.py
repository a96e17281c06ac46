"""What past nights would have sent, decided by the nightly run's own code."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.fitting import fit_many
from regimewatch.models.job import Job
from regimewatch.models.options import Options
from regimewatch.storage import calendar
from regimewatch.storage.database import reading
from regimewatch.storage.runs import last_run
from regimewatch.tasks.config import Settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.history.loading import Observed, load
from regimewatch.tasks.incidents.deciding import advance
from regimewatch.tasks.incidents.state import Label, State, Tracked
from regimewatch.tasks.prepare.given import as_if_stored
from regimewatch.tasks.prepare.watches import (
    Planned,
    Unfitted,
    Watch,
    expand,
    jobs_of,
    plan,
    with_fits,
)
from regimewatch.tasks.present.messages import Message, compose
from regimewatch.tasks.settings.alerts import Thresholds
from regimewatch.tasks.settings.base import nearest

BATCH = 2_000_000  # observations fitted at once, which bounds the memory of a long replay

COLUMNS = (
    *("raised_on", "kind", "changepoint_id", "date", "probability", "before", "after"),
    *("watch", "earliest", "latest", "direction", "level_before", "level_after"),
    *("message_id", "message", "incident_id", "size", "size_low", "size_high"),
)


_Night = tuple[Label, list[Planned]]


@dataclass
class Replay:
    """The messages of a run of nights."""

    sent: list[tuple[Label, Message]] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)  # by watch, on the last night
    notes: list[str] = field(default_factory=list)

    def table(self) -> pd.DataFrame:
        """One row for each alert, with its change as it was believed on that night."""
        rows = [
            _row(alert.change, alert.kind)
            | {"raised_on": night, "kind": alert.kind}
            | {"message_id": message.message_id, "message": message.body}
            for night, message in self.sent
            for alert in message.alerts
            if alert.change
        ]
        table = pd.DataFrame(rows, columns=COLUMNS)
        if table.empty or isinstance(table["raised_on"][0], date):
            table = table.astype({"raised_on": "datetime64[us]"})
        return table


def _row(change: Tracked, kind: str) -> dict[str, Any]:
    """A recovery has the date and the direction of the move back."""
    row = vars(change) | {"direction": change.direction}
    if interval := change.size_interval:
        row |= {"size": change.size, "size_low": interval[0], "size_high": interval[1]}
    if kind == "recovery":
        row |= dict.fromkeys(("date", "earliest", "latest"), change.return_date)
        row["direction"] = "down" if change.sign > 0 else "up"
    return row


def replay_watches(
    settings: Settings, names: Collection[str], start: date, end: date | None, wanted: Thresholds
) -> Replay:
    """Replay the named watches, or all of them, on what is stored. Nothing is fetched or sent.

    The thresholds that were set in `wanted` replace each watch's own.
    """
    for name in names:
        if name not in settings.watch:
            raise SettingsError(f"There is no watch {name!r}. {nearest(name, settings.watch)}")
    update = wanted.model_dump(exclude_unset=True)
    watches = {n: settings.watch[n].model_copy(update=update) for n in names or settings.watch}
    with reading(settings.database) as db:
        run = last_run(db)
        last = min(end or date.max, run["as_of"] if run else date.min)
        stored = load(db, settings.series, last)
        occasions = calendar.read(db)
    if start > last:
        raise SettingsError(f"--start must not be after {last}, the last night.")
    return _replay(
        pd.date_range(start, last).date, stored, partial(expand, watches), None, occasions
    )


def replay_series(
    series: Sequence[Any],
    x: Any,
    start: Any,
    end: Any,
    options: Options,
    wanted: Thresholds,
    site: str,
) -> Replay:
    """Replay each series, against `x` if there is one. Several are the pages of `site`."""
    given = as_if_stored(series, x, vars(tracked_part(options)) | wanted.model_dump(), site)
    nights = given.nights(start, end)
    # Nothing says that a caller's last row is of a whole period.
    last_row = max(published[-1] for published in given.published)
    open_ended = nights[-1] if nights[-1] == getattr(last_row, "date", lambda: last_row)() else None
    replayed = _replay(nights, given.observed, lambda _: given.watches, open_ended)
    unused = [
        name for name, kept in vars(tracked_part(options)).items() if kept != vars(options)[name]
    ]
    replayed.notes += [
        f"{name} is not used: it shapes the regimes shown, and no alert." for name in unused
    ]
    return replayed


def _replay(
    nights: Iterable[Label],
    observed: Mapping[str, Observed],
    watches: Callable[[Mapping[str, Observed]], list[Watch]],
    open_ended: Label | None = None,
    occasions: Sequence[calendar.Occasion] = (),
) -> Replay:
    """Run each night from an empty history, so that the first one sets the baseline."""

    def planned_on(night: Label) -> _Night:
        known = {name: source.until(night) for name, source in observed.items()}
        return night, list(plan(watches(known), known))

    state, replay = State(), Replay()
    for batch in _batches(map(planned_on, nights)):
        fits = _fits(each for _, planned in batch for each in planned)
        for night, planned in batch:
            results = list(with_fits(planned, fits))
            replay.errors = {w.name: f.message for w, f, _ in results if isinstance(f, Unfitted)}
            news = advance(state, night, results, ends_whole=night != open_ended)
            messages = compose(news, night, calendar=occasions)
            replay.sent += [(night, message) for message in messages]
    return replay


def tracked_part(options: Options) -> Options:
    """The options less those that only shape the regimes shown, some of which are slow."""
    return replace(options, blocks=None, breaks=None, errors="ar1", method="exact", sharpness=None)


def _fits(planned: Iterable[Planned]) -> Iterator[Fit | FitError]:
    """Each one's fit. A night that brought a watch nothing new reuses the last."""
    jobs: list[Job] = []
    latest: dict[str, int] = {}  # by watch, its last job's place in `jobs`
    places = []
    for watch, job, _ in planned:
        if isinstance(job, Job):
            job = replace(job, options=tracked_part(job.options))
            if watch.name not in latest or not _same(job, jobs[latest[watch.name]]):
                latest[watch.name] = len(jobs)
                jobs.append(job)
            places.append(latest[watch.name])
    fits = fit_many(jobs)
    return (fits[place] for place in places)


def _same(a: Job, b: Job) -> bool:
    return (
        all(np.array_equal(p, q) for (_, p), (_, q) in zip(a.series, b.series, strict=True))
        and a.index.equals(b.index)
        and a.options == b.options
    )


def _batches(nights: Iterable[_Night]) -> Iterator[list[_Night]]:
    batch, observations = [], 0
    for night, planned in nights:
        batch.append((night, planned))
        observations += sum(len(job.y) for job in jobs_of(planned))
        if observations >= BATCH:
            yield batch
            batch, observations = [], 0
    if batch:
        yield batch
