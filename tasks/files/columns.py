"""Which columns hold the values to read."""

import re

import numpy as np

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.files import words
from regimewatch.tasks.files.dating import Dating
from regimewatch.tasks.files.kinds import Kind
from regimewatch.tasks.files.options import ReadOptions
from regimewatch.tasks.files.table import Table, listed
from regimewatch.tasks.files.words import Metric


def asked_names(table: Table, options: ReadOptions) -> tuple[str, ...]:
    """The columns that the user named. "a+b" means both, unless a column has that name."""
    asked = options.column or options.columns or ()
    if not isinstance(asked, str):
        return asked
    if options.columns == "*":
        return ()
    return (asked,) if table.find(asked) else tuple(map(str.strip, asked.split("+")))


def choose_columns(table: Table, dating: Dating | None, options: ReadOptions) -> list[int]:
    if names := asked_names(table, options):
        setting = "columns" if options.columns else "column"
        return list(dict.fromkeys(table.column(name, setting) for name in names))
    candidates = value_columns(table, dating, options)
    if not candidates:
        raise InputError(f"none of its columns holds numbers to read: {listed(table.names)}.")
    if options.columns:
        return candidates
    if obvious := obvious_columns(table, dating, candidates, options):
        return obvious
    raise InputError(
        "no one column is the obvious one to read. Set column to one of "
        f'{listed([table.names[column] for column in candidates])}, or columns = "*" for all.'
    )


def value_columns(table: Table, dating: Dating | None, options: ReadOptions) -> list[int]:
    """Columns of numbers, and those that their name says should be, without the row numbers."""
    taken = (dating.columns if dating else set()) | set(
        table.find(options.split_by) if options.split_by else ()
    )
    found = [
        column
        for column, (name, kind) in enumerate(zip(table.header, table.kinds, strict=True))
        if column not in taken
        and (
            kind == Kind.NUMBER
            or words.is_count(name)
            or (kind == Kind.EMPTY and name and options.columns)
        )
    ]
    return [column for column in found if not _is_counter(table, column)] or found[-1:]


def obvious_columns(
    table: Table, dating: Dating | None, candidates: list[int], options: ReadOptions
) -> list[int]:
    """The column, or the columns to add up, that a user would expect; none if that is unclear."""
    names = [table.header[column] for column in candidates]
    if len(candidates) == 1 or words.are_new_and_returning(names):
        return candidates
    spans = [re.findall(r"\d+", name) for name in names]
    if sorted(spans) in ([["1"], ["30"], ["7"]], [["1"], ["28"], ["7"]]):  # GA4's rolling users
        return [candidates[spans.index(["1"])]]
    metrics = {column: words.metric(name) for column, name in zip(candidates, names, strict=True)}
    ranks = {column: float(metric) for column, metric in metrics.items() if metric is not None}
    if dating and not options.split_by and repeats_dates(table, dating):
        # One user is counted in several hours or channels, so users do not add up.
        ranks = {
            column: Metric.VIEWS + 0.5 if rank == Metric.USERS else rank
            for column, rank in ranks.items()
        }
    if ranks:
        best = min(ranks, key=lambda column: ranks[column])
        return [best] if len(table.find(table.header[best])) == 1 else []
    # Search Console, in any language: clicks, impressions, CTR and position.
    return candidates[:1] if len(names) == 4 and "ctr" in words.tokens(names[2]) else []


def repeats_dates(table: Table, dating: Dating) -> bool:
    """Whether a day usually has several rows."""
    if dating.clock is not None or "hour" in words.units(table.header[dating.column]):
        return True
    which, texts = table.distinct(dating.column)
    days = {re.sub(r"[T ]\d+:.*", "", text) for text in texts[:100].to_pylist()}
    return not dating.parts and (
        len(texts) < 0.7 * len(which) or len(days) < 0.7 * min(len(texts), 100)
    )


def _is_counter(table: Table, column: int) -> bool:
    """Row numbers, and parts of the date such as the day of the week."""
    name = table.header[column]
    if words.unit(name) or len(words.units(name)) > 1:
        return True
    if name and not (len(name) < 20 and words.is_counter(name)):
        return False
    cells = table.grid.texts.take(table.grid.codes[table.rows[:20], column]).to_pylist()
    numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)]
    return len(numbers) > 1 and bool((np.diff(numbers) == 1).all())
