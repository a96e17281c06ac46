"""Make a Prefect task of a plain function."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

P = ParamSpec("P")
R = TypeVar("R")


def step(function: Callable[P, R], name: str) -> Task[P, R]:
    """A task that runs under this name."""
    # Whatever the user's Prefect profile says, no data is hashed or written to result storage.
    wrap = task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
    return wrap(function)
