"""`regimewatch check`: try the settings without a run."""

from typing import Annotated

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, Config
from regimewatch.cli.output import print_problems, progress, say
from regimewatch.tasks.present.wording import count


def check(
    config: Config = DEFAULT_CONFIG,
    online: Annotated[
        bool, typer.Option("--online", help="Also try each service, database and URL.")
    ] = False,
) -> None:
    """Check the settings and read their files, without storing or sending."""
    from regimewatch.tasks.check import check_sources, check_urls
    from regimewatch.tasks.config import load_settings

    settings = load_settings(config)
    with progress("Trying the sources" if online else "Reading the files"):
        findings = [
            *check_sources(settings, config.absolute().parent, online=online),
            *check_urls(settings),
        ]
    watches, destinations = len(settings.watch), len(settings.alerts)
    say(
        f"{config} is valid: {len(settings.series):,} series, {count(watches, 'watch')}, "
        f"{count(destinations, 'destination')}."
    )
    for finding in findings:
        if not finding.is_problem:
            say(f"{finding.subject}: {finding.text}")
    if problems := [(f.subject, f.text) for f in findings if f.is_problem]:
        print_problems(problems)
        raise typer.Exit(1)
