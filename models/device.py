"""The device that JAX computes on."""

import jax


def current() -> jax.Device:
    """JAX's default device, which `jax.default_device` can override."""
    chosen = jax.default_device.value
    if chosen is None or isinstance(chosen, str):
        chosen = jax.devices(chosen)[0]
    return chosen


def describe() -> str:
    """`cpu`, or the accelerator, such as `gpu: NVIDIA H100 80GB HBM3`."""
    device = current()
    return "cpu" if device.platform == "cpu" else f"{device.platform}: {device.device_kind}"
