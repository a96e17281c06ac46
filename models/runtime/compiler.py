"""What XLA is asked for. Most of a first run is its time, which grows with the number of kernels.

A *draft* skips LLVM's optimizer. It compiles about four times sooner, runs about five times
slower, and gives the same results but for rounding.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import jax

Flags = dict[str, Any]

# A sixth faster where the CPU has such vectors.
USUAL: Flags = {"xla_cpu_prefer_vector_width": 512}
# For a program of many short steps, where waking a second core for each costs more than it saves.
ONE_CORE: Flags = {"xla_disable_hlo_passes": "cpu-parallel-task-assigner"}
# For one that passes each array once: a kernel for each sum and not three, by the quicker emitter.
FEW_KERNELS: Flags = {
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner,tree_reduction_rewriter",
    "xla_cpu_use_fusion_emitters": False,
}
DRAFT: Flags = FEW_KERNELS | {"xla_backend_optimization_level": 0}

_drafting = ContextVar("drafting", default=False)


def is_drafting() -> bool:
    """Whether what is being traced should be quick to compile, and need not be quick to run."""
    return _drafting.get()


@contextmanager
def drafting(draft: bool) -> Iterator[None]:
    """Say so while tracing."""
    token = _drafting.set(draft)
    try:
        yield
    finally:
        _drafting.reset(token)


def compile_with(lowered: jax.stages.Lowered, flags: Flags) -> jax.stages.Compiled:
    """XLA renames and retires flags. They only buy speed, so one that it refuses is left out."""
    try:
        return lowered.compile(flags)
    except jax.errors.JaxRuntimeError as error:
        known = {name: value for name, value in flags.items() if name not in str(error)}
        if len(known) == len(flags):
            raise
        return compile_with(lowered, known)
