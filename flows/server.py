"""A Prefect API for flows that run in this process: the user's own, or else an embedded one.

Prefect would start its embedded server as a second process, which loads all of Prefect again and
outlives a run that is killed. Here the same server runs in a thread.
"""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

_STOP_SECONDS = 10


@contextmanager
def prefect_api(port: int = 0, *, lasting: bool = False) -> Iterator[str | None]:
    """Make sure that an API answers, and yield the server's address if it is ours.

    A lasting server has Prefect's scheduler and pages. Enter this once in a process: the server
    starts only once.
    """
    if get_current_settings().api.url:
        _require_answer()
        yield None
        return
    with _serving(port, lasting) as url, temporary_settings({PREFECT_API_URL: f"{url}/api"}):
        try:
            yield url
        finally:  # what is still queued would otherwise wait, at exit, for a server that is gone
            EventsWorker.drain_all(timeout=_STOP_SECONDS)
            APILogWorker.drain_all(timeout=_STOP_SECONDS)


def _require_answer() -> None:
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise ConnectionError(
                f"The Prefect server that PREFECT_API_URL or your Prefect profile names does not "
                f"answer ({type(error).__name__}). Start it, or unset that to use the embedded one."
            )


@contextmanager
def _serving(port: int, lasting: bool) -> Iterator[str]:
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not lasting, final=True)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="on", log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.02)
            if not server.started:
                raise ConnectionError(
                    "Prefect's embedded server did not start. It must be able to write in "
                    f"{get_current_settings().home}, which PREFECT_HOME can move. "
                    "--verbose shows the cause."
                )
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(_STOP_SECONDS)
