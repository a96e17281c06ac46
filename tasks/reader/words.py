"""What column names and labels mean, in the languages that analytics tools export."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Literal, cast

from regimewatch.models.options import Period

Unit = Period | Literal["hour"]


class Metric(IntEnum):
    """Columns worth watching, the most obvious first."""

    USERS = 0
    SESSIONS = 1
    CLICKS = 2
    VIEWS = 3
    PRICE = 4
    VALUE = 5


def tokens(name: str) -> list[str]:
    """The words of a name, without case, accents or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ı", "i"))
    bare = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare))


@lru_cache(maxsize=2**16)
def key(name: str) -> str:
    """Equal for "Unique.Visits", "unique visits" and "UNIQUE_VISITS"."""
    return "".join(tokens(name)) or name


_VOCABULARY = {
    section: {meaning: frozenset(map(key, names)) for meaning, names in meanings.items()}
    for section, meanings in tomllib.loads(
        Path(__file__).with_name("vocabulary.toml").read_text("utf-8")
    ).items()
}
_METRICS = {name: kind for kind in Metric for name in _VOCABULARY["metrics"][kind.name.lower()]}
_UNITS = cast("dict[Unit, frozenset[str]]", _VOCABULARY["units"])
_OTHER = _VOCABULARY["other"]


@lru_cache(maxsize=2**16)
def metric(name: str) -> Metric | None:
    """The same for "Visitors" and "Online store visitors (current)", but not "New visitors"."""
    bare = "".join(word for word in tokens(name) if word not in _OTHER["plain"])
    return None if "/" in name[:1] else _METRICS.get(key(name), _METRICS.get(bare))  # or a page


def is_count(name: str) -> bool:
    return metric(name) in (Metric.USERS, Metric.SESSIONS, Metric.CLICKS, Metric.VIEWS)


def mentions_count(name: str) -> bool:
    """True also of "New users" and "Organic sessions", but not of "Sessions per user"."""
    return is_count(name) or (any(map(_is_counted, tokens(name))) and not is_rate(name))


def _is_counted(word: str) -> bool:
    return is_count(word) or key(word) in _OTHER["other_counts"]


def is_previous(name: str) -> bool:
    return _mentions(name, _OTHER["previous"])


def counts_people(name: str) -> bool:
    """True of "New users" and "nb_uniq_visitors", whose parts overlap and so do not add up."""
    return any(metric(each) == Metric.USERS for each in (name, *tokens(name)))


def is_amount(name: str) -> bool:
    """Whether the name says that its values add up, even with decimals."""
    return mentions_count(name) or not {"revenue", "sales"}.isdisjoint(tokens(name))


def is_actions(name: str) -> bool:
    return key(name) in _OTHER["actions"]


def is_rate(name: str) -> bool:
    """Whether the column's rows make no sense added up."""
    return (
        "%" in name or metric(name) == Metric.PRICE or not _OTHER["rates"].isdisjoint(tokens(name))
    )


def mixes_measures(name: str, labels: Iterable[str]) -> bool:
    """Whether a column's labels name different things to measure, rather than parts of one."""
    return key(name) in _OTHER["mixed"] or sum(map(_is_counted, labels)) > 1


def may_overlap(name: str) -> bool:
    return key(name) in _OTHER["overlapping"]


def unit(name: str) -> Unit | None:
    """The unit of time that is the whole name, as in "Year"."""
    return next((unit for unit, names in _UNITS.items() if key(name) in names), None)


def units(name: str) -> list[Unit]:
    """The units of time that a name mentions, as in "Nth week" or "Year + month"."""
    return [unit for unit, words in _UNITS.items() if _mentions(name, words)]


def is_calendar(name: str) -> bool:
    """Whether the name is like "Month" or "Day of week", and not like "/week-in-a-day"."""
    if "/" in name or len(tokens(name)) > 3:
        return False
    return unit(name) is not None or len(units(name)) > 1


def is_time(name: str) -> bool:
    return key(name) in _OTHER["dates"]


def is_date(name: str) -> bool:
    return _mentions(name, _OTHER["dates"]) or bool(units(name))


def names_dates(name: str) -> bool:
    """True of "Date" and "Nth day", but not of "30 days", "Time on page" or "Users per day"."""
    found = tokens(name)
    is_span = name[:1].isdigit() or any(word.isdigit() and len(word) < 4 for word in found)
    is_duration = "time" in found and len(found) > 2
    is_measure = any(map(is_count, found)) or (is_rate(name) and not is_ordinal(name))
    return is_date(name) and not (is_span or is_duration or is_measure)


def is_ordinal(name: str) -> bool:
    """Whether the name reads like "Nth day" or "Week Index"."""
    return bool(units(name)) and (_mentions(name, _OTHER["ordinals"]) or "第" in name)


def is_counter(name: str) -> bool:
    return key(name) in _OTHER["counters"] or key(name) in _OTHER["dates"]


def is_total(label: str) -> bool:
    return key(label) in _OTHER["totals"] and "/" not in label  # "/all" is a page


def _mentions(name: str, words: frozenset[str]) -> bool:
    if not words.isdisjoint(tokens(name)):
        return True
    # Scripts from Thai onwards in Unicode put no spaces between words.
    return not name.isascii() and any(word in key(name) for word in words if word >= "\u0e00")
