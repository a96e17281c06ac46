"""An incident in traffic in plain words, at each turn of its life."""

import math
from dataclasses import replace

from regimewatch.models.regimes import model_named
from regimewatch.models.traffic.scale import SHARE
from regimewatch.tasks.incidents.state import Tracked
from regimewatch.tasks.present import wording
from regimewatch.tasks.present.wording import day


def name(c: Tracked) -> str:
    """What a later message calls it, such as "the outage of 15 Oct 2024"."""
    date = day(c.start_date if c.start_date is not None else c.date, c.period)
    if c.kind == "slide":
        return f"the slide that began around {date}"
    step = "change" if c.aspect == "pattern" else "rise" if c.sign > 0 else "fall"
    return f"the {'outage' if c.kind == 'outage' else step} of {date}"


def as_one_slide(c: Tracked, earlier: Tracked) -> Tracked:
    """A slide that carries on an earlier fall, counted from where that began."""
    kept = ("date", "earliest", "latest", "start_date", "level_before")
    whole = {name: getattr(earlier, name) for name in (*kept, "lost", "lost_low", "lost_high")}
    return replace(c, **whole, end_date=None, last_year=None)


def headline(subject: str, c: Tracked) -> str:
    """How an outage or a slide began, such as "blog has slid 31%"."""
    if c.kind == "slide":
        return f"{subject} has slid {wording.percent(c.level_before, c.level_after)}"
    if c.level_after == 0:
        return f"{subject} dropped to zero"
    return f"{subject} dropped to {wording.chance(1 + c.size)} of its usual level"


def sentence(subject: str, c: Tracked, unit: str = "") -> str:
    """The same with its levels and dates, and a slide's rate."""
    if c.kind == "outage":
        return _outage(subject, c, unit)
    before, after = (_figure(c, level) for level in (c.level_before, c.level_after))
    first, last = (day(label, c.period) for label in (c.earliest, c.latest))
    since = day(c.date, c.period) + ("" if first == last else f" (between {first} and {last})")
    span = (c.covered_through if c.covered_through is not None else c.date) - c.date
    weeks = getattr(span, "days", span) / 7
    rate = ""
    if weeks >= 2 and c.period is not None:
        each, count = ("week", weeks) if weeks < 26 else ("month", weeks / 4.35)
        rate = f" That is about {1 - (1 + c.size) ** (1 / count):.1%} a {each}."
    return f"{headline(subject, c)}, from {before} to {after}{unit}, since about {since}.{rate}"


def remarks(c: Tracked, earlier: Tracked | None = None) -> list[str]:
    """What else the owner should know on first hearing of it."""
    lines = []
    if (
        c.kind != "outage"
        and c.level_before > 0
        and c.level_after > 0
        and (interval := c.size_interval)
    ):
        lines.append(f"The 90% interval of its size is {interval[0]:+,.0%} to {interval[1]:+,.0%}.")
    if earlier and c.kind == "slide":
        lines.append(f"That includes {name(earlier)}, to {_figure(c, earlier.level_after)}.")
    elif earlier:
        lines.append(f"It deepens {name(earlier)}, from {_figure(c, earlier.level_before)}.")
    if c.last_year is not None and c.kind != "outage":
        moved = c.last_year - 1
        verb, is_alike = "rose" if moved > 0 else "fell", c.sign * moved > SHARE
        if is_alike and (c.kind == "slide" or abs(moved) > (c.size_error or 0)):
            lines.append(f"It {verb} in the same weeks last year too, by {abs(moved):.0%}.")
        elif c.kind == "slide":
            lines.append(f"In the same weeks last year it {verb} {abs(moved):.0%}.")
    if c.holiday:
        lines.append(f"It coincides with a holiday: {c.holiday}.")
    if c.end_date is not None:
        lines.append(f"It is over: the level was back {_back(c)}.")
    return lines


def return_headline(subject: str, c: Tracked, earlier: Tracked | None = None) -> str:
    """Such as "blog has partly recovered"."""
    if c.sign > 0:
        return f"{subject} is back down"
    return f"{subject} has {'partly ' if c.end_date is None or earlier else ''}recovered"


def return_sentence(
    subject: str, c: Tracked, earlier: Tracked | None = None, unit: str = ""
) -> str:
    """The same, with the incident that it ends, and where the level now stands."""
    level = _figure(c, c.return_level or 0)
    text = (
        f"{return_headline(subject, c)} from {name(c)}. The level came back {_back(c)}, and "
        f"averages {level}{unit}, against {_figure(c, c.level_before)} before."
    )
    if earlier and c.kind != "slide":
        usual = _figure(c, earlier.level_before)
        text += f" It is still below the {usual} from before {name(earlier)}."
    return text


def _outage(subject: str, c: Tracked, unit: str) -> str:
    """In the figures of its own days, which the owner can look up and the cost is counted in."""
    factor = c.cycle_factor or 1
    decimals = max(2 - math.floor(math.log10(factor * c.level_before or 1)), 0)  # as the usual has
    usual, seen = (_figure(c, round(factor * x, decimals)) for x in (c.level_before, c.level_after))
    days = ""
    if c.period == "day" and abs(factor - 1) > 0.01:
        is_one = c.date in (c.covered_through, c.end_date)
        unit, days = ("", f" for a {c.date:%A}") if is_one else (unit, " for those days")
    start = f"{headline(subject, c)} {wording.when(c.date, c.date, c.date, c.period)}"
    return f"{start}{f': {seen}' if c.level_after else ''}, where {usual}{unit} is usual{days}."


def _back(c: Tracked) -> str:
    date = c.return_date
    when = wording.when(date, date, date, c.period)
    return when if c.kind == "outage" else f"around {day(date, c.period)}"


def _figure(c: Tracked, level: float) -> str:
    decimals = model_named(c.model).decimals
    return wording.levels(c.model, level, level)[0] if decimals is None else f"{level:.{decimals}f}"
