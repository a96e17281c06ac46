"""The periods after a change as one block, beside earlier blocks that are like it."""

from typing import NamedTuple

import numpy as np

from regimewatch.models.job import Floats, Ints

_BLOCKS = 12  # of history, at most
_FEWEST_CYCLES = 2


class Blocks(NamedTuple):
    """Arrays of (leaves or segments, blocks), oldest first. The last block follows the change."""

    events: Floats
    exposure: Floats  # a ratio's trials; for counts, the periods that were observed


def block_periods(before: int, after: int, cycles: tuple[int, ...]) -> Ints:
    """(blocks, periods in a block), counted from the change. Only the last row is not negative.

    Earlier blocks lie whole cycles back, so that they hold the same weekdays and hours. With too
    little history for that they are shorter, and are padded with `-before - 1`.
    """
    for cycle in (*cycles, 1):
        stride = cycle * -(-after // cycle)
        if before // stride >= (_FEWEST_CYCLES if cycle > 1 else 4):
            length = after
            break
    else:
        stride = length = max(1, before // 4)
    starts = -stride * np.arange(min(_BLOCKS, before // stride), -1, -1)
    periods = starts[:, None] + np.arange(after)
    periods[:-1, length:] = -before - 1
    return periods


def without_bursts(events: Floats, exposure: Floats, unit: float) -> Floats:
    """Arrays of (leaves, blocks, periods), with no period far above the others of its block."""
    if events.shape[-1] < 5:
        return events
    rates = events / np.maximum(exposure, 1e-12)
    usual = np.sort(rates, axis=-1)[..., -(events.shape[-1] // 3 + 1), None] * exposure
    return np.asarray(np.minimum(events, 1.3 * usual + 3 * np.sqrt(unit * (usual + unit))))
