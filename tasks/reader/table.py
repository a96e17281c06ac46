"""One table of a grid: its names, its rows and the remarks above it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError, MissingColumnError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.grid import Grid
from regimewatch.tasks.reader.kinds import CellKind

_SAMPLE_ROWS = 500
_LISTED = 12


@dataclass(frozen=True, eq=False)
class Table:
    grid: Grid
    header: list[str]  # "" where a column has no name
    rows: NDArray[np.int64]  # of the grid
    remarks: tuple[str, ...] = ()
    header_row: int | None = None

    @cached_property
    def names(self) -> list[str]:
        return [name or f"column {number}" for number, name in enumerate(self.header, 1)]

    @cached_property
    def sample(self) -> NDArray[np.int32]:
        """The codes of some rows from all over the table, in order, with its first and last."""
        spread = np.linspace(0, len(self.rows) - 1, min(len(self.rows), _SAMPLE_ROWS))
        return np.asarray(self.grid.codes[self.rows[spread.round().astype(int)]])

    def sampled(self, column: int) -> pa.Array:
        return self.grid.texts.take(self.sample[:, column])

    def rough_numbers(self, column: int) -> pd.Series:
        """A column's sample, read well enough to judge its shape. NaN where that is not plain."""
        ungrouped = pc.replace_substring_regex(self.sampled(column), r"[,.\pZ](\d{3})\b", r"\1")
        return pd.to_numeric(
            ungrouped.to_pandas().str.replace(",", ".").str.rstrip("% "), errors="coerce"
        )

    @cached_property
    def kinds(self) -> list[CellKind]:
        """What most of each column's filled cells look like."""
        kinds = self.grid.kinds[self.sample]
        order = [CellKind.DATE, CellKind.NUMBER, CellKind.CLOCK, CellKind.TEXT]
        counts = np.array([(kinds == kind).sum(axis=0) for kind in order])
        return [order[count.argmax()] if count.any() else CellKind.EMPTY for count in counts.T]

    def codes(self, column: int) -> NDArray[np.int32]:
        return self.grid.codes[:, column][self.rows]

    def cell_kinds(self, rows: NDArray[np.intp], columns: Sequence[int]) -> NDArray[np.uint8]:
        codes = self.grid.codes[np.ix_(self.rows[rows], np.array(columns, int))]
        return np.asarray(self.grid.kinds[codes])

    def counts_up(self, column: int) -> bool:
        """Whether the column starts like row numbers."""
        cells = self.grid.texts.take(self.grid.codes[self.rows[:20], column]).to_pylist()
        numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,5}", cell)]
        return len(numbers) > 1 and bool((np.diff(numbers) == 1).all())

    def text(self, row: int, column: int) -> str:
        return str(self.grid.texts[self.grid.codes[self.rows[row], column]].as_py())

    def only(self, keep: NDArray[np.bool_]) -> Self:
        return self if keep.all() else replace(self, rows=self.rows[keep])

    def find(self, name: str) -> list[int]:
        """The columns of this name; failing that, those that differ in case or punctuation."""
        if exact := [column for column, other in enumerate(self.names) if other == name]:
            return exact
        return [at for at, other in enumerate(self.names) if words.key(other) == words.key(name)]

    def column(self, name: str, setting: str) -> int:
        match self.find(name):
            case [column]:
                return column
            case []:
                raise MissingColumnError(
                    f"it has no column {name!r}. Set {setting} to one of {listed(self.names)}."
                    + encoding_hint(self.names)
                )
            case _:
                raise InputError(f"several columns are named {name!r}. Rename all but one.")

    def place(self, row: int) -> str:
        """Rows are numbered as a spreadsheet shows them."""
        number = 1 + (self.rows if self.grid.places is None else self.grid.places[self.rows])[row]
        return f"row {number} of {self.grid.name!r}" if self.grid.name else f"row {number}"

    def fault(self, row: int, column: int, problem: str) -> InputError:
        cell = self.text(row, column)[:60]
        return InputError(f"{self.place(row)}, column {self.names[column]!r}: {cell!r} {problem}")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:_LISTED])
    return shown if len(names) <= _LISTED else f"{shown} and {len(names) - _LISTED:,} more"


def encoding_hint(names: Sequence[str]) -> str:
    return "" if listed(names).isascii() else " If those look garbled, set encoding."
