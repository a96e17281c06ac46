"""A Prefect API for flows that run in this process: the user's own, or else an embedded one.

Prefect would start its embedded server as a second process, which loads all of Prefect again and
outlives a run that is killed. Here the same server runs in a thread.
"""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any

from prefect import get_client, settings
from prefect.context import get_settings_context
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings

from regimewatch.flows import records

_STOP_SECONDS = 10


@contextmanager
def prefect_api(port: int = 0, *, lasting: bool = False) -> Iterator[str | None]:
    """Make sure that an API answers, and yield the server's address if it is ours.

    Ours asks for a password. A lasting one has Prefect's scheduler and pages. Enter this
    once in a process: the server starts only once.
    """
    if get_current_settings().api.url:
        _require_answer()
        yield None
        return
    records.tidy()
    password = records.password_file().read_text(encoding="utf-8").strip()
    with (
        _serving(port, lasting, password) as url,
        temporary_settings(
            {settings.PREFECT_API_URL: f"{url}/api", settings.PREFECT_API_AUTH_STRING: password}
        ),
    ):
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
def _serving(port: int, lasting: bool, password: str) -> Iterator[str]:
    import uvicorn

    app = _application(lasting, password)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="on", log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        try:
            with records.starting():
                thread.start()
                while thread.is_alive() and not server.started:
                    time.sleep(0.02)
                if not server.started:
                    raise ConnectionError(
                        "Prefect's embedded server did not start. --verbose shows the cause. "
                        f"Its files, in {records.database().parent}, are safe to delete."
                    )
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            if thread.is_alive():
                thread.join(_STOP_SECONDS)


def _application(lasting: bool, password: str) -> Any:
    """Prefect's server, under our settings whatever the user's profile and environment say."""
    own: dict[Any, object] = {
        settings.PREFECT_SERVER_API_AUTH_STRING: password,
        settings.PREFECT_SERVER_CORS_ALLOWED_ORIGINS: "",  # by default, any web page may call it
        settings.PREFECT_SERVER_DATABASE_CONNECTION_URL: f"sqlite+aiosqlite:///{records.database()}",
        settings.PREFECT_SERVER_DATABASE_MIGRATE_ON_START: True,
        settings.PREFECT_SERVER_REGISTER_BLOCKS_ON_START: False,
        settings.PREFECT_SERVER_UI_API_URL: "/api",
    }
    with temporary_settings(own):
        from prefect.server.api.server import create_app

        context = get_settings_context()
        app = create_app(ephemeral=not lasting, final=True)

    async def application(scope: Any, receive: Any, send: Any) -> None:
        with context.model_copy():
            await app(scope, receive, send)

    return application
