"""A file's grids. The format is told by its first bytes, since names are often wrong."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from regimewatch.tasks.errors import InputError, faults_of
from regimewatch.tasks.reader import limits
from regimewatch.tasks.reader.formats.counting import load_columns
from regimewatch.tasks.reader.formats.delimited import read_delimited
from regimewatch.tasks.reader.formats.json_tables import read_json
from regimewatch.tasks.reader.formats.unfolding import unfolded
from regimewatch.tasks.reader.formats.workbooks import read_workbook
from regimewatch.tasks.reader.grid import Grid, headed_grid
from regimewatch.tasks.reader.options import ReadOptions

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".parquet")
SUFFIXES = (*_TABLE_SUFFIXES, ".xlsx", ".xls", ".ods", ".zip", ".gz")

_BATCH_ROWS = 2**20
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_JSON = re.compile(rb'\s*(```json|//.*\s*[\[{]|\{\s*["}]|\[\s*([\[\]{"]|[-\d.eE]+\s*,))')
_MARKUP = re.compile(rb"\s*<(!doctype|html|\?xml|head|body|table)", re.IGNORECASE)


def read_grids(data: bytes, options: ReadOptions) -> list[Grid]:
    if data.startswith(b"PK\x03\x04"):
        return _unpack("zip or xlsx", lambda: _zip(data, options))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _unpack("Excel", lambda: read_workbook(data, len(data), options))
    if data.startswith(b"\x1f\x8b"):
        return _unpack("gzip", lambda: _gzip(data, options))
    return _single(data, options)


def _unpack(name: str, read: Callable[[], list[Grid]]) -> list[Grid]:
    try:
        return read()
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for damaged bytes
        raise InputError(
            f"it is not a whole, readable {name} file ({error}). "
            "It may be damaged, locked with a password or still being written."
        ) from None


def _single(data: bytes, options: ReadOptions) -> list[Grid]:
    if data.startswith(b"PAR1"):
        return _unpack("Parquet", lambda: [_parquet(data, options)])
    data = data and _utf8(data, options.encoding)
    if not data or data.isspace():
        return []
    if _MARKUP.match(data):
        raise InputError("it is a web page or XML, not a table. Export it as CSV, JSON or xlsx.")
    if data.count(b"\0", 0, 1000) > 2 or data.startswith(b"%PDF"):
        raise InputError(
            "it is not text, nor a workbook, Parquet or zip file. Export it as CSV, or set "
            'encoding if it is text after all, such as encoding = "utf-16-le".'
        )
    if _JSON.match(data):
        return _unpack("JSON", lambda: read_json(data))
    return _unpack("CSV", lambda: [unfolded(read_delimited(data, options), options)])


def _utf8(data: bytes, encoding: str | None) -> bytes:
    """Statistics misjudge a header and digits, even valid UTF-8, so they get the last word only."""
    text = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    return (text.unicode_markup or "").encode()


def _gzip(data: bytes, options: ReadOptions) -> list[Grid]:
    data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_BYTES + 1)
    limits.check_bytes(len(data))
    return _single(data, options)


def _zip(data: bytes, options: ReadOptions) -> list[Grid]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    limits.check_bytes(size)
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return read_workbook(data, size, options)
    return [
        replace(grid, name=name)
        for name in archive.namelist()
        if name.lower().endswith(_TABLE_SUFFIXES) and not PurePosixPath(name).name.startswith(".")
        for grid in _member(archive, name, options)
    ]


def _member(archive: zipfile.ZipFile, name: str, options: ReadOptions) -> list[Grid]:
    with faults_of(name):
        return _single(archive.read(name), options)


def _parquet(data: bytes, options: ReadOptions) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    limits.check_cells(file.metadata.num_rows, file.metadata.num_columns)
    flat = [field.name for field in file.schema_arrow if not field.type.num_fields]
    columns = load_columns(file.iter_batches(_BATCH_ROWS, columns=flat), [flat], options)
    names = [re.sub(r"__index_level_\d+__", "", name) for name in flat]
    return headed_grid(names, list(map(_spell, columns)))


def _spell(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = cells.cast(pa.string()).fill_null("")
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        # As for other stored numbers, a fourth decimal keeps 1.234 from being a thousand.
        return pc.replace_substring_regex(texts, r"\.\d{3}$", r"\00")
    return texts
