"""The static chart of a fit: the data, its regimes and the change probability."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, PercentFormatter

from regimewatch.models.fit import Fit, Regime
from regimewatch.tasks.present import scatter
from regimewatch.tasks.present.summary import describes, estimate, estimate_name, sureness
from regimewatch.tasks.present.timeline import Timeline

# Blue and orange stay apart in every common kind of colour blindness.
BLUE, ORANGE, GREY, SLATE, INK = "#0072b2", "#d55e00", "#8e9aa7", "#5b6775", "#2b333d"

# Matplotlib's own font has no Chinese, Japanese or Korean. These are the usual system fonts.
_FALLBACKS = ("Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "Yu Gothic", "Malgun Gothic")
_NAME_STYLE: dict[str, Any] = {
    "family": ["sans-serif", *(f for f in _FALLBACKS if f in fontManager.get_font_names())],
    "color": INK,
    "parse_math": False,
}


def draw(figure: Figure, fit: Fit, title: str | None = None, last: int | None = None) -> Figure:
    """Fill an empty figure. With `last`, show only that many of the latest observations."""
    timeline = Timeline.of(fit)
    shown = slice(-last if last else 0, None)
    series = [(timeline.y_name, timeline.y)]
    if timeline.x is not None and not timeline.further:
        series.append((timeline.x_name, timeline.x))
    estimates = timeline.estimates if timeline.told.paired or timeline.level is None else {}
    heights = [2.0] * (len(series) + len(estimates)) + [1.2] if estimates else [3.0, 1.0]
    below = [4.0] * scatter.has_scatter(timeline)
    figure.set_size_inches(9, max(sum(heights + below), 4.8))
    figure.set_layout_engine("constrained")
    grid = figure.add_gridspec(len(heights + below), height_ratios=heights + below)
    panels = [figure.add_subplot(grid[0])]
    panels += [figure.add_subplot(grid[k], sharex=panels[0]) for k in range(1, len(heights))]

    for k, (name, values) in enumerate(series):
        _series(panels[k], timeline, values, name, shown, logarithmic=timeline.is_logarithmic(k))
    _level(panels[0], timeline, shown)
    for panel, (regressor, regimes) in zip(panels[len(series) :], estimates.items(), strict=False):
        _estimates(panel, timeline, regimes, regressor)
    _probability(panels[-1], timeline)
    for panel in panels:
        _boundaries(panel, timeline)
        _finish(panel)
        panel.tick_params(labelbottom=panel is panels[-1])
    if below:
        _scatter(figure.add_subplot(grid[-1]), timeline)
    _time_axis(panels[-1], timeline, shown)
    if title and title != timeline.y_name:
        figure.suptitle(title, x=0.01, ha="left", weight="bold", **_NAME_STYLE)
    return figure


def save(
    fit: Fit, target: Path | BytesIO, title: str | None = None, last: int | None = None
) -> None:
    """Write the chart in the format that the file's name asks for, or else as PNG."""
    with warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes; the chart is still right.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        draw(Figure(), fit, title, last).savefig(target, dpi=110)


def png(fit: Fit, title: str | None = None, last: int | None = None) -> bytes:
    """The chart, for a message or a notebook."""
    image = BytesIO()
    save(fit, image, title, last)
    return image.getvalue()


def _at(timeline: Timeline, labels: Any) -> Any:
    """Where labels lie on the time axis: dates and numbers as they are, others by position."""
    index = timeline.index
    return np.asarray(labels) if index.dtype.kind in "Miuf" else index.get_indexer_for(labels)


def _heading(panel: Axes, text: str) -> None:
    panel.set_title(text, loc="left", size=10, pad=4, **_NAME_STYLE)


def _series(
    panel: Axes, timeline: Timeline, values: Any, name: str, shown: slice, *, logarithmic: bool
) -> None:
    colour = INK if timeline.level is None else GREY
    dates = _at(timeline, timeline.index[shown])
    panel.plot(dates, values[shown], ".-" if len(dates) < 100 else "-", color=colour, linewidth=0.6)
    if logarithmic := logarithmic and values[shown].max() > 2 * values[shown].min():
        panel.set_yscale("log")
        steps = (1.0,) if values.max() > 50 * values.min() else (1.0, 2.0, 3.0, 5.0)
        panel.yaxis.set_major_locator(LogLocator(subs=steps))
        panel.yaxis.set_minor_locator(NullLocator())
    panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 12):,.12g}"))
    _heading(panel, f"{name}, log scale" if logarithmic else name)


def _level(panel: Axes, timeline: Timeline, shown: slice) -> None:
    if timeline.level is None:
        return
    # A gap at each change, so that no line suggests a path from one regime to the next.
    index = timeline.index[shown]
    starts = np.flatnonzero(index.isin([regime.start_date for regime in timeline.regimes[1:]]))
    pieces = np.split(_at(timeline, index), starts), np.split(timeline.level[shown], starts)
    for dates, level in zip(*pieces, strict=True):
        panel.plot(dates, level, color=BLUE, linewidth=2, solid_capstyle="round")
    if timeline.ceiling is not None and timeline.y[shown].max() > timeline.ceiling:
        low = timeline.y[shown].min()
        panel.set_ylim(low - 0.04 * (timeline.ceiling - low), timeline.ceiling)
        panel.set_title("spikes run off the scale", loc="right", size=8, color=GREY, pad=4)


def _estimates(panel: Axes, timeline: Timeline, regimes: list[Regime], regressor: str) -> None:
    """Each regime's r, slope or volatility, as a block that is coloured by its sign."""
    title = f"{estimate_name(timeline, regressor)} in each regime, with its 90% interval"
    if (rolling := timeline.rolling) is not None:
        panel.plot(_at(timeline, timeline.index), rolling, color=GREY, linewidth=0.8)
        title += f". Grey: over {timeline.window} observations"
    edges = _at(timeline, [*(regime.start_date for regime in regimes), regimes[-1].end_date])
    for regime, start, end in zip(regimes, edges, edges[1:], strict=False):
        colour, span = ORANGE if regime.estimate < 0 else BLUE, [start, end]
        panel.fill_between(span, regime.estimate, color=colour, alpha=0.3, linewidth=0)
        panel.plot(span, [regime.estimate] * 2, color=colour, linewidth=2, solid_capstyle="butt")
        middle = start + (end - start) / 2
        panel.vlines(middle, regime.estimate_low, regime.estimate_high, color=colour, linewidth=1)
        if (end - start) / (edges[-1] - edges[0]) > 0.045:
            above = regime.estimate < 0  # across the axis from the block, clear of its interval
            height = max(0, regime.estimate_high) if above else min(0, regime.estimate_low)
            _label(panel, estimate(timeline.model, regime.estimate), (middle, height), above=above)
    panel.axhline(0, color=GREY, linewidth=0.8)
    panel.margins(y=0.25)
    if timeline.told.sizes == "correlation":
        panel.set_ylim(-1.05, 1.05)
    _heading(panel, title)


def _probability(panel: Axes, timeline: Timeline) -> None:
    """The probability on each date, and each change's interval under its overall probability."""
    dates, peak = _at(timeline, timeline.index), timeline.peak
    panel.fill_between(
        dates, timeline.probability, step="mid", color=SLATE, linewidth=0.8, zorder=3
    )
    labelled = -1.0
    for regime in timeline.regimes[1:]:
        start = [regime.start_earliest, regime.start_date, regime.start_latest]
        first, at, last = _at(timeline, start)
        half = (dates[-1] - dates[0]) / (2 * len(dates) - 2)  # of one observation's bar
        colour = GREY if describes(regime.start_certainty) else BLUE
        panel.fill_between([first - half, last + half], peak, color=colour, alpha=0.18, linewidth=0)
        place = (at - dates[0]) / (dates[-1] - dates[0])
        if place - labelled > (0.12 if describes(regime.start_certainty) else 0.08):
            _label(panel, sureness(regime.start_certainty), (at, peak), above=True)
            labelled = place
    panel.set(ylim=(0, 1.4 * peak), yticks=[0, peak])
    panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _heading(panel, "Change probability, with each change's 90% interval")


def _scatter(panel: Axes, timeline: Timeline) -> None:
    size, alpha = (5, 0.3) if len(timeline.y) > 600 else (12, 0.55)
    for name, colour, across, up, *line in scatter.clouds(timeline):
        panel.scatter(across, up, size, colour, alpha=alpha, linewidth=0, rasterized=True)
        panel.plot(*line, color=colour, linewidth=2, label=name)
    if scatter.has_legend(timeline):
        panel.legend(
            frameon=False, fontsize=8.5, loc="upper left", bbox_to_anchor=(0, -0.08), ncols=4
        )
    _finish(panel)
    _heading(panel, scatter.heading(timeline))


def _label(panel: Axes, text: str, point: tuple[Any, float], *, above: bool) -> None:
    offset = (0, 7 if above else -8)
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
    style: dict[str, Any] = {"size": 8.5, "color": INK, "ha": "center", "va": "center"}
    panel.annotate(text, point, offset, textcoords="offset points", bbox=backing, **style)


def _boundaries(panel: Axes, timeline: Timeline) -> None:
    starts = _at(timeline, [regime.start_date for regime in timeline.regimes])[1:]
    style: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 3)), "zorder": 0}
    panel.vlines(starts, 0, 1, transform=panel.get_xaxis_transform(), **style)


def _finish(panel: Axes) -> None:
    panel.spines[["top", "right", "left"]].set_visible(False)
    panel.spines["bottom"].set_color(GREY)
    panel.tick_params(length=0, labelsize=9, labelcolor=INK)
    panel.grid(axis="y", color="#e8ebef")
    panel.set_axisbelow(True)


def _time_axis(panel: Axes, timeline: Timeline, shown: slice) -> None:
    dates = _at(timeline, timeline.index[shown])
    if len(dates) > 1:
        panel.set_xlim(dates.min(), dates.max())
    if isinstance(timeline.index, pd.DatetimeIndex):
        locator = AutoDateLocator(minticks=4, maxticks=10)  # type: ignore[no-untyped-call]
        panel.xaxis.set_major_locator(locator)
        panel.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
