"""From the series that a caller has to the `Job` that a model fits: checked, aligned, complete."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Ints, Job, Kinds
from regimewatch.models.options import MOST_BLOCKS, Options
from regimewatch.models.periods import spacing_of
from regimewatch.models.regimes import checked, default_name, model_for
from regimewatch.tasks.prepare.aligning import align, column_of, columns_of

MOST_OBSERVATIONS = 1_000_000


def prepare(y: Any, x: Any, options: Options, source_kinds: tuple[Kinds, ...] = ()) -> Job:
    """Check the input, leave out missing rows, and settle every option that depends on the data."""
    own, others = column_of(y, "y"), []
    notes: list[str] = []
    if x is not None:
        combine = model_for(options).combine if options.model else "mean"
        own, *others = align([own, *columns_of(x)], notes, combine)
    other = others[0] if others else None
    if len(own.values) > MOST_OBSERVATIONS:
        raise FitError(
            f"{own.label} has {len(own.values):,} observations, and the limit is "
            f"{MOST_OBSERVATIONS:,}. Sum or average them over longer periods."
        )

    job = Job(
        index=own.index,
        rows=own.rows,
        y=own.values,
        x=None if other is None else other.values,
        options=options,
        notes=tuple(notes),
        names=(own.name, None if other is None else other.name),
        spacing=spacing_of(own.index) if isinstance(own.index, pd.DatetimeIndex) else None,
        further=tuple((each.label, each.values) for each in others[1:]),
        tabled=len(others) > 1 or isinstance(x, pd.DataFrame | Mapping),
        source_kinds=source_kinds,
    )
    options = checked(replace(options, model=options.model or default_name(job)))
    _check_pairing(job, options)
    if options.breaks is not None:
        options = replace(options, breaks=_offsets(options.breaks, own.index, own.rows))
    job = model_for(options).settle(replace(job, options=options))
    _check_blocks(options, len(own.values))
    return replace(job, notes=(*job.notes, *_unused(options)))


def _unused(options: Options) -> list[str]:
    """Notes on the options that do no harm here, and no good."""
    notes = []
    if options.kinds and model_for(options).basis != "changes":
        notes.append("kinds is not used: it says how to take changes, and this fit is of levels.")
    if options.seed and options.method != "nuts":
        notes.append('seed is not used: only method="nuts" draws at random.')
    return notes


def _check_pairing(job: Job, options: Options) -> None:
    name, paired, (y, x) = options.model, model_for(options).paired, job.labels
    if paired and job.x is None:
        raise FitError(f"The {name} model needs a second series to set {y} against.")
    if not paired and job.x is not None:
        raise FitError(
            f"The {name} model takes one series. For a pair, use correlation or regression."
        )
    if job.further and not model_for(options).several:
        raise FitError(
            f"The {name} model sets {y} against one series. For several together, use "
            'model="regression". For each in turn, use detect_many(table, y).'
        )
    if paired and len(job.y) < (needed := 3 + len(job.further)):
        raise FitError(
            f"{y} and {'the regressors' if job.further else x} have {len(job.y)} observations in "
            f"common. The {name} model needs at least {needed}."
        )


def _offsets(breaks: Sequence[Any], index: pd.Index, rows: Ints) -> tuple[int, ...]:
    """Each break's first observation. One at the very start only names the first regime."""
    offsets = []
    for given in breaks:
        if hasattr(given, "__index__"):
            offset = int(np.sum(rows < given)) if given >= 0 else len(rows)
        elif isinstance(index, pd.DatetimeIndex):
            try:
                date = pd.Timestamp(given)
            except (TypeError, ValueError):
                raise FitError(f"The break {given!r} is neither a date nor a position.") from None
            dates, date = index.tz_localize(None), date.tz_localize(None)
            early = date < dates[0] - pd.Timedelta(days=31)  # a month may start before its data
            offset = len(rows) if early else int(dates.searchsorted(date))
        else:
            raise FitError(f"The series has no dates, so the break {given!r} must be a position.")
        if offset >= len(rows):
            raise FitError(f"The break {given} lies outside the series.")
        offsets.append(offset)
    if len(set(offsets)) < len(offsets):
        raise FitError("Two breaks fall on the same observation, which leaves a regime empty.")
    return tuple(sorted(filter(None, offsets)))


def _check_blocks(options: Options, length: int) -> None:
    blocks = (options.blocks or 1) if options.breaks is None else len(options.breaks) + 1
    if options.blocks not in (None, blocks):
        raise FitError(f"The breaks make {blocks} blocks, not {options.blocks}. Give only one.")
    if blocks > MOST_BLOCKS:
        raise FitError(f"At most {MOST_BLOCKS} blocks can be fixed, not {blocks}.")
    needed = blocks * (options.min_length or 1)
    if options.breaks is None and blocks > 1 and needed > length:
        each = f" of at least {options.min_length}" if options.min_length else ""
        raise FitError(
            f"{blocks} blocks{each} need {needed} observations, and there are {length}. "
            "Lower blocks or min_length."
        )
