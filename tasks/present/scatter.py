"""The chart of one series against the other, with a line for each regime."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from regimewatch.models.numerics.spans import ratio
from regimewatch.tasks.present.timeline import Timeline
from regimewatch.tasks.present.wording import day

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#2b333d")


def has_scatter(timeline: Timeline) -> bool:
    """Whether each regime is a line through the two series."""
    told = timeline.told
    of_levels = told.aspect == "correlation" and told.basis == "levels"
    return (told.aspect == "slope" or of_levels) and not timeline.further


def scatter(panel: Axes, timeline: Timeline) -> None:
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
        dense = len(x) > 600
        style = {"s": 5 if dense else 12, "alpha": 0.3 if dense else 0.55, "linewidth": 0}
        panel.scatter(across, up, color=colour, rasterized=True, **style)  # type: ignore[arg-type]
        span = np.array([across.min(), across.max()])
        name = f"from {day(regime.start_date, timeline.period)}"
        line = up.mean() + slope * (span - across.mean())
        panel.plot(span, line, color=colour, linewidth=2, label=name)
    if 1 < len(ends) <= len(COLOURS):
        panel.legend(
            frameon=False, fontsize=8.5, loc="upper left", bbox_to_anchor=(0, -0.08), ncols=4
        )
