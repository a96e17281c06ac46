"""The report's table of all watches, with those that need attention first."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from regimewatch.models.regimes import model_named
from regimewatch.storage.tables import Row
from regimewatch.tasks.present.report.news import STATES, is_missing, state_of
from regimewatch.tasks.present.summary import estimate, start_of
from regimewatch.tasks.present.wording import day

_RANK = {state: rank for rank, state in enumerate([*STATES, "steady", "waiting"])}


def ranked(watches: Sequence[Row], changes: Sequence[Row], as_of: date) -> list[Row]:
    """The watches with their most pressing `state`, by that state and then their latest change."""
    states = {watch["watch"]: [_health(watch)] for watch in watches}
    latest: dict[str, date] = {}
    for change in changes:
        states[change["watch"]].append(state_of(change, as_of))
        latest.setdefault(change["watch"], change["date"])

    def urgency(watch: Row) -> tuple[int, int]:
        changed = watch["start_date"] if watch["start_earliest"] else date.min
        return _RANK[watch["state"]], -changed.toordinal()

    marked = [
        {
            **w,
            "state": min(states[w["watch"]], key=_RANK.__getitem__),
            "news": latest.get(w["watch"]),
        }
        for w in watches
    ]
    return sorted(marked, key=urgency)


def table_rows(watches: Sequence[Row], anchors: Mapping[str, str]) -> list[Row]:
    """What the table shows of each watch, and the values that it sorts by."""
    return [
        {
            "watch": watch["watch"],
            "anchor": anchors.get(watch["watch"]),
            "state": watch["state"],
            "rank": rank,
            **_regime(watch),
            **_change(watch),
            **_sparkline(watch),
        }
        for rank, watch in enumerate(watches)
    ]


def _health(watch: Row) -> str:
    if watch["status"] == "failed" or watch["source_failed"]:
        return "failed"
    if watch["status"] == "waiting":
        return "waiting"
    if is_missing(watch):
        return "missing"
    return "stale" if watch["stale"] else "steady"


def _regime(watch: Row) -> Row:
    if watch["start_date"] is None:
        return {"now": "", "estimate": None, "since": "", "start": None}
    model, value = watch["model"], watch["estimate"]
    return {
        "now": f"{model_named(model).estimate.lower()} {estimate(model, value)}",
        "estimate": _sortable(value),
        "since": day(watch["start_date"]),
        "start": watch["start_date"].toordinal(),
    }


def _change(watch: Row) -> Row:
    before, after = watch["level_before"], watch["level_after"]
    if before is None or after is None:
        return {"change": "none" if watch["start_date"] else "", "size": None}
    scale = 1 if model_named(watch["model"]).sizes == "correlation" else abs(before) or 1
    return {
        "change": start_of(watch["model"], watch),
        "size": _sortable((after - before) / scale),
    }


def _sortable(value: float | None) -> float | None:
    return float(f"{value:.4g}") if value is not None and np.isfinite(value) else None


def _sparkline(watch: Row) -> Row:
    """Heights from 0 to 100, on a scale that keeps a slight drift looking slight."""
    if not watch["outline"]:
        return {"spark": [], "zero": 0}
    values, sizes = np.array(watch["outline"]), model_named(watch["model"]).sizes
    low, high = values.min(), values.max()
    if sizes == "correlation":
        low, high = -1, 1
    elif sizes == "relative":
        low = 0
    heights = (100 * (values - low) / (high - low or 1)).round().astype(int)
    return {"spark": heights.tolist(), "zero": 50 if sizes == "correlation" else 0}
