"""`detect` and `detect_many`."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from regimewatch.api.result import Result
from regimewatch.models.errors import FitError
from regimewatch.models.fitting import fit_many
from regimewatch.models.options import Options
from regimewatch.tasks.prepare.jobs import prepare


def detect(y: Any, x: Any = None, **options: Any) -> Result:
    """Find the regimes of `y`, or of its relation to `x`.

    Args:
        y: A pandas Series, dated or not, or an array. Missing values are left out.
        x: A second series, for `correlation` and `regression`.
        options: The fields of `Options`, such as `model`, `basis`, `blocks` and `method`.

    Raises:
        ValueError: The data or the options allow no fit. The message says why.
    """
    (fit,) = fit_many([prepare(y, x, Options(**options))])
    if isinstance(fit, FitError):
        raise fit
    return Result.of(fit)


def detect_many(
    frame: pd.DataFrame | Mapping[Any, Any], x: Any = None, **options: Any
) -> dict[Hashable, Result]:
    """`detect` for each column of `frame`, or each series of a mapping, in one batch.

    The series may differ in length, or be padded with missing values. With no `model`, each gets
    the one that `detect` would choose.
    """
    if not isinstance(frame, pd.DataFrame | Mapping):
        frame = pd.DataFrame(frame)
    if isinstance(frame, pd.DataFrame) and not frame.columns.is_unique:
        raise FitError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}.")
    chosen = Options(**options)
    jobs = {}
    for name, y in frame.items():
        try:
            jobs[name] = prepare(y, x, chosen)
        except FitError as error:
            raise FitError(f"Column {name!r}: {error}") from None
    results = {}
    for name, fit in zip(jobs, fit_many(list(jobs.values())), strict=True):
        if isinstance(fit, FitError):
            raise FitError(f"Column {name!r}: {fit}")
        results[name] = Result.of(fit)
    return results
