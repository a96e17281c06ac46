"""Month names, from Unicode's locale data."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from regimewatch.tasks.reader.words import key

_LANGUAGES = """en de fr es pt it nl pl tr ru uk cs sk sv da nb fi hu ro el id ms ca hr sl sr bg
    lt lv et ar he hi th"""
_SPREADSHEET_SPELLINGS = {"de": {"mrz": 3, "janner": 1}, "es": {"set": 9}}


def find_months(cells: Sequence[Sequence[str]]) -> list[int | None]:
    """The month among each cell's words, in the language that finds one in the most cells."""
    distinct = set(map(tuple, cells))
    best: dict[tuple[str, ...], int] = {}
    for language in _LANGUAGES.split():
        names = _names(language)
        # The last word wins, since a weekday comes first and "mar" is Tuesday in three languages.
        found = {cell: names[key(word)] for cell in distinct for word in cell if key(word) in names}
        best = max(best, found, key=len)
        if len(best) == len(distinct):
            break
    return [best.get(tuple(cell)) for cell in cells]


@cache
def _names(language: str) -> dict[str, int]:
    from babel import Locale

    names = {
        key(name): month
        for context in Locale(language).months.values()
        for width in ("wide", "abbreviated")
        for month, name in context[width].items()
    }
    clipped = {(name[:length], month) for name, month in names.items() for length in (3, 4)}
    uses = Counter(name for name, _ in clipped)
    short = {name: month for name, month in clipped if uses[name] == 1}
    return short | names | _SPREADSHEET_SPELLINGS.get(language, {})
