"""How well each number of blocks fits one series."""

from dataclasses import replace

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.exact.fits import fit_exact
from regimewatch.models.fit import Fit
from regimewatch.models.options import MOST_BLOCKS
from regimewatch.models.regimes import model_for

USUAL_BLOCKS = 6


def compare_blocks(fit: Fit, most: int | None = None, *, once: bool = False) -> pd.DataFrame:
    """The exact fit's measures for 1 to `most` blocks, as far as the series has room for them.

    Unless `most` is given, the table runs at least two blocks past those of `fit`. `once` is as in
    `fit_many`.
    """
    job = fit.job
    if most is None:
        most = max(USUAL_BLOCKS, len(fit.boundaries) + 3)
    elif not hasattr(most, "__index__") or most < 1:
        raise FitError(f"most must be a whole number of at least 1, not {most!r}.")
    shortest = job.options.min_length or model_for(job.options).inputs(job).min_length
    counts = range(1, max(min(most, MOST_BLOCKS, len(job.y) // shortest), 1) + 1)
    options = replace(job.options, method="exact", sharpness=None, breaks=None)
    fits = fit_exact(
        [replace(job, options=replace(options, blocks=count)) for count in counts], once
    )
    measures = []
    for each in fits:
        if isinstance(each, FitError):
            raise each
        measures.append(each.fit)
    return pd.DataFrame(measures, index=pd.Index(counts, name="blocks"))
