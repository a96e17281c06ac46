"""Check that a GPU gives the CPU's results, and time both. Needs only the numerical libraries.

python -m benchmarks.devices [SERIES]
"""

import os
import sys
import time

import jax
import numpy as np

from benchmarks.timing import pair, site, sites, warm
from regimewatch.models import batching, device
from regimewatch.models.catalog import model_for
from regimewatch.models.fitting import fit_many
from regimewatch.models.options import Options
from regimewatch.tasks.standardize import prepare

LENGTH = 1000
CPU = jax.devices("cpu")[0]


def job(number, options):
    paired = options.model in ("correlation", "regression")
    series = (
        pair(number, LENGTH, number % 4) if paired else (site(number, LENGTH, number % 4), None)
    )
    return prepare(*series, options)


def agreement(options, count=16):
    jobs = [job(number, options) for number in range(count)]
    with jax.default_device(CPU):
        on_cpu = fit_many(jobs)
    fits = list(zip(on_cpu, fit_many(jobs), strict=True))
    same = sum(a.changepoints["position"].equals(b.changepoints["position"]) for a, b in fits)
    apart = max(np.abs(a.start_probability - b.start_probability).max() for a, b in fits)
    return f"the same dates in {same} of {count}; probabilities within {apart:.0e}"


def device_seconds(jobs):
    """The time inside the compiled programs, without stacking the input or reading the output."""
    compute, spent = batching.compute, []

    def timed(shape, *arrays):
        arrays = jax.block_until_ready(jax.device_put(arrays))
        started = time.perf_counter()
        answer = jax.block_until_ready(compute(shape, *arrays))
        spent.append((started, time.perf_counter()))
        return answer

    model = model_for(jobs[0].options)
    queries = [batching.Query(model, model.inputs(own)) for own in jobs]
    batching.answer(queries)
    batching.compute = timed
    try:
        batching.answer(queries)
    finally:
        batching.compute = compute
    starts, ends = np.array(sorted(spent)).T  # launches overlap: count each moment once
    ends = np.maximum.accumulate(ends)
    return float((ends - np.maximum(starts, np.r_[0.0, ends[:-1]])).sum())


def main(count):
    print(f"{device.describe()}; {len(os.sched_getaffinity(0))} CPU cores; jax {jax.__version__}")
    jobs = [prepare(y, None, Options("counts")) for _, y in sites(count, LENGTH).items()]
    print(f"{count:,} series of {LENGTH:,} days:")
    if device.current() != CPU:
        print(f"  device time {device_seconds(jobs):.2f} s", flush=True)
        print(f"  with the work on the host {warm(fit_many, jobs):.2f} s", flush=True)
        print(f"  peak memory {device.current().memory_stats()['peak_bytes_in_use'] / 1e9:.1f} GB")
    with jax.default_device(CPU):
        print(
            f"  on the CPU, from a tenth of them {10 * warm(fit_many, jobs[: count // 10]):.1f} s"
        )
    if device.current() != CPU:
        for model in ("counts", "correlation", "regression", "level", "ar1", "poisson"):
            print(f"{model}: {agreement(Options(model))}", flush=True)
        print(f"5 blocks: {agreement(Options('regression', errors='independent', blocks=5))}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
