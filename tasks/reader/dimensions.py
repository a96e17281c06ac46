"""How a series is split and filtered, and what its parts are called.

A source that is split stores a series for each combination of values that it has seen:

    split_by = "Page"                    pages//docs/intro
    split_by = ["channel", "device"]     site/channel=Organic Search|device=mobile

Where the parts do not add up, as users do not, the source may also store the true total under its
bare name. Importing this loads no numerical library.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from regimewatch.tasks.errors import SettingsError

SplitBy = str | tuple[str, ...] | None
Where = dict[str, str | int | tuple[str | int, ...]] | None
Segment = Mapping[str, str]  # from dimension to value

NOT_SET = "(not set)"

_PAIR = re.compile(r"((?:[^\\=]|\\.)*)=((?:[^\\|]|\\.)*)(?:\||$)", re.DOTALL)


def dimensions_of(split_by: str | Iterable[str] | None) -> tuple[str, ...]:
    """The names in a `split_by`, each once."""
    names = [split_by] if isinstance(split_by, str) else split_by or ()
    return tuple({str(name).casefold(): str(name) for name in names if name != ""}.values())


def filters_of(where: object) -> dict[str, tuple[str, ...]]:
    """The values that a `where` keeps, by dimension. A row must match in every dimension."""
    if where is not None and not isinstance(where, Mapping):
        raise SettingsError('where must name columns and their values, as in {device = "mobile"}.')
    filters = {}
    for name, kept in (where or {}).items():
        several = kept if isinstance(kept, Iterable) and not isinstance(kept, str) else [kept]
        filters[str(name)] = tuple(map(str, several))
        if not filters[str(name)]:
            raise SettingsError(f"where lists no value for {name!r}, so it would keep no row.")
    return filters


def is_kept(value: str, kept: Sequence[str]) -> bool:
    """Whether a filter keeps the value. A closing * stands for any ending, as in /docs/*."""
    return any(value.startswith(one[:-1]) if one.endswith("*") else value == one for one in kept)


def definition_of(split_by: SplitBy, where: Where) -> str:
    """The end of a source's definition. Neither the names' order nor their case counts."""
    names = " and ".join(sorted(map(str.casefold, dimensions_of(split_by))))
    filters = sorted((name.casefold(), sorted(kept)) for name, kept in filters_of(where).items())
    conditions = [f", where {name} is {' or '.join(map(repr, kept))}" for name, kept in filters]
    return (f", by {names}" if names else "") + "".join(conditions)


def part_name(segment: Segment, dimensions: Sequence[str]) -> str:
    """What follows "source/" in a segment's name. It need not have a value in every dimension."""
    values = {name.casefold(): value or NOT_SET for name, value in segment.items()}
    if len(dimensions) == 1:
        return values[dimensions[0].casefold()]
    return "|".join(f"{_escaped(name, '=')}={_escaped(values[name])}" for name in sorted(values))


def segment_of(part: str, dimensions: Sequence[str]) -> dict[str, str]:
    """The reverse of `part_name`, with the dimensions spelled and ordered as given."""
    if len(dimensions) == 1:
        return {dimensions[0]: part}
    values = {_unescaped(name): _unescaped(value) for name, value in _PAIR.findall(part)}
    return {name: values[name.casefold()] for name in dimensions if name.casefold() in values}


def _escaped(text: str, also: str = "") -> str:
    return re.sub(rf"[\\|{also}]", r"\\\g<0>", text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)
