"""The report's details of a watch: its chart, its regimes and how the belief in them moved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.fit import Regime
from regimewatch.models.periods import spacing_of
from regimewatch.storage import report as stored
from regimewatch.storage.database import Connection
from regimewatch.storage.tables import Row
from regimewatch.tasks.present import summary
from regimewatch.tasks.present.report import chart_data
from regimewatch.tasks.present.report.stored_changes import acknowledgement
from regimewatch.tasks.present.timeline import Timeline
from regimewatch.tasks.present.wording import apart, chance, count, day, levels

_BELIEFS = 3  # for each watch
_AT_ONCE = 500  # watches, which bounds the memory that their daily rows take
_STEPS = (
    "A change is sized by the levels just before and just after it, which stand beside it. The "
    "level drifts within regimes, so their means can differ by more, by less, or the other way."
)


class Card(NamedTuple):
    """What the page shows of one watch."""

    watch: Row
    lead: str
    chart: Row | None = None
    table: summary.TextTable | None = None
    beliefs: Sequence[Row] = ()
    notes: Sequence[str] = ()


def cards(db: Connection, watches: Sequence[Row], as_of: date, most: int) -> Iterator[Card]:
    """A card for each of these watches. A page's chart has at `most` so many observations."""
    for first in range(0, len(watches), _AT_ONCE):
        some = watches[first : first + _AT_ONCE]
        names = [watch["watch"] for watch in some]
        curves = stored.curves_of(db, names)
        regimes = _by_watch(stored.regimes_of(db, names))
        beliefs = _by_watch(stored.beliefs_of(db, names, _BELIEFS))
        for name, watch in zip(names, some, strict=True):
            if watch["start_date"] is None:
                yield Card(watch, watch["message"] or "")
                continue
            timeline = _timeline(watch, curves[name], regimes[name])
            kept = most if watch["is_cut"] else len(timeline.y)
            steps = _stepped(timeline)
            yield Card(
                watch=watch,
                lead=summary.standing(timeline)
                + _age(watch, day(watch["last_date"], timeline.period)),
                chart=chart_data.series(timeline, watch, kept),
                table=_table(timeline, steps),
                beliefs=[_belief(row, as_of) for row in beliefs[name]],
                notes=[*_notes(timeline, kept, bool(steps)), *(watch["notes"] or "").splitlines()],
            )


def _by_watch(found: Sequence[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in found:
        grouped[row["watch"]].append(row)
    return grouped


def _age(watch: Row, last: str) -> str:
    if watch["status"] == "ok":
        return f" Its data runs to {last}."
    return f" This is an earlier fit, with data to {last}. {watch['message']}"


def _stepped(timeline: Timeline) -> list[int]:
    """The regimes that began with a step which their means do not show."""
    return [
        k
        for k, (old, new) in enumerate(pairwise(timeline.regimes), start=1)
        if timeline.told.sizes == "relative" and new.aspect in (None, "level")
        if not summary.describes(new.start_certainty)
        if apart(new.level_before, new.level_after) != apart(old.estimate, new.estimate)
    ]


def _table(timeline: Timeline, steps: Sequence[int]) -> summary.TextTable:
    table = summary.regime_table(timeline)
    for k in steps:
        regime = timeline.regimes[k]
        sides = levels(timeline.model, regime.level_before, regime.level_after)
        table.rows[k][-3] += f", {' to '.join(sides)}"
    return table


def _notes(timeline: Timeline, kept: int, has_steps: bool) -> Iterator[str]:
    if kept < len(timeline.y):
        yield (
            f"To keep this file small, the chart has the last {count(kept, 'observation')} of "
            f"{len(timeline.y):,}. `regimewatch report --watch NAME` draws them all."
        )
    caveats = summary.caveats(timeline)
    if has_steps and not any("just before" in note for note in caveats):
        yield _STEPS
    yield from caveats


def _timeline(watch: Row, curves: Row, regimes: list[Row]) -> Timeline:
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
        spacing=spacing_of(curves["date"]),
        y=curves["value"],
        x=None if np.isnan(curves["against"]).all() else curves["against"],
        fitted=curves["fitted"],
        probability=curves["probability"],
        regimes=[Regime(*(row[field] for field in Regime._fields)) for row in regimes],
        further=slopes[1:],
        parameters=parameters,
    )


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
    chart = chart_data.belief(nights) if moved else None
    return {**change, "story": " ".join(story), "chart": chart}
