"""Segments, and their part in a change, in plain words."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from regimewatch.models.causes.paths import branches
from regimewatch.tasks.present.wording import apart, chance, percent, percentages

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
_HINT = ", which hints at tracking, or at something that the whole site shares"
_STEADY = 0.05  # a share of what was expected
_SURE = 0.9


def label(name: Hashable) -> str:
    """A column's name inside a sentence: "deviceCategory" gives "device category"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", str(name))
    return " ".join(word if word.isupper() else word.lower() for word in spaced.split())


def segment_words(segment: Mapping[Any, Any]) -> str:
    """Such as "the device mobile", "the section /docs/" or "Organic Search on mobile"."""

    def place(pair: tuple[str, str]) -> int:
        return {None: 0, "from": 1}.get(_preposition(pair[0]), 2)

    (name, value), *others = sorted(((label(n), str(v)) for n, v in segment.items()), key=place)
    speaks = others and _SPEAKING.search(name) and not value.endswith("/*") and value[:1] != "/"
    first = value if speaks else _one(name, value)
    return " ".join([first, *(f"{_preposition(n) or f'with {n}'} {v}" for n, v in others)])


def located(segment: Mapping[Any, Any]) -> str:
    """The same, to follow a site: "for the device mobile", "in the section /docs/"."""
    words = segment_words(segment)
    kind = words.split()[1] if words.startswith("the ") else ""
    preposition = "in" if kind == "section" else _preposition(kind)
    return f"{preposition if preposition in ('in', 'from') else 'for'} {words}"


def _one(name: str, value: str) -> str:
    if value.endswith("/*"):  # chat services would read the star as markup
        return f"the section {value[:-1]}"
    kind = "page" if branches(value) or value.startswith("/") else name
    return f"the {next((word for word in ('channel', 'device') if word in kind), kind)} {value}"


def cause_words(causes: Sequence["Cause"], rest: float | None, everywhere: bool, fell: bool) -> str:
    """Where a total's change happened, or nothing if that is not known."""
    if everywhere:
        return f"It {_verb(fell)} everywhere alike{_HINT if fell else ''}."
    if not causes:
        return ""
    parts = [_one_cause(cause, " of it" * (cause is causes[0])) for cause in causes]
    text = "; ".join([*parts, *_rest(rest)])
    return f"{'T' + text[1:] if text.startswith('the ') else text}."


def traced_words(
    causes: Sequence["Cause"], rest: float | None, whole: float | None, own: Mapping[Any, Any]
) -> str:
    """The same for a change that is told of one part, `own`, and so with no shares of the total."""
    if causes and not causes[0].segment:
        fell = causes[0].after < causes[0].before
        return f"All else {_moved(causes[0])} with it{_HINT if fell else ''}."
    others = [cause for cause in causes if cause.segment != own]
    if len(others) < len(causes):
        told = [f"{segment_words(c.segment)} {_moved(c)} with it{_doubt(c)}" for c in others]
    else:
        parts = [f"{segment_words(c.segment)}, which {_moved(c)}{_doubt(c)}" for c in causes]
        told = [f"it traces to {', and to '.join(parts)}"] if parts else []
    sentences = ["; ".join([*told, *_rest(rest)])] if told or rest is not None else []
    if whole is not None and abs(whole) >= _STEADY:
        sentences.append(f"the total {_verb(whole < 0)} {percent(1, 1 + whole)}")
    return " ".join(f"{text[0].upper()}{text[1:]}." for text in sentences)


def traced_back(causes: Sequence["Cause"]) -> str:
    """In a recovery, the segments that were named at the start."""
    parts = [segment_words(cause.segment) for cause in causes if cause.segment]
    return f"It had been traced to {' and '.join(parts)}." if parts else ""


def _verb(fell: bool) -> str:
    return "fell" if fell else "rose"


def _moved(cause: "Cause") -> str:
    if cause.effect == "mix":
        return f"went from {cause.before:.0%} to {cause.after:.0%} of the traffic"
    size = f" {percent(cause.before, cause.after)}" if cause.before else ""
    return _verb(cause.after < cause.before) + size


def _doubt(cause: "Cause") -> str:
    return f" (probability {chance(cause.probability)})" if cause.probability < _SURE else ""


def _rest(moved: float | None) -> list[str]:
    if moved is None:
        return []
    if abs(moved) < _STEADY:
        return ["everything else is steady"]
    return [f"the rest {_verb(moved < 0)} {percent(1, 1 + moved)}"]


def explanation_words(value: str, out_of: str | None, causes: "pd.DataFrame") -> str:
    """What `explain` found, from its table."""
    whole = causes.attrs
    if whole["at"] is None:
        return f"The total of {value} shows no change. To look at a date anyway, give it as at."
    before, after = (percentages if out_of else apart)(whole["before"], whole["after"])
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
        before, after = percentages(cause.before, cause.after)
        text += f", as its own rate went from {before} to {after}"
    return text + _doubt(cause)


def _preposition(name: str) -> str | None:
    return next((word for word, names in _PREPOSITIONS.items() if names.search(name)), None)
