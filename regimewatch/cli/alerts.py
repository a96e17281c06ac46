"""`regimewatch ack` and `regimewatch test-alert`."""

from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import say, warn
from regimewatch.tasks.errors import SettingsError


def ack(
    changepoint_id: Annotated[
        str, typer.Argument(metavar="ID", help="The change's id, or its first few characters.")
    ],
    note: Annotated[str | None, typer.Option(help="What explains the change.")] = None,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Mark a change as known, so that it raises no further alert."""
    from regimewatch.storage.changepoints import acknowledge
    from regimewatch.storage.database import writing
    from regimewatch.tasks.settings.file import database_path

    if not changepoint_id.strip():
        raise SettingsError("The id is empty.")
    with writing(database_path(config)) as db:
        marked = acknowledge(db, changepoint_id, note)
    for change in marked:
        say(f"Marked as known: {change['watch']}, {change['direction']} on {change['date']}.")


def test_alert(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="The destinations to try; all by default."),
    ] = None,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Send a test message to the destinations in the settings. Stores nothing."""
    from regimewatch.tasks.config import load_settings
    from regimewatch.tasks.delivery.sending import send
    from regimewatch.tasks.settings.base import nearest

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
