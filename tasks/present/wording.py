"""Changes, numbers and dates in plain words. Importing this loads no numerical library."""

import math
from datetime import date as Date
from typing import Any

from regimewatch.models.aspects import Move
from regimewatch.models.options import Period
from regimewatch.models.regimes import model_named

DESCRIBES = "only describes"  # said of a boundary that is no evidence of a change
_LONG_PERIODS = ("month", "quarter", "year")


def number(x: float, digits: int = 3) -> str:
    """So many significant digits, or every digit before the point."""
    if x == 0 or not math.isfinite(x) or abs(x) < 1e-4:
        return f"{x:z.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(x))))
    text = f"{x:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def count(amount: int, noun: str) -> str:
    """Such as "1 regime" or "1,200 watches"."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{amount:,} {noun}{'' if amount == 1 else plural}"


def apart(before: float, after: float) -> tuple[str, str]:
    """Two figures, with as many digits as it takes to tell them apart."""
    digits = next((n for n in range(3, 9) if number(before, n) != number(after, n)), 3)
    return number(before, digits), number(after, digits)


def levels(model: str, before: float, after: float) -> tuple[str, str]:
    """The same for a model's levels."""
    return (percentages if model_named(model).is_ratio else apart)(before, after)


def percentages(before: float, after: float) -> tuple[str, str]:
    """The same for two ratios, unless they are amounts for each, such as a session's revenue."""
    if max(before, after) > 1:
        return apart(before, after)
    first, second = apart(100 * before, 100 * after)
    return f"{first}%", f"{second}%"


def day(label: Any, period: Period | None = None) -> str:
    """A date such as "5 Nov 2019", a period such as "Q3 1984", or "row 35" in undated data."""
    if not isinstance(label, Date):
        return f"row {label}"
    if period == "quarter":
        return f"Q{(label.month + 2) // 3} {label.year}"
    if period in _LONG_PERIODS:
        return f"{label:%b %Y}" if period == "month" else str(label.year)
    return f"{label.day} {label:%b %Y}"


def chance(probability: float) -> str:
    """A percentage that never claims certainty."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def percent(left: float, right: float) -> str:
    """How far a count moved, such as "31%" or "12-fold"."""
    ratio = right / left
    return f"{ratio:,.0f}-fold" if ratio >= 10 else f"{abs(ratio - 1):.0%}"


def headline(subject: str, model: str, left: float, right: float, move: Move | None = None) -> str:
    """What moved and which way, such as "blog fell 31%"."""
    told = model_named(model)
    aspect, before, after, regressor = move or Move(told.aspect, left, right)
    verb = "rose" if after > before else "fell"
    if aspect == "pattern":
        return f"The weekly pattern of {subject} changed"
    if aspect == "trend":
        return f"The trend of {subject} {turn(before, after)}"
    if aspect != "level" or told.several:
        subject += f" on {regressor}" if regressor else ""
        return f"The {quantity(model, aspect)} of {subject} {verb}"
    if told.sizes == "relative" and before > 0:
        return f"{subject} {verb} {percent(before, after)}"
    return f"{subject} {verb}"


def quantity(model: str, aspect: str) -> str:
    """What a sentence calls an aspect. Where it is the model's estimate, it has that name."""
    told = model_named(model)
    if aspect == told.aspect != "level":
        return told.estimate.lower()
    return aspect


def turn(before: float, after: float) -> str:
    """How a trend changed, such as "turned upward"."""
    if after == 0:
        return "levelled off"
    if before * after <= 0:
        return "turned upward" if after > 0 else "turned downward"
    return "steepened" if abs(after) > abs(before) else "slowed"


def when(date: Any, earliest: Any, latest: Any, period: Period | None = None) -> str:
    """A date with its interval, where that is wider than the date."""
    word = "in" if period in _LONG_PERIODS else "on" if isinstance(date, Date) else "at"
    point, first, last = (day(label, period) for label in (date, earliest, latest))
    return f"{word} {point}" + ("" if first == last else f" (between {first} and {last})")


def drifts(left: float, right: float, before: float, after: float) -> bool:
    """Whether the means of two regimes show under half of the step between them, or its reverse."""
    return (after - before) * (right - left) < (right - left) ** 2 / 2


def sentence(
    subject: str,
    model: str,
    left: float,
    right: float,
    date: Any,
    earliest: Any,
    latest: Any,
    probability: float,
    move: Move | None = None,
    period: Period | None = None,
    unit: str = "",
) -> str:
    """What moved, from what to what, since when, and how sure that is."""
    told = model_named(model)
    move = move or Move(told.aspect, left, right)
    what, since = headline(subject, model, left, right, move), when(date, earliest, latest, period)
    before, after = apart(move.before, move.after)
    if move.aspect in ("correlation", "persistence"):
        text = f"{what} from {move.before:z.2f} to {move.after:z.2f} {since}"
    elif move.aspect == "pattern":
        text = f"{what} {since}, and its mean went from {number(left)} to {number(right)}"
    elif move.aspect == "trend":
        text = f"{what} {since}, from {before} to {after} a {period or 'row'}"
    elif move.aspect == told.aspect == "noise":
        text = f"{what} {since}: the noise in its changes went from {before} to {after}"
    elif move.aspect == "noise":
        text = f"{what} {since}, from a standard deviation of {before} to {after}"
    elif told.sizes == "relative":
        before, after = levels(model, move.before, move.after)
        text = f"{what}, from {before} to {after}{unit}, {since}"
    else:
        text = f"{what} from {before} to {after} {since}"
    return f"{text}. Probability: {chance(probability)}."
