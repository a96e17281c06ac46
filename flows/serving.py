"""Run the nightly flow on its schedule, with nothing else to start."""

import asyncio
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from threading import Thread
from typing import cast
from uuid import UUID

from prefect import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from regimewatch.flows import lifeline, records
from regimewatch.flows.nightly import nightly
from regimewatch.flows.scheduled import SCHEDULED
from regimewatch.flows.server import prefect_api
from regimewatch.storage.database import publish_waiting
from regimewatch.tasks.config import Settings
from regimewatch.tasks.status import has_run_since

_HOUSEKEEPING_SECONDS = 60


def serve(config: Path, settings: Settings, port: int, say: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C. A night that is cut short leaves the database as it was."""
    with prefect_api(port, lasting=True) as page, lifeline.held(records.home()):
        runner = Runner(name="regimewatch", limit=1)
        deployment_id = cast(UUID, runner.add_deployment(_deployment(config, settings)))
        schedule = settings.schedule
        say(f'Running {config} on the schedule "{schedule.cron}" ({schedule.timezone}).')
        if page:
            say(f"Prefect's pages: {page}")
            say(f"To sign in, paste the line in {records.password_file()}")
        else:
            say("Using the Prefect server that you have set.")
        if not has_run_since(settings, schedule.last_due(datetime.now(UTC))):
            say("The last scheduled night has not run, so it runs now.")
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(deployment_id, tags=[SCHEDULED, "catch-up"])
        Thread(target=_keep_house, args=[settings.database], daemon=True).start()
        asyncio.run(runner.start())


def _keep_house(database: Path) -> None:
    while True:
        time.sleep(_HOUSEKEEPING_SECONDS)
        publish_waiting(database)
        with suppress(OSError):
            records.tidy()


def _deployment(config: Path, settings: Settings) -> RunnerDeployment:
    # Projects that share a Prefect server must not take each other's runs.
    place = sha256(f"{socket.gethostname()}:{config}".encode()).hexdigest()[:8]
    cron, day_or = settings.schedule.spelled_out()
    return RunnerDeployment.from_flow(
        nightly,
        name=f"serve-{place}",
        description=f"`regimewatch serve` for {config}",
        parameters={"config": str(config)},
        schedule=Cron(cron, timezone=settings.schedule.timezone.key, day_or=day_or),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
