"""Time a GPU beside two CPU cores, and check that both give the same results.

    python -m benchmarks.devices [speed] [MODEL ...]

It needs only the numerical libraries.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

import jax
import numpy as np

from benchmarks.timing import pair, site, warm
from regimewatch.models.exact import batching, fits
from regimewatch.models.fitting import fit_many
from regimewatch.models.options import Options
from regimewatch.models.regimes import model_for
from regimewatch.models.runtime import device
from regimewatch.models.runtime.programs import program
from regimewatch.tasks.prepare.jobs import prepare

SERIES, LENGTH, COMPARED = 10_000, 1000, 256
MODELS = {
    **{
        name: Options(name)
        for name in ("counts", "correlation", "regression", "level", "ar1", "poisson")
    },
    "blocks": Options("regression", errors="independent", blocks=5),
}


def jobs_for(options, count):
    make = pair if model_for(options).paired else lambda *own: (site(*own), None)
    return [prepare(*make(number, LENGTH, number % 4), options) for number in range(count)]


def agreement(options):
    jobs = jobs_for(options, COMPARED)
    with jax.default_device(device.host()):
        on_cpu = fit_many(jobs)
    both = list(zip(on_cpu, fit_many(jobs), strict=True))
    same = sum(a.changepoints["position"].equals(b.changepoints["position"]) for a, b in both)
    apart = max(np.abs(a.start_probability - b.start_probability).max() for a, b in both)
    return f"the same dates in {same} of {COMPARED}; probabilities within {apart:.0e}"


def device_seconds(jobs):
    """The time inside the GPU's programs, without stacking their input or reading their output."""
    spent = []

    def timed_program(name, function, *examples, **options):
        compiled = program(name, function, *examples, **options)

        def run(*arguments):
            arguments = jax.block_until_ready(jax.device_put(arguments))
            started = time.perf_counter()
            result = jax.block_until_ready(compiled(*arguments))
            spent.append(time.perf_counter() - started)
            return result

        return compiled if device.current() == device.host() else run

    with patch.object(batching, "program", timed_program):
        fit_many(jobs)
    return sum(spent)


def host_seconds(jobs):
    """The CPU time for each series that no device shortens: its inputs and its summary."""
    answers = []

    def recorded(queries):
        answers.extend(batching.answer(queries))
        return iter(answers)

    with patch.object(fits, "answer", recorded):
        fit_many(jobs)
    with patch.object(fits, "answer", lambda _: iter(answers)):
        started = time.process_time()
        fit_many(jobs)
    return (time.process_time() - started) / len(jobs)


def on_two_cores(jobs):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    jax.config.update("jax_platforms", "cpu")
    fit_many(jobs[:500])
    started = time.perf_counter()
    fit_many(jobs)
    return time.perf_counter() - started


def speed():
    jobs = jobs_for(MODELS["counts"], SERIES)
    print(f"{SERIES:,} series of {LENGTH:,} days:")
    print(f"  the host's share {SERIES * host_seconds(jobs[:500]):.1f} CPU s", flush=True)
    if device.current() != device.host():
        started = time.perf_counter()
        fit_many(jobs)
        print(f"  the first time {time.perf_counter() - started:.0f} s")
        print(f"  after that {warm(fit_many, jobs):.2f} s")
        print(f"  of which device time {np.median([device_seconds(jobs) for _ in range(3)]):.2f} s")
        print(f"  peak memory {device.current().memory_stats()['peak_bytes_in_use'] / 1e9:.1f} GB")
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        print(f"  on two CPU cores {process.submit(on_two_cores, jobs).result():.1f} s", flush=True)


def main(parts):
    print(f"{device.describe()}; {os.cpu_count()} CPU cores; JAX {jax.__version__}", flush=True)
    for part in parts or ("speed", *MODELS):
        if part == "speed":
            speed()
        elif device.current() != device.host():
            print(f"{part}: {agreement(MODELS[part])}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
