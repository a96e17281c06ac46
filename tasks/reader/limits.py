"""Sizes far above real use. Past them a file is refused before the work is done."""

from regimewatch.tasks.errors import InputError

MAX_BYTES = 500_000_000
MAX_CELLS = 200_000_000
MAX_SERIES = 20_000
MAX_VALUES = 50_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it holds more than the limit of {MAX_BYTES // 10**6} MB, unpacked. "
            "Export fewer columns, or one file for each shorter range of dates."
        )


def workbook_memory(unpacked_size: int) -> int:
    """The bytes that opening a workbook may take: room for 10 million empty cells, and its own."""
    return 400_000_000 + 12 * unpacked_size


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns pass the limit of {MAX_CELLS:,} cells. "
            "Export fewer columns, or one file for each shorter range of dates."
        )


def check_series(series: int, dates: int = 1) -> None:
    if series > MAX_SERIES:
        raise InputError(
            f"it holds more than the limit of {MAX_SERIES:,} series. "
            "Export fewer of them, or set split_by to a coarser column."
        )
    if series * dates > MAX_VALUES:
        raise InputError(
            f"{series:,} series of {dates:,} dates pass the limit of {MAX_VALUES:,} values. "
            "Export fewer series or dates."
        )
