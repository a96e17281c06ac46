"""When each row of a table happened."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.files.cells import Cells
from regimewatch.tasks.files.options import Period, ReadOptions

DAY = 86_400


@dataclass(frozen=True)
class Timeline:
    stamps: NDArray[np.datetime64]  # to the second, in the file's own time
    period: Period | None = None  # if the spelling shows it
    last_day: np.datetime64 | None = None  # where rows are ranges, the end of the last one


Reader = Callable[[Cells, ReadOptions], Timeline]
