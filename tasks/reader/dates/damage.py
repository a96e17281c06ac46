"""Dates that are real, but that a spreadsheet or a slip of the hand has changed."""

import re

import numpy as np

from regimewatch.tasks.reader.periods import Days


class DateError(Exception):
    """The text at `index` cannot be read, for the reason given."""

    def __init__(self, index: int, problem: str) -> None:
        self.index, self.problem = index, problem


def check_swapped(texts: list[str], days: Days) -> None:
    """A spreadsheet converts the dates that it can read its own way round, and leaves the rest."""
    converted = np.array([bool(re.match(r"\d{4}", text)) for text in texts])
    could_swap = (days - days.astype("M8[M]")).astype(int) < 12
    if converted.any() and not converted.all() and (converted == could_swap).all():
        raise DateError(
            int(converted.argmax()),
            "may have its day and month swapped: a spreadsheet converted only the dates up to the "
            "12th of each month. Use the original export.",
        )


def check_strays(days: Days) -> None:
    """In days that are otherwise in order, one that is a year from both neighbours is mistyped."""
    steps = np.diff(days).astype(int)
    in_order = len(steps) > 5 and min((steps > 0).sum(), (steps < 0).sum()) == 1
    strays = (np.abs(steps[:-1]) > 300) & (np.abs(steps[:-1] + steps[1:]) <= 14)
    if in_order and strays.any():
        index = int(strays.argmax())
        raise DateError(
            index + 1, f"stands between {days[index]} and {days[index + 2]}. Correct its year."
        )
