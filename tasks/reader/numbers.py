"""Numbers, under either decimal mark."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.cells import Cells
from regimewatch.tasks.reader.kinds import CellKind, matches, plain
from regimewatch.tasks.reader.options import Decimal
from regimewatch.tasks.reader.remarks import is_from_google
from regimewatch.tasks.reader.table import Table

_SPELLINGS: dict[Decimal, str] = {
    ".": r"(\d*|[1-9]\d{0,2}([,' ’]\d{2,3})*[,' ’]\d{3})(\.\d*)?([eE].*)?",
    ",": r"(\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d*)?([eE].*)?",
}
_SIGNS_AND_UNITS = r"^\D*(kr\.|[^\d.,])|\D+$"
_NEGATIVE = r"\D*[-−(].*|.*-"


def read_numbers(
    table: Table, columns: Sequence[int], decimal: Decimal | None
) -> NDArray[np.float64]:
    """The columns as a (columns, rows) array, with NaN for missing values."""
    cells = Cells.of(table, *columns)
    is_number = cells.kinds == CellKind.NUMBER
    cells.refuse(
        ~is_number & (cells.kinds > CellKind.MISSING),
        "is not a number. Correct the cell, or empty it if the value is unknown.",
    )
    texts = pc.if_else(is_number & ~matches(cells.texts, "<.*"), plain(cells.texts), "0")
    digits = _digits(texts)
    mark = decimal or _decimal_mark(cells, digits)
    cells.refuse(
        ~matches(digits, _SPELLINGS[mark]),
        f"is not a number with the decimal mark {mark!r}. Correct the cell, or set decimal.",
    )
    sizes = _sizes(digits, mark)
    cells.refuse(np.isinf(sizes), "is too large to be a measurement. Correct the cell.")
    signs = np.where(is_number, np.where(matches(texts, _NEGATIVE), -1, 1), np.nan)
    values: NDArray[np.float64] = (signs * sizes)[cells.which].reshape(len(columns), -1)
    if decimal is None and (sizes % 1).any():
        for column, numbers in zip(columns, values, strict=True):
            _check_thousands(table, column, numbers)
    return values


def _digits(numbers: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(numbers, _SIGNS_AND_UNITS, "")


def _sizes(digits: pa.Array, mark: Decimal) -> NDArray[np.float64]:
    ungrouped = pc.replace_substring_regex(digits, rf"[^\d{mark}eE+-]", "")
    return np.asarray(pc.replace_substring(ungrouped, ",", ".").cast(pa.float64()))


def _needed_mark(digits: pa.Array) -> Decimal | None:
    """The mark that is needed by most of the numbers that can be read only one way."""
    point, comma = (matches(digits, spelling) for spelling in _SPELLINGS.values())
    if (point & comma).all():
        return None
    return "." if point.sum() >= comma.sum() else ","


def _decimal_mark(cells: Cells, digits: pa.Array) -> Decimal:
    """1,234 and 1.234 are settled by their column, then by their table, or else by the user."""
    if mark := _needed_mark(digits):
        return mark
    marked = matches(digits, r".*[.,].*")
    if not marked.any():
        return "."
    table, doubtful = cells.table, digits.filter(marked)
    written: Decimal = "," if "," in doubtful[0].as_py() else "."
    other: Decimal = "." if written == "," else ","
    if len(doubtful) > 3 and matches(doubtful, r".*000").all():
        return written
    counted = all(words.mentions_count(table.names[column]) for column in cells.columns)
    # Google groups thousands in the user's language, and rounds no fraction to three places.
    if (
        counted
        or (is_from_google(table) and len(doubtful) > 3)
        or _are_thousands(_sizes(digits, written), marked)
    ):
        return other
    if mark := _needed_mark(_digits(plain(_sampled_numbers(table)))):
        return mark
    if table.grid.separator == "," or table.grid.headed:
        return "."
    if written == "." and (len(table.names) == 1 or table.grid.separator == " "):
        return written
    raise cells.fault(
        marked,
        f"may have a thousands mark or a decimal mark. Set decimal = {other!r} if it is over a "
        f"thousand, or decimal = {written!r} if it is a fraction.",
    )


def _sampled_numbers(table: Table) -> pa.Array:
    codes = np.unique(table.sample)
    return table.grid.texts.take(codes[table.grid.kinds[codes] == CellKind.NUMBER])


def _are_thousands(sizes: NDArray[np.float64], suspect: NDArray[np.bool_]) -> bool:
    """Whether the suspects would be in scale with the rest if 1,000 times larger: 985, 1.118."""
    rest = sizes[~suspect & (sizes > 0)]
    return len(rest) > 0 and bool(30 < np.median(rest) / np.median(sizes[suspect]) < 30_000)


def _check_thousands(table: Table, column: int, numbers: NDArray[np.float64]) -> None:
    """A spreadsheet in another language takes 2,120 for a fraction, and saves it as 2.12."""
    is_fraction = numbers > np.floor(numbers)
    restored = numbers[is_fraction] * 1000
    whole = restored.round()
    in_range = len(whole) and 1000 <= whole.min() <= whole.max() < 10**6
    if not in_range or np.abs(restored - whole).max() > 1e-6:
        return
    to_three_places = (whole % 10 > 0).mean() > 0.5
    counted = words.is_count(table.names[column])
    if _are_thousands(numbers, is_fraction) or (counted and to_three_places):
        raise table.fault(
            int(is_fraction.argmax()),
            column,
            f"looks like {whole[0]:.0f} with its thousands mark read as a decimal mark, as "
            f"{len(whole):,} of the column's cells do. A spreadsheet does that in saving. Use the "
            "original export, or set decimal if the fractions are real.",
        )
