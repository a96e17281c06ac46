"""The unit of fitting: one series or aligned pair, with its options."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.options import Options

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Job:
    """Observations in order, none of them missing, and options whose `model` is set."""

    index: pd.Index  # each observation's date, or its label in undated input
    rows: Ints  # each observation's 0-based row in the caller's `y`
    y: Floats
    x: Floats | None
    options: Options  # `breaks` are offsets into `index` here
    notes: tuple[str, ...] = ()  # choices made for the caller, as sentences
    names: tuple[str | None, str | None] = (None, None)  # of `y` and `x`
