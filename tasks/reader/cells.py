"""The cells of some columns, with each distinct text held once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.table import Table


@dataclass(frozen=True)
class Cells:
    """Whatever is worked out for `texts`, indexing it with `which` gives it for every cell."""

    table: Table
    columns: tuple[int, ...]
    texts: pa.Array
    kinds: NDArray[np.uint8]
    which: NDArray[np.intp]

    @classmethod
    def of(cls, table: Table, *columns: int) -> Self:
        which, codes = pd.factorize(np.concatenate([table.codes(column) for column in columns]))
        return cls(table, columns, table.grid.texts.take(codes), table.grid.kinds[codes], which)

    @property
    def name(self) -> str:
        return self.table.header[self.columns[0]]

    def fault(self, faulty: NDArray[np.bool_], problem: str) -> InputError:
        """An error that points to the first cell with one of the faulty texts."""
        column, row = divmod(int(faulty[self.which].argmax()), len(self.table.rows))
        return self.table.fault(row, self.columns[column], problem)

    def refuse(self, faulty: NDArray[np.bool_], problem: str) -> None:
        if faulty.any():
            raise self.fault(faulty, problem)
