"""Count a file's series as its rows come in, so that too many are refused before the rest loads.

The counts are rough, since no table has been found yet. The exact check comes later.
"""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from regimewatch.tasks.reader import limits, words
from regimewatch.tasks.reader.kinds import CellKind, classify
from regimewatch.tasks.reader.options import ReadOptions

_NOT_SERIES = 100  # headers, totals and columns of dates, at most


def load_columns(
    batches: Iterable[pa.RecordBatch], headers: list[list[str]], options: ReadOptions
) -> list[pa.ChunkedArray]:
    """The columns of all the batches. Any of `headers` may be the one that names them."""
    found = [_fanning_column(names, options) for names in headers]
    column = next((column for column in found if column is not None), None)
    seen, loaded = pa.array([], pa.string()), []
    for batch in batches:
        if column is not None:
            seen = pc.unique(pa.chunked_array([seen, batch[column].unique().cast(pa.string())]))
            limits.check_series(len(seen) - _NOT_SERIES)
        loaded.append(batch)
    return pa.Table.from_batches(loaded).columns if loaded else []


def _fanning_column(names: list[str], options: ReadOptions) -> int | None:
    """The column whose values are the series. Where the names are, too many are refused."""
    if options.dimensions and not options.where:
        keys = list(map(words.key, names))
        return keys.index(key) if (key := words.key(options.dimensions[0])) in keys else None
    if options.columns != "*":
        return None
    dates = int((classify(pa.array(names, pa.string())) == CellKind.DATE).sum())
    limits.check_series(len(names) - dates - _NOT_SERIES)
    return 0 if 2 * dates > len(names) > 3 else None
