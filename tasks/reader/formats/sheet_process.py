"""A program of its own: a workbook's bytes in, its sheets' values out, under a cap on memory.

calamine reserves room for every cell between a sheet's first value and its last, and aborts the
process if there is none. Only calamine is imported here, so that this starts at once.
"""

import io
import os
import pickle
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

_LONGEST_GAP = 1000  # empty rows or columns side by side; more say nothing more


def main(memory: int, with_hidden: int) -> None:
    """Write each sheet's name before loading it, and then its rows, by number."""
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible or with_hidden:
                _write(about.name)
                _write(_rows(book.get_sheet_by_name(about.name, load_merged_cells=False)))
    except MemoryError:
        os.abort()
    except BaseException as error:  # a panic is no Exception
        sys.exit(str(error))


def _rows(sheet: Any) -> dict[int, list[object]]:
    margin = [""] * (sheet.start or (0, 0))[1]
    rows, last = {}, 0
    for number, row in enumerate(sheet.iter_rows()):
        if row.count("") < len(row):
            last = number
        if number - last <= _LONGEST_GAP:
            rows[number] = margin + row
    return _narrowed(rows) if sheet.total_width > _LONGEST_GAP else rows


def _narrowed(rows: dict[int, list[object]]) -> dict[int, list[object]]:
    kept, last = [], 0
    for number, column in enumerate(zip(*rows.values(), strict=True)):
        if column.count("") < len(column):
            last = number
        if number - last <= _LONGEST_GAP:
            kept.append(number)
    return {number: [row[at] for at in kept] for number, row in rows.items()}


def _write(value: object) -> None:
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
