"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.formats.counting import load_columns
from regimewatch.tasks.reader.grid import Grid, build_grid
from regimewatch.tasks.reader.kinds import CellKind, classify
from regimewatch.tasks.reader.options import ReadOptions

# A comma comes last because it also stands inside numbers and dates.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES = 200
_HEADER_LINES = 3
_SAMPLE_BYTES = 2**20
_BLOCK_BYTES = 2**25  # Arrow makes a chunk for each column of a block, and files can be wide


def read_delimited(data: bytes, options: ReadOptions) -> Grid:
    """The cells of UTF-8 text. Arrow reads the rows of the usual width, and `csv` the others."""
    sample = _first_lines(data)
    if spaced := not re.search(f"[{_SEPARATORS}]", sample[0]) and _are_spaced(sample):
        data = re.sub(rb"(?<=\S) +(?=\S)", b"\t", data)
        sample = _first_lines(data)
    separator = _NO_SEPARATOR if _is_one_column(sample, options.decimal) else _separator(sample)
    top = [_split(line, separator) for line in sample]
    [(width, _)] = Counter(map(len, top)).most_common(1)
    headers = [row for row in top if len(row) == width][:_HEADER_LINES]
    loose: dict[int, list[str]] = {}
    columns = load_columns(_batches(data, separator, width, loose), headers, options)
    grid = build_grid(columns, loose)
    _check_quotes(grid, separator, width)
    short = np.flatnonzero(grid.lengths[-2:] < width).tolist() == [1]
    cut_off = short and data[-1] not in b"\r\n"
    return replace(grid, separator=" " if spaced else separator, cut_off=cut_off)


def _batches(
    data: bytes, separator: str, width: int, loose: dict[int, list[str]]
) -> Iterator[pa.RecordBatch]:
    """The rows of this width. The others are put into `loose`."""

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        loose[row.number - 1] = _split(row.text, separator)
        return "skip"

    names = list(map(str, range(width)))
    yield from pyarrow.csv.open_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )


def _first_lines(data: bytes) -> list[str]:
    lines = [line for line in data[:_SAMPLE_BYTES].splitlines() if line.strip()]
    return [line.decode(errors="ignore") for line in lines[:_SAMPLE_LINES]]


def _split(line: str, separator: str) -> list[str]:
    rows = csv.reader(io.StringIO(line, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return next(rows, [])
    except csv.Error:  # a cell of over 128 KB, which is no number or date
        return [line]


def _is_one_column(lines: list[str], decimal: str | None) -> bool:
    """Under a lone name, 1,5 is a number, unless the parts before the commas count up."""
    leading = [line.partition(",")[0] for line in lines[1:] if "," in line]
    counts_up = len(leading) > 5 and leading == sorted(set(leading), key=lambda n: (len(n), n))
    may_be = decimal == "," or not ("," in lines[0] or counts_up)
    return may_be and len(lines) > 1 and bool(_has_data(lines[1:]).all())


def _are_spaced(lines: list[str]) -> bool:
    """Columns lined up with spaces, as programs print them."""
    rows = lines[len(lines) // 2 :]  # below any header and preamble
    kinds = classify(pa.array([cell for row in rows for cell in row.split()], pa.string()))
    return len(lines) > 1 and CellKind.TEXT not in kinds and not _has_data(rows).any()


def _separator(lines: list[str]) -> str:
    """The separator that sets a number or a date apart in the most lines."""

    def lines_with_data(separator: str) -> int:
        rows = [_split(line, separator)[:20] for line in lines if separator in line]
        found = _has_data([cell for row in rows for cell in row])
        return len(set(np.repeat(np.arange(len(rows)), [len(row) for row in rows])[found]))

    if all(line.endswith(";") for line in lines):  # a spreadsheet's padding, whatever is inside
        return ";"
    present = [separator for separator in _SEPARATORS if any(separator in line for line in lines)]
    if len(present) == 1:
        return present[0]
    counts = {separator: lines_with_data(separator) for separator in present}
    return next((key for key, n in counts.items() if n > 0.8 * max(counts.values())), ",")


def _has_data(cells: list[str]) -> NDArray[np.bool_]:
    return classify(pa.array([cell.strip() for cell in cells], pa.string())) >= CellKind.NUMBER


def _check_quotes(grid: Grid, separator: str, width: int) -> None:
    """A quote that is never closed swallows rows, which have more cells than a query's lines."""
    broken = np.flatnonzero(pc.match_substring_regex(grid.texts, r"[\r\n].*\d"))
    swallowing = [
        code
        for code, text in zip(broken, grid.texts.take(broken).to_pylist(), strict=True)
        if any(line.count(separator) >= max(1, width - 1) for line in text.splitlines()[1:])
    ]
    if swallowing:
        row = np.flatnonzero(np.isin(grid.codes, swallowing).any(axis=1))[0]
        raise InputError(f'row {row + 1} opens a quote (") that it does not close. Remove it.')
