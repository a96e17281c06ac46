"""Changes, numbers and dates in plain words. Importing this loads no numerical library."""

import math
from datetime import date as Date
from typing import Any

from regimewatch.models.regimes import model_named


def number(x: float) -> str:
    """Three significant digits, or every digit before the point."""
    if x == 0 or not math.isfinite(x) or abs(x) < 1e-4:
        return f"{x:.3g}"
    decimals = max(0, 2 - math.floor(math.log10(abs(x))))
    text = f"{x:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def count(amount: int, noun: str) -> str:
    """Such as "1 regime" or "1,200 watches"."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{amount:,} {noun}{'' if amount == 1 else plural}"


def day(label: Any) -> str:
    """A date such as "5 Nov 2019", or "row 35" in undated data."""
    return f"{label.day} {label:%b %Y}" if isinstance(label, Date) else f"row {label}"


def chance(probability: float) -> str:
    """A percentage that never claims certainty."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def percent(left: float, right: float) -> str:
    """How far a count moved, such as "31%" or "12-fold"."""
    ratio = right / left
    return f"{ratio:,.0f}-fold" if ratio >= 10 else f"{abs(ratio - 1):.0%}"


def headline(subject: str, model: str, left: float, right: float) -> str:
    """What moved and which way, such as "blog fell 31%"."""
    verb, sizes = "rose" if right > left else "fell", model_named(model).sizes
    if sizes == "correlation":
        return f"The correlation of {subject} {verb}"
    if sizes == "difference":  # a regime is more than its estimate, which need not have moved
        return f"{subject} changed"
    return f"{subject} {verb} {percent(left, right)}" if left > 0 else f"{subject} {verb}"


def when(date: Any, earliest: Any, latest: Any) -> str:
    """A date with its interval, where that is wider than the date."""
    point = f"{'on' if isinstance(date, Date) else 'at'} {day(date)}"
    return point if earliest == latest else f"{point} (between {day(earliest)} and {day(latest)})"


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
) -> str:
    """What moved, from what to what, since when, and how sure that is."""
    what, since = headline(subject, model, left, right), when(date, earliest, latest)
    told = model_named(model)
    if told.sizes == "correlation":
        text = f"{what} from {left:.2f} to {right:.2f} {since}"
    elif told.sizes == "relative":
        text = f"{what}, from {number(left)} to {number(right)}, {since}"
    else:
        text = f"{what} {since}: its {told.quantity} went from {number(left)} to {number(right)}"
    return f"{text}. Probability: {chance(probability)}."
