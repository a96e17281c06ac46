"""The numbers behind a watch's charts, as JSON can hold them and in few digits."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from regimewatch.models.fit import Regime
from regimewatch.models.job import Floats
from regimewatch.storage.tables import Row
from regimewatch.tasks.present import scatter, summary
from regimewatch.tasks.present.report.incidents import Incident
from regimewatch.tasks.present.timeline import Timeline


def series(timeline: Timeline, watch: Row, most: int) -> Row:
    """Of a watch's last observations, with its regimes and incidents."""
    kept = slice(-most, None)
    index, level = timeline.index[kept], timeline.level
    behind, window = timeline.rolling, timeline.window  # what the estimates are set against
    if timeline.told.is_ratio and timeline.x is not None:
        behind, window = timeline.y / np.where(timeline.x > 0, timeline.x, np.nan), 1
    first = index[0].date()

    def observed(which: int, name: str, values: Floats, ceiling: float | None) -> Row:
        axis = {"ceiling": ceiling, "log": timeline.is_logarithmic(which)}
        return {"name": name, "values": _short(values[kept], 7), **axis}

    return {
        "first": _iso(first),
        "gaps": np.diff(index.to_numpy().astype("M8[D]")).astype(int).tolist(),
        "y": observed(0, timeline.y_name, timeline.y, timeline.ceiling),
        "x": None if timeline.x is None else observed(1, timeline.x_name, timeline.x, None),
        "level": None if level is None else _short(level[kept], 3),
        "probability": _scaled(timeline.probability[kept], 4 if timeline.peak < 0.1 else 3),
        "peak": timeline.peak,
        "estimate": summary.estimate_name(timeline, next(iter(timeline.estimates))),
        "behind": None if behind is None else _short(behind[kept], 3),
        "window": window,
        "bounded": timeline.told.sizes == "correlation",
        "percent": timeline.told.is_ratio and max(r.estimate for r in timeline.regimes) <= 1,
        "regimes": [_block(timeline.model, r) for r in timeline.regimes if r.end_date >= first],
        "scatter": _scatter(timeline) if len(index) == len(timeline.y) else None,
        "news": _iso(watch["news"]),
        "incidents": {incident.id: _incident(incident, index) for incident in watch["incidents"]},
    }


def belief(nights: Sequence[Row]) -> Row:
    """What was believed of a change on each night."""
    dates = {"nights": "as_of", "dates": "date", "earliest": "earliest", "latest": "latest"}
    return {
        **{name: [_iso(night[key]) for night in nights] for name, key in dates.items()},
        **{key: [night[key] for night in nights] for key in ("probability", "status")},
    }


def _scatter(timeline: Timeline) -> Row | None:
    if not scatter.has_scatter(timeline):
        return None
    clouds = [
        {"name": name, "colour": colour}
        | {
            key: _short(values, 4)
            for key, values in zip(scatter.Cloud._fields[2:], rest, strict=True)
        }
        for name, colour, *rest in scatter.clouds(timeline)
    ]
    return {
        "heading": scatter.heading(timeline),
        "legend": scatter.has_legend(timeline),
        "clouds": clouds,
    }


def _incident(incident: Incident, index: Any) -> Row:
    """`expected` has a value for each observation from `start` on, as far as it is known."""
    start, expected = incident.change.start_date, _scaled(np.empty(0), 0)
    if incident.days is not None and incident.state != "retracted":
        known = incident.days.set_index("date")["expected"]
        dates = index[(index >= np.datetime64(start)) & (index <= known.index[-1])]
        expected = _short(known.reindex(dates).to_numpy(float), 3)
    span = {"start": _iso(start), "end": _iso(incident.change.end_date)}
    return {**span, "expected": expected, "shaded": incident.is_fall and incident.lost > 0}


def _block(model: str, regime: Regime) -> Row:
    numbers = [regime.estimate, regime.estimate_low, regime.estimate_high]
    names = ("estimate", "low", "high")
    return {
        **dict(zip(names, _plain(numbers), strict=True)),
        "start": _iso(regime.start_date),
        "earliest": _iso(regime.start_earliest),
        "latest": _iso(regime.start_latest),
        "chance": summary.sureness(regime.start_certainty) if regime.start_earliest else None,
        "describes": summary.describes(regime.start_certainty),
        "label": summary.estimate(model, regime.estimate),
        "interval": summary.with_interval(model, regime),
    }


def _iso(when: date | None) -> str | None:
    return when.isoformat() if when else None


def _short(values: Floats, digits: int) -> Row:
    """To so many digits of the largest value, which keeps the page small."""
    finite = values[np.isfinite(values)]
    if (finite == finite.round()).all():
        return _scaled(values, 0)
    return _scaled(values, max(0, digits - 1 - math.floor(math.log10(np.abs(finite).max()))))


def _scaled(values: Floats, decimals: int) -> Row:
    """As whole numbers, which are quicker to write and to pack. assets/store.js divides them."""
    scaled = (values * 10.0**decimals).round()
    if (np.abs(scaled) < 2**53).all():
        return {"per": 10.0**decimals, "whole": scaled.astype(np.int64).tolist()}
    return {"per": 10.0**decimals, "whole": _plain(scaled.tolist())}


def _plain(values: Sequence[float]) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values]
