"""From the settings' watches and what has been observed, to the jobs to fit.

A night and a replay both come through here, with only the data that their date may see.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.fit import Fit
from regimewatch.models.job import Job
from regimewatch.models.regimes import model_for
from regimewatch.tasks.history.loading import Observed
from regimewatch.tasks.prepare.jobs import prepare
from regimewatch.tasks.prepare.splits import Split, are_parts
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dimensions import Segment, segment_of
from regimewatch.tasks.reader.reading import holds_counts
from regimewatch.tasks.settings.watches import WatchSettings

_NEW_PAGE = 14  # observations


@dataclass(frozen=True)
class Watch:
    """A watch of the settings, or one part of it."""

    name: str  # "blog", or "blog/<page>"
    site: str | None  # for a page, the watch that fanned out
    series: str  # likewise "blog" or "blog/<page>"
    settings: WatchSettings
    metrics: tuple[str, ...] = ()  # what its series, and any that it is set against, are of
    segment: Segment | None = None  # if the source has dimensions; the total's is empty
    split: Split | None = None  # if its parts make one whole
    trials: Split | None = None  # the same, of what a ratio is out of

    @property
    def is_sum(self) -> bool:
        """Whether it is of a split source's total, or of a section."""
        segment = self.segment
        return segment is not None and all(value.endswith("/*") for value in segment.values())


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
    """Fan each watch out over its series' parts. A watch with no data yet stays one."""
    apart = {name + end: each for name, own in watches.items() for end, each in own.apart().items()}
    split = cache(lambda name: Split(name, observed[name]))
    return [watch for name, own in apart.items() for watch in _parts(name, own, observed, split)]


def _parts(
    name: str,
    settings: WatchSettings,
    observed: Mapping[str, Observed],
    split: Callable[[str], Split],
) -> Iterator[Watch]:
    whole, own = Watch(name, None, settings.series, settings), settings.series
    if own not in observed or not observed[own].series:
        yield whole
        return
    source, others = observed[own], [n for n in settings.others if n in observed]
    whole = replace(whole, metrics=tuple(observed[each].metric for each in (own, *others)))
    if _sums_mean_something(settings, source):
        trials = split(others[0]) if others and observed[others[0]].dimensions else None
        for series, (segment, *_) in split(own).parts.items():
            part: dict[str, Any] = {
                "name": name + series.removeprefix(own),
                "site": name,
                "series": series,
            }
            yield replace(whole, **part, segment=segment, split=split(own), trials=trials)
        return
    for series in source.series:
        page = series.removeprefix(own)
        known = segment_of(page[1:], source.dimensions) if page and source.dimensions else None
        yield replace(
            whole, name=name + page, site=name if page else None, series=series, segment=known
        )


def _sums_mean_something(settings: WatchSettings, source: Observed) -> bool:
    """Whether the watch is of traffic, and its series are parts of one whole."""
    if not are_parts(source):
        return False
    if settings.model:
        return model_for(settings.options).combine == "sum"
    values = (each.to_numpy() for each in source.series.values())
    return not settings.others and (
        words.is_amount(source.metric) or all(map(holds_counts, values))
    )


def _values(watch: Watch, observed: Mapping[str, Observed]) -> pd.Series:
    if watch.split:
        return watch.split.parts[watch.series].values
    return observed[watch.settings.series].series[watch.series]


def _beside(watch: Watch, name: str, observed: Mapping[str, Observed]) -> pd.Series:
    """The series that a watch is set against: for a split ratio, the same part of the trials."""
    if watch.trials is None:
        return observed[name].series[name]
    part = name + watch.series.removeprefix(watch.settings.series)
    if part not in watch.trials.parts:
        raise FitError(f"There is no {part} to set {watch.series} against.")
    return watch.trials.parts[part].values


def _job(watch: Watch, observed: Mapping[str, Observed]) -> Job:
    if missing := _lacking(watch, observed):
        raise FitError(f"There is no data yet for {' or '.join(missing)}.")
    settings, options = watch.settings, watch.settings.options
    source = observed[settings.series]
    y = _window(_values(watch, observed), settings)
    if y.empty:
        raise FitError(f"{watch.series} has no values between the watch's start and end.")
    x: Any = [_window(_beside(watch, name, observed), settings) for name in settings.others] or None
    if isinstance(settings.against, str):
        (x,) = x
    sources = [source, *(observed[name] for name in settings.others)]
    return prepare(y, x, options, tuple(each.kinds for each in sources))


def _is_waiting(watch: Watch, observed: Mapping[str, Observed]) -> bool:
    """Whether a watch that cannot be fitted only needs more data, and so has not failed."""
    if _lacking(watch, observed):  # a source that failed is reported as itself
        return True
    if watch.trials and watch.segment:  # a small part may have had too few trials as yet
        return True
    series = _window(_values(watch, observed), watch.settings)
    return watch.site is not None and len(series) < _NEW_PAGE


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
