"""Which rows of text name the columns, and what each column is then called."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.kinds import CellKind


def header_rows(kinds: NDArray[np.uint8], candidates: list[int], data: int) -> list[int]:
    """The last adjoining candidates that name the columns of row `data`."""
    rows = [row for row in candidates if _names_columns(kinds[row], kinds[data])]
    return [row for above, row in enumerate(rows, 1) if rows[-1] - row == len(rows) - above]


def column_names(rows: list[list[str]]) -> list[str]:
    """From a header that may also have rows of groups, tickers or units.

    One row gives the names, and the others only tell apart the names that it repeats.
    """
    if len(rows) == 1:
        return rows[0]
    main = max(reversed(rows), key=_merit)
    counts = Counter(main)
    names: list[str] = []
    for name, *stacked in zip(main, *rows, strict=True):
        is_total = any(words.is_total(label) for label in stacked) and name not in names
        stands_alone = name and (counts[name] == 1 or is_total)
        names.append(name if stands_alone else " ".join(filter(None, stacked)))
    return names


def _names_columns(row: NDArray[np.uint8], data: NDArray[np.uint8]) -> bool:
    """A lone cell at the left is a title, unless the only numbers stand under it."""
    named = np.flatnonzero(row == CellKind.TEXT)
    leftmost = np.flatnonzero(data != CellKind.EMPTY)[0]
    if len(named) > 1 or (named > leftmost).any():
        return True
    return (
        np.array_equal(named, np.flatnonzero(data == CellKind.NUMBER))
        or data.max() == CellKind.MISSING
    )


def _merit(row: list[str]) -> tuple[bool, bool, int, bool]:
    """Groups are fewer than names, and units shorter."""
    has_metric = any(words.metric(name) is not None for name in row[1:])
    return (
        has_metric,
        words.is_date(next(filter(None, row))),
        len({*row[1:]} - {""}),
        max(map(len, row[1:] or row)) > 3,
    )
