"""What a cell looks like: a number, a date, a time of day, a mark for "no value", or text."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class CellKind(IntEnum):
    EMPTY = 0
    MISSING = 1
    TEXT = 2
    CLOCK = 3
    ERROR = 4  # what a failed calculation leaves in a number's place
    NUMBER = 5
    DATE = 6


# The patterns are RE2's, as Arrow runs them. It compiles one at every call, and \pL is slow.
_LETTER = r"[a-z\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]"
_MISSING = r"\.{1,3}|-{1,3}|[–—?]|#?n/?[adv]|n\.a\.|<na>|nan|nat|null|none|nil"
_ERROR = r"[-+]?(?:inf|infinity|∞)|#\S+[!?]"

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|TL|kr\.?|zł|Kč)"
_DIGITS = r"(?:\d+|\d{1,3}(?:[,.' ’]\d{2,3})*[,.' ’]\d{3})(?:[.,]\d*)?|[.,]\d+"
_NUMBER = (
    rf"[-+−(%]? ?(?:{_CURRENCY} ?[-−(]?)?(?:{_DIGITS})(?:[eE][-+]?\d+)? ?(?:%|{_CURRENCY})?[-)]?"
    r"|< ?1"  # Google Trends' interest that rounds to 0
)

HALF_DAY = r"[ap]\.? ?m\.?|[上下]午|午[前後]|오[전후]"
CLOCK = (
    rf"(?P<early>{HALF_DAY}|) ?(?P<hour>\d\d?):(?P<minute>\d\d):?(?P<second>\d\d|)(?:[.,]\d+)?"
    rf" ?(?P<late>{HALF_DAY}|) ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d|))?(?: ?[a-z]{2,4}| \(.*\))?"
)

_WORD = rf"{_LETTER}{{2,}}\.?"
_ENGLISH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:[a-z]{0,4}(?:ry|ber)|ch|il|ust|[eyt])?\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?:0?[1-9]|1[0-2])"  # so that the ages 18-24 are no date
_DATES = (
    r"\d{1,4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d{1,4} ?(?:[.日일]|[гр]\.)?",
    r"\d{4} ?[-/m年년] ?\d\d? ?[月월]?|\d\d?[-/]\d{4}",
    rf"{_MONTH}[-/]\d\d?|\d\d?[-/]{_MONTH}|\d\d?\.\d\d?\.|\d\d?[月월] ?\d\d?[日일]",
    r"\d{4}[- ]?[qw]\d\d?|q\d[- /]?\d{4}",
    rf"{_DAY}[-/ ]?(?:de )?{_WORD}[-/, ]*(?:del? )?(?:\d\d|\d{{4}})(?: ?[гр]?\.)?",
    r"\d\d? (?:thg|tháng) \d\d?, \d{4}",
    rf"{_WORD}[-/ ]{_DAY}[-/, ]+\d{{4}}|\d{{4}}\.?[-/ ]{_WORD}[-/ ]{_DAY}",
    rf"{_ENGLISH}[-/, ']+{_DAY}(?:\d\d|, \d\d)?|(?:{_DAY}|\d{{4}})[-/ ]{_ENGLISH}",
)
_ONE_DATE = rf"(?:{_WORD},? )?(?:{'|'.join(_DATES)})(?: ?\({_LETTER}+\)|,? {_LETTER}+|[^ -~]{{3}})?"
_DATE = rf"{_ONE_DATE}(?:(?:t|,? ){CLOCK}|(?: ?[-–~,/] ?| ){_ONE_DATE})?"

_ISO_DATE = r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d:\d\d(?:\.\d+)?z?)?"

# Each is tried on what the earlier ones leave, so the common and quick ones come first.
_PATTERNS = (
    (CellKind.EMPTY, ""),
    (CellKind.DATE, _ISO_DATE),
    (CellKind.MISSING, _MISSING),
    (CellKind.ERROR, _ERROR),
    (CellKind.TEXT, r"\D*|/.*|https?:.*"),
    (CellKind.CLOCK, CLOCK),
    (CellKind.DATE, _DATE),
)


def classify(texts: pa.Array) -> NDArray[np.uint8]:
    """The kind of each text."""
    texts = plain(texts)
    kinds = np.where(matches(texts, _NUMBER), CellKind.NUMBER, CellKind.TEXT).astype(np.uint8)
    left = np.flatnonzero(kinds == CellKind.TEXT)
    texts = pc.utf8_lower(texts.take(left))
    for kind, pattern in _PATTERNS:
        if len(left):
            found = matches(texts, pattern)
            kinds[left[found]] = kind
            left, texts = left[~found], texts.filter(~found)
    return kinds


def plain(texts: pa.Array) -> pa.Array:
    """Without full-width digits, no-break spaces and marks of writing direction."""
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    return pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"\p{Cf}", "")


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which texts fit the pattern from end to end."""
    return np.asarray(pc.match_substring_regex(texts, f"^(?:{pattern})$"))
