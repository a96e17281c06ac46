"""From the settings' watches and what has been observed, to the jobs to fit.

A night and a replay both come through here, with only the data that their date may see.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job
from regimewatch.tasks.history.loading import Observed
from regimewatch.tasks.prepare.jobs import prepare
from regimewatch.tasks.settings.watches import WatchSettings

_NEW_PAGE = 14  # observations


@dataclass(frozen=True)
class Watch:
    """A watch of the settings, or one page of it."""

    name: str  # "blog", or "blog/<page>"
    site: str | None  # for a page, the watch that fanned out
    series: str  # likewise "blog" or "blog/<page>"
    settings: WatchSettings


@dataclass(frozen=True)
class Unfitted:
    """Why a watch has no fit tonight. Waiting for data is no failure."""

    status: Literal["failed", "waiting"]
    message: str


class Planned(NamedTuple):
    """A watch on one night, before it is fitted."""

    watch: Watch
    job: Job | Unfitted
    fingerprint: str = ""  # changes with whatever, besides the data, can move the fit


class Result(NamedTuple):
    """The same after the fit."""

    watch: Watch
    fit: Fit | Unfitted
    fingerprint: str


def plan(watches: Iterable[Watch], observed: Mapping[str, Observed]) -> Iterator[Planned]:
    """Standardize what each watch sees."""
    for watch in watches:
        try:
            job = _job(watch, observed)
        except FitError as error:
            waiting = _is_waiting(watch, observed)
            yield Planned(watch, Unfitted("waiting" if waiting else "failed", str(error)))
        else:
            yield Planned(watch, job, _fingerprint(watch, job, observed))


def jobs_of(planned: Iterable[Planned]) -> list[Job]:
    """What there is to fit."""
    return [each.job for each in planned if isinstance(each.job, Job)]


def with_fits(planned: Iterable[Planned], fits: Iterator[Fit | FitError]) -> Iterator[Result]:
    """Give each watch what came of its job. `fits` is in the order of `jobs_of`."""
    for watch, job, fingerprint in planned:
        fit = next(fits) if isinstance(job, Job) else job
        told = Unfitted("failed", str(fit)) if isinstance(fit, FitError) else fit
        yield Result(watch, told, fingerprint)


def expand(watches: Mapping[str, WatchSettings], observed: Mapping[str, Observed]) -> list[Watch]:
    """Fan each watch out over its series' pages. A watch with no data yet stays one."""
    expanded = []
    apart = {name + end: each for name, own in watches.items() for end, each in own.apart().items()}
    for name, settings in apart.items():
        source = observed.get(settings.series)
        for series in (source and source.series) or [settings.series]:
            page = series.removeprefix(settings.series)
            expanded.append(Watch(name + page, name if page else None, series, settings))
    return expanded


def _job(watch: Watch, observed: Mapping[str, Observed]) -> Job:
    if missing := _lacking(watch, observed):
        raise FitError(f"There is no data yet for {' or '.join(missing)}.")
    settings, options = watch.settings, watch.settings.options
    source = observed[settings.series]
    y = _window(source.series[watch.series], settings)
    if y.empty:
        raise FitError(f"{watch.series} has no values between the watch's start and end.")
    x: Any = [_window(observed[name].series[name], settings) for name in settings.others] or None
    if isinstance(settings.against, str):
        (x,) = x
    sources = [source, *(observed[name] for name in settings.others)]
    return prepare(y, x, options, tuple(each.kinds for each in sources))


def _is_waiting(watch: Watch, observed: Mapping[str, Observed]) -> bool:
    """Whether a watch that cannot be fitted only needs more data, and so has not failed."""
    if _lacking(watch, observed):  # a source that failed is reported as itself
        return True
    series = observed[watch.settings.series].series[watch.series]
    return watch.site is not None and len(_window(series, watch.settings)) < _NEW_PAGE


def _fingerprint(watch: Watch, job: Job, observed: Mapping[str, Observed]) -> str:
    settings = watch.settings
    names = (settings.series, *settings.others)
    sources = [(name, observed[name].definition) for name in names]
    chosen = replace(job.options, breaks=settings.breaks)  # as dates, which back-filling leaves be
    parts = (_release(), sources, settings.start, settings.end, chosen)
    return sha256(repr(parts).encode()).hexdigest()[:16]


def _lacking(watch: Watch, observed: Mapping[str, Observed]) -> list[str]:
    needed = (watch.settings.series, *watch.settings.others)
    return [name for name in needed if name not in observed or not observed[name].series]


def _window(series: pd.Series, settings: WatchSettings) -> pd.Series:
    if settings.start is None and settings.end is None:
        return series
    start, end = (day and pd.Timestamp(day) for day in (settings.start, settings.end))
    return series.loc[start:end]


@cache
def _release() -> str:
    return version("regimewatch")
