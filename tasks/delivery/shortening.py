"""A message in one short piece, for SMS and other services that take little."""

import re
from collections.abc import Sequence

_BULLET = "• "
_MORE = "More in the report."
_SENTENCE_END = re.compile(r"(?<=\.) ")
_CLAUSE_END = re.compile(r"[.,:;] | \(|\.$")


def shortened(title: str, body: str, limit: int) -> str:
    """The most that fits in `limit` bytes, then the message's id. It can stand without a title."""
    text, _, footer = body.partition("\n\n")
    ending = re.findall(r"\b[0-9a-f]{12}\b", footer)[:1]
    if text.startswith(_BULLET):  # a digest: name as many of its alerts as possible
        lines = [line for line in text.splitlines() if line.startswith(_BULLET)]
        parts = [f"{title}.", *(_first_clause(line.removeprefix(_BULLET)) for line in lines)]
        forms = [[*parts[:count], _MORE] for count in range(len(parts), 0, -1)]
    else:
        parts = _SENTENCE_END.split(text.replace(f"\n{_BULLET}", " ").replace("\n", " "))
        forms = [parts[:count] for count in range(len(parts), 0, -1)]
        forms += [[_first_clause(text)], [f"{title}."]]
    fitting = (whole for form in forms if _size(whole := _joined([*form, *ending])) <= limit)
    return next(fitting, title.encode()[:limit].decode(errors="ignore"))


def _first_clause(text: str) -> str:
    return f"{_CLAUSE_END.split(text, maxsplit=1)[0]}."


def _joined(parts: Sequence[str]) -> str:
    # One character outside SMS's alphabet would halve the room in every part.
    return " ".join(parts).translate(str.maketrans({"–": "-", "−": "-", "…": "...", "×": "x"}))


def _size(text: str) -> int:
    return len(text.encode())
