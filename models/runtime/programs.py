"""Compiled programs, kept in memory and on disk.

JAX's own cache is a global setting, and still traces a function before it can look it up. Loading
a serialized program touches no setting and takes a tenth of the time.
"""

import ctypes
import hashlib
import os
import pickle
import platform
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import jax
import jaxlib.version
from jax.experimental import serialize_executable

from regimewatch.models.runtime import device

# A sixth faster where the CPU has such vectors.
COMPILER_OPTIONS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}
# For a program of many short steps, where waking a second core for each costs more than it saves.
ONE_CORE = {"xla_disable_hlo_passes": "cpu-parallel-task-assigner"}
SUFFIX = ".program"
KEPT_SECONDS = 180 * 86_400

T = TypeVar("T")
_loaded: dict[tuple[Any, ...], Callable[..., Any]] = {}
_locks: dict[tuple[Any, ...], Lock] = {}


def program(
    name: str, function: Callable[..., T], *arguments: Any, **options: Any
) -> Callable[..., T]:
    """`function`, compiled for arguments like these. `name` says all else that it depends on."""
    target = device.current()
    key = name, target, *((leaf.shape, leaf.dtype.str) for leaf in jax.tree.leaves(arguments))
    with _locks.setdefault(key, Lock()):  # so that threads do not compile the same program
        if key not in _loaded:
            identity = repr((key, target.device_kind, _environment()))
            path = _folder() / (hashlib.sha256(identity.encode()).hexdigest() + SUFFIX)
            _loaded[key] = _load(path, target) or _compile(function, arguments, options, path)
    return _loaded[key]


def _load(path: Path, target: jax.Device) -> Callable[..., Any] | None:
    try:
        code, arguments, results = pickle.loads(path.read_bytes())
        loaded: Callable[..., Any] = serialize_executable.deserialize_and_load(
            code, arguments, results, target.client, [target]
        )
    except Exception:  # absent, damaged or from another machine: compiling again mends each
        return None
    return loaded


def _compile(
    function: Callable[..., Any], arguments: Any, options: dict[str, Any], path: Path
) -> Callable[..., Any]:
    compiled = jax.jit(function).lower(*arguments).compile(COMPILER_OPTIONS | options)
    with suppress(OSError):  # a read-only home only costs the next process its time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            pickle.dump(serialize_executable.serialize(compiled), draft)
        Path(draft.name).replace(path)
        for stored in path.parent.glob("*" + SUFFIX):  # those of other releases, mostly
            if time.time() - stored.stat().st_mtime > KEPT_SECONDS:
                stored.unlink()
    with suppress(AttributeError, TypeError):  # glibc would keep the compiler's 300 MB of scratch
        ctypes.CDLL(None).malloc_trim(0)
    return compiled


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("REGIMEWATCH_CACHE") or Path(caches, "regimewatch"))


@cache
def _environment() -> tuple[str, ...]:
    """What makes a stored program stale: other code, another JAX, or another machine."""
    source = hashlib.sha256()
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        source.update(file.read_bytes())
    return (
        source.hexdigest(),
        jax.__version__,
        jaxlib.version.__version__,
        platform.node(),
        os.environ.get("XLA_FLAGS", ""),
    )
