"""Segments, and their part in a change, in plain words."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from regimewatch.tasks.present.wording import apart, chance, percent

if TYPE_CHECKING:
    import pandas as pd

    from regimewatch.models.causes.explaining import Cause

# By a word of the dimension's name. These values say what they are, as "Organic Search" does.
_SPEAKING = re.compile(r"page|path|url|article|channel|source|medium|campaign")
_PREPOSITIONS = {
    "on": re.compile(r"\b(device|access|platform|browser|os|operating)\b"),
    "in": re.compile(r"\b(country|region|city|language)\b"),
    "from": re.compile(r"\b(channel|source|medium|campaign|referrer)\b"),
}
_STEADY = 0.05  # a share of what was expected
_SURE = 0.9


def label(name: Hashable) -> str:
    """A column's name inside a sentence: "deviceCategory" gives "device category"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", str(name))
    return " ".join(word if word.isupper() else word.lower() for word in spaced.split())


def segment_words(segment: Mapping[Any, Any]) -> str:
    """Such as "the device mobile", "the section /docs/*" or "Organic Search on mobile"."""

    def place(pair: tuple[str, str]) -> int:
        return {None: 0, "from": 1}.get(_preposition(pair[0]), 2)

    (name, value), *others = sorted(((label(n), str(v)) for n, v in segment.items()), key=place)
    kind = "section" if value.endswith("/*") else "page" if value.startswith("/") else name
    kind = "channel" if "channel" in kind else "device" if "device" in kind else kind
    first = value if others and _SPEAKING.search(name) else f"the {kind} {value}"
    return " ".join([first, *(f"{_preposition(n) or f'with {n}'} {v}" for n, v in others)])


def cause_words(causes: Sequence["Cause"], rest: float, everywhere: bool, fell: bool) -> str:
    """Where a change happened, or nothing if that is not known."""
    if not causes:
        hint = ", which hints at tracking or the whole site rather than at one part" if fell else ""
        return f"It {'fell' if fell else 'rose'} everywhere alike{hint}." if everywhere else ""
    parts = [_one_cause(cause, " of it" * (cause is causes[0])) for cause in causes]
    parts.append(
        "everything else is steady"
        if abs(rest) < _STEADY
        else f"the rest {'rose' if rest > 0 else 'fell'} {percent(1, 1 + rest)}"
    )
    text = "; ".join(parts)
    return f"{'T' + text[1:] if text.startswith('the ') else text}."


def explanation_words(value: str, out_of: str | None, causes: "pd.DataFrame") -> str:
    """What `explain` found, from its table."""
    whole = causes.attrs
    if whole["at"] is None:
        return f"The total of {value} shows no change. To look at a date anyway, give it as at."
    before, after = apart(whole["before"], whole["after"])
    subject = f"{value} out of {out_of}" if out_of else f"the mean of {value}"
    rows, fell = list(causes.itertuples()), whole["after"] < whole["before"]
    where = cause_words(rows, whole["rest"], whole["everywhere"], fell) or "No segment stands out."
    since = str(whole["at"]).removesuffix(" 00:00:00")
    return f"From {since}, {subject} was {after}, where {before} was expected. {where}"


def _one_cause(cause: "Cause", of_it: str) -> str:
    text = f"{segment_words(cause.segment)} explains {cause.share:.0%}{of_it}"
    if cause.effect == "mix":
        text += f", as its share of the traffic went from {cause.before:.0%} to {cause.after:.0%}"
    elif cause.effect == "rate":
        text += ", as its own rate went from {}% to {}%".format(
            *apart(100 * cause.before, 100 * cause.after)
        )
    doubt = f" (probability {chance(cause.probability)})" if cause.probability < _SURE else ""
    return text + doubt


def _preposition(name: str) -> str | None:
    return next((word for word, names in _PREPOSITIONS.items() if names.search(name)), None)
