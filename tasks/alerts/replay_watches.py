"""Replay of the settings' watches, on the observations that are stored."""

from collections.abc import Collection, Iterator
from datetime import date

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.storage.database import reading
from regimewatch.storage.runs import last_run
from regimewatch.tasks.alerts.replay import Planned, Replay, Unplanned, replay_nights
from regimewatch.tasks.alerts.settings import Thresholds
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.observing.loading import load
from regimewatch.tasks.section import nearest
from regimewatch.tasks.settings import Settings
from regimewatch.tasks.watches import build_job, expand, fingerprint


def replay_watches(
    settings: Settings, names: Collection[str], start: date, end: date | None, wanted: Thresholds
) -> Replay:
    """Replay the named watches, or all of them. Nothing is fetched, stored or sent.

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
    if start > last:
        raise SettingsError(f"--start must not be after {last}, the last night.")

    def plan(night: date) -> Iterator[Planned | Unplanned]:
        observed = {name: source.until(night) for name, source in stored.items()}
        for watch in expand(watches, observed):
            try:
                job = build_job(watch, observed)
            except FitError as error:
                yield Unplanned(watch.name, error)
            else:
                behind = fingerprint(watch, job, observed)
                yield Planned(watch.name, job, watch.settings, behind, watch.site)

    return replay_nights(pd.date_range(start, last).date, plan)
