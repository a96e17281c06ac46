"""A fit in plain words: a sentence, a table of its regimes, and how to read them."""

import math
from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from regimewatch.models.aspects import LEAST_CERTAINTY, Move
from regimewatch.models.fit import Change, Fit, Regime
from regimewatch.models.options import Period
from regimewatch.models.periods import DAYS
from regimewatch.models.regimes import model_named
from regimewatch.tasks.present.timeline import Timeline
from regimewatch.tasks.present.wording import (
    DESCRIBES,
    apart,
    chance,
    count,
    day,
    drifts,
    levels,
    percent,
    sentence,
)

_FEW = 7  # under this many observations, finding no change says nothing
_FAINT = 0.1  # a correlation this near zero has no sign worth naming
_DRIFTS = (
    "The level drifts within regimes. A change is sized by the levels just before and just after "
    "it, so the means of two regimes may differ by less, or the other way."
)
_DESCRIBES = (
    "A boundary with a probability under 50% only describes the data, and is no evidence of a "
    "change. It comes from the options (blocks, breaks or independent errors), or it is a bend "
    "that a random walk would make as well."
)


class TextTable(NamedTuple):
    """Text in rows, under headings."""

    columns: list[str]
    rows: list[list[str]]


def summarize(fit: Fit) -> str:
    """How many regimes there are, the latest change, and the latest outage or slide."""
    return f"{_regimes(fit)}{_unlike_steps(fit)}"


def _unlike_steps(fit: Fit) -> str:
    """Regimes do not show these, or show a slide as steps."""
    if fit.course is None or not len(found := fit.incidents.query("kind != 'change'")):
        return ""
    last, period = found.iloc[-1], fit.job.period
    start = day(last["start_date"], period)
    if last["kind"] == "slide":
        text = f" It slid {-last['size']:.0%} from about {start}"
    else:
        text = f" It had an outage from {start}"
    if found["end_date"].notna().iloc[-1]:
        text += f", which lasted until {day(last['end_date'], period)}"
    elif found["eased_date"].notna().iloc[-1]:
        text += ", and has partly recovered"
    others = f" Earlier outages and slides: {len(found) - 1}." if len(found) > 1 else ""
    return f"{text}.{others}"


def _regimes(fit: Fit) -> str:
    subject, index = Timeline.of(fit).subject, fit.job.index
    dates = f"from {day(index[0], fit.job.period)} to {day(index[-1], fit.job.period)}"
    if not fit.boundaries and not fit.changes:
        if len(index) < _FEW:
            return f"{subject} has {count(len(index), 'observation')}, too few to show a change."
        found = (
            f"No {'sudden ' if model_named(fit.model).drifts else ''}change stands out in {subject}"
        )
        return f"{found} {dates}. Probability of none: {chance(fit.count_probability[0])}."
    text = f"{count(len(fit.boundaries) + 1, 'regime')} {dates}"
    is_free = not fit.job.options.blocks and fit.job.options.breaks is None
    if is_free and model_named(fit.model).is_ratio and {*fit.changes} - {*fit.boundaries}:
        return f"{text}. The latest change: {_describe(subject, fit, fit.changes[-1])}"
    if not fit.boundaries:
        return f"{text}, as asked. Left free, {subject} has {count(len(fit.changes), 'change')}."
    real = [change for change in fit.boundaries if not describes(change.probability)]
    idle = len(fit.boundaries) - len(real)
    only = f"{'only describe' if idle > 1 else DESCRIBES} the data"
    if not real:
        best = chance(max(change.probability for change in fit.boundaries))
        which, where = ("boundaries", "at the likeliest") if idle > 1 else ("boundary", "there")
        return (
            f"{text}. Their {which} {only}. Probability of a change in {subject} {where}: {best}."
        )
    if idle:
        text += f". Of their boundaries, {idle} {only}"
    latest = "The latest change: " if len(fit.boundaries) > 1 else ""
    return f"{text}. {latest}{_describe(subject, fit, real[-1])}"


def describes(certainty: float | None) -> bool:
    """Whether a boundary of this probability is no evidence of a change."""
    return certainty is not None and certainty < LEAST_CERTAINTY


def sureness(certainty: float) -> str:
    """A boundary's probability, or that it is no evidence."""
    return DESCRIBES if describes(certainty) else chance(certainty)


def standing(timeline: Timeline) -> str:
    """The current regime."""
    now, model = timeline.regimes[-1], timeline.model
    value, since = estimate(model, now.estimate), _label(now.start_date, timeline.period)
    since = f"since {since}" if len(timeline.regimes) > 1 else f"from the start ({since})"
    if describes(now.start_certainty):
        since += f", a boundary that {DESCRIBES}"
    if timeline.told.sizes != "correlation":
        values = (
            f"{estimate_name(timeline, name)}: {estimate(model, regimes[-1].estimate)}"
            for name, regimes in timeline.estimates.items()
        )
        return f"{'. '.join(values)} {since}."
    if now.estimate_low > 0:
        ways = "have tended to go the same way"
    elif now.estimate_high < 0:
        ways = "have tended to go opposite ways"
    else:
        ways = "have shown no clear relation"
    return f"The {timeline.basis} of {timeline.subject} {ways} {since} (r = {value})."


def remarks(fit: Fit) -> list[str]:
    """The choices that were made for the caller, and the caveats."""
    return list(dict.fromkeys([*fit.job.notes, *fit.notes, *caveats(Timeline.of(fit))]))


def caveats(timeline: Timeline) -> list[str]:
    """What the regimes can and cannot tell."""
    notes = [timeline.told.caveat] if timeline.told.caveat else []
    if any(describes(regime.start_certainty) for regime in timeline.regimes):
        notes.append(_DESCRIBES)
    if timeline.told.drifts and any(
        new.aspect in (None, "level")
        and drifts(new.level_before, new.level_after, old.estimate, new.estimate)
        for old, new in pairwise(timeline.regimes)
        if not describes(new.start_certainty)
    ):
        notes.append(_DRIFTS)
    return notes


def regime_table(timeline: Timeline) -> TextTable:
    """One row for each regime, with the change that began it."""
    model, period = timeline.model, timeline.period
    estimates = timeline.estimates
    columns = ["From", "To", *(f"{estimate_name(timeline, name)} (90%)" for name in estimates)]
    rows = [
        [_label(r.start_date, period), _label(r.end_date, period)]
        + [with_interval(model, regimes[k]) for regimes in estimates.values()]
        for k, r in enumerate(timeline.regimes)
    ]
    if len(rows) > 1:
        columns += ["At its start", "Start date (90%)" if period else "Start (90%)", "Probability"]
        rows[0] += ["", "", ""]
    for row, regime in zip(rows[1:], timeline.regimes[1:], strict=True):
        row += [
            start_of(model, regime._asdict()),
            _span(regime.start_earliest, regime.start_latest, period),
            chance(regime.start_certainty),
        ]
    return TextTable(columns, rows)


def estimate_name(timeline: Timeline, regressor: str = "") -> str:
    """What the regimes' `estimate` measures."""
    model, spacing = timeline.told, timeline.spacing
    if regressor:
        return f"{model.estimate} on {regressor}"
    if (
        model.combine == "sum"
        and not model.is_ratio
        and spacing
        and spacing.days == DAYS[spacing.period]
    ):
        return f"{model.estimate} per {spacing.period}"
    plain = not timeline.basis or (model.several and timeline.basis == "levels")
    return model.estimate if plain else f"{model.estimate} of {timeline.basis}"


def estimate(model: str, value: float) -> str:
    """An estimate, to the digits that its model deserves."""
    if math.isnan(value):
        return "undefined"
    decimals = model_named(model).decimals
    return levels(model, value, value)[0] if decimals is None else f"{value:z.{decimals}f}"


def with_interval(model: str, regime: Regime) -> str:
    """A regime's estimate with its 90% interval."""
    low, high = estimate(model, regime.estimate_low), estimate(model, regime.estimate_high)
    return f"{estimate(model, regime.estimate)} ({low} to {high})"


def start_of(model: str, regime: Mapping[str, Any]) -> str:
    """What began a regime, in a few words. `regime` has the columns of that view."""
    if describes(regime["start_certainty"]):
        return DESCRIBES
    move = Move.stored(regime)
    if not move or (move.aspect == model_named(model).aspect and not move.regressor):
        return step(model, regime["level_before"], regime["level_after"])
    if move.aspect == "pattern":
        return "new weekly pattern"
    return f"{move.regressor or move.aspect} {' to '.join(apart(move.before, move.after))}"


def step(model: str, before: float, after: float) -> str:
    """A change in two or three words."""
    sizes = model_named(model).sizes
    if sizes == "correlation":
        if abs(after) < _FAINT <= abs(before):
            return "faded"
        if abs(after) >= _FAINT and (before * after < 0 or abs(before) < _FAINT):
            return "turned positive" if after > 0 else "turned negative"
        return "strengthened" if abs(after) > abs(before) else "weakened"
    if sizes == "relative" and before > 0:
        return f"{'rose' if after > before else 'fell'} {percent(before, after)}"
    if model_named(model).decimals is None:
        return " to ".join(apart(before, after))
    return f"{estimate(model, before)} to {estimate(model, after)}"


def _describe(subject: str, fit: Fit, change: Change) -> str:
    date, earliest, latest = fit.job.index[[change.at, change.earliest, change.latest]]
    subject = fit.job.labels[0] if change.moved.regressor else subject
    sides, dates = (change.left, change.right), (date, earliest, latest)
    return sentence(
        subject, fit.model, *sides, *dates, change.probability, change.moved, fit.job.period
    )


def _label(at: Any, period: Period | None) -> str:
    return (
        f"{day(at)} {at:%H:%M}" if period is None and isinstance(at, datetime) else day(at, period)
    )


def _span(first: Any, last: Any, period: Period | None) -> str:
    """Two dates, without the month or year that they share."""
    start, end = _label(first, period).split(), _label(last, period).split()
    while start and period and start[-1] == end[len(start) - 1]:
        start.pop()
    return " ".join([*start, "to", *end] if start and first != last else end)
