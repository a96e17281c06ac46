"""Make a file's reading ready to be merged into its series."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from regimewatch.models.periods import CALENDAR_UNITS, SHORTEST
from regimewatch.storage.exports import Export, File
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.publication import has_ended, known_rows
from regimewatch.tasks.reader.reading import Reading, holds_counts
from regimewatch.tasks.reader.unfinished import settle_ending, starts_whole
from regimewatch.tasks.sources.base import NewExport, Request
from regimewatch.tasks.sources.folders import continues


def ready_to_merge(
    request: Request, found: StoredSource, path: Path, file: File, reading: Reading, options: str
) -> NewExport | None:
    """The file's values that were published by the night in hand, if there are any."""
    _check_calendar(request, found, path.name, reading)
    reading = settle_ending(replace(reading, period=found.period), path)
    values = as_stored(reading.filled(), request, found)
    known = known_rows(values.index, request.as_of, found.period)
    if not known:
        return None
    counts, is_cut, last = holds_counts(values), known < len(values), values.index[known - 1]
    export = Export(
        file=file,
        definition=found.definition,
        options=options,
        first_date=values.index[0].date(),
        last_date=last.date(),
        starts_whole=starts_whole(reading),
        ends_whole=has_ended(last, found.period) if is_cut else bool(reading.last_whole),
        is_cut=is_cut,
        holds_counts=counts,
        reach=values.index[-1].date(),
        # Of two exports that end on the same day, the later one has counted more of it.
        tiebreak=float(values.iloc[-1].sum()) if counts else 0.0,
        is_complete=reading.omitted == "zero",
    )
    # A file that was read while half written is no evidence against its whole self.
    earlier = [e.file for e in request.exports.values() if e.file.path == file.path]
    return NewExport(export, values.iloc[:known], bool(earlier) and continues(path, earlier[-1]))


def _check_calendar(request: Request, found: StoredSource, name: str, reading: Reading) -> None:
    """Refuse rows that would fall between the stored ones."""
    if reading.period != found.period and len(reading.values) > 1:
        raise InputError(
            f"{name} has a value for each {reading.period}, but this series has one for each "
            f"{found.period}. Export it by {found.period}, or give it a series of its own."
        )
    ends = [e.last_date for e in request.exports.values() if e.definition == found.definition]
    weekdays = set(reading.values.index.day_of_week)
    if found.period == "week" and ends and not weekdays & {end.weekday() for end in ends}:
        raise InputError(
            f"{name} has other weeks than this series, whose weeks are dated on a {ends[-1]:%A}. "
            "Export the same weeks, or export days."
        )


def as_stored(values: pd.DataFrame, request: Request, found: StoredSource) -> pd.DataFrame:
    """The values under the dates and the names that they are stored by."""
    if unit := CALENDAR_UNITS.get(found.period):  # tools date these by either end
        values = values.set_axis(values.index.to_period(unit).start_time)
        values = values[~values.index.duplicated(keep="last")]  # a live bar replaces its month's
    elif found.period == "week" and len(values) > 1:
        values = _on_whole_weeks(values)
    pages = [f"{request.name}/{page}" for page in values]
    return values.set_axis(pages if request.source.fans_out else [request.name], axis="columns")


def _on_whole_weeks(values: pd.DataFrame) -> pd.DataFrame:
    """A part week may be dated between the others, where no later export would replace it."""
    if holds_counts(values):  # some tools date it by its first counted day
        start = min(values.index[0], values.index[1] - pd.Timedelta(days=7))
        values = values.rename(index={values.index[0]: start})
    is_live = (values.index[-1] - values.index[-2]).days < SHORTEST["week"]
    return values.iloc[:-1] if is_live else values
