"""`regimewatch test-alert`: try the destinations without a run."""

from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import say, warn
from regimewatch.tasks.errors import SettingsError


def test_alert(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="The destinations to try; all by default."),
    ] = None,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Send a test message to the destinations in the settings. Stores nothing."""
    from regimewatch.tasks.alerts.delivery import send
    from regimewatch.tasks.section import nearest
    from regimewatch.tasks.settings import load_settings

    destinations = load_settings(config).alerts
    if not destinations:
        raise SettingsError(f"{config} has no destination. Add a table [alerts.NAME] with a url.")
    for name in names or ():
        if name not in destinations:
            raise SettingsError(f"There is no destination {name!r}. {nearest(name, destinations)}")
    failed = False
    for name in names or destinations:
        body = "This is a test. Regimewatch's alerts will arrive here."
        if failure := send(destinations[name], "Regimewatch: test alert", body):
            warn(f"Not sent to {name}: {failure.cause}.")
            failed = True
        else:
            say(f"Sent to {name}.")
    if failed:
        raise typer.Exit(1)
