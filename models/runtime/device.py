"""The device that JAX computes on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import jax

_used: ContextVar[set[str]] = ContextVar("used")


def current() -> jax.Device:
    """JAX's default device, which `jax.default_device` can override."""
    chosen = jax.default_device.value
    if chosen is None or isinstance(chosen, str):
        chosen = jax.devices(chosen)[0]
    return chosen


def host() -> jax.Device:
    """The CPU, for work that comes in steps too small for a GPU, unless JAX was denied it."""
    allowed = jax.config.jax_platforms or "cpu"  # type: ignore[attr-defined]
    return jax.devices("cpu")[0] if "cpu" in allowed else current()


def unrolling() -> int:
    """The steps of a scan to compile as one. A GPU pays for each launch, and the CPU for code."""
    return 1 if current().platform == "cpu" else 16


def describe(device: jax.Device | None = None) -> str:
    """`cpu`, or the accelerator, such as `gpu: NVIDIA H100 80GB HBM3`."""
    device = device or current()
    return "cpu" if device.platform == "cpu" else f"{device.platform}: {device.device_kind}"


@contextmanager
def recording() -> Iterator[set[str]]:
    """The descriptions of the devices that are given work inside."""
    used: set[str] = set()
    token = _used.set(used)
    try:
        yield used
    finally:
        _used.reset(token)


def using(device: jax.Device) -> jax.Device:
    """The device, which is about to be given work."""
    _used.get(set()).add(describe(device))
    return device
