"""What a night found, for Prefect's own pages and for a scheduler's log."""

from collections.abc import Iterator
from textwrap import indent

import pandas as pd
from prefect.artifacts import create_markdown_artifact

from regimewatch.tasks.night import Summary
from regimewatch.tasks.results import BRIEF_COLUMNS, brief_note

_MOST = 200  # regimes, or problems: the database has them all


def publish_artifact(summary: Summary) -> None:
    """Attach the night's alerts and regimes to the flow run."""
    regimes = pd.DataFrame(summary.regimes[:_MOST], columns=BRIEF_COLUMNS)
    table = (
        regimes.to_string(index=False, float_format="{:,.3f}".format) if len(regimes) else "None."
    )
    table = f"{table}\n{brief_note(summary.regimes[:_MOST])}".rstrip()
    shown = f" ({_MOST} of {len(summary.regimes):,})" if len(summary.regimes) > _MOST else ""
    sections = {f"Night of {summary.as_of}": "\n".join(news(summary)), f"Regimes{shown}": table}
    # Indented, which is code to Markdown, so that names from users' files stay text.
    page = "\n\n".join(f"## {title}\n\n{indent(text, '    ')}" for title, text in sections.items())
    create_markdown_artifact(page, key="regimewatch-night", description="Regimes and alerts")


def news(summary: Summary) -> Iterator[str]:
    """The alerts, the notes and the failures."""
    yield from (f"Alert: {message.title}\n{message.body}" for message in summary.messages)
    if not summary.messages:
        yield "No new alert."
    yield from (f"Note: {note}" for note in summary.notes[:_MOST])
    yield from (f"Failed: {subject}: {text}" for subject, text in summary.problems[:_MOST])
