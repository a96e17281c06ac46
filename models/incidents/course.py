"""A series less its cycles: its level over any span, and how far that lies from the expected."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from regimewatch.models.cost.loss import Cost, cost_of
from regimewatch.models.job import Floats, Job
from regimewatch.models.numerics.spans import Spans
from regimewatch.models.traffic.holidays import holidays_over
from regimewatch.models.traffic.known import CLOSED, days_of, on_holidays
from regimewatch.models.traffic.noise import LEAST_NOISE
from regimewatch.models.traffic.scale import KNEE, SHARE, SMALL_STEP, unit_of

# Weeks from which a level is taken: the latest one, the usual one, and that of the last months.
RECENT_WEEKS, USUAL_WEEKS, LONG_WEEKS = 3, 4, 12
YEAR_WEEKS = 52
FEWEST = 25  # counts in a week. A sparser series has longer weeks
ENOUGH = 400  # counts from which to take a level, however many weeks that is
TELLING_ERRORS = 3.0  # standard errors of counting alone
UNKNOWN_SPREAD = 0.2  # that of a series with no past
YEAR = 7 * YEAR_WEEKS  # days: the same weekday
INTERVAL = 1.645  # standard deviations to each side, for 90%
SURE = 0.75  # the probability from which an incident is told
TAILS = 1.3  # times the spread, for real traffic's intervals to hold


class Departure(NamedTuple):
    """How far a span's level lies beyond what was expected of it, in logs and in one direction."""

    distance: float
    spread: float  # the standard deviation of such distances in this series' past

    def chance(self, share: float = SHARE, sure: float = 1.0) -> float:
        """The probability that the level lies more than `share` beyond.

        With a probability of `sure` the move is a step. If it is only drift, half of it lasts.
        """
        needed = -math.log1p(-share)
        step, drift = (
            math.erfc((needed - lasting) / self.spread / math.sqrt(2)) / 2
            for lasting in (self.distance, self.distance / 2)
        )
        return sure * step + (1 - sure) * drift


class Course:
    """Spans run from one offset up to, but not including, another. A sign of -1 is a fall."""

    def __init__(self, job: Job, shape: Floats) -> None:
        """`shape` is what each observation would be at a level of 1."""
        self.job, self.size, self.unit = job, len(job.y), unit_of(job.y)
        self.counts, self.exposure = job.y / self.unit, shape / self.unit
        self.is_open: NDArray[np.bool_] = shape > CLOSED * shape.mean()
        self.rate = job.y / np.maximum(shape, CLOSED * shape.mean() + 1e-12)
        days = job.spacing.days if job.spacing else 1
        week = round(1 / days) if days < 1 / 7 else 7 if days < 5 else 2 if days < 20 else 1
        sparse = min(FEWEST / (self.counts.mean() + 1e-9), self.size / LONG_WEEKS)
        self.week = max(week, int(sparse))  # in observations; for hourly rows, a day
        self.few = max(self.week // 3, 1)  # the fewest observations that are more than one odd one
        self.usual = max(USUAL_WEEKS * self.week, int(ENOUGH / (self.counts.mean() + 1e-9)))
        self.least = 0.5 / (self.exposure.mean() * self.week + 1e-12)  # a level too low to see
        self._levels: dict[tuple[int, int], float] = {}

    @cached_property
    def ordinary(self) -> NDArray[np.bool_]:
        """The observations that speak for the level: not those of closed days or holidays."""
        return self.is_open & ~on_holidays(self.job)

    @cached_property
    def days(self) -> NDArray[np.datetime64]:
        """Each observation's day, in a dated series."""
        return days_of(self.job)

    def level(self, start: int, end: int) -> float:
        """The mean rate, with spikes and dips drawn in towards the median. NaN if none is known."""
        span = max(start, 0), max(min(end, self.size), 0)
        if span not in self._levels:
            kept = self.ordinary[slice(*span)]
            if not kept.any():
                kept = self.is_open[slice(*span)]
            self._levels[span] = _tamed_mean(
                self.rate[slice(*span)][kept], self.exposure[slice(*span)][kept]
            )
        return self._levels[span]

    def before(self, at: int, floor: int = 0) -> float:
        """The usual level before an observation, from none earlier than `floor`."""
        return self.level(max(at - self.usual, floor), at)

    def after(self, at: int, end: int) -> float:
        """The usual level from an observation on, from none as late as `end`."""
        return self.level(at, min(at + self.usual, end))

    def sides(self, spans: Spans) -> Floats:
        """(2, changes): the usual level before each change and after it, within their regimes."""
        edges = zip(
            spans.starts.tolist(), spans.ends.tolist(), spans.ends[1:].tolist(), strict=False
        )
        levels = [(self.before(at, start), self.after(at, end)) for start, at, end in edges]
        return np.nan_to_num(levels).T

    def settled(self, at: int, sign: int, level: float) -> float:
        """The `level` that a move at `at` left, or the last months' if it was over twice as far.

        So a burst never becomes what a fall is measured from, nor a collapse what a rise is.
        """
        first = at - LONG_WEEKS * self.week
        if not self.distance(months := self.level(first, at), level, sign) > math.log(2):
            return level
        return sign * max(sign * months, sign * self.level(first, at - USUAL_WEEKS * self.week))

    def origin(self, at: int, sign: int) -> float:
        """The level that an incident at `at` is measured from, and has to come back to."""
        return self.settled(at, sign, self.before(at))

    def expected(self, at: int, sign: int, weeks: int = USUAL_WEEKS) -> float:
        """The level of the last two weeks or of so many, whichever a move is nearer to."""
        nearer = sign * max(sign * self.level(at - n * self.week, at) for n in (2, weeks))
        return self.settled(at, sign, nearer)

    def left(self, at: int, before: float, after: float) -> float:
        """The level that a step left. One that goes beyond the end of a burst counts from there."""
        sign = 1 if after > before else -1
        settled = self.settled(at, sign, before)
        return settled if self.distance(after, settled, sign) > 0 else before

    def distance(self, level: float, expected: float, sign: int) -> float:
        """How far `level` lies beyond `expected`, in logs."""
        return sign * math.log((level + self.least) / (expected + self.least))

    def departure(self, at: int, span: tuple[int, int], sign: int, expected: float) -> Departure:
        """The level over `span` against the one that was `expected` at `at`.

        What the same weeks did last year was to be expected too, if it was plain and then passed.
        """
        level = self.level(*span)
        distance = self.distance(level, expected, sign)
        if not distance > 0:
            return Departure(-math.inf, 1.0)
        spread = self.spread(at, span[1] - at, level)
        if self.job.x is not None:  # a ratio's span may have had far fewer trials than is usual
            trials = self.exposure[slice(*span)] @ self.is_open[slice(*span)]
            errors = 2 * abs(math.sqrt(level) - math.sqrt(expected)) * math.sqrt(trials)
            if errors < TELLING_ERRORS:
                return Departure(-math.inf, 1.0)
        return Departure(distance - self._season(at, span, sign), spread)

    def repeats_last_year(self, at: int, end: int) -> bool:
        """Whether a step at `at` is no more than what the same weeks did last year, and undid."""
        span = at, min(at + self.usual, end)
        moved = self.distance(self.level(*span), self.before(at), 1)
        seasonal = self._season(at, span, 1 if moved > 0 else -1)
        return seasonal > 0 and abs(moved) - seasonal < SMALL_STEP

    def same_weeks_last_year(self, at: int, span: tuple[int, int]) -> float | None:
        """The span's level a year earlier, as a multiple of that before it, if that is known."""
        if not (earlier := self._year_before(at, span)) or not self.before(earlier[0]) > 0:
            return None
        ratio = self.level(earlier[1], earlier[2] + 1) / self.before(earlier[0])
        return None if math.isnan(ratio) else ratio

    def _year_before(self, at: int, span: tuple[int, int]) -> tuple[int, int, int] | None:
        """The offsets of `at` and of the span's first and last observation, a year earlier."""
        if (spacing := self.job.spacing) is None or spacing.days >= YEAR:
            return None
        edges = self.days[[at, span[0], span[1] - 1]] - YEAR - int(spacing.days / 2)
        then, start, last = self.days.searchsorted(edges).tolist()
        gap = int((self.days[start] - edges[1]).astype(int)) > spacing.days + 7
        return None if gap or then < 2 * self.week or last >= at else (then, start, last)

    def _season(self, at: int, span: tuple[int, int], sign: int) -> float:
        """How far the same span moved a year earlier, in logs, if plainly and not for good."""
        if not (earlier := self._year_before(at, span)):
            return 0.0
        then, start, last = earlier
        usual, late = self.before(then), self.week // 2  # a season may come some days later
        moved = max(
            self.distance(self.level(start + lag, last + 1 + lag), usual, sign) for lag in (0, late)
        )
        if not moved > SMALL_STEP:
            return 0.0
        later = (last + at) // 2, at
        passed = any(self.distance(self.before(end), usual, sign) < moved / 2 for end in later)
        plain = passed and moved > 1.5 * self.spread(at, span[1] - at, self.level(*span))
        return moved if plain else 0.0

    def spread(self, at: int, length: int, level: float) -> float:
        """How far chance takes the level of so many observations from that of the weeks before.

        It is measured on the year before `at`, and so includes the series' drift.
        """
        usual, first = USUAL_WEEKS * self.week, max(at - (YEAR_WEEKS + USUAL_WEEKS) * self.week, 0)
        length = min(length, RECENT_WEEKS * self.week)
        rate = self.rate[first:at][self.ordinary[first:at]]
        if rate.sum() * self.exposure.mean() > KNEE * len(rate):  # few counts have a median of 0
            rate = median_filter(rate, 2 * self.few + 1, mode="mirror")
        sums = np.concatenate([[0.0], np.cumsum(rate)])
        measured = 0.0
        if len(rate) > usual + length:
            old, middle, new = sums[: -usual - length], sums[usual:-length], sums[usual + length :]
            means = np.stack([(new - middle) / length, (middle - old) / usual]) + self.least
            measured = 1.48 * _median(np.abs(np.log(means[0] / means[1])))
        noise = self.noise(at) ** 2 * (1 / length + 1 / usual)
        unknown = (UNKNOWN_SPREAD * min(usual / max(at, 1), 1)) ** 2
        return math.sqrt(max(measured**2, noise, self.counting(level, length) ** 2) + unknown)

    def counting(self, level: float, length: int) -> float:
        """The standard deviation that Poisson chance alone gives the log of such a level."""
        return 1 / math.sqrt(level * self.exposure.mean() * length + 1)

    def size_error(self, at: int, length: int, level: float) -> float:
        """The standard deviation of the log of a move's size, for its interval."""
        return TAILS * self.spread(at, length, level)

    def noise(self, at: int) -> float:
        """The standard deviation of one observation's log, in the months before `at`."""
        recent = slice(max(at - LONG_WEEKS * self.week, 0), at)
        rate = self.rate[recent][self.ordinary[recent]]
        steps = np.abs(np.diff(np.log(rate + 2 * self.week * self.least)))
        return max(_median(steps), LEAST_NOISE) if len(steps) else math.inf

    def cycle_factor(self, start: int, end: int) -> float:
        """What a level is multiplied by over a span, for its weekdays. A ratio has none."""
        return float(self.exposure[start:end].mean() * self.unit) if self.job.x is None else 1.0

    def cost(self, at: int, end: int, sign: int) -> Cost:
        """Expected less observed over a span, with its 90% interval. A rise's is negative."""
        y, shape, origin = (
            self.job.y.astype(float),
            self.exposure * self.unit,
            self.origin(at, sign),
        )
        if origin != self.before(at):  # the burst before it was not expected to last
            recent = slice(max(at - LONG_WEEKS * self.week, 0), at)
            passing = sign * (origin * 2.0**-sign - self.rate[recent]) > 0
            y[recent] = np.where(passing, origin * shape[recent], y[recent])
        return cost_of(y, self.job.index, at, end, shape)

    def holiday(self, start: int, end: int) -> str | None:
        """A holiday in or just beside a span. With no countries, only the year's end is known."""
        if self.job.spacing is None or self.job.spacing.days > 1:
            return None
        first, last = self.days[start] - 1, self.days[end - 1] + 1
        if last - first > 7 * RECENT_WEEKS:  # no holiday is that long
            return None
        if countries := self.job.options.countries:
            return holidays_over(self.days, countries).main_within(first, last)
        new_year = (first.astype("M8[Y]") + 1).astype("M8[D]")
        return "Christmas and the New Year" if new_year - 8 <= last else None


def size_interval(size: float, error: float) -> tuple[float, float]:
    """The 90% interval of a move's size, given its `Course.size_error`."""
    reach = math.exp(min(INTERVAL * error, 20))
    return (1 + size) / reach - 1, (1 + size) * reach - 1


def _tamed_mean(rate: Floats, exposure: Floats) -> float:
    if not len(rate):
        return math.nan
    median, total = _median(rate), float(exposure.sum())
    mean, one = float(rate @ exposure) / total, len(rate) / total  # the rate of a single count
    # A quarter of the median, and what chance adds to few counts, whose median may be 0.
    reach = median / 4 + TELLING_ERRORS * math.sqrt(one * min(mean, median + one))
    return float(np.minimum(np.maximum(rate, median - reach), median + reach) @ exposure) / total


def _median(values: Floats) -> float:
    """Several times quicker than NumPy's on a few values."""
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
