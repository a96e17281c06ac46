"""`replay`."""

import warnings
from typing import Any, Literal

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.models.regimes import checked
from regimewatch.tasks.replay import replay_series
from regimewatch.tasks.settings.alerts import thresholds


def replay(
    y: Any,
    x: Any = None,
    *,
    start: Any,
    end: Any = None,
    direction: Literal["both", "up", "down"] = "both",
    min_size: float = 0,
    min_probability: float | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The alerts that a nightly run would have raised, with each night blind to later data.

    Args:
        y: A pandas Series, dated or not, or an array. A table's columns are pages of one site.
        x: A second series, for `correlation` and `regression`.
        start: The first night, which sets the baseline: a date, or a row of an undated series.
        end: The last night. Unset, the one that brings the last value.
        direction: Announce only rises, or only falls.
        min_size: The least change to announce: for counts a share, such as 0.2, else a difference.
        min_probability: The probability that confirms a change. Unset, the model's default.
        options: Those of `detect`.

    Returns:
        A row for each alert: `raised_on`, `kind` (change, outage, slide, recovery or retraction),
        `changepoint_id`, `date`, `direction`, `probability`, and more. Alerts sent together share
        a `message_id`.

    Raises:
        ValueError: The data or the options allow no fit. The message says why.
    """
    wanted = thresholds(direction=direction, min_size=min_size, min_probability=min_probability)
    series = [page for _, page in y.items()] if isinstance(y, pd.DataFrame) else [y]
    replayed = replay_series(
        series, x, start, end, checked(Options(**options)), wanted, site="the table"
    )
    for error in replayed.errors.values():
        raise FitError(error)
    for note in replayed.notes:
        warnings.warn(note, stacklevel=2)
    return replayed.table()
