"""`regimewatch replay`: what past nights would have sent."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, AsJson, Config, day
from regimewatch.cli.input import Input
from regimewatch.cli.options import with_input
from regimewatch.cli.output import print_json, progress, records, say, warn
from regimewatch.tasks.errors import SettingsError

if TYPE_CHECKING:
    from regimewatch.tasks.replay import Replay


@with_input
def replay(
    source: Input | None = None,
    *,
    start: Annotated[
        date, typer.Option(metavar="DATE", parser=day, help="The first night: the baseline.")
    ],
    end: Annotated[
        date | None, typer.Option(metavar="DATE", parser=day, help="The last night.")
    ] = None,
    watch: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Without FILE: only this watch.")
    ] = None,
    direction: Annotated[
        Literal["both", "up", "down"] | None, typer.Option(help="Announce only rises or falls.")
    ] = None,
    min_size: Annotated[
        float | None, typer.Option(metavar="X", help="The least change; for counts a share.")
    ] = None,
    min_probability: Annotated[
        float | None, typer.Option(metavar="P", help="The probability that confirms a change.")
    ] = None,
    config: Config = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Show what past nights would have sent, for FILE or else for the settings' watches."""
    from regimewatch.tasks.settings.alerts import thresholds

    given = {"direction": direction, "min_size": min_size, "min_probability": min_probability}
    wanted = thresholds(**{name: value for name, value in given.items() if value is not None})
    if source and watch:
        raise SettingsError("Give FILE or --watch, not both.")
    with progress("Replaying"):
        if source:
            from regimewatch.tasks.replay import replay_series

            series, x, notes = source.load()
            for note in notes:
                warn(note)
            replayed = replay_series(
                series, x, start, end, source.options, wanted, source.file.stem
            )
        else:
            from regimewatch.tasks.config import load_settings
            from regimewatch.tasks.replay import replay_watches

            replayed = replay_watches(load_settings(config), watch or (), start, end, wanted)
    if as_json:
        print_json(records(replayed.table()))
    else:
        _print_messages(replayed)
    for note in replayed.notes:
        warn(note)
    for name, error in replayed.errors.items():
        warn(f"Error: {name} cannot be fitted. {error}")
    if replayed.errors:
        raise typer.Exit(1)


def _print_messages(replayed: "Replay") -> None:
    for night, message in replayed.sent:
        say(f"{night}  " + message.text.replace("\n", "\n" + " " * 12))
    say(f"Messages that would have been sent: {len(replayed.sent)}.")
