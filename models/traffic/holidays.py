"""Public holidays, and what a series does around them each year, wherever they fall."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Ints

Days = NDArray[np.datetime64]

BEFORE, AFTER = 7, 14  # days around a holiday's first on which it may show
PLAIN = 2.0  # standard deviations, beyond which other years show an effect


class Holidays(NamedTuple):
    """In date order."""

    days: Days
    names: NDArray[np.str_]

    def among(self, days: Days) -> NDArray[np.bool_]:
        """Which of `days` are holidays."""
        return np.isin(days, self.days)

    def main_within(self, first: np.datetime64, last: np.datetime64) -> str | None:
        """The name of the longest holiday from one day to another, both included."""
        names = Counter(self.names[(self.days >= first) & (self.days <= last)].tolist())
        return max(names, key=names.__getitem__, default=None)


def holidays_over(days: Days, countries: Sequence[str]) -> Holidays:
    """The holidays of the years that sorted `days` touch, or come near."""
    first, last = (days[[0, -1]] + [-AFTER, AFTER]).astype("M8[Y]").astype(int) + 1970
    return holidays_of(tuple(countries), int(first), int(last))


@lru_cache(maxsize=64)
def holidays_of(countries: tuple[str, ...], first_year: int, last_year: int) -> Holidays:
    """A country is a code such as "US", or "DE-BY" for one of its parts."""
    import holidays

    found = set()
    for code in countries:
        country, _, part = code.upper().partition("-")
        try:
            table = holidays.country_holidays(
                country, part or None, range(first_year, last_year + 1), language="en_US"
            )
        except NotImplementedError:
            raise FitError(
                f"No public holidays are known for {code!r}. "
                'A country is a code such as "US", "GB" or "DE-BY".'
            ) from None
        found |= {(day, name) for day in table for name in table.get_list(day)}
    days, names = zip(*sorted(found), strict=True) if found else ((), ())
    return Holidays(np.array(days, "M8[D]"), np.array(names, str))


def holiday_effect(days: Days, passing: Floats, noise: float, known: Holidays) -> Floats:
    """As much of each day's `passing` move as the same day of its holiday shows in other years."""
    effect = np.zeros(len(days))
    key = _day_of_holiday(days, known)
    near = np.flatnonzero(key >= 0)
    near = near[key[near].argsort(kind="stable")]
    # Only a day that stands out itself has anything to take out.
    for at in near[np.abs(passing[near]) > PLAIN * noise]:
        others = passing[(key == key[at]) & (days != days[at])]
        if len(others) and abs(usual := float(np.median(others))) > PLAIN * noise:
            effect[at] = np.clip(passing[at], min(usual, 0), max(usual, 0))
    return effect


def _day_of_holiday(days: Days, known: Holidays) -> Ints:
    """A number for each day's nearest yearly holiday and its distance from it; -1 for none."""
    names, which = np.unique(known.names, return_inverse=True)
    dates, years = known.days.astype(int), known.days.astype("M8[Y]")
    starts = []
    for number in range(len(names)):
        own = dates[which == number]
        if len(np.unique(years[which == number])) == len(np.unique(years)):
            starts += [(day, number) for day in own[np.diff(own, prepend=-(10**9)) > AFTER]]
    if not starts:
        return np.full(len(days), -1)
    first, number = np.array(starts).T
    offsets = days.astype(int)[:, None] - first
    distance = np.maximum(offsets / AFTER, -offsets / BEFORE)
    nearest = distance.argmin(axis=1)
    offset = offsets[np.arange(len(days)), nearest]
    key = number[nearest] * (BEFORE + AFTER + 1) + offset + BEFORE
    return np.where(distance.min(axis=1) <= 1, key, -1)
