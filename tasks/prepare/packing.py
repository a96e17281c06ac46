"""Jobs and fits as bytes that are only data: a line of JSON, and then the arrays' contents.

Loading calls nothing that the bytes name. It fills in the fields of the records that
`regimewatch.models` defines, and builds plain values, arrays and pandas' indexes and tables.
"""

import json
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

_MODELS = "regimewatch.models."
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_DATES: dict[str, Any] = {kind.__name__: kind for kind in (pd.Timestamp, datetime, date)}


def dumps(value: object) -> bytes:
    """Raises TypeError for a value that the format cannot carry."""
    writer = _Writer()
    tree = json.dumps(writer.write(value), separators=(",", ":"))
    return b"".join([tree.encode(), b"\n", *writer.buffers])


def loads(packed: bytes) -> Any:
    """Undo `dumps`. Raises ValueError for any other bytes."""
    tree, _, data = packed.partition(b"\n")
    try:
        return _Reader(data).read(json.loads(tree))
    except (
        ArithmeticError,
        AttributeError,
        ImportError,
        LookupError,
        RecursionError,
        TypeError,
    ) as error:
        raise ValueError(f"{type(error).__name__}: {error}") from None


class _Writer:
    """Makes each value that JSON lacks a list: its kind, and then its parts."""

    def __init__(self) -> None:
        self.buffers: list[bytes] = []
        self.size = 0
        self.indexes: dict[int, tuple[int, pd.Index]] = {}  # a site's pages share one

    def write(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind.__module__.startswith(_MODELS):
            return ["record", kind.__module__, kind.__name__, self.write(_parts(value))]
        if kind in _COLLECTIONS.values():
            return [kind.__name__, *map(self.write, value)]
        if isinstance(value, dict):
            return ["dict", *([self.write(key), self.write(item)] for key, item in value.items())]
        if kind in _DATES.values():
            return [kind.__name__, value.isoformat()]
        if isinstance(value, pd.Index):
            return self._index(value)
        if isinstance(value, pd.Series):
            return ["series", *map(self.write, (value.to_numpy(), value.index, value.name))]
        if isinstance(value, pd.DataFrame):
            return ["table", *map(self.write, (dict(value.items()), value.index))]
        if hasattr(value, "__array__"):
            return ["scalar" if isinstance(value, np.generic) else "array", *self._array(value)]
        raise TypeError(f"A batch cannot carry a {kind.__name__}.")

    def _index(self, index: pd.Index) -> Any:
        if id(index) in self.indexes:
            return ["same index", self.indexes[id(index)][0]]
        self.indexes[id(index)] = len(self.indexes), index
        step = getattr(index, "freqstr", None)
        return ["index", *map(self.write, (index.to_numpy(), index.name, step))]

    def _array(self, value: Any) -> list[Any]:
        array = np.asarray(value)
        if array.dtype.hasobject:
            return ["object", array.shape, [self.write(item) for item in array.flat]]
        self.buffers.append(array.tobytes())
        self.size += array.nbytes
        return [array.dtype.str, array.shape, self.size - array.nbytes]


def _parts(record: Any) -> Any:
    if is_dataclass(record):
        return tuple(getattr(record, field.name) for field in fields(record))
    if isinstance(record, Enum):
        return record.value
    if isinstance(record, Exception):
        return str(record)
    if isinstance(record, tuple):
        return tuple(record)
    raise TypeError(f"A batch cannot carry a {type(record).__name__}.")


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.indexes: list[pd.Index] = []

    def read(self, node: Any) -> Any:
        match node:
            case None | bool() | int() | float() | str():
                return node
            case ["record", module, name, parts]:
                return _record(_class(module, name), self.read(parts))
            case [kind, *items] if kind in _COLLECTIONS:
                return _COLLECTIONS[kind](map(self.read, items))
            case ["dict", *pairs]:
                return {self.read(key): self.read(item) for key, item in pairs}
            case [kind, text] if kind in _DATES:
                return (
                    pd.Timestamp(text) if kind == "Timestamp" else _DATES[kind].fromisoformat(text)
                )
            case ["array", *layout]:
                return self._array(*layout)
            case ["scalar", *layout]:
                return self._array(*layout)[()]
            case ["index", *parts]:
                values, name, step = map(self.read, parts)
                index = pd.DatetimeIndex(values, step) if step else pd.Index(values)
                self.indexes.append(index.rename(name))
                return self.indexes[-1]
            case ["same index", number]:
                return self.indexes[number]
            case ["series", *parts]:
                values, index, name = map(self.read, parts)
                return pd.Series(values, index, name=name)
            case ["table", *parts]:
                return pd.DataFrame(*map(self.read, parts))
        raise TypeError("an unknown kind of value")

    def _array(self, dtype: str, shape: list[int], content: Any) -> Any:
        if dtype == "object":
            return np.fromiter(map(self.read, content), object).reshape(shape)
        return np.frombuffer(self.data, dtype, int(np.prod(shape)), content).reshape(shape).copy()


@cache
def _class(module: str, name: str) -> Any:
    kind = vars(import_module(module))[name] if module.startswith(_MODELS) else None
    if not isinstance(kind, type) or kind.__module__ != module:
        raise TypeError(f"{module}.{name} is no record of the models")
    return kind


def _record(kind: Any, parts: Any) -> Any:
    if is_dataclass(kind):
        record = object.__new__(kind)  # type: ignore[arg-type]
        for field, value in zip(fields(kind), parts, strict=True):
            object.__setattr__(record, field.name, value)
        return record
    if issubclass(kind, Enum | Exception):
        return kind(parts)
    if issubclass(kind, tuple):
        return kind._make(parts)
    raise TypeError(f"{kind.__name__} is no record")
