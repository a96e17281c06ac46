"""`regimewatch ack`: mark a change as known."""

from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import say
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
    from regimewatch.tasks.settings_file import database_path

    if not changepoint_id.strip():
        raise SettingsError("The id is empty.")
    with writing(database_path(config)) as db:
        marked = acknowledge(db, changepoint_id, note)
    for change in marked:
        say(f"Marked as known: {change['watch']}, {change['direction']} on {change['date']}.")
