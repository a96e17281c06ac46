"""Plain functions as Prefect tasks: one for each step and each service, never each series."""

import logging
from collections import UserList
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.utilities.annotations import quote

from regimewatch.tasks.history import fetching
from regimewatch.tasks.night import Night, Run
from regimewatch.tasks.sources.base import Fetched, Request, Unavailable

P = ParamSpec("P")
R = TypeVar("R")

# Whatever the user's Prefect profile says, no data is hashed or written to result storage.
UNSTORED: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}


def step(function: Callable[P, R], name: str | None = None, **options: Any) -> Callable[P, R]:
    """The function as a task of the flow run, or as it is where there is none."""
    if FlowRunContext.get() is None:
        return function

    @wraps(function)
    def run(*arguments: P.args, **named: P.kwargs) -> Any:
        return _unwalked(function(*arguments, **named))

    title = function.__name__.replace("_", " ")
    shown = (name or title).replace("{", "{{").replace("}", "}}")
    as_task: Any = task(name=title, task_run_name=shown, **UNSTORED, **options)(run)
    return lambda *arguments, **named: as_task(*map(_unlinked, arguments), **named)


def _unlinked(argument: Any) -> Any:
    """Prefect links tasks by objects' ids, and every empty tuple in the settings has the same."""
    return quote(argument) if isinstance(argument, Night | Run) else argument


def _unwalked(result: Any) -> Any:
    """Prefect walks through every list that a task is given, but only links up a `UserList`."""
    if hasattr(result, "_fields"):
        return result._make(map(_unwalked, result))
    return UserList(result) if isinstance(result, list) else result


@contextmanager
def logging_to(handler: logging.Handler) -> Iterator[None]:
    """Hand over what the steps log."""
    log = logging.getLogger("regimewatch")
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def fetch(run: Run) -> list[Fetched]:
    """Ask every service at once, with retries, and read the files meanwhile."""
    logging.getLogger(__name__).info("Fetching")
    requests = fetching.plan(run.db, run.night.settings.series, run.night.folder, run.night.as_of)
    with ThreadPoolExecutor(len(requests) or 1) as pool:
        asked = [pool.submit(copy_context().run, _ask, r) for r in requests if r.source.remote]
        read = step(read_files)([r for r in requests if not r.source.remote])
        answers = {each.request.name: each for each in (*read, *(one.result() for one in asked))}
    return [answers[request.name] for request in requests]


def read_files(requests: list[Request]) -> Sequence[Fetched]:
    """A tuple, whose items Prefect links to this task."""
    return tuple(map(fetching.fetch, requests))


def _ask(request: Request) -> Fetched:
    patience = {"retries": len(fetching.RETRY_DELAYS), "retry_delay_seconds": fetching.RETRY_DELAYS}
    try:
        return step(fetching.fetch, f"fetch {request.name}", **patience)(request)
    except Unavailable as error:
        return fetching.failed(request, error)
