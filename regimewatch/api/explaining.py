"""`explain`: where a change happened."""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from regimewatch.models.causes import explaining
from regimewatch.models.errors import FitError
from regimewatch.models.moments import times_of
from regimewatch.tasks.prepare.long_tables import amounts, around, check_columns, without_totals


def explain(
    frame: pd.DataFrame,
    value: Hashable,
    by: str | Iterable[Hashable],
    at: Any = None,
    out_of: Hashable | None = None,
    date_column: Hashable = "date",
    end: Any = None,
) -> pd.DataFrame:
    """The fewest segments that account for a change, best first. No rows if all moved alike.

    Args:
        frame: A row for each date and segment. Rows that share both are summed.
        value: The column of counts, or of other amounts that add up.
        by: The columns that are dimensions. Paths and URLs also form branches, such as `/docs/*`.
        at: The first date after the change. Unset, it is the total's latest change.
        out_of: The column of trials, if `value` is the numerator of a ratio.
        date_column: The column of dates, times or numbers.
        end: The last date to compare. Unset, about a week is used.

    Returns:
        The columns `segment`, `share`, `before`, `after`, `probability` and `effect`. `attrs` has
        `at`, the whole's `before` and `after`, the move of the `rest`, and `everywhere`.

    Raises:
        ValueError: The table or the dates allow no comparison. The message says why.
    """
    by = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    if isinstance(frame, pd.DataFrame):  # a column may be in the index
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
    check_columns(frame, value=value, by=by, out_of=out_of, date_column=date_column)
    if taken := [name for name in by if name in (value, out_of, date_column)]:
        raise FitError(f"by names {taken[0]!r}, which holds the values or the dates.")
    frame, direction = without_totals(frame, by, value), 0
    if at is None:
        at, direction = _latest_change(frame, value, out_of, date_column)
    whole: dict[str, Any] = {"causes": []}
    if at is not None:
        table = around(frame, value, by, at, out_of, date_column, end)
        whole = explaining.explain(table, direction)._asdict()
        whole |= {name: float(whole[name]) for name in ("before", "after", "rest")}
    causes = pd.DataFrame(whole.pop("causes"), columns=explaining.Cause._fields)
    causes = causes.astype(dict.fromkeys(["share", "before", "after", "probability"], float))
    causes.attrs = {"at": at, **whole}
    return causes


def _latest_change(
    frame: pd.DataFrame, value: Hashable, out_of: Hashable | None, date_column: Hashable
) -> tuple[Any, int]:
    """Its date and its direction."""
    from regimewatch.api.detecting import detect  # which loads JAX

    which, times = times_of(frame[date_column])
    y, x = (
        None if name is None else pd.Series(amounts(frame[name])).groupby(which).sum(min_count=1)
        for name in (value, out_of)
    )
    if isinstance(times, pd.DatetimeIndex):
        y, x = (None if each is None else each.set_axis(times) for each in (y, x))
    found = detect(y, x, model="counts" if x is None else "ratio")
    if not found.changes:
        return None, 0
    last = found.changes[-1]
    return times[found.job.rows[last.at]], 1 if last.right > last.left else -1
