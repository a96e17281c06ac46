"""Compiled programs, kept in memory and on disk.

JAX's own cache is a global setting, and still traces a function before it can look it up. Loading
a serialized program touches no setting and takes a tenth of the time.
"""

import hashlib
import os
import pickle
import platform
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jax
from jax.experimental import serialize_executable

from regimewatch.models import device

_loaded: dict[tuple[Any, ...], Callable[..., Any]] = {}


def program(name: str, function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """`function`, compiled for arguments like these. `name` says all else that it depends on."""
    target = device.current()
    key = name, target, *((leaf.shape, leaf.dtype.str) for leaf in jax.tree.leaves(arguments))
    if key not in _loaded:
        identity = repr((key, target.device_kind, _environment()))
        path = _folder() / hashlib.sha256(identity.encode()).hexdigest()
        _loaded[key] = _load(path, target) or _compile(function, arguments, path)
    return _loaded[key]


def _load(path: Path, target: jax.Device) -> Callable[..., Any] | None:
    try:
        return serialize_executable.deserialize_and_load(  # type: ignore[no-any-return]
            *pickle.loads(path.read_bytes()), backend=target.client, execution_devices=[target]
        )
    except Exception:  # absent, damaged or from another machine: compiling again mends each
        return None


def _compile(function: Callable[..., Any], arguments: Any, path: Path) -> Callable[..., Any]:
    compiled = jax.jit(function).lower(*arguments).compile()
    with suppress(OSError):  # a read-only home only costs the next process its time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            pickle.dump(serialize_executable.serialize(compiled), draft)
        Path(draft.name).replace(path)
    return compiled


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    return Path(os.environ.get("REGIMEWATCH_CACHE") or Path(caches, "regimewatch"))


@cache
def _environment() -> tuple[str, ...]:
    """What makes a stored program stale: other code, another JAX, or another machine."""
    source = hashlib.sha256()
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        source.update(file.read_bytes())
    return source.hexdigest(), jax.__version__, platform.node(), os.environ.get("XLA_FLAGS", "")
