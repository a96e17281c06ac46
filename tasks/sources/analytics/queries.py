"""What a service is asked for, and its answer, in terms that are the same for all of them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import pandas as pd

from regimewatch.tasks.sources.base import Unavailable

_MOST_SAMPLED_DAYS = 3  # once so many are sampled even alone, halving is a waste of quota


@dataclass(frozen=True)
class Query:
    """Some metrics for each day, and for each combination of dimensions, by the service's names."""

    first: date
    last: date
    metrics: tuple[str, ...]
    dimensions: tuple[str, ...]
    filters: Mapping[str, tuple[str, ...]]

    def table(self, rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
        """From rows of an ISO date, the labels and the numbers. A label of None means "others"."""
        table = pd.DataFrame(list(rows), columns=["date", *self.dimensions, *self.metrics])
        table["date"] = pd.to_datetime(table["date"], format="ISO8601").astype("datetime64[s]")
        return table.astype(
            dict.fromkeys(self.dimensions, "str") | dict.fromkeys(self.metrics, float)
        )


@dataclass(frozen=True)
class Answer:
    """The rows of a query, and what the service says about them."""

    rows: pd.DataFrame  # as `Query.table` makes them
    withholds: bool = False  # a row may be absent although it is not zero
    is_sampled: bool = False
    unknown: tuple[tuple[date, date], ...] = ()  # ranges that the rows say nothing about
    zone: str | None = None  # of the dates
    first_unfinished: date | None = None
    length: int | None = None  # how many rows there are on all pages

    def knows(self, days: pd.Series | pd.DatetimeIndex) -> Any:
        """Which of these days are outside the unknown ranges."""
        known = pd.notna(days)
        for first, last in self.unknown:
            known &= (days < pd.Timestamp(first)) | (days > pd.Timestamp(last))
        return known


def pattern_of(kept: Sequence[str], start: str = "") -> str:
    """A filter's values as a regular expression. A closing * stands for any ending."""
    choices = (re.escape(v[:-1]) if v.endswith("*") else re.escape(v) + "$" for v in kept)
    return f"^{start}(?:{'|'.join(choices)})"


def joined(answers: Sequence[Answer]) -> Answer:
    """Several answers as one. What any of them warns of holds for all."""
    return Answer(
        pd.concat([answer.rows for answer in answers], ignore_index=True),
        any(answer.withholds for answer in answers),
        any(answer.is_sampled for answer in answers),
        tuple(dict.fromkeys(span for answer in answers for span in answer.unknown)),
        next((answer.zone for answer in answers if answer.zone), None),
        min((a.first_unfinished for a in answers if a.first_unfinished), default=None),
    )


def paged(title: str, query: Query, page: Callable[[int], Answer]) -> Answer:
    """Every page, given a function of the offset: up to the stated length, or an empty page."""
    pages, count = [page(0)], 0
    while len(pages[-1].rows) and not pages[-1].is_sampled:
        count += len(pages[-1].rows)
        if pages[0].length is not None and count >= pages[0].length:
            break
        pages.append(page(count))
        if pages[-1].rows.equals(pages[-2].rows):
            raise Unavailable(f"{title} sent the same page of rows twice.")
    whole = joined(pages)
    if whole.is_sampled:
        return whole
    keys = whole.rows[["date", *query.dimensions]].dropna()
    if len(pages) > 1 and keys.duplicated().any():  # and so others fell between two pages
        raise Unavailable(f"{title}'s rows moved while they were being read.")
    if count < (pages[0].length or 0):
        raise Unavailable(f"{title} sent {count:,} of {pages[0].length:,} rows.")
    return whole


class Unsampled:
    """Asks for ever shorter ranges until they are exact. What stays sampled is unknown."""

    def __init__(self, ask: Callable[[Query], Answer]) -> None:
        self._ask = ask
        self.sampled_days = 0

    def __call__(self, query: Query) -> Answer:
        answer = self._ask(query)
        if not answer.is_sampled:
            return answer
        days = (query.last - query.first).days + 1
        if days == 1 or self.sampled_days >= _MOST_SAMPLED_DAYS:
            self.sampled_days += days
            return Answer(answer.rows[:0], unknown=((query.first, query.last),), zone=answer.zone)
        middle = query.first + timedelta(days // 2)
        later = self(replace(query, first=middle))
        return joined([self(replace(query, last=middle - timedelta(1))), later])
