"""Lay a night's fits out as the database's columns."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from regimewatch.models.fit import Fit
from regimewatch.storage.database import Connection
from regimewatch.storage.regimes import drop_change_probability, revise_regimes
from regimewatch.storage.tables import Row, append, append_rows
from regimewatch.tasks.prepare.watches import Result, Unfitted, Watch
from regimewatch.tasks.present.summary import describes

# The columns of `regimes` that a terminal or Prefect's page has room for.
BRIEF_COLUMNS = (
    "watch",
    "model",
    "start_date",
    "end_date",
    "estimate",
    "estimate_low",
    "estimate_high",
)

_WATCHES_AT_ONCE = 500  # bounds the memory that their daily rows take


def store_results(
    db: Connection, run_id: int, results: Sequence[Result], regimes: list[Row]
) -> None:
    """Store every watch's outcome. One without a fit keeps its earlier regimes."""
    append_rows(db, "outcomes", [{"run_id": run_id, **_outcome(w, fit)} for w, fit, _ in results])
    fits = fits_of(results)
    if not fits:
        return
    revise_regimes(db, run_id, regimes)
    names = list(fits)
    drop_change_probability(db, names)
    for first in range(0, len(names), _WATCHES_AT_ONCE):
        some = names[first : first + _WATCHES_AT_ONCE]
        append(db, "change_probability", _daily_columns(some, [fits[name] for name in some]))


def brief_note(regimes: Sequence[Row]) -> str:
    """What those columns leave out: which watches have boundaries that are no evidence."""
    names = dict.fromkeys(row["watch"] for row in regimes if describes(row["start_certainty"]))
    if not names:
        return ""
    return f"Boundaries in {', '.join(names)} only describe, where start_certainty is under 0.5."


def fits_of(results: Sequence[Result]) -> dict[str, Fit]:
    """The fits, by watch."""
    return {watch.name: fit for watch, fit, _ in results if isinstance(fit, Fit)}


def regime_rows(fits: Mapping[str, Fit]) -> Iterator[Row]:
    """The regimes that are shown, as `regime_history` names their columns."""
    for name, fit in fits.items():
        for k, regime in enumerate(fit.regime_rows(_days(fit).tolist())):
            # The estimate is also a parameter, so that there is always one.
            values = {key: float(column[k]) for key, column in fit.parameters.items()}
            del values["estimate_low"], values["estimate_high"]
            which = {"watch": name, "model": fit.model, "is_current": k == len(fit.boundaries)}
            yield {**which, **regime._asdict(), "parameters": values}


def _outcome(watch: Watch, fit: Fit | Unfitted) -> Row:
    asked = {
        "watch": watch.name,
        "series": watch.series,
        "site": watch.site or watch.name,
        "segment": None if watch.segment is None else json.dumps(watch.segment, ensure_ascii=False),
        "metric": next(iter(watch.metrics), None) or None,
        "against": next(iter(watch.settings.others), None),
        "settings": watch.settings.model_dump_json(exclude_unset=True),
    }
    if isinstance(fit, Unfitted):
        return {**asked, "status": fit.status, "message": fit.message}
    job, days = fit.job, _days(fit)
    data = b"".join(array.tobytes() for array in (days, *(values for _, values in job.series)))
    return {
        **asked,
        "status": "ok",
        "model": fit.model,
        "basis": fit.basis,
        "method": job.options.method,
        "first_date": days[0].item(),
        "last_date": days[-1].item(),
        "observations": len(days),
        "data_hash": blake2b(data, digest_size=8).hexdigest(),
        "converged": fit.converged,
        "diagnostics": json.dumps(_finite_numbers(fit.fit)),
        "notes": "\n".join(dict.fromkeys((*job.notes, *fit.notes))) or None,
    }


def _finite_numbers(diagnostics: Mapping[str, Any]) -> dict[str, float]:
    return {
        name: np.asarray(value).item()
        for name, value in diagnostics.items()
        if isinstance(value, int | float | np.number) and math.isfinite(value)
    }


def _daily_columns(names: list[str], fits: list[Fit]) -> dict[str, Any]:
    lengths = [len(fit.job.y) for fit in fits]
    owner = np.repeat(np.arange(len(names), dtype=np.int32), lengths)
    against = [np.full(len(f.job.y), np.nan) if f.job.x is None else f.job.x for f in fits]
    numbers = {
        # Rounded, the long runs of near-zeros take next to no space.
        "probability": np.concatenate([fit.start_probability for fit in fits]).round(6),
        "fitted": np.concatenate([fit.fitted for fit in fits]),
        "value": np.concatenate([fit.job.y for fit in fits]),
        "against": np.concatenate(against),
    }
    return {
        "watch": pa.DictionaryArray.from_arrays(owner, names),
        "date": np.concatenate([_days(fit) for fit in fits]),
        **{name: pa.array(values, mask=np.isnan(values)) for name, values in numbers.items()},
    }


def _days(fit: Fit) -> NDArray[np.datetime64]:
    return np.asarray(fit.job.index, dtype="datetime64[D]")
