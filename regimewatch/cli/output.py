"""What commands print: sentences, tables, CSV and JSON. Users' text stays text in each."""

import csv
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from numbers import Number
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

Rows = Iterable[Sequence[object]]

# A terminal obeys these, and a page's name in an export may hold any of them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A spreadsheet runs a cell that starts like this.
_FORMULA = re.compile(r"\s*[=+\-@]|\t")
_MOST_PROBLEMS = 20
_ROOMY = 48  # characters, to which any column may be widened


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def say(text: str = "") -> None:
    """Print a result."""
    print(_printable(text))


def warn(text: str) -> None:
    """Print a problem or an aside, where it stays out of piped results."""
    sys.stdout.flush()
    print(_printable(text), file=sys.stderr)


def print_problems(problems: Sequence[tuple[str, str]], to: Callable[[str], None] = warn) -> None:
    """Print what failed and why, short of flooding the screen."""
    for subject, cause in problems[:_MOST_PROBLEMS]:
        to(f"Failed: {subject}: {cause}")
    if (more := len(problems) - _MOST_PROBLEMS) > 0:
        to(f"And {more:,} more.")


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner on a terminal, and yield the function that changes its text."""
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots", Text(text))
    # Standard output stays where it is, since it may be a pipe.
    with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield lambda step: spinner.update(text=Text(_printable(step)))


def print_rows(columns: Sequence[str], rows: Rows, format: Format) -> None:
    """Print rows in the format that the user chose."""
    if format is Format.json:
        # A join can repeat a column's name, and an object keeps only one value for a key.
        keys = [f"{name}_{i}" if name in columns[:i] else name for i, name in enumerate(columns)]
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    elif format is Format.csv:
        print_csv(columns, rows)
    else:
        print_table(columns, rows)


def print_table(columns: Sequence[str], rows: Rows, title: str | None = None) -> None:
    """Print aligned columns. Nothing is cut or folded, so a date or a name can be copied."""
    from rich.cells import cell_len

    body = list(rows)
    lines = [[_cell(value) for value in row] for row in (columns, *body)]
    widths = [_width(list(map(cell_len, column))) for column in zip(*lines, strict=True)]
    numeric = [any(_is_number(row[i]) for row in body) for i in range(len(columns))]
    lines.insert(1, ["-" * width for width in widths])
    if title:
        say(title)
    for line in lines:
        gaps = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = zip(line, gaps, numeric, strict=True)
        say("  ".join(gap + text if right else text + gap for text, gap, right in cells).rstrip())


def print_csv(columns: Sequence[str], rows: Rows) -> None:
    """Print CSV in which no text can run as a formula, or command a terminal."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def print_json(value: object) -> None:
    """Print strict JSON: dates as ISO text, and null for what is not a finite number."""
    print(json.dumps(_plain(value), indent=2, allow_nan=False))


def records(table: "pd.DataFrame") -> object:
    """A table's rows for `print_json`, with days as plain dates."""
    dates = {name: table[name].dt.date for name in table.select_dtypes("datetime")}
    return table.assign(**dates).to_dict("records")


def _width(lengths: list[int]) -> int:
    """A rare long text overflows its column, and so costs only its own line."""
    usual = max(_ROOMY, 2 * sorted(lengths)[(len(lengths) - 1) // 2])
    return max(length for length in lengths if length <= usual)


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, Mapping):
        return ", ".join(f"{_cell(key)}={_cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else _printable(re.sub(r"[\t\n]", " ", str(value)))


def _inert(value: object) -> object:
    if isinstance(value, Mapping | list):
        return _printable(json.dumps(_plain(value), ensure_ascii=False))
    if not isinstance(value, str):
        return value
    # Left unquoted by the writer, a carriage return would start a new row.
    text = _printable(re.sub(r"\r\n?", "\n", value))
    return f"'{text}" if _FORMULA.match(text) else text


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return _plain(value.tolist())
    return value if value is None or isinstance(value, str | int) else str(value)
