"""The cells of a sheet, in the one form that every file format is brought to.

Each distinct text is kept once and cells point to it. An export repeats its dates, pages and
counts, so parsing the distinct texts is cheap, and all else is arithmetic on one integer matrix.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimewatch.tasks.reader.kinds import classify
from regimewatch.tasks.reader.limits import check_cells

_PADDING = " \t\r\n\0\u00a0\u3000\ufeff"


@dataclass(frozen=True)
class Grid:
    texts: pa.Array  # the distinct texts; the first is ""
    kinds: NDArray[np.uint8]  # of each distinct text
    codes: NDArray[np.int32]  # (rows, columns), into texts
    lengths: NDArray[np.int32]  # the cells in each row, as written
    name: str = ""  # of the sheet, the file in an archive or the JSON key
    separator: str | None = None
    headed: bool = False  # the format itself says that the first row holds the names
    cut_off: bool = False  # the text stops in the middle of its last row
    remarks: tuple[str, ...] = ()  # what the file says outside its cells
    places: NDArray[np.int64] | None = None  # each row's place in the file, if it was rearranged

    def row(self, index: int) -> list[str]:
        return list(self.texts.take(self.codes[index]).to_pylist())


def build_grid(columns: Sequence[pa.ChunkedArray], loose: Mapping[int, Sequence[str]]) -> Grid:
    """A grid with the `loose` rows at their positions, and the rows of `columns` around them."""
    regular = len(columns[0]) if columns else 0
    lengths = np.full(regular + len(loose), len(columns), np.int32)
    positions = np.fromiter(loose, np.int64, len(loose))
    lengths[positions] = [len(row) for row in loose.values()]
    width = int(lengths.max(initial=max(1, len(columns))))
    check_cells(len(lengths), width)

    first = pa.array(["", *chain.from_iterable(loose.values())], pa.string())
    texts, flat = _encode([first, *(chunk for column in columns for chunk in column.chunks)])
    codes = np.zeros((len(lengths), width), np.int32, order="F")
    row, column = np.nonzero(np.arange(width) < lengths[positions, None])
    codes[positions[row], column] = flat[1 : len(first)]
    is_regular = np.ones(len(lengths), bool)
    is_regular[positions] = False
    for index, cells in enumerate(flat[len(first) :].reshape(len(columns), regular)):
        codes[is_regular, index] = cells
    return Grid(texts, classify(texts), codes, lengths)


def headed_grid(names: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> Grid:
    """A grid from a format that keeps the names apart from the cells."""
    return replace(build_grid(columns, {0: names}), headed=True)


def grid_of_values(rows: Iterable[Iterable[object]]) -> Grid:
    """A grid of Python values, as workbooks and JSON hold them."""
    return build_grid([], dict(enumerate([spell(value) for value in row] for row in rows)))


def _encode(chunks: list[pa.Array]) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct texts, with those that differ only in padding or accents' form made one."""
    cells = pa.chunked_array(chunks).dictionary_encode()
    written = cells.chunks[-1].dictionary
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in cells.chunks])
    tidy = pc.utf8_trim(written, _PADDING)
    if pc.any(pc.starts_with(tidy, '"')).as_py():  # after a space, Arrow takes quotes for text
        tidy = pc.replace_substring_regex(tidy, r'^"\s*([^"]*?)\s*"$', r"\1")
    if not pc.all(pc.string_is_ascii(tidy)).as_py():
        tidy = pc.utf8_normalize(tidy, "NFC")
    if tidy.equals(written):
        return written, codes
    merged = tidy.dictionary_encode()
    return merged.dictionary, merged.indices.to_numpy()[codes]


def spell(value: object) -> str:
    """A stored value as a cell's text."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    text = repr(value).removesuffix(".0")
    # A stored 1.234 is no thousand; a fourth decimal keeps it from being taken for one.
    return f"{text}0" if text[-4:-3] == "." else text
