"""Which columns hold the values to read."""

import re

import numpy as np
import pyarrow.compute as pc

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dates.finding import Dating
from regimewatch.tasks.reader.kinds import CellKind
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.table import Table, encoding_hint, listed
from regimewatch.tasks.reader.words import Metric

_ROWS_SEEN = 50_000


def asked_names(table: Table, options: ReadOptions) -> tuple[str, ...]:
    """The columns that the user named. "a+b" means both, unless a column has that name."""
    asked = options.column or options.columns or ()
    if not isinstance(asked, str):
        return asked
    if options.columns == "*":
        return ()
    return (asked,) if table.find(asked) else tuple(map(str.strip, asked.split("+")))


def choose_columns(table: Table, dating: Dating | None, options: ReadOptions) -> list[int]:
    if asked := asked_names(table, options):
        setting = "columns" if options.columns else "column"
        return list(dict.fromkeys(table.column(name, setting) for name in asked))
    candidates = value_columns(table, dating, options)
    if not candidates:
        cells = listed(table.grid.row(table.rows[0]))
        raise InputError(f"it has no column of plain numbers: {table.place(0)} holds {cells}.")
    if options.columns:
        return candidates
    if obvious := obvious_columns(table, dating, candidates, options):
        return obvious
    names = [table.names[column] for column in candidates]
    raise InputError(
        "no one column is the obvious one to read. Set column to one of "
        f'{listed(names)}, or columns = "*" for all.{encoding_hint(names)}'
    )


def value_columns(table: Table, dating: Dating | None, options: ReadOptions) -> list[int]:
    """Without the row numbers. A damaged column counts too, so that no other takes its place."""
    taken = dating.columns if dating else set()
    taken.update(*map(table.find, options.label_columns))

    def holds_values(name: str, kind: CellKind) -> bool:
        if kind == CellKind.EMPTY and name and options.columns:
            return True  # a page so quiet that the sample missed it
        return kind == CellKind.NUMBER or words.metric(name) is not None

    found = [
        column
        for column, name in enumerate(table.header)
        if column not in taken and holds_values(name, table.kinds[column])
    ]
    return [column for column in found if not _is_counter(table, column)] or found[-1:]


def obvious_columns(
    table: Table, dating: Dating | None, candidates: list[int], options: ReadOptions
) -> list[int]:
    """The column, or the columns to add up, that a user would expect; none if that is unclear."""
    candidates = [at for at in candidates if not words.is_previous(table.header[at])] or candidates
    names = [table.header[column] for column in candidates]
    if len(names) == 1:
        return candidates
    if snapshot := _of_ga4_snapshot(names):
        return [candidates[at] for at in snapshot]
    ranks = {
        column: float(metric)
        for column, name in zip(candidates, names, strict=True)
        if (metric := words.metric(name)) is not None
    }
    if min(ranks.values(), default=Metric.VIEWS) == Metric.VIEWS and _is_search(table, candidates):
        return candidates[:1]
    if not ranks:
        return candidates[:1] if _are_bars(table, candidates) else []
    if dating and not options.split_by and repeats_dates(table, dating):
        # One user is counted in several hours or channels, so users do not add up.
        ranks |= {column: Metric.VIEWS + 0.5 for column in ranks if ranks[column] == Metric.USERS}
    return [min(ranks, key=lambda column: (_is_unused(table, column), ranks[column]))]


def _of_ga4_snapshot(names: list[str]) -> list[int]:
    """New and returning users, or one day of the rolling users, which Arabic writes in words."""
    spans = ["".join(re.findall(r"\d+", name)) or "1" for name in names]
    if sorted(spans) in (["1", "30", "7"], ["1", "28", "7"]):
        return [spans.index("1")]
    kinds = {words.key(name): at for at, name in enumerate(names) if name != "(not set)"}
    return list(kinds.values()) if sorted(kinds) == ["new", "returning"] else []


def _is_search(table: Table, candidates: list[int]) -> bool:
    """Search engines list clicks, impressions and their ratio, whatever those are called."""
    if len(candidates) not in (3, 4):
        return False
    if "ctr" in words.tokens(table.header[candidates[2]]):
        return True
    clicks, shown = (table.rough_numbers(column) for column in candidates[:2])
    percents = table.rough_numbers(candidates[2])
    return bool(
        (percents > 0).any() and ((100 * clicks / shown - percents).abs() < 0.1).mean() > 0.5
    )


def _are_bars(table: Table, candidates: list[int]) -> bool:
    """Investing.com lists the close, the open, the high and the low, whatever those are called."""
    prices = np.array([table.rough_numbers(column) for column in candidates[:4]])
    return len(prices) == 4 and (prices[[2, 3]] == np.sort(prices, axis=0)[[3, 0]]).mean() > 0.95


def _is_unused(table: Table, column: int) -> bool:
    """Matomo's "Users" counts those who signed in, and on most sites is always 0."""
    return bool(table.sampled(column).unique().to_pylist() == ["0"])


def repeats_dates(table: Table, dating: Dating) -> bool:
    """Whether a day usually has several rows."""
    if dating.clock is not None or "hour" in words.units(table.header[dating.column]):
        return True
    texts = table.grid.texts.take(table.codes(dating.column)[:_ROWS_SEEN])
    days = pc.replace_substring_regex(texts, r"[T ]\d+:.*", "").unique()
    return not dating.parts and len(days) < 0.7 * len(texts)


def _is_counter(table: Table, column: int) -> bool:
    """Row numbers, and parts of the date such as the day of the week."""
    name = table.header[column]
    if words.is_calendar(name):
        return True
    return (not name or words.is_counter(name)) and table.counts_up(column)
