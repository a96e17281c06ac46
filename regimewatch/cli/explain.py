"""`regimewatch explain`: where in one file a change happened."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from regimewatch.cli.common import AsJson
from regimewatch.cli.input import Input
from regimewatch.cli.options import with_file
from regimewatch.cli.output import print_json, print_table, progress, say


def _moment(text: str) -> Any:
    """The reader takes ten digits for a Unix time, so the options do too."""
    import pandas as pd

    return pd.Timestamp(int(text), unit="s") if len(text) == 10 and text.isdecimal() else text


@with_file
def explain(
    source: Input,
    by: Annotated[list[str], typer.Option(metavar="NAME", help="A dimension. Repeat it for more.")],
    value: Annotated[
        str | None, typer.Option(metavar="NAME", help="The counts. The same as --column.")
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The first date after it. Unset: the latest change."),
    ] = None,
    end: Annotated[str | None, typer.Option(metavar="DATE", help="The last to compare.")] = None,
    out_of: Annotated[
        str | None, typer.Option(metavar="NAME", help="The denominator, for a ratio.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the fewest segments that account for a change in one file."""
    with progress("Explaining"):
        from regimewatch.api import explaining
        from regimewatch.tasks.present.segments import explanation_words
        from regimewatch.tasks.reader.long_rows import read_rows

        names = tuple(name.strip() for each in by for name in each.split(","))
        reading = replace(source.reading, column=value or source.reading.column, split_by=names)
        rows = read_rows(source.file, reading, out_of)
        dates, *columns = rows.columns
        trials, counted = columns.pop() if out_of else None, columns.pop()
        first, last = (text and _moment(text) for text in (at, end))
        causes = explaining.explain(rows, counted, columns, first, trials, dates, last)
    summary = explanation_words(counted, trials, causes)
    if as_json:
        print_json({**causes.attrs, "summary": summary, "causes": causes.to_dict("records")})
        return
    say(summary)
    if len(causes):
        say()
        print_table(list(causes), causes.round({"share": 2, "probability": 2}).itertuples(False))
