"""The tables inside a JSON document, however it nests them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.grid import Grid, grid_of_values, headed_grid, spell
from regimewatch.tasks.reader.limits import check_cells

Record = dict[str, Any]

_MOST_LABELS = 8
_NESTED = {dict, list}
_MICROSOFT_DATE = re.compile(r'"\\?/Date\((\d+)[-+\d]*\)\\?/"')  # Bing's, around a Unix time


def read_json(data: bytes) -> list[Grid]:
    document = _parse(_MICROSOFT_DATE.sub(r"\1", data.decode()))
    remarks = _remarks(document)
    return [replace(grid, remarks=grid.remarks + remarks) for grid in _grids(document, "")]


def _parse(text: str) -> Any:
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return json.loads("[" + ",\n".join(filter(str.strip, text.split("\n"))) + "]")
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno} is not valid JSON ({error.msg}). "
            "Correct it, or fetch the file again if it was cut off."
        ) from None


def _remarks(document: Any) -> tuple[str, ...]:
    fields = document.items() if isinstance(document, dict) else ()
    return tuple(f"{key}: {value}" for key, value in fields if isinstance(value, str))


def _grids(node: Any, name: str) -> Iterator[Grid]:
    match node:
        case {"meta": dict(meta), "timestamp": list(stamps), "indicators": dict(indicators)}:
            yield _yahoo_chart(meta, stamps, indicators)
        case {"dimensionHeaders": list(labels), "metricHeaders": list(metrics), "rows": list(rows)}:
            cells = ([c["value"] for c in r["dimensionValues"] + r["metricValues"]] for r in rows)
            yield _headed(name, [h["name"] for h in labels + metrics], zip(*cells, strict=True))
        case {"columnHeaders": list(headers), "rows": list(rows)}:
            yield _headed(name, [header["name"] for header in headers], zip(*rows, strict=True))
        case {"columns": [str(), *_] as names, "data": [list(), *_] as rows}:
            index = node.get("index") or [None] * len(rows)
            yield _headed(name, ["", *names], [index, *zip(*rows, strict=True)])
        case [dict(), *_] if _has_tables(node[0]):
            for number, item in enumerate(node, 1):
                yield from _grids(item, f"{name} {number}".strip())
        case [dict(), *_]:
            yield _records(name, [_flat(item) for item in node])
        case [_, *_]:
            rows = (item if isinstance(item, list) else [item] for item in node)
            yield replace(grid_of_values(rows), name=name)
        case dict() if _is_index(node):
            keyed = [{"": key, **_flat(row)} for key, item in node.items() for row in _rows(item)]
            yield _records(name, keyed)
        case dict():
            yield from _fields(node, name)


def _fields(node: Record, name: str) -> Iterator[Grid]:
    """The fields that are columns make one table; the others may hold tables of their own."""
    columns = {key: item for key, item in node.items() if _is_column(item)}
    cells = {
        key: item if isinstance(item, dict) else dict(enumerate(item))
        for key, item in columns.items()
    }
    if index := dict.fromkeys(chain.from_iterable(cells.values())):
        yield _headed(name, ["", *cells], [index, *(map(c.get, index) for c in cells.values())])
    for key, item in node.items():
        if key not in columns:
            yield from _grids(item, key)


def _rows(node: Any) -> list[Any]:
    """Under a date there may be a record, a list of records, or an empty list on a quiet day."""
    is_records = isinstance(node, list) and all(isinstance(item, dict) for item in node)
    return node if is_records else [node]


def _is_index(node: Any) -> bool:
    """Whether the keys are dates or positions, rather than names."""
    return isinstance(node, dict) and bool(node) and all(key[:1].isdigit() for key in node)


def _is_column(node: Any) -> bool:
    cells = list(node.values()) if _is_index(node) else node
    return isinstance(cells, list) and not any(isinstance(cell, dict | list) for cell in cells)


def _has_tables(node: Record) -> bool:
    """Whether this wraps series, where a record would hold at most a few labels in a list."""
    lists = (item for item in node.values() if isinstance(item, list))
    return "indicators" in node or any(len(item) > _MOST_LABELS for item in lists)


def _flat(node: Any, name: str = "") -> Record:
    if type(node) not in _NESTED:
        return {name or "value": node}
    if isinstance(node, dict) and not name and _NESTED.isdisjoint(map(type, node.values())):
        return node  # as most are, and there may be millions
    flat = {}
    for key, item in node.items() if isinstance(node, dict) else enumerate(node, 1):
        flat.update(_flat(item, f"{name}.{key}" if name else str(key)))
    return flat


def _records(name: str, records: list[Record]) -> Grid:
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_cells(len(records), len(names))
    return _headed(name, names, ([record.get(key) for record in records] for key in names))


def _headed(name: str, names: list[str], columns: Iterable[Iterable[object]]) -> Grid:
    spelled = [pa.chunked_array([list(map(spell, cells))], pa.string()) for cells in columns]
    return replace(headed_grid(names, spelled), name=name)


def _yahoo_chart(meta: Record, stamps: list[int], indicators: Record) -> Grid:
    """Bars are stamped in UTC, but belong to the day at the exchange."""
    zone = ZoneInfo(meta["exchangeTimezoneName"]) if "exchangeTimezoneName" in meta else UTC
    columns = {key: cells for (group,) in indicators.values() for key, cells in group.items()}
    times = [datetime.fromtimestamp(stamp, zone) for stamp in stamps]
    rows = [list(row) for row in zip(times, *columns.values(), strict=True)]
    if str(meta.get("dataGranularity")).endswith(("d", "wk", "mo")):
        # A live bar follows the bar of its own day, and replaces it.
        rows = list({time.date(): [time.date(), *cells] for time, *cells in rows}.values())
    return _headed(meta.get("symbol", ""), ["date", *columns], zip(*rows, strict=True))
