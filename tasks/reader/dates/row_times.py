"""When each row of a table happened."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regimewatch.models.options import Period
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.options import ReadOptions

DAY = 86_400


@dataclass(frozen=True)
class RowTimes:
    stamps: NDArray[np.datetime64]  # to the second, in the file's own time
    period: Period | None = None  # if the spelling shows it
    last_day: np.datetime64 | None = None  # where rows are ranges, the end of the last one


Reader = Callable[[Cells, ReadOptions], RowTimes]
