"""`read_series`: an export as pandas."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.read import read_file


def read_series(
    path: str | PathLike[str], column: str | Sequence[str] | None = None, **options: Any
) -> pd.Series | pd.DataFrame:
    """A file's values as written, sorted by date.

    With no `column` the obvious one is read, and the result bears its name. A list of columns is
    summed. `split_by="Page"` or `columns="*"` gives a DataFrame with a column for each series.
    `attrs["notes"]` says what was chosen or summed.

    Where a file is ambiguous, the InputError names the option that settles it: `date_column`,
    `table`, `day_first`, `decimal`, `year`, `start_date`, `period`, `combine` or `encoding`.
    Periods that the file omits are left out, unless `omitted="zero"` is given.
    """
    settings = ReadOptions(**{"column": column, **options})
    reading = read_file(Path(path).expanduser(), settings)
    if settings.omitted:
        reading = replace(reading, values=reading.filled())
    result = reading.values if settings.split_by or settings.columns else reading.series()
    result.attrs["notes"] = reading.notes
    return result
