"""Where series come from. Each module here with a `Source` subclass adds a key to `[series.X]`."""

import pkgutil
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, SerializeAsAny, ValidationInfo

from regimewatch.tasks.settings.base import nearest
from regimewatch.tasks.sources.base import Source

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def _descendants(kind: type[Source]) -> list[type[Source]]:
    return [each for child in kind.__subclasses__() for each in (child, *_descendants(child))]


_BY_KEY = {source.key: source for source in _descendants(Source) if hasattr(source, "key")}


def _choose(table: Any, info: ValidationInfo) -> Any:
    if not isinstance(table, dict):
        return table
    keys = [key for key in _BY_KEY if key in table]
    if len(keys) == 1:
        return _BY_KEY[keys[0]].model_validate(table, context=info.context)
    known = [key for source in _BY_KEY.values() for key in source.model_fields]
    if unknown := [key for key in table if key not in known]:
        raise ValueError(f"unknown key {unknown[0]!r}. {nearest(unknown[0], dict.fromkeys(known))}")
    raise ValueError(f"give exactly one of {', '.join(_BY_KEY)}.")


def _check_names(sources: dict[str, Source]) -> dict[str, Source]:
    plain = [name for name, source in sources.items() if not source.fans_out]
    for name, source in sources.items():
        if "/" in name:
            raise ValueError(f"{name!r} cannot be a name: a slash marks the pages of a series.")
        for wanted in source.inputs:
            if wanted not in plain:
                raise ValueError(
                    f"{name} is derived from {wanted!r}, which is not a single series of "
                    f"the settings. {nearest(wanted, plain)}"
                )
    in_order(sources)
    return sources


def in_order(sources: Mapping[str, Source]) -> list[str]:
    """The names, each after those that it is derived from."""
    try:
        graph = {name: source.inputs for name, source in sources.items()}
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise ValueError(f"{error.args[1][0]} is derived from itself.") from None


Sources = Annotated[
    dict[str, Annotated[SerializeAsAny[Source], BeforeValidator(_choose)]],
    AfterValidator(_check_names),
]
