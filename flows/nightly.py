"""The nightly flow."""

from datetime import date
from pathlib import Path
from typing import Any

from prefect import State, flow, get_run_logger
from prefect.logging.handlers import APILogHandler
from prefect.runtime import deployment
from prefect.states import Failed

from regimewatch.flows import scheduled
from regimewatch.flows.artifact import news, publish_artifact
from regimewatch.flows.placement import fit
from regimewatch.flows.steps import fetch, logging_to, step
from regimewatch.tasks import night as steps
from regimewatch.tasks.night import Summary


def run_night(config: Path, as_of: date | None = None) -> Summary:
    """The steps in their order. Inside the flow, each is a task."""
    with steps.open_night(config, as_of) as night:
        with steps.transaction(night) as run:  # regimes and their alerts are published together
            sources = step(steps.store_observations)(run, fetch(run))
            planned = step(steps.standardize)(run, sources)
            fitted = step(fit)(planned, night)
            found = step(steps.store_regimes)(run, sources, planned, fitted)
            if not night.stored:
                return Summary.of(night, found, [], [])
            messages = step(steps.track_changes)(run, sources, found)
        late = step(steps.deliver_alerts)(run, found, messages)
        return Summary.of(night, found, messages, step(steps.write_report)(run, late))


class NightFailed(Exception):
    """Part of a night failed, and the rest was stored. Raised so that Prefect shows a failure."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return " ".join(f"{subject}: {text}" for subject, text in self.summary.problems[:10])


@flow(name="regimewatch", persist_result=False)
def nightly(config: str, as_of: date | None = None) -> Summary | State[Any] | None:
    """Fetch, fit, store and alert for one night. `config` is the absolute path of the settings."""
    try:
        return _shown_in_prefect(config, as_of)
    except Exception as error:
        # Prefect pickles into its storage whatever a flow raises. It raises this one all the same.
        get_run_logger().error("%s", error, exc_info=not isinstance(error, NightFailed))
        return Failed(message=f"{type(error).__name__}: {error}", data=error)


def _shown_in_prefect(config: str, as_of: date | None) -> Summary | None:
    if deployment.id and not scheduled.begin(config):
        return None
    with logging_to(APILogHandler()):
        summary = run_night(Path(config), as_of)
    publish_artifact(summary)
    if deployment.id:
        print(f"Night of {summary.as_of}", *news(summary), sep="\n", flush=True)
    if summary.problems:
        raise NightFailed(summary)
    return summary
