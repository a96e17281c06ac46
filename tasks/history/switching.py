"""A series that goes from exports to a service keeps their history, if the two agree."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regimewatch.models.periods import spacing_of
from regimewatch.storage import exports, observations
from regimewatch.storage.database import Connection
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.history.merging import NOTHING, distance, merge_afresh
from regimewatch.tasks.reader import words
from regimewatch.tasks.sources.base import Request


def exported_history(
    db: Connection, request: Request, found: StoredSource, fresh: pd.DataFrame
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """What of the series' exports goes on under a new definition, and a note on it."""
    definitions = [export.definition for export in request.exports.values()]
    if not definitions:
        return NOTHING, ()
    was = request.stored.definition if request.stored else None
    definition = was if was in definitions else definitions[-1]
    values = _named_as(fresh, _whole_periods(db, replace(found, definition=definition)))
    if why := _mismatch(values, fresh, definition, found):
        kept = "They stay in the database, and count again if the series goes back to its files."
        return NOTHING, (f"The exports are not part of the new history: {why}. {kept}",)
    return values, (f"The history of the exports is kept, from {values.index[0].date()}.",)


def _whole_periods(db: Connection, source: StoredSource) -> pd.DataFrame:
    observations.define(db, source)
    values = merge_afresh(db, source.source).copy()
    for series, dates in exports.partial_dates(db).items():
        if series in values:
            values.loc[values.index.isin(pd.to_datetime(dates)), series] = np.nan
    return values.dropna(how="all")


def _named_as(fresh: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """An export may have "Mobile" where the service has "MOBILE"."""
    spelled = {name.casefold(): name for name in fresh.columns.difference(values.columns)}
    lone = values.columns.difference(fresh.columns)
    return values.rename(columns={name: spelled.pop(name.casefold(), name) for name in lone})


def _mismatch(
    values: pd.DataFrame, fresh: pd.DataFrame, definition: str, found: StoredSource
) -> str | None:
    if values.empty or spacing_of(values.index).period != found.period:
        return f"they have no value for each {found.period}"
    if values.columns.intersection(fresh.columns).empty:
        return "they are split in another way"
    # An export's last two days may have been provisional.
    old, new = values.iloc[:-2].align(fresh, join="inner")
    if apart := distance(new, old, holds_counts=True):
        if not apart.is_far:
            return None
        return (
            f"they differ from it by {apart.together:.0%} (mean {apart.was:,.6g} against "
            f"{apart.now:,.6g}), and may be of another site, filter or metric"
        )
    column = definition.removeprefix("files: ").partition(", ")[0]
    kinds = {words.metric(name) for name in found.file_columns}
    if words.is_count(column) and words.metric(column) not in kinds:
        return f"they hold {column!r}, and share no day with it that would show this to be the same"
    if definition.partition(", where ")[2] != found.definition.partition(", where ")[2]:
        return "they are filtered in another way"
    return None
