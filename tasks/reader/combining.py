"""From rows to one value for each series and day."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.kinds import CellKind
from regimewatch.tasks.reader.options import Combine
from regimewatch.tasks.reader.reading import holds_counts
from regimewatch.tasks.reader.table import Table, listed

_SET_COMBINE = 'set combine to "sum", "mean" or "last"'
_LABELS_SEEN = 1000  # a column with more lists pages, and has neither totals nor measures
_DAYS_ADDING_UP = 5


@dataclass(frozen=True)
class Rows:
    table: Table
    stamps: NDArray[np.datetime64]
    slots: NDArray[np.int64]  # rows of one day and page share a slot
    values: NDArray[np.float64]  # (names, rows)
    names: list[str]

    def only(self, keep: NDArray[np.bool_]) -> Self:
        if keep.all():
            return self
        table, stamps, slots = self.table.only(keep), self.stamps[keep], self.slots[keep]
        return replace(self, table=table, stamps=stamps, slots=slots, values=self.values[:, keep])

    def are_apart(self) -> bool:
        return bool(np.bincount(self.slots).max(initial=0) <= 1)

    def are_counts(self) -> bool:
        is_rate = len(self.names) == 1 and words.is_rate(self.names[0])
        return not is_rate and holds_counts(self.values)


def combine_rows(
    rows: Rows, size: int, taken: set[int], combine: Combine | None
) -> tuple[NDArray[np.float64], list[str]]:
    """A (names, size) array with each slot's value, and notes on what was done to get it."""
    notes: list[str] = []
    if combine is None and not rows.are_apart():
        rows = _summable(rows.only(np.isfinite(rows.values).sum(axis=0) > 0), taken, notes)
    result = np.full((len(rows.names), size), np.nan)
    if rows.are_apart():
        result[:, rows.slots] = rows.values
        return result, notes
    order = np.argsort(rows.stamps, kind="stable") if combine == "last" else slice(None)
    for target, values in zip(result, rows.values, strict=True):
        combined = pd.Series(values[order]).dropna()
        combined = combined.groupby(rows.slots[order][combined.index]).agg(combine or "sum")
        target[combined.index] = combined
    return result, notes


def _summable(rows: Rows, taken: set[int], notes: list[str]) -> Rows:
    """Unasked, only counts are added up, and only over hours and labels such as the page."""
    table = rows.table
    labels = [
        column
        for column, kind in enumerate(table.kinds)
        # Pages or channels, unlike occasional notes, fill most rows.
        if kind == CellKind.TEXT
        and column not in taken
        and (table.sample[:, column] != 0).mean() > 0.5
    ]
    rows = _without_repeats(rows, labels, notes)
    varying = []
    for column in labels:
        cells = Cells.of(rows.table, column)
        texts = cells.texts[:_LABELS_SEEN].to_pylist()
        if len(texts) > 1 and not rows.are_apart():
            _check_one_measure(cells.name, texts)
            varying.append(table.names[column])
            rows = _totals_only(rows, cells, texts, notes)
            if words.may_overlap(cells.name) and Cells.of(rows.table, column).which.any():
                raise InputError(
                    f"one visit may count under several of {listed(texts)}. Set split_by = "
                    f'{cells.name!r}, or combine = "sum" if they do not overlap.'
                )
    if rows.are_apart():
        return rows
    if not rows.are_counts():
        split = f"set split_by to one of {listed(varying)}, or " if varying else ""
        raise InputError(
            f"it has several rows for a day, and {rows.names[0]!r} is not a count to add up. "
            f"To read it, {split}{_SET_COMBINE}."
        )
    notes.append(f"Summed each day's rows over {listed(varying) or 'the time of day'}.")
    return rows


def _repeated(*keys: NDArray[np.generic]) -> NDArray[np.bool_]:
    return np.asarray(pd.DataFrame(dict(enumerate(keys)), copy=False).duplicated())


def _without_repeats(rows: Rows, labels: list[int], notes: list[str]) -> Rows:
    """Exports pasted together repeat rows. Repeats that disagree are for the user to settle."""
    identity: list[NDArray[np.generic]] = [rows.slots, *map(rows.table.codes, labels)]
    on_the_hour = not (rows.stamps.view(np.int64) % 3600).any()
    if on_the_hour or len(rows.slots) > 1.5 * len(pd.unique(rows.slots)):
        identity.append(rows.stamps)  # unlike a daily count that was once taken twice
    repeated = _repeated(*identity)
    if not repeated.any():
        return rows
    same = repeated & _repeated(*rows.table.grid.codes[rows.table.rows].T)
    clashing = repeated & ~same
    hours = rows.stamps[clashing].astype("M8[h]").astype(np.int64) % 24
    clocks_went_back = np.isin(hours, (1, 2, 3)).all() and clashing.mean() < 0.05
    if not clocks_went_back:
        row = int(clashing.argmax())
        raise InputError(
            f"{rows.table.place(row)} repeats the date {rows.stamps[row].astype('M8[D]')} with "
            "another value. Delete the wrong row, set split_by to the column that tells the rows "
            f"apart, or {_SET_COMBINE}."
        )
    if same.any():
        notes.append(f"Left out rows that repeat an earlier one: {same.sum():,}.")
    return rows.only(~same)


def _check_one_measure(name: str, labels: list[str]) -> None:
    if words.mixes_measures(name, labels):
        raise InputError(
            f"its rows measure different things, {listed(labels)}, which do not add up. "
            f"Set split_by = {name!r}."
        )


def _totals_only(rows: Rows, cells: Cells, labels: list[str], notes: list[str]) -> Rows:
    """Where a day has a row for "Total" or "All", adding its parts would count them twice."""
    named = (at for at, label in enumerate(labels) if words.is_total(label))
    total = next(named, None)
    if total is None and (total := _sum_of_the_others(rows, cells)) is None:
        return rows
    is_total = cells.which == total
    is_part = ~is_total & np.isin(rows.slots, rows.slots[is_total])
    most_total, most_part = (np.nanmax(rows.values[:, at], initial=0) for at in (is_total, is_part))
    if rows.are_counts() and most_total < most_part:
        return rows  # a page or a tag that happens to be called "All"
    notes.append(
        f"Read the {cells.texts[total].as_py()!r} rows of {cells.name!r}, and not their parts."
    )
    return rows.only(~is_part)


def _sum_of_the_others(rows: Rows, cells: Cells) -> int | None:
    """The label that the others add up to on every day, in whatever language it says so."""
    values = np.nan_to_num(rows.values[0])
    largest = int(np.bincount(cells.which, values).argmax())
    is_largest, label = cells.which == largest, cells.texts[largest].as_py()
    if np.bincount(rows.slots, np.where(is_largest, -values, values)).any():
        return None
    # A few rows may add up by chance, which no label, or one like "Total: account", rules out.
    hinted = not label or any(map(words.is_total, words.tokens(label)[:1]))
    parts = np.bincount(rows.slots[~is_largest & (values != 0)])
    return largest if hinted or np.sum(parts > 1) >= _DAYS_ADDING_UP else None
