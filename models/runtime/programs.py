"""Compiled programs, kept in memory and on disk.

JAX's own cache is a global setting, and still traces a function before it can look it up. Loading
a serialized program touches no setting and takes a tenth of the time.

A program is stored under the hash of what it computes, so new code compiles only what it changed.
A link, named after the code and the arguments, leads to it without tracing.
"""

import ctypes
import hashlib
import math
import os
import pickle
import platform
import re
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import jax
import jaxlib.version
from jax.experimental import serialize_executable

from regimewatch.models.runtime import compiler, device

SUFFIX = ".program"
KEPT_SECONDS = 180 * 86_400
# A draft that has run this long, over all its uses, has cost as much as optimizing it would.
DRAFT_MILLISECONDS = 5000

T = TypeVar("T")
_loaded: dict[tuple[Any, ...], Callable[..., Any]] = {}
_locks: dict[tuple[Any, ...], Lock] = {}


def program(
    name: str,
    function: Callable[..., T],
    *arguments: Any,
    flags: compiler.Flags | None = None,
    draft: bool = False,
) -> Callable[..., T]:
    """`function`, compiled for arguments like these. `name` says all else that it depends on.

    With `draft`, a draft will do, until the optimized program is at hand or has become worth it.
    """
    target = device.current()
    key = name, target, *((leaf.shape, leaf.dtype.str) for leaf in jax.tree.leaves(arguments))

    def link(own: tuple[Any, ...]) -> Path:
        return _path(own, target.device_kind, source_digest())

    with _locks.setdefault(key, Lock()):  # so that threads do not compile the same program
        if key in _loaded:
            return _loaded[key]
        if stored := _load(link(key), target):
            return _loaded.setdefault(key, stored)
        tally = link((*key, "tally"))
        if draft := draft and _tallied(tally) < DRAFT_MILLISECONDS:
            key, flags = (*key, "draft"), compiler.DRAFT
            if key not in _loaded and (stored := _load(link(key), target)):
                _loaded[key] = stored
        if key not in _loaded:
            lowered = jax.jit(partial(function), keep_unused=True).lower(*arguments)
            flags = compiler.USUAL | (flags or {})
            _loaded[key] = _build(lowered, arguments, flags, link(key), target)
    return partial(_run_tallied, _loaded[key], tally) if draft else _loaded[key]


def _run_tallied(draft: Callable[..., T], tally: Path, *arguments: Any) -> T:
    """The tally has a byte for each millisecond, so that processes add to it without a lock."""
    wall, cpu = time.perf_counter(), time.process_time()
    result: T = jax.block_until_ready(draft(*arguments))  # type: ignore[no-untyped-call]
    seconds = min(time.perf_counter() - wall, time.process_time() - cpu)
    with suppress(OSError), tally.open("ab") as file:
        file.write(bytes(math.ceil(1000 * seconds)))
    return result


def _tallied(tally: Path) -> int:
    try:
        return tally.stat().st_size
    except OSError:
        return 0


def _load(path: Path, target: jax.Device) -> Callable[..., Any] | None:
    try:
        code, arguments, results = pickle.loads(path.read_bytes())
        loaded: Callable[..., Any] = serialize_executable.deserialize_and_load(
            code, arguments, results, target.client, [target]
        )
    except Exception:  # absent, damaged or from another machine: compiling again mends each
        return None
    return loaded


def _build(
    lowered: Any, arguments: Any, flags: compiler.Flags, link: Path, target: jax.Device
) -> Callable[..., Any]:
    trees = jax.tree.structure(arguments), jax.tree.structure(lowered.out_info)
    path = _path(lowered.as_text(), trees, flags, target.device_kind)
    if (compiled := _load(path, target)) is None:
        _release_memory()
        compiled = compiler.compile_with(lowered, flags)
        _store(compiled, path)
        _release_memory()
    with suppress(OSError):
        link.unlink(missing_ok=True)
        link.hardlink_to(path)
    return compiled


def _store(compiled: Any, path: Path) -> None:
    with suppress(OSError):  # a read-only home only costs the next process its time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            pickle.dump(serialize_executable.serialize(compiled), draft)
        Path(draft.name).replace(path)
        for stored in path.parent.glob("*" + SUFFIX):  # those of other releases, mostly
            if time.time() - stored.stat().st_mtime > KEPT_SECONDS:
                stored.unlink()


def _release_memory() -> None:
    """glibc would keep the compiler's 300 MB of scratch, and the last program's tables under it."""
    with suppress(AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def _path(*identity: Any) -> Path:
    """A stored program goes stale with another JAX, other flags or another kind of CPU."""
    xla = jax.__version__, jaxlib.version.__version__, os.environ.get("XLA_FLAGS", "")
    name = hashlib.sha256(repr((identity, xla, _processor())).encode()).hexdigest()
    return _folder() / (name + SUFFIX)


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("REGIMEWATCH_CACHE") or Path(caches, "regimewatch"))


@cache
def source_digest() -> str:
    """Changes with any code of the models."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _processor() -> str:
    """The CPU's instructions, so that containers can share programs; failing that, the machine."""
    with suppress(OSError):
        if listed := re.search(r"^(flags|Features)\b.*", Path("/proc/cpuinfo").read_text(), re.M):
            return listed[0]
    return platform.node()
