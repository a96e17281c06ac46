"""A series' changes from one observation to the next, which depend on what kind of series it is."""

import re
from dataclasses import replace

import numpy as np

from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Job, Kinds, first_value
from regimewatch.models.numerics.spans import rank_persistence
from regimewatch.models.options import Kind

HIGHEST_RATE = 25.0  # percent
FEWEST_TO_TELL = 30  # observations, to see that a series does not persist
PERSISTENT = 0.5  # the lag-one autocorrelation that any price or rate has
CLEARLY_NO_PRICE = 1.06  # see `_misfit`
_PRICE_WORDS = re.compile("price|close", re.IGNORECASE)


def changes_of(job: Job) -> list[Floats]:
    """Of each series: a price's log returns, a rate's differences. The first value has none."""
    assert job.options.kinds is not None
    return [
        steps_of(values, kind)
        for (_, values), kind in zip(job.series, job.options.kinds, strict=True)
    ]


def steps_of(values: Floats, kind: Kind | None) -> Floats:
    """The same of one series."""
    if kind == "change":
        return np.concatenate([[np.nan], values[1:]])
    return np.diff(np.log(values) if kind == "price" else values, prepend=np.nan)


def settle_kinds(job: Job) -> Job:
    """Give each series a kind, and say which where the caller has not."""
    kinds, notes, count = [], list(job.notes), len(job.series)
    given, sources = job.options.kinds or (None,) * count, job.source_kinds or (Kinds(),) * count
    if len(given) != count:
        raise FitError(f"kinds takes one entry for each series: {count} here, not {len(given)}.")
    for (label, values), asked, source in zip(job.series, given, sources, strict=True):
        kind = asked or source.stated
        if kind == "price" and (values <= 0).any():
            raise FitError(
                f"A price must be above 0, but {label} is "
                f'{first_value(job.index, values, values <= 0)}. Give it the kind "rate" to use '
                "its differences."
            )
        if not kind:
            kind, reason = guess_kind(label, values, source.usual)
            if kind != source.usual:
                notes.append(f"{label} {reason}.")
        kinds.append(kind)
    return replace(job, options=replace(job.options, kinds=(*kinds,)), notes=(*notes,))


def guess_kind(label: str, values: Floats, usual: Kind | None = None) -> tuple[Kind, str]:
    """A series' likeliest kind, and why."""
    if (values <= 0).any():
        if not _persists(values):
            return "change", "does not persist, so it is taken as returns, and used as it is"
        return "rate", "is not always positive, so it is a rate: differences are used"
    if values.max() <= HIGHEST_RATE and (usual or _small_kind(label, values)) == "rate":
        return "rate", "looks like a yield or another rate: differences are used"
    if values.max() > 4 * values.min() and _misfit(values) > CLEARLY_NO_PRICE:
        return "rate", "takes steps that do not grow with its level: differences are used"
    return "price", "is always positive, so it is taken as a price: log returns are used"


def _persists(values: Floats) -> bool:
    """By ranks, so that one crash among returns decides nothing."""
    if len(values) < FEWEST_TO_TELL or values.min() == values.max():
        return True
    return rank_persistence(values) > PERSISTENT


def _small_kind(label: str, values: Floats) -> Kind:
    """Rates are quoted to the basis point. Failing that, a price's steps grow with its level."""
    if np.allclose(values, values.round(2), rtol=0, atol=1e-6) and not _PRICE_WORDS.search(label):
        return "rate"
    return "price" if _misfit(values) <= 1 else "rate"


def _misfit(values: Floats) -> float:
    """The scale of steps in proportion to the level, over that of plain ones. Less is likelier."""
    steps, levels = np.abs(np.diff(values)), np.sqrt(values[1:] * values[:-1])
    proportional = np.sum(steps / levels) * np.exp(np.log(levels).sum() / max(len(levels), 1))
    return float(proportional / (steps.sum() or 1.0))
