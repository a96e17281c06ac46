"""A fit in plain words: a sentence, a table of its regimes, and how to read them."""

import math
from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from regimewatch.models.fit import Fit
from regimewatch.tasks.alerts.wording import COUNT_MODELS, chance, day, describe, number, percent
from regimewatch.tasks.periods import period_of
from regimewatch.tasks.timeline import Regime, Timeline

ESTIMATES = {"correlation": "Correlation", "regression": "Slope", "ar1": "Persistence"}

_CORRELATION_BASES = {
    "changes": "This is the correlation of changes: whether the two move together from one "
    "observation to the next. It says nothing of where they drift over months, or of what causes "
    "what.",
    "levels": "This is the correlation of levels: whether the two were high at the same times "
    "within a regime. Unrelated series that both drift often score high, so it describes an era "
    "and is no evidence of a link. The correlation of changes tests for one.",
}


class Table(NamedTuple):
    """Text in rows, under headings."""

    columns: list[str]
    rows: list[list[str]]


def summarize(fit: Fit) -> str:
    """How many regimes there are, and the latest change."""
    subject, index = Timeline.of(fit).subject, fit.job.index
    dates = f"from {day(index[0])} to {day(index[-1])}"
    if not fit.boundaries and not fit.changes:
        none = chance(fit.count_probability[0])
        return f"No change stands out in {subject} {dates}. Probability that there is none: {none}."
    count = f"{counted(len(fit.boundaries) + 1, 'regime')} in {subject} {dates}."
    if not fit.boundaries:
        return count
    which = "The latest change" if len(fit.boundaries) > 1 else "The change"
    return f"{count} {which}: {describe(subject, fit, fit.boundaries[-1])}"


def standing(timeline: Timeline) -> str:
    """The current regime."""
    now, model = timeline.regimes[-1], timeline.model
    value, since = estimate(model, now.estimate), day(now.start_date)
    since = f"since {since}" if len(timeline.regimes) > 1 else f"in one regime since {since}"
    if model != "correlation":
        return f"{estimate_name(timeline)}: {value} {since}."
    if now.estimate_low > 0:
        ways = "have tended to move together"
    elif now.estimate_high < 0:
        ways = "have tended to move in opposite ways"
    else:
        ways = "have shown no clear relation"
    return f"The {timeline.basis} of {timeline.subject} {ways} {since} (r = {value})."


def remarks(fit: Fit) -> list[str]:
    """What a reader needs to know before trusting the table."""
    options = fit.job.options
    notes = [*fit.job.notes, *fit.notes, *caveats(fit.model, options.basis)]
    if fit.boundaries and (options.blocks or options.breaks or options.errors == "independent"):
        notes.append(
            "Your options shape these regimes. Each probability is what the data gives a change "
            "there without them."
        )
    return list(dict.fromkeys(notes))


def caveats(model: str, basis: str) -> list[str]:
    """What a model can and cannot tell."""
    return [_CORRELATION_BASES[basis]] if model == "correlation" else []


def regime_table(timeline: Timeline) -> Table:
    """One row for each regime, with the change that began it."""
    model = timeline.model
    columns = ["From", "To", f"{estimate_name(timeline)} (90%)"]
    rows = [
        [day(regime.start_date), day(regime.end_date), with_interval(model, regime)]
        for regime in timeline.regimes
    ]
    if len(rows) > 1:
        columns += ["Change", "Began (90%)", "Probability"]
        rows[0] += ["", "", ""]
    for row, regime in zip(rows[1:], timeline.regimes[1:], strict=True):
        row += [
            step(model, regime.level_before, regime.level_after),
            _span(regime.start_earliest, regime.start_latest),
            chance(regime.start_certainty),
        ]
    return Table(columns, rows)


def estimate_name(timeline: Timeline) -> str:
    """What the regimes' `estimate` measures."""
    if timeline.model in COUNT_MODELS and isinstance(timeline.index, pd.DatetimeIndex):
        return f"Mean per {period_of(timeline.index)}"
    if timeline.model == "correlation":
        return f"Correlation of {timeline.basis}"
    return ESTIMATES.get(timeline.model, "Mean")


def estimate(model: str, value: float | None) -> str:
    """An estimate, to the digits that its model deserves."""
    if value is None or math.isnan(value):
        return "undefined"
    return f"{value:.2f}" if model in ("correlation", "ar1") else number(value)


def step(model: str, before: float, after: float) -> str:
    """A change in two or three words."""
    if model == "correlation":
        if before * after < 0:
            return "turned positive" if after > 0 else "turned negative"
        return "strengthened" if abs(after) > abs(before) else "weakened"
    if model in COUNT_MODELS and before > 0:
        return f"{'rose' if after > before else 'fell'} {percent(before, after)}"
    return f"{estimate(model, before)} to {estimate(model, after)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 regime" or "1,200 watches"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def with_interval(model: str, regime: Regime) -> str:
    """A regime's estimate with its 90% interval."""
    low, high = estimate(model, regime.estimate_low), estimate(model, regime.estimate_high)
    return f"{estimate(model, regime.estimate)} ({low} to {high})"


def _span(first: Any, last: Any) -> str:
    """Two dates, without the month or year that they share."""
    if first == last:
        return day(first)
    if not isinstance(first, date):
        return f"rows {first} to {last}"
    if first.year != last.year:
        return f"{day(first)} to {day(last)}"
    return f"{first.day}{'' if first.month == last.month else f' {first:%b}'} to {day(last)}"
