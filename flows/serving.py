"""Run the nightly flow on its schedule, with nothing else to start."""

import asyncio
import socket
from collections.abc import Callable
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import cast
from uuid import UUID

from prefect import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from regimewatch.flows.nightly import nightly
from regimewatch.flows.scheduled import SCHEDULED
from regimewatch.flows.server import prefect_api
from regimewatch.tasks.config import Settings
from regimewatch.tasks.status import has_run_since


def serve(config: Path, settings: Settings, port: int, say: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C. A night that is cut short leaves the database as it was."""
    with prefect_api(port, lasting=True) as page:
        runner = Runner(name="regimewatch", limit=1)
        deployment_id = cast(UUID, runner.add_deployment(_deployment(config, settings)))
        schedule = settings.schedule
        say(f'Running {config} on the schedule "{schedule.cron}" ({schedule.timezone}).')
        say(f"Prefect's pages: {page}" if page else "Using the Prefect server that you have set.")
        if not has_run_since(settings, schedule.last_due(datetime.now(UTC))):
            say("The last scheduled night has not run, so it runs now.")
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(deployment_id, tags=[SCHEDULED, "catch-up"])
        asyncio.run(runner.start())


def _deployment(config: Path, settings: Settings) -> RunnerDeployment:
    # Projects that share a Prefect server must not take each other's runs.
    place = sha256(f"{socket.gethostname()}:{config}".encode()).hexdigest()[:8]
    return RunnerDeployment.from_flow(
        nightly,
        name=f"serve-{place}",
        description=f"`regimewatch serve` for {config}",
        parameters={"config": str(config)},
        schedule=Cron(settings.schedule.cron, timezone=settings.schedule.timezone.key),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
