"""What XLA is asked for. Most of a first run is its time, which grows with the number of kernels.

A *draft* skips LLVM's optimizer. It compiles about three times sooner, runs up to five times
slower, and gives the same results but for rounding.
"""

from typing import Any, TypeVar

import jax

Flags = dict[str, Any]
T = TypeVar("T")

# A sixth faster where the CPU has such vectors.
USUAL: Flags = {"xla_cpu_prefer_vector_width": 512}
# For a program of many short steps on a CPU. Waking a second core or calling a library for each
# costs more than it saves, a sum needs one kernel and not three, and `computed` is to hold.
SHORT_STEPS: Flags = {
    "xla_disable_hlo_passes": (
        "cpu-parallel-task-assigner,tree_reduction_rewriter,cse_barrier_expander"
    ),
    "xla_cpu_experimental_ynn_fusion_type": "",
}
# For one that passes each array once, and gains nothing by the emitter that takes longer.
ONE_PASS: Flags = SHORT_STEPS | {"xla_cpu_use_fusion_emitters": False}
# For one whose arrays are too short to gain by vectors. It compiles twice as soon.
SCALAR: Flags = ONE_PASS | {"xla_backend_optimization_level": 1}
DRAFT: Flags = ONE_PASS | {"xla_backend_optimization_level": 0}


def computed(arrays: T) -> T:
    """The same, computed here and once.

    XLA would compute them again in each kernel that reads them, and one value at a time in a
    kernel that pads, stacks or gathers.
    """
    held: T = jax.lax.optimization_barrier(arrays)  # type: ignore[no-untyped-call]
    return held


def compile_with(lowered: jax.stages.Lowered, flags: Flags) -> jax.stages.Compiled:
    """XLA renames and retires flags. They only buy speed, so one that it refuses is left out.

    If it fails and names none, all are.
    """
    try:
        return lowered.compile(flags)
    except jax.errors.JaxRuntimeError as error:
        if not flags:
            raise
        known = {name: value for name, value in flags.items() if name not in str(error)}
        return compile_with(lowered, known if len(known) < len(flags) else {})
