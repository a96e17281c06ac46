"""Where a grid's tables are, among its titles, comments, headers and empty rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.grid import Grid
from regimewatch.tasks.reader.headers import column_names, header_rows
from regimewatch.tasks.reader.kinds import CellKind, matches
from regimewatch.tasks.reader.reshaping import stacked, turned, unrolled
from regimewatch.tasks.reader.table import Table

Rows = NDArray[np.int64]

_COMMENT = r"(?s)#|#[ #-].*|```\w*"
_LOOK_BACK = 30  # rows of text above a table


@dataclass(frozen=True)
class _Run:
    """Rows with numbers or dates, and the rows of mere text above them."""

    comments: list[int]
    labels: Rows
    heads: list[int]
    rows: Rows


def find_tables(grid: Grid) -> list[Table]:
    if grid.headed:
        rows = np.arange(len(grid.codes))
        table = Table(grid, grid.row(0), rows[1:], grid.remarks, header_row=0)
        return [turned(replace(table, rows=rows)) or table] if len(rows) > 1 else []
    kinds = grid.kinds[grid.codes]
    found: list[tuple[Table, list[Rows]]] = []
    remarks = grid.remarks
    for run in _runs(grid, kinds):
        remarks = (*remarks, *_remarks(grid, run))[-_LOOK_BACK:]
        header = column_names([grid.row(row) for row in run.heads] or [[""] * kinds.shape[1]])
        if found:
            table, parts = found[-1]
            if run.heads and header == table.header and not run.comments:
                parts.append(run.rows)  # exports pasted one under another
                continue
            if not (run.heads and _is_break(kinds, parts[-1][-1], run, header, table.header)):
                parts += [run.labels, run.rows]
                continue
        table = Table(grid, header, run.rows, remarks, run.heads[-1] if run.heads else None)
        found.append((table, [run.rows]))
    tables = (_with_header(replace(table, rows=np.concatenate(parts))) for table, parts in found)
    return [unrolled(table) or stacked(table) or table for table in tables]


def _runs(grid: Grid, kinds: NDArray[np.uint8]) -> Iterator[_Run]:
    highest = kinds.max(axis=1)
    marked = matches(grid.texts, _COMMENT)[grid.codes[:, 0]]
    is_comment = marked & (highest != CellKind.DATE)
    is_text = is_comment | (highest == CellKind.TEXT)
    filled = np.flatnonzero(highest != CellKind.EMPTY)
    starts = np.flatnonzero(is_text[filled[1:]] & ~is_text[filled[:-1]]) + 1
    for number, block in enumerate(np.split(filled, starts)):
        rows, labels = block[~is_text[block]], block[is_text[block] & ~is_comment[block]]
        if not len(rows):
            return
        comments = block[is_comment[block]].tolist()
        heads = header_rows(kinds, labels[-_LOOK_BACK:].tolist(), rows[0])
        if number == 0 and not heads and rows[0] - 1 in comments:  # "# date,value"
            heads = header_rows(kinds, comments[-1:], rows[0])
        yield _Run(comments, labels, heads, rows)


def _remarks(grid: Grid, run: _Run) -> list[str]:
    rows = sorted({*run.comments, *run.labels.tolist()} - {*run.heads})
    return [" ".join(grid.row(row)).strip() for row in rows[-_LOOK_BACK:]]


def _is_break(
    kinds: NDArray[np.uint8], above: int, run: _Run, header: list[str], previous: list[str]
) -> bool:
    """Whether text between two rows of data starts a table, or is a stray row inside one."""
    before, after = kinds[above], kinds[run.rows[0]]
    reshaped = (before != after)[np.minimum(before, after) >= CellKind.TEXT].any()
    if run.comments or reshaped or any(map(words.names_dates, header)):
        return True
    set_apart = run.labels[0] > above + 1
    return set_apart and (CellKind.DATE not in after or bool({*header} & {*previous} - {""}))


def _with_header(table: Table) -> Table:
    """A header that holds numbers or dates passes for data until the row below it is seen."""
    if table.header_row is not None or len(table.rows) < 2:
        return table
    if running_down := turned(table):
        return running_down
    grid, top = table.grid, int(table.rows[0])
    first, second = grid.kinds[grid.codes[table.rows[:2]]]
    if re.search(r"\d\d", grid.row(top)[0]) and first[0] == CellKind.TEXT:
        return table  # a mistyped first date, which must not take its row's values with it
    fewer_dates = (first == CellKind.DATE).sum() < (second == CellKind.DATE).sum()
    if fewer_dates or (
        first[0] in (CellKind.EMPTY, CellKind.TEXT) and second[0] >= CellKind.NUMBER
    ):
        return replace(table, header=grid.row(top), rows=table.rows[1:], header_row=top)
    return table
