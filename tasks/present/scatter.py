"""One series against the other, with a line for each regime: what both kinds of chart draw."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from regimewatch.models.job import Floats
from regimewatch.models.numerics.spans import ratio
from regimewatch.tasks.present.timeline import Timeline
from regimewatch.tasks.present.wording import day

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6c7987")


class Cloud(NamedTuple):
    """A regime's points, and the two ends of its line."""

    name: str
    colour: str
    across: Floats
    up: Floats
    line_across: Floats
    line_up: Floats


def has_scatter(timeline: Timeline) -> bool:
    """Whether each regime is a line through the two series."""
    told = timeline.told
    of_levels = told.aspect == "correlation" and told.basis == "levels"
    return (told.aspect == "slope" or of_levels) and not timeline.further


def heading(timeline: Timeline) -> str:
    """What is on each axis."""
    of = "Changes in " if timeline.told.basis == "changes" else ""
    return f"{of}{timeline.y_name} (up) against {timeline.x_name} (across)"


def has_legend(timeline: Timeline) -> bool:
    """Whether there are regimes to tell apart, and a colour for each."""
    return 1 < len(timeline.regimes) <= len(COLOURS)


def clouds(timeline: Timeline) -> Iterator[Cloud]:
    """A regression's lines have its own slopes. A correlation's are those of least squares."""
    y, x = timeline.as_fitted()[:2]
    ends = np.cumsum([regime.observations for regime in timeline.regimes])
    for regime, end, colour in zip(timeline.regimes, ends, cycle(COLOURS)):
        own = slice(end - regime.observations, end)
        seen = np.isfinite(x[own])
        across, up = x[own][seen], y[own][seen]
        if not seen.any():
            continue
        centred, slope = across - across.mean(), regime.estimate
        if timeline.told.aspect == "correlation":
            slope = float(ratio(centred @ up, centred @ centred))
        span = np.array([across.min(), across.max()])
        name = f"from {day(regime.start_date, timeline.period)}"
        yield Cloud(name, colour, across, up, span, up.mean() + slope * (span - across.mean()))
