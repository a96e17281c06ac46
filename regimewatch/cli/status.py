"""`regimewatch status`: health on one screen, and an exit code for monitors."""

from typing import TYPE_CHECKING, Any

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, AsJson, Config
from regimewatch.cli.output import print_json, print_problems, print_table, say

if TYPE_CHECKING:
    from regimewatch.tasks.status import Status

_MOST_ROWS = 15


def status(config: Config = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """Say whether last night worked. Exit 1 if anything needs attention."""
    from regimewatch.tasks.config import load_settings
    from regimewatch.tasks.status import read_status

    found = read_status(load_settings(config))
    if as_json:
        print_json(_as_values(found))
    else:
        _print(found)
    if found.concerns:
        raise typer.Exit(1)


def _print(found: "Status") -> None:
    run = found.last_run
    say(f"Needs attention: {'; '.join(found.concerns)}." if found.concerns else "All well.")
    say(
        f"Last run: {run['status']}, for the night of {run['as_of']}, "
        f"at {run['started_at']:%Y-%m-%d %H:%M} UTC, on {run['device']}."
    )
    say(f"Watches: {', '.join(f'{n:,} {s}' for s, n in found.watches.items()) or 'none'}.")
    say(f"Undelivered: {len(found.undelivered) or 'nothing'}.")
    for owed in found.undelivered[:_MOST_ROWS]:
        say(f"  To {owed.destination}: {owed.title} ({owed.error or 'not tried yet'})")
    series = sorted(_series(found), key=lambda row: row["state"] == "fresh")
    if series:
        say()
        print_table(list(series[0]), (list(row.values()) for row in series[:_MOST_ROWS]))
    if len(series) > _MOST_ROWS:
        say(f"And {len(series) - _MOST_ROWS:,} more, which --json lists.")
    if found.waiting:
        say(found.waiting)
    print_problems(found.problems, say)


def _series(found: "Status") -> list[dict[str, Any]]:
    failing = {problem.subject for problem in found.problems}
    rows = []
    for source in found.sources:
        state = "stale" if source.stale else "fresh" if source.last_date else "no data yet"
        state = "failing" if source.name in failing else state
        rows.append({"series": source.name, "last_date": source.last_date, "state": state})
    return rows


def _as_values(found: "Status") -> dict[str, Any]:
    return {
        "ok": not found.concerns,
        "concerns": found.concerns,
        "last_run": found.last_run,
        "problems": [problem._asdict() for problem in found.problems],
        "series": _series(found),
        "watches": found.watches,
        "undelivered": [owed._asdict() for owed in found.undelivered],
        "waiting": found.waiting,
    }
