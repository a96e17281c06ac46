"""One table of a grid: its names, its rows and the remarks above it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import words
from regimewatch.tasks.files.grid import Grid
from regimewatch.tasks.files.kinds import Kind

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
        """The codes of some rows from all over the table."""
        return self.grid.codes[self.rows[:: len(self.rows) // _SAMPLE_ROWS + 1]]

    @cached_property
    def kinds(self) -> list[Kind]:
        """What most of each column's filled cells look like."""
        kinds = self.grid.kinds[self.sample]
        order = [Kind.DATE, Kind.NUMBER, Kind.CLOCK, Kind.TEXT]
        counts = np.array([(kinds == kind).sum(axis=0) for kind in order])
        return [order[count.argmax()] if count.any() else Kind.EMPTY for count in counts.T]

    def codes(self, column: int) -> NDArray[np.int32]:
        return self.grid.codes[:, column][self.rows]

    def cell_kinds(self, column: int) -> NDArray[np.uint8]:
        return self.grid.kinds[self.codes(column)]

    def distinct(self, *columns: int) -> tuple[NDArray[np.intp], pa.Array]:
        """The columns' distinct texts, and which of them each cell holds, column after column."""
        which, codes = pd.factorize(np.concatenate([self.codes(column) for column in columns]))
        return which, self.grid.texts.take(codes)

    def text(self, row: int, column: int) -> str:
        return str(self.grid.texts[self.grid.codes[self.rows[row], column]].as_py())

    def only(self, keep: NDArray[np.bool_]) -> Self:
        return self if keep.all() else replace(self, rows=self.rows[keep])

    def find(self, name: str) -> list[int]:
        """The columns of this name; failing that, those that differ in case or punctuation."""
        exact = [column for column, other in enumerate(self.names) if other == name]
        wanted = words.key(name)
        return exact or [at for at, other in enumerate(self.names) if words.key(other) == wanted]

    def column(self, name: str, setting: str) -> int:
        match self.find(name):
            case [column]:
                return column
            case []:
                raise InputError(
                    f"it has no column {name!r}. Set {setting} to one of {listed(self.names)}."
                )
            case _:
                raise InputError(f"several columns are named {name!r}. Rename all but one.")

    def place(self, row: int) -> str:
        """Rows are numbered as a spreadsheet shows them."""
        number = self.rows[row] + 1
        return f"row {number} of {self.grid.name!r}" if self.grid.name else f"row {number}"

    def fault(self, row: int, column: int, problem: str) -> InputError:
        cell = self.text(row, column)[:60]
        return InputError(f"{self.place(row)}, column {self.names[column]!r}: {cell!r} {problem}")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:_LISTED])
    return shown if len(names) <= _LISTED else f"{shown} and {len(names) - _LISTED:,} more"
