"""CSV that a spreadsheet opened with another separator, and saved with each line in one cell."""

import csv
import io

import numpy as np

from regimewatch.tasks.reader.formats.delimited import read_delimited
from regimewatch.tasks.reader.grid import Grid
from regimewatch.tasks.reader.kinds import CellKind, matches
from regimewatch.tasks.reader.options import ReadOptions

_WHOLE_LINE = r'[^#].*[,;]["\d].*'
_OFFSET_LINE = r"0\d{3},\d+"  # Google's, which looks like a number


def unfolded(grid: Grid, options: ReadOptions) -> Grid:
    """The grid with such lines split. They may be only those that had quotes in them."""
    alone = ~grid.codes[:, 1:].any(axis=1)
    lone = np.unique(grid.codes[alone, 0])
    texts, is_text = grid.texts.take(lone), grid.kinds[lone] == CellKind.TEXT
    lines = texts.filter(is_text & matches(texts, _WHOLE_LINE) | matches(texts, _OFFSET_LINE))
    if not len(lines) or not (alone.mean() > 0.5 or matches(lines, r'.*[,;]".*').any()):
        return grid
    text = io.StringIO()
    writer = csv.writer(text, delimiter=grid.separator or ",")
    for cells in np.array(grid.texts.to_pylist(), object)[grid.codes]:
        if any(cells[1:]):
            writer.writerow(cells)
        else:
            text.write(f"{cells[0]}\n")
    return read_delimited(text.getvalue().encode(), options)
