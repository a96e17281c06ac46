"""The sheets of an xlsx, xlsb, xls or ods file."""

import io
import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.formats.unfolding import unfolded
from regimewatch.tasks.reader.grid import Grid, grid_of_values
from regimewatch.tasks.reader.options import ReadOptions

_PROGRAM = Path(__file__).with_name("sheet_process.py")


def read_workbook(data: bytes, unpacked_size: int, options: ReadOptions) -> list[Grid]:
    """A grid for each sheet that is visible, or for all if the options name one."""
    memory = limits.workbook_memory(unpacked_size)
    command = [sys.executable, "-P", str(_PROGRAM), str(memory), str(int(bool(options.table)))]
    done = subprocess.run(command, input=data, capture_output=True)
    if done.returncode == 1 and b"Cell limit exceeded" not in done.stderr:  # calamine's own
        raise ValueError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    said = list(_unpickled(done.stdout))
    if done.returncode:
        sheet = f"its sheet {said[-1]!r}" if len(said) % 2 else "one of its sheets"
        raise InputError(
            f"{sheet} spans too many cells for the limit of {memory // 10**6:,} MB of memory. "
            "Look for a stray value far from the table: Ctrl+End goes to the last cell. "
            "Delete its row, or save the sheet as CSV."
        )
    return [_grid(name, rows, options) for name, rows in zip(said[::2], said[1::2], strict=True)]


def _unpickled(data: bytes) -> Iterator[Any]:
    stream = io.BytesIO(data)
    try:
        while True:
            yield pickle.load(stream)
    except (EOFError, pickle.UnpicklingError):
        return


def _grid(name: str, rows: dict[int, list[object]], options: ReadOptions) -> Grid:
    grid = grid_of_values(rows.values())
    if len(rows) <= max(rows, default=-1):
        grid = replace(grid, places=np.fromiter(rows, np.int64))
    return replace(unfolded(grid, options), name=name)
