"""What a change cost, in plain words."""

import math
from typing import TYPE_CHECKING

from regimewatch.tasks.present.segments import label
from regimewatch.tasks.present.wording import day, number

if TYPE_CHECKING:
    import pandas as pd


def rounded_loss(lost: float, low: float, high: float) -> tuple[float, float, float]:
    """To the digits that the interval supports. Its ends are rounded outwards."""
    step = 10.0 ** math.floor(math.log10(max((high - low) / 5, abs(lost) / 100, 1e-9)))
    return round(lost / step) * step, math.floor(low / step) * step, math.ceil(high / step) * step


def loss_words(lost: float, low: float, high: float, unit: str = "", so_far: bool = False) -> str:
    """Such as "About 39,000 sessions lost so far (33,000 to 45,000)"."""
    lost, low, high = rounded_loss(lost, low, high)
    verb, other = ("lost", "gained") if lost >= 0 else ("gained", "lost")
    if lost < 0:
        lost, low, high = -lost, -high, -low
    reach = f"{number(abs(low))} to {number(high)}"
    if low < 0:
        reach = f"from {number(-low)} {other} to {number(high)} {verb}"
    amount = f"About {number(lost)}" if lost else "Perhaps no" if unit else "Perhaps nothing"
    words = [amount, unit, verb, "so far" if so_far else "", f"({reach})"]
    return " ".join(filter(None, words))


def impact_words(observed: "pd.Series", lost: float, low: float, high: float) -> str:
    """The loss over a stretch, and its share of what was expected."""
    expected = observed.sum() + lost
    unit = label(observed.name) if isinstance(observed.name, str) else ""
    stretch = f"from {day(observed.index[0])} to {day(observed.index[-1])}"
    share = f", {abs(lost) / expected:.0%} of what was expected" if expected > 0 else ""
    return f"{loss_words(lost, low, high, unit)} {stretch}{share}."
