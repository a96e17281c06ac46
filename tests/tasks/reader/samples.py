"""Small exports, and a reading in a form that is easy to compare."""

import pandas as pd

NEW_YEAR = pd.date_range("2024-12-20", periods=20)


def by_day(reading, filled=False):
    series = reading.filled().iloc[:, 0] if filled else reading.series()
    return {day.date().isoformat(): value for day, value in series.items()}


def daily(*cells, header="Date,Users", separator=","):
    """One row for each cell, from 1 January 2024."""
    rows = (f"2024-01-{day:02}{separator}{cell}" for day, cell in enumerate(cells, 1))
    return "\n".join([header, *rows]) + "\n"


def dated(dates, header="Date,Users"):
    """One row for each written date, with values from 100 up."""
    return "\n".join([header, *(f'"{day}",{100 + row}' for row, day in enumerate(dates))]) + "\n"


def offsets(header, count, spelling="{:04}"):
    return "\n".join([header, *(f"{spelling.format(row)},{50 + row}" for row in range(count))])


def google(*tables, start="20250101", end="20250331"):
    banner = f"# {'-' * 40}\n# Bericht\n# Konto: Müller, Söhne\n# {'-' * 40}\n"
    return banner + "".join(f"# \n# Beginn: {start}\n# Ende: {end}\n{t}\n\n" for t in tables)
