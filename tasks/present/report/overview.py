"""The report's table of all watches, with those that need attention first."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from regimewatch.models.causes.paths import branches
from regimewatch.models.incidents.course import YEAR
from regimewatch.models.regimes import model_named
from regimewatch.storage.tables import Row
from regimewatch.tasks.present import links
from regimewatch.tasks.present.report.incidents import Incident
from regimewatch.tasks.present.report.news import is_missing, state_of
from regimewatch.tasks.present.report.ranking import by_watch
from regimewatch.tasks.present.segments import label
from regimewatch.tasks.present.summary import describes, estimate, start_of, step
from regimewatch.tasks.present.wording import chance, day

_STATES = (
    *("new", "down", "recovered", "retracted", "failed", "stale", "missing", "provisional"),
    *("recent", "lower", "steady", "waiting"),
)
_LOWER = 0.8  # of the level before its last change, under which a watch is not steady


def ranked(
    watches: Sequence[Row], changes: Sequence[Row], incidents: Sequence[Incident], as_of: date
) -> list[Row]:
    """The watches by their most pressing state, their open loss, and their latest change."""
    states: dict[str, set[str]] = defaultdict(set)
    latest: dict[str, date] = {}
    for change in changes:
        states[change["watch"]].add(state_of(change, as_of))
        latest.setdefault(change["watch"], change["date"])
    own, marked = by_watch(incidents), []
    for watch in watches:
        name = watch["watch"]
        open_ones = [incident for incident in own[name] if incident.is_open]
        found = states[name] | _health(watch) | ({"down"} if open_ones else set())
        found = found - {"recent"} or found or {"lower" if _is_lower(watch) else "steady"}
        marked.append(
            watch
            | {"states": sorted(found, key=_STATES.index), "news": latest.get(name)}
            # Not their sum: a later fall is a part of an earlier one's loss.
            | {"incidents": own[name], "worst": max(open_ones, key=_loss, default=None)}
        )
    return sorted(marked, key=_urgency)


def table_row(watch: Row) -> Row:
    """What the table shows of a watch. A pair is a cell's text and the value that it sorts by."""
    worst, last = watch["worst"], watch["last_date"]
    return {
        "watch": watch["watch"],
        "link": links.to_watch(watch["watch"]),
        "states": watch["states"],
        "groups": _groups(watch),
        "incidents": [incident.id for incident in watch["incidents"]],
        "lost": worst and [worst.loss_figure.partition(" (")[0], round(worst.lost, 2)],
        "last": last and [day(last, watch["period"]), last.toordinal()],
        **_regime(watch),
        **_later_incident(watch),
        **_sparkline(watch),
    }


def _loss(incident: Incident | None) -> float:
    return incident.lost if incident else 0


def _urgency(watch: Row) -> tuple[int, float, int]:
    changed = watch["start_date"] if watch["start_earliest"] else date.min
    return _STATES.index(watch["states"][0]), -_loss(watch["worst"]), -changed.toordinal()


def _health(watch: Row) -> set[str]:
    if watch["status"] == "failed" or watch["source_failed"]:
        return {"failed"}
    if watch["status"] == "waiting":
        return {"waiting"}
    if is_missing(watch):
        return {"missing"}
    return {"stale"} if watch["stale"] else set()


def _is_lower(watch: Row) -> bool:
    """Whether it is still well under where it was before a fall that is no open incident."""
    if not (watch["start_earliest"] and watch["outline"]) or describes(watch["start_certainty"]):
        return False
    model = model_named(watch["model"])
    is_recent = (watch["last_date"] - watch["start_date"]).days < YEAR
    highest = max(watch["level_after"], watch["outline"][-1])
    is_level = model.sizes == "relative" and model.fits_level
    return bool(is_level and is_recent and highest < _LOWER * watch["level_before"])


def _groups(watch: Row) -> list[str]:
    """Its site, the dimensions that it is a value of, and the sections that hold it."""
    site, segment = watch["site"], json.loads(watch["segment"] or "{}")
    paths = segment.values() or [watch["watch"].removeprefix(f"{site}/")]
    sections = [branch.removesuffix("*") for path in paths for branch in branches(path)]
    kinds = [
        "by section" if value.endswith("/*") else f"by {label(dimension)}"
        for dimension, value in segment.items()
    ]
    return [site, *(f"{site} › {part}" for part in (*kinds, *sections))]


def _regime(watch: Row) -> Row:
    if watch["start_date"] is None:
        return {}
    model, value = watch["model"], watch["estimate"]
    now = f"{model_named(model).estimate.lower()} {estimate(model, value)}"
    if watch["start_earliest"] is None:
        return {"now": [now, _sortable(value)], "change": ["none", None]}
    before, after, sure = watch["level_before"], watch["level_after"], watch["start_certainty"]
    scale = 1 if model_named(model).sizes == "correlation" else abs(before) or 1
    return {
        "now": [now, _sortable(value)],
        "change": [start_of(model, watch), _sortable((after - before) / scale)],
        "since": [day(watch["start_date"], watch["period"]), watch["start_date"].toordinal()],
        "sure": [chance(sure), _sortable(sure)],
    }


def _later_incident(watch: Row) -> Row:
    """An open incident that the fit has no boundary for, such as a slide, is the last change."""
    latest = max((i for i in watch["incidents"] if i.is_open), key=_start, default=None)
    if not latest or (watch["start_latest"] or date.min) >= _start(latest) - timedelta(days=7):
        return {}
    c = latest.change
    return {
        "change": [step(c.model, c.level_before, c.level_after), _sortable(c.size)],
        "since": [day(c.date), c.date.toordinal()],
        "sure": [chance(c.probability), _sortable(c.probability)],
    }


def _start(incident: Incident) -> date:
    start: date = incident.change.date
    return start


def _sortable(value: float | None) -> float | None:
    return float(f"{value:.4g}") if value is not None and np.isfinite(value) else None


def _sparkline(watch: Row) -> Row:
    """Heights from 0 to 100, on a scale that keeps a slight drift looking slight."""
    if not watch["outline"]:
        return {"spark": [], "zero": 0}
    values, model = np.array(watch["outline"]), model_named(watch["model"])
    sizes = model.sizes
    low, high = values.min(), values.max()
    if sizes == "correlation":
        low, high = -1, 1
    elif sizes == "relative" or model.aspect == "noise":
        low = 0
    heights = (100 * (values - low) / (high - low or 1)).round().astype(int)
    return {"spark": heights.tolist(), "zero": 50 if sizes == "correlation" else 0}
