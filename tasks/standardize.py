"""From the series that a caller has to the `Job` that a model fits: checked, aligned, complete."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Ints, Job
from regimewatch.models.options import MOST_BLOCKS, PAIRED_MODELS, Kind, ModelName, Options
from regimewatch.tasks.align import Column, align, column_of

MOST_OBSERVATIONS = 1_000_000


def prepare(y: Any, x: Any, options: Options) -> Job:
    """Check the input, leave out missing rows, and settle every option that depends on the data."""
    own = column_of(y, "y")
    notes: list[str] = []
    other = None
    if x is not None:
        own, other = align(own, column_of(x, "x"), notes)
    if len(own.values) > MOST_OBSERVATIONS:
        raise FitError(
            f"{own.label} has {len(own.values):,} observations, and the limit is "
            f"{MOST_OBSERVATIONS:,}. Sum or average them over longer periods."
        )

    model = options.model or _default_model(own.values, other)
    _check_model(model, own, other)
    settled: dict[str, Any] = {"model": model}
    if model == "correlation" and options.basis == "changes" and other is not None:
        given = options.kinds or (None, None)
        settled["kinds"] = _kind(own, given[0], notes), _kind(other, given[1], notes)
    if options.breaks is not None:
        settled["breaks"] = _offsets(options.breaks, own.index, own.rows)
    options = replace(options, **settled)
    _check_blocks(options, len(own.values))
    return Job(
        index=own.index,
        rows=own.rows,
        y=own.values,
        x=None if other is None else other.values,
        options=options,
        notes=tuple(notes),
        names=(own.name, None if other is None else other.name),
    )


def _is_count(values: Floats) -> Any:
    return (values >= 0) & (values == np.rint(values))


def _default_model(values: Floats, other: Column | None) -> ModelName:
    if other is not None:
        return "correlation"
    return "counts" if _is_count(values).all() else "level"


def _check_model(model: ModelName, own: Column, other: Column | None) -> None:
    if model in PAIRED_MODELS and other is None:
        raise FitError(f"The {model} model needs a second series to set {own.label} against.")
    if model not in PAIRED_MODELS and other is not None:
        raise FitError(
            f"The {model} model takes one series. For a pair, use correlation or regression."
        )
    if other is not None and len(own.values) < 3:
        raise FitError(
            f"{own.label} and {other.label} have {len(own.values)} observations in common. "
            f"The {model} model needs at least 3."
        )
    if model in ("counts", "poisson"):
        # Tools that sample or model their traffic report fractions, which `counts` can take.
        wrong = ~_is_count(own.values) if model == "poisson" else own.values < 0
        if wrong.any():
            raise FitError(
                f"The {model} model needs counts, but {own.label} is {own.tell(wrong)}. "
                'For measurements, use model="level".'
            )


def _kind(column: Column, given: Kind | None, notes: list[str]) -> Kind:
    not_positive = column.values <= 0
    if given == "price" and not_positive.any():
        raise FitError(
            f"A price must be above 0, but {column.label} is {column.tell(not_positive)}. "
            'Give it the kind "rate" to use its differences.'
        )
    if given:
        return given
    if not_positive.any():
        notes.append(
            f"{column.label} is not always positive, so it is a rate: differences are used."
        )
        return "rate"
    notes.append(
        f"{column.label} is always positive, so it is taken as a price: log returns are used."
    )
    return "price"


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
