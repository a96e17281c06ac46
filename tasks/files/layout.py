"""Where a grid's tables are, among its titles, comments, headers and empty rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.files import words
from regimewatch.tasks.files.grid import Grid
from regimewatch.tasks.files.kinds import Kind, matches
from regimewatch.tasks.files.table import Table

_COMMENT = r"(?s)#|#[ #-].*|```\w*"
_REMARKS_KEPT = 30


@dataclass
class _Draft:
    header: list[str]
    header_row: int | None
    remarks: tuple[str, ...]
    parts: list[NDArray[np.int64]] = field(default_factory=list)


def find_tables(grid: Grid) -> list[Table]:
    kinds = grid.kinds[grid.codes]
    if grid.headed:
        rows = np.arange(1, len(kinds))
        return [Table(grid, grid.row(0), rows, grid.remarks, 0)] if len(rows) else []
    comments = matches(grid.texts, _COMMENT)[grid.codes[:, 0]] & ~(kinds == Kind.DATE).any(axis=1)
    drafts: list[_Draft] = []
    remarks = grid.remarks
    for labels, rows in _runs(kinds, comments):
        heads = _header_rows(kinds, labels, rows[0], comments, first=not drafts)
        titles = (
            " ".join(grid.row(row)).strip() for row in labels[-_REMARKS_KEPT:] if row not in heads
        )
        remarks = (*remarks, *titles)[-_REMARKS_KEPT:]
        header = _names([grid.row(row) for row in heads]) if heads else [""] * kinds.shape[1]
        commented = comments[labels].any()
        if drafts and header == drafts[-1].header and heads and not commented:
            pass  # exports pasted one under another
        elif not drafts or (
            heads and _is_break(kinds, drafts[-1].parts[-1][-1], labels, rows[0], commented)
        ):
            drafts.append(_Draft(header, heads[0] if heads else None, remarks))
        else:
            drafts[-1].parts.append(labels[~comments[labels]])
        drafts[-1].parts.append(rows)
    return [_finish(grid, draft) for draft in drafts]


def _runs(
    kinds: NDArray[np.uint8], comments: NDArray[np.bool_]
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Each run of rows with numbers or dates, after the rows of mere text above it."""
    highest = kinds.max(axis=1)
    filled = np.flatnonzero(highest != Kind.EMPTY)
    is_label = (comments | (highest == Kind.TEXT))[filled]
    starts = np.flatnonzero(is_label[1:] & ~is_label[:-1]) + 1
    for rows, labels in zip(np.split(filled, starts), np.split(is_label, starts), strict=True):
        if not labels.all():
            yield rows[labels], rows[~labels]


def _header_rows(
    kinds: NDArray[np.uint8],
    labels: NDArray[np.int64],
    below: int,
    comments: NDArray[np.bool_],
    first: bool,
) -> list[int]:
    """The last adjoining rows that name columns. A lone cell at the left is a title."""
    filled = np.flatnonzero(kinds[below] != Kind.EMPTY)
    numbers = np.flatnonzero(kinds[below] == Kind.NUMBER).tolist()

    def names_columns(row: int) -> bool:
        named = np.flatnonzero(kinds[row] == Kind.TEXT).tolist()
        return len(named) > 1 or named == numbers or max(named, default=-1) > filled[0]

    heads = [int(row) for row in labels[-_REMARKS_KEPT:] if names_columns(row)]
    # "# date,value" and "#,Date,Users" are headers too, where nothing else is.
    heads = [row for row in heads if not comments[row]] or [
        row
        for row in heads
        if first and row == below - 1 and (kinds[row, filled] == Kind.TEXT).all()
    ]
    return [row for distance, row in enumerate(reversed(heads)) if row == heads[-1] - distance][
        ::-1
    ]


def _is_break(
    kinds: NDArray[np.uint8], above: int, labels: NDArray[np.int64], below: int, commented: bool
) -> bool:
    """Whether text between two rows of data starts a table, or is a stray row inside one."""
    both = (kinds[above] >= Kind.TEXT) & (kinds[below] >= Kind.TEXT)
    reshaped = (kinds[above] != kinds[below])[both].any()
    return bool(commented or labels[0] > above + 1 or reshaped)


def _names(rows: list[list[str]]) -> list[str]:
    """One name for each column, from a header that may also have rows of groups or units."""

    def merit(row: list[str]) -> tuple[bool, bool, int]:
        first = next(filter(None, row), "")
        return (
            any(words.metric(name) is not None for name in row[1:]),
            words.is_date(first),
            len({*row} - {""}),
        )

    main = max(reversed(rows), key=merit) if len(rows) > 1 else rows[0]
    counts = Counter(main)
    return [
        name if name and counts[name] == 1 else " ".join(filter(None, stacked))
        for name, *stacked in zip(main, *rows, strict=True)
    ]


def _finish(grid: Grid, draft: _Draft) -> Table:
    """Headers that hold dates or numbers pass for data until the row below is seen."""
    table = Table(grid, draft.header, np.concatenate(draft.parts), draft.remarks, draft.header_row)
    if draft.header_row is not None or len(table.rows) < 2:
        return table
    top, rest = int(table.rows[0]), table.rows[1:]
    first, second = grid.kinds[grid.codes[table.rows[:2]]]
    dates_first, dates_second = (first == Kind.DATE).sum(), (second == Kind.DATE).sum()
    if dates_first > max(2, 2 * dates_second):
        codes = grid.codes[table.rows].T
        lengths = np.full(len(codes), codes.shape[1], np.int32)
        turned = replace(grid, codes=codes, lengths=lengths, cut_off=False)
        rows = np.flatnonzero(first == Kind.DATE)
        return Table(turned, ["date", *turned.row(0)[1:]], rows, draft.remarks)
    if dates_first < dates_second or (first[0] == Kind.TEXT and second[0] == Kind.NUMBER):
        return Table(grid, grid.row(top), rest, draft.remarks, top)
    return table
