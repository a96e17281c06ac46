"""The report's details of a watch: its chart, its regimes and how the belief in them moved."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.fit import Regime
from regimewatch.models.job import Floats
from regimewatch.models.periods import spacing_of
from regimewatch.storage import report as stored
from regimewatch.storage.database import Connection
from regimewatch.storage.tables import Row
from regimewatch.tasks.present import summary
from regimewatch.tasks.present.report.news import acknowledgement
from regimewatch.tasks.present.timeline import Timeline
from regimewatch.tasks.present.wording import chance, day

_BELIEFS = 3  # for each watch


class Card(NamedTuple):
    """What the page shows of one watch."""

    watch: str
    state: str
    lead: str
    chart: Row
    table: summary.TextTable
    beliefs: list[Row]
    notes: list[str]


def cards(db: Connection, watches: Sequence[Row], as_of: date) -> list[Card]:
    """A card for each of these watches, which have all been fitted."""
    if not watches:
        return []
    names = [watch["watch"] for watch in watches]
    curves = stored.curves_of(db, names).groupby("watch")
    regimes, beliefs = stored.regimes_of(db, names), stored.beliefs_of(db, names, _BELIEFS)
    made = []
    for name, watch in zip(names, watches, strict=True):
        own = [row for row in regimes if row["watch"] == name]
        timeline = _timeline(watch, curves.get_group(name), own)
        made.append(
            Card(
                watch=name,
                state=watch["state"],
                lead=summary.standing(timeline) + _age(watch),
                chart=_chart(timeline, watch["news"]),
                table=summary.regime_table(timeline),
                beliefs=[_belief(row, as_of) for row in beliefs if row["watch"] == name],
                notes=[*summary.caveats(timeline), *(watch["notes"] or "").splitlines()],
            )
        )
    return made


def _age(watch: Row) -> str:
    if watch["status"] == "ok":
        return ""
    return f" This is an earlier fit, with data to {day(watch['last_date'])}. {watch['message']}"


def _timeline(watch: Row, curves: pd.DataFrame, regimes: list[Row]) -> Timeline:
    stored_parameters = [row["parameters"] for row in regimes]
    parameters = {
        key: np.array([own[key] for own in stored_parameters]) for key in stored_parameters[0]
    }
    slopes = [
        key[6:] for key in parameters if key.startswith("slope_") and f"{key}_low" in parameters
    ]
    return Timeline(
        model=watch["model"],
        basis=watch["basis"],
        y_name=watch["series"],
        x_name=watch["against"] or "x",
        index=pd.DatetimeIndex(curves["date"]),
        spacing=spacing_of(curves["date"].to_numpy()),
        y=curves["value"].to_numpy(float),
        x=curves["against"].to_numpy(float) if curves["against"].notna().any() else None,
        fitted=curves["fitted"].to_numpy(float),
        probability=curves["probability"].to_numpy(float),
        regimes=[Regime(*(row[field] for field in Regime._fields)) for row in regimes],
        further=slopes[1:],
        parameters=parameters,
    )


def _chart(timeline: Timeline, news: date | None) -> Row:
    x, level, rolling = timeline.x, timeline.level, timeline.rolling
    return {
        "dates": timeline.index.strftime("%Y-%m-%d").tolist(),
        "y": {
            "name": timeline.y_name,
            "values": _short(timeline.y, 7),
            "ceiling": timeline.ceiling,
            "log": timeline.is_logarithmic(0),
        },
        "x": None
        if x is None
        else {
            "name": timeline.x_name,
            "values": _short(x, 7),
            "ceiling": None,
            "log": timeline.is_logarithmic(1),
        },
        "level": None if level is None else _short(level, 5),
        "probability": _plain(timeline.probability.round(4)),
        "peak": timeline.peak,
        "estimate": summary.estimate_name(timeline, next(iter(timeline.estimates))),
        "rolling": None if rolling is None else _short(rolling, 4),
        "window": timeline.window,
        "bounded": timeline.told.sizes == "correlation",
        "regimes": [_block(timeline.model, regime) for regime in timeline.regimes],
        "news": _iso(news),
    }


def _block(model: str, regime: Regime) -> Row:
    numbers = [regime.estimate, regime.estimate_low, regime.estimate_high]
    names = ("estimate", "low", "high")
    return {
        **dict(zip(names, _plain(np.array(numbers, dtype=float)), strict=True)),
        "start": _iso(regime.start_date),
        "earliest": _iso(regime.start_earliest),
        "latest": _iso(regime.start_latest),
        "chance": summary.sureness(regime.start_certainty) if regime.start_earliest else None,
        "label": summary.estimate(model, regime.estimate),
        "interval": summary.with_interval(model, regime),
    }


def _belief(change: Row, as_of: date) -> Row:
    nights = list({night["as_of"]: night for night in change["history"]}.values())
    first, moved = nights[0], len(nights) > 1
    if nights[-1]["as_of"] < as_of and change["status"] != "retracted":
        nights.append({**change, "as_of": as_of})
    story = [
        f"First seen on the night of {day(first['as_of'])}, dated {day(first['date'])}, "
        f"with a probability of {chance(first['probability'])}."
    ]
    if change["confirmed_on"]:
        story.append(f"Confirmed on {day(change['confirmed_on'])}.")
    if change["status"] == "retracted":
        story.append(f"Retracted on {day(change['retracted_on'])}.")
    if not moved and first["as_of"] < as_of:
        story.append("That belief has not moved since.")
    if change["acknowledged_at"]:
        story.append(acknowledgement(change))
    dates = {"nights": "as_of", "dates": "date", "earliest": "earliest", "latest": "latest"}
    chart = {
        **{name: [_iso(night[key]) for night in nights] for name, key in dates.items()},
        **{key: [night[key] for night in nights] for key in ("probability", "status")},
    }
    return {**change, "story": " ".join(story), "chart": chart if moved else None}


def _iso(when: date | None) -> str | None:
    return when.isoformat() if when else None


def _short(values: Floats, digits: int) -> list[Any]:
    """To so many digits of the largest value, which keeps the page small."""
    largest = np.nanmax(np.abs(values), initial=0) or 1
    return _plain(values.round(max(0, digits - 1 - int(np.log10(largest)))))


def _plain(values: Floats) -> list[Any]:
    """Numbers that JSON can hold, and whole ones without a point."""
    finite = np.isfinite(values).tolist()
    return [
        (int(value) if value.is_integer() else value) if ok else None
        for value, ok in zip(values.tolist(), finite, strict=True)
    ]
