"""`regimewatch run`: one night."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, AsJson, Config, Verbose, day
from regimewatch.cli.interrupts import stopping_with
from regimewatch.cli.output import print_json, print_problems, print_table, progress, say, warn
from regimewatch.tasks.present.wording import count

if TYPE_CHECKING:
    from regimewatch.tasks.night import Summary

_MOST_REGIMES = 60  # more than this would push the alerts off the screen


def run(
    config: Config = DEFAULT_CONFIG,
    as_of: Annotated[
        date | None,
        typer.Option(
            parser=day,
            metavar="DATE",
            help="Ignore data that was not yet published on this date. "
            "Before the latest stored night, only print the regimes.",
        ),
    ] = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Run one night: fetch, fit, store and alert."""
    [summary] = run_nights(config, [as_of], verbose=verbose)
    if as_json:
        alerts = [{"id": m.message_id, "title": m.title, "body": m.body} for m in summary.messages]
        problems = [problem._asdict() for problem in summary.problems]
        print_json({**vars(summary), "messages": alerts, "problems": problems})
    else:
        print_summary(summary)
    if summary.problems:
        raise typer.Exit(1)


def run_nights(config: Path, dates: list[date | None], *, verbose: bool) -> list["Summary"]:
    """Run the flow, showing its progress."""
    with (
        stopping_with("Stopped. The database holds whole nights only."),
        progress("Starting") as show,
    ):
        from regimewatch.flows import local

        return local.run_nights(config, dates, show, verbose=verbose)


def print_summary(summary: "Summary") -> None:
    """The regimes, then what is news, then what went wrong."""
    from regimewatch.tasks.results import BRIEF_COLUMNS, brief_note

    regimes = summary.regimes
    watches = sum(regime["is_current"] for regime in regimes)
    say(f"Night of {summary.as_of}: {count(len(regimes), 'regime')} in {count(watches, 'watch')}.")
    if summary.stored and len(regimes) > _MOST_REGIMES:
        say('To list them: regimewatch sql "from regimes"')
    elif regimes:
        say()
        print_table(BRIEF_COLUMNS, ([regime[name] for name in BRIEF_COLUMNS] for regime in regimes))
        if note := brief_note(regimes):
            say(note)
    for message in summary.messages:
        say(f"\nAlert: {message.title}\n{message.body}")
    say()
    if summary.stored and not summary.messages:
        say("No new alert.")
    if summary.report:
        say(f"Report: {summary.report}")
    for note in summary.notes:
        warn(f"Note: {note}")
    print_problems(summary.problems)
