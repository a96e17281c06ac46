"""The nightly flow."""

from datetime import date
from pathlib import Path

from prefect import flow

from regimewatch.flows import steps
from regimewatch.flows.artifact import publish_artifact
from regimewatch.tasks.night import Summary, open_night, transaction


class NightFailed(Exception):
    """Part of a night failed, and the rest was stored. Raised so that Prefect shows a failure."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return " ".join(f"{subject}: {text}" for subject, text in self.summary.problems[:10])


@flow(name="regimewatch-nightly", persist_result=False)
def nightly(config: str, as_of: date | None = None) -> Summary:
    """Fetch, fit, store and alert for one night. `config` is the path of the settings."""
    with open_night(Path(config), as_of) as night:
        with transaction(night):  # regimes and the alerts about them are published together
            steps.fetch(night)
            steps.store_observations(night)
            steps.standardize(night)
            steps.fit(night)
            steps.store_regimes(night)
            steps.raise_alerts(night)
        if night.summary.stored:
            steps.deliver(night)
            steps.report(night)
    publish_artifact(night.summary)
    if night.summary.problems:
        raise NightFailed(night.summary)
    return night.summary
