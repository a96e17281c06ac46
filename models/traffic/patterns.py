"""Sudden changes of the weekly pattern, as when a shop starts to close at weekends."""

from itertools import pairwise

import numpy as np

from regimewatch.models.job import Floats, Ints

AFTER, BEFORE = 3, 6  # weeks that must all show the new pattern, and the old one
LEAST_MOVE = 0.45  # of some weekday against the others, in logs
CLEAR = 6.0  # times the scatter within both patterns
FEWEST = 10  # counts on a week's busy days, for it to show a pattern


def weekly_patterns(y: Floats, slots: Ints) -> tuple[list[int], Floats]:
    """The observations that begin a new pattern. If any do, each one's share of its week's mean."""
    # Weeks are counted back from the last day, so that the newest is whole.
    place = slots + (-slots[-1] - 1) % 7
    table = np.full((place[-1] // 7 + 1, 7), -1)
    table.flat[place] = np.arange(len(y))
    table = table[:, 2 * (table >= 0).sum(axis=0) > len(table)]
    table = table[(table >= 0).all(axis=1)]
    starts: list[int] = []
    factor = np.ones(len(y))
    if table.shape[1] < AFTER or len(table) < AFTER + BEFORE:
        return starts, factor
    busy = np.sort(y[table], axis=1)[:, -2]  # which one spike does not move
    table, busy = table[busy >= FEWEST], busy[busy >= FEWEST]
    weeks = y[table]
    shares = weeks / busy[:, None]
    last = -AFTER
    for week in _suspects(np.log(shares + 0.1)):
        if week >= last + AFTER and (day := _first_day(weeks, busy, week)) is not None:
            starts.append(int(table.flat[day]))
            last = week
    for first, end in pairwise([0, *starts, len(y)]) if starts else ():
        whole = (table[:, 0] >= first) & (table[:, -1] < end)
        usual = np.median(shares[whole], axis=0) if whole.any() else np.ones(table.shape[1])
        by_weekday = np.ones(7)
        by_weekday[place[table[0]] % 7] = usual / usual.mean()
        factor[first:end] = by_weekday[place[first:end] % 7]
    return starts, factor


def _suspects(logs: Floats) -> Ints:
    """The weeks from which some weekday stays clear of all that it was in the weeks before."""
    count = len(logs) - AFTER - BEFORE + 1
    if count < 1:
        return np.zeros(0, dtype=np.int64)
    weeks = np.stack([logs[lag : lag + count] for lag in range(BEFORE + AFTER)])
    old, new = weeks[: BEFORE - 1], weeks[BEFORE:]  # the week between may hold the change
    gap = np.maximum(new.min(axis=0) - old.max(axis=0), old.min(axis=0) - new.max(axis=0))
    return np.flatnonzero(gap.max(axis=1) > LEAST_MOVE / 2) + BEFORE


def _first_day(weeks: Floats, busy: Floats, week: int) -> int | None:
    """The place in the table of the first day with a new pattern, if one begins near `week`."""
    sides = slice(week - BEFORE, week - 1), slice(week, week + AFTER + 1)
    logs = np.log(weeks + 0.1 * busy[week])
    old, new = (_median(logs[side]) for side in sides)
    moves = np.abs(new - old)
    # Some days must have stayed as they were, or it is the level that moved.
    if np.sort(moves)[1] > LEAST_MOVE / 3 or moves.max() <= LEAST_MOVE:
        return None
    squares = np.vstack([logs[sides[0]] - old, logs[sides[1]] - new]) ** 2
    by_day = 1.5 * np.sort(squares, axis=0)[:-1].mean(axis=0)  # less one spike
    scatter = np.sqrt(np.maximum(by_day, _median(by_day)) + 1 / busy[week])
    if not (moves > np.maximum(LEAST_MOVE, CLEAR * scatter)).any():
        return None
    for_new = np.clip((logs[week - 2 : week + 2] - (old + new) / 2) / (new - old + 1e-9), -0.5, 0.5)
    gain = np.cumsum((for_new * (moves > moves.max() / 2)).ravel()[::-1])
    return (week + 2) * len(old) - 1 - int(gain.argmax())


def _median(values: Floats) -> Floats:
    """Along the first axis. Several times quicker than NumPy's on a few values."""
    ordered = np.sort(values, axis=0)
    return np.asarray((ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2)
