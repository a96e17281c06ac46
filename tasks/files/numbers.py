"""Numbers, under either decimal mark."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import words
from regimewatch.tasks.files.kinds import NUMBER, Kind, classify, matches, plain
from regimewatch.tasks.files.options import Decimal
from regimewatch.tasks.files.table import Table

_SPELLINGS: dict[Decimal, str] = {
    ".": r"(\d*|[1-9]\d{0,2}([,' ’]\d{2,3})*[,' ’]\d{3})(\.\d*)?",
    ",": r"(\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d*)?",
}


class _Cells:
    """The distinct cells of some columns."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table, self.columns = table, columns
        self.which, texts = table.distinct(*columns)
        self.kinds = classify(texts)
        self.parts = _parts(texts)
        self.digits = self.parts.field("digits")

    def fault(self, cells: NDArray[np.bool_], problem: str) -> InputError:
        column, row = divmod(int(cells[self.which].argmax()), len(self.table.rows))
        return self.table.fault(row, self.columns[column], problem)


def read_numbers(
    table: Table, columns: Sequence[int], decimal: Decimal | None
) -> NDArray[np.float64]:
    """The columns as a (columns, rows) array, with NaN for missing values."""
    cells = _Cells(table, columns)
    is_number = cells.kinds == Kind.NUMBER
    if (strange := ~is_number & (cells.kinds > Kind.MISSING)).any():
        raise cells.fault(
            strange, "is not a number. Correct the cell, or empty it if it is unknown."
        )
    counted = all(words.is_count(table.names[column]) for column in columns)
    mark = decimal or _decimal_mark(cells, counted)
    if (unfit := ~matches(cells.digits, _SPELLINGS[mark])).any():
        raise cells.fault(
            unfit,
            f"is not a number with the decimal mark {mark!r}. Correct the cell, or set decimal.",
        )
    values = _values(cells.parts, mark, is_number)
    if (huge := np.isinf(values)).any():
        raise cells.fault(huge, "is too large to be a measurement. Correct the cell.")
    result: NDArray[np.float64] = values[cells.which].reshape(len(columns), -1)
    for column, numbers in zip(columns, result, strict=True) if not decimal else ():
        _check_thousands(table, column, numbers)
    return result


def _parts(texts: pa.Array) -> pa.StructArray:
    """Sign, digits and exponent; all are "" where a text is no number."""
    return pc.extract_regex(
        pc.if_else(matches(plain(texts), NUMBER), plain(texts), "0"), f"^{NUMBER}$"
    )


def _values(
    parts: pa.StructArray, mark: Decimal, is_number: NDArray[np.bool_]
) -> NDArray[np.float64]:
    digits = pc.replace_substring_regex(parts.field("digits"), rf"[^\d{mark}]", "")
    text = pc.binary_join_element_wise(
        pc.replace_substring(digits, ",", "."), parts.field("exponent"), ""
    )
    signs = pc.binary_join_element_wise(parts.field("before"), parts.field("after"), "")
    size = np.asarray(text.cast(pa.float64()))
    return np.where(is_number, np.where(matches(signs, ".*[-−(].*"), -size, size), np.nan)


def _evidence(digits: pa.Array) -> Decimal | None:
    """The mark that most of those numbers need which can be read only one way."""
    point, comma = (matches(digits, spelling) for spelling in _SPELLINGS.values())
    if (point == comma).all():
        return None
    return "." if point.sum() >= comma.sum() else ","


def _decimal_mark(cells: _Cells, counted: bool) -> Decimal:
    """1,234 and 1.234 are settled by the column, then by the table, or else by the user."""
    marked = matches(cells.digits, r".*[.,].*")
    if mark := _evidence(cells.digits) or (None if marked.any() else "."):
        return mark
    examples = cells.digits.filter(marked)
    written: Decimal = "," if "," in examples[0].as_py() else "."
    other: Decimal = "." if written == "," else ","
    if len(examples) > 3 and matches(examples, r".*000").all():
        return written
    if counted or matches(cells.digits, r"[1-9]\d\d").any():
        return other
    table = cells.table
    numbers = [column for column, kind in enumerate(table.kinds) if kind == Kind.NUMBER]
    neighbours = table.grid.texts.take(np.unique(table.sample[:, numbers]))
    if mark := _evidence(_parts(neighbours).field("digits")):
        return mark
    if table.grid.separator == "," or (written == "." and len(table.names) == 1):
        return "."
    raise cells.fault(
        marked,
        f"may have a thousands mark or a decimal mark. Set decimal = {other!r} if it is over a "
        f"thousand, or decimal = {written!r} if it is a fraction.",
    )


def _check_thousands(table: Table, column: int, numbers: NDArray[np.float64]) -> None:
    """A spreadsheet in another language turns 2,120 into 2.12, and saves it so."""
    is_fraction = numbers - np.floor(numbers) > 0
    fractions = numbers[is_fraction]
    thousands = fractions * 1000
    if (
        not len(fractions)
        or fractions.min() < 1
        or np.abs(thousands - thousands.round()).max() > 1e-6
    ):
        return
    whole = numbers[~is_fraction & (numbers > 0)]
    out_of_scale = len(whole) > 0 and 30 < np.median(whole) / np.median(fractions) < 30_000
    to_three_places = (thousands.round() % 10 > 0).mean() > 0.5 and fractions.max() < 1000
    if out_of_scale or (to_three_places and words.is_count(table.names[column])):
        row = int(is_fraction.argmax())
        raise table.fault(
            row,
            column,
            f"looks like {thousands[0]:.0f} with its thousands mark read as a decimal mark, as "
            f"{len(fractions):,} of the column's cells do. A spreadsheet does that in saving. Use "
            "the original export, or set decimal if the fractions are real.",
        )
