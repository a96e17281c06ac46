"""From rows to one value for each series and day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import words
from regimewatch.tasks.files.kinds import Kind
from regimewatch.tasks.files.options import Combine
from regimewatch.tasks.files.table import Table, listed

_MOST_LABELS = 1000  # searched for a total; a column with more lists pages


@dataclass(frozen=True)
class Rows:
    table: Table
    stamps: NDArray[np.datetime64]
    slots: NDArray[np.int64]  # rows of one day and series share a slot
    values: NDArray[np.float64]  # (columns, rows)

    def only(self, keep: NDArray[np.bool_]) -> Self:
        table = self.table.only(keep)
        return replace(
            self,
            table=table,
            stamps=self.stamps[keep],
            slots=self.slots[keep],
            values=self.values[:, keep],
        )

    def are_apart(self) -> bool:
        return bool(np.bincount(self.slots).max() == 1)


def combine_rows(
    rows: Rows, size: int, names: Sequence[str], taken: set[int], combine: Combine | None
) -> tuple[NDArray[np.float64], list[str]]:
    """A (columns, size) array with each slot's value, and notes on what was done to get it."""
    notes: list[str] = []
    if combine is None and not rows.are_apart():
        kinds = enumerate(rows.table.kinds)
        labels = [
            column
            for column, kind in kinds
            if column not in taken and _labels_rows(rows.table, column, kind)
        ]
        rows = _without_repeats(rows, labels, notes)
        rows = _totals_only(rows, labels, notes)
        if not rows.are_apart():
            _check_summable(rows, names, labels)
            over = listed([rows.table.names[column] for column in labels]) or "the time of day"
            notes.append(f"Summed each day's rows over {over}.")
    result = np.full((len(rows.values), size), np.nan)
    if rows.are_apart():
        result[:, rows.slots] = rows.values
        return result, notes
    if combine == "last":
        order = np.argsort(rows.stamps, kind="stable")
        rows = replace(rows, slots=rows.slots[order], values=rows.values[:, order])
    for target, values in zip(result, rows.values, strict=True):
        known = ~np.isnan(values)
        slots, values = rows.slots[known], values[known]
        target[slots] = values
        if combine != "last":
            counts = np.bincount(slots, minlength=size)
            totals = np.bincount(slots, values, size)
            np.divide(totals, counts if combine == "mean" else 1, out=target, where=counts > 0)
    return result, notes


def _labels_rows(table: Table, column: int, kind: Kind) -> bool:
    """A column of pages or channels, unlike one of occasional notes, fills most rows."""
    return kind == Kind.TEXT and (table.sample[:, column] != 0).mean() > 0.5


def _repeated(*keys: NDArray[np.generic]) -> NDArray[np.bool_]:
    return np.asarray(pd.DataFrame(dict(enumerate(keys)), copy=False).duplicated())


def _without_repeats(rows: Rows, labels: list[int], notes: list[str]) -> Rows:
    """Exports pasted together repeat rows. Repeats that disagree are for the user to settle."""
    table = rows.table
    identity = (rows.slots, rows.stamps.view(np.int64), *(table.codes(column) for column in labels))
    repeated = _repeated(*identity)
    if not repeated.any():
        return rows
    same = _repeated(*identity, *rows.values)
    clashing = repeated & ~same
    # The hour that summer time's end brings twice is no clash.
    hours = rows.stamps[clashing].astype("M8[h]").astype(np.int64) % 24
    if not np.isin(hours, (1, 2, 3)).all() or clashing.mean() > 0.05:
        row = int(clashing.argmax())
        raise InputError(
            f"{table.place(row)} repeats the date {rows.stamps[row].astype('M8[D]')} with another "
            'value. Delete the wrong row, set combine to "sum", "mean" or "last", or set split_by '
            "to the column that tells the rows apart."
        )
    if same.any():
        notes.append(f"Left out rows that repeat an earlier one: {same.sum():,}.")
    return rows.only(~same)


def _totals_only(rows: Rows, labels: list[int], notes: list[str]) -> Rows:
    """Where each day has a row for "Total" or "All", adding its parts would count them twice."""
    for column in labels:
        which, texts = rows.table.distinct(column)
        totals = [
            index
            for index, text in enumerate(texts[:_MOST_LABELS].to_pylist())
            if words.is_total(text) and "/" not in text
        ]
        if len(texts) > 1 and totals:
            keep = which == totals[0]
            keep |= ~np.isin(rows.slots, rows.slots[keep])
            notes.append(
                f"Read the {texts[totals[0]].as_py()!r} rows of {rows.table.names[column]!r}, and not their parts."
            )
            rows = rows.only(keep)
    return rows


def _check_summable(rows: Rows, names: Sequence[str], labels: list[int]) -> None:
    if are_counts(rows.values, names):
        return
    varying = [rows.table.names[column] for column in labels if np.ptp(rows.table.codes(column))]
    split = f"Set split_by to one of {listed(varying)}, or set" if varying else "Set"
    raise InputError(
        f"it has several rows for a day, and {names[0]!r} is not a count to add up. "
        f'{split} combine to "sum", "mean" or "last".'
    )


def are_counts(values: NDArray[np.float64], names: Sequence[str]) -> bool:
    fractional = ((values < 0) | (values > np.floor(values))).any()
    return not fractional and (len(names) > 1 or not words.is_rate(names[0]))
