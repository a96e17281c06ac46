"""Let several commands share a group of parameters, which Typer has no way to declare."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from regimewatch.tasks.errors import SettingsError


def spliced(command: Callable[..., None], group: type, without: set[str]) -> Callable[..., None]:
    """Put the fields of the dataclass `group` in place of a command's first parameter.

    If that parameter defaults to None, the group's `file` is optional, and without it the command
    gets None.
    """
    declared = inspect.signature(group).parameters
    shared = {name: declared[name] for name in declared if name not in without}
    first, *own = inspect.signature(command).parameters.values()
    if first.default is None:
        shared["file"] = shared["file"].replace(default=None)

    @wraps(command)
    def run(**given: Any) -> None:
        values = {name: given.pop(name) for name in shared}
        if values["file"] is not None:
            return command(group(**values), **given)
        for name, value in values.items():
            if value != shared[name].default:
                raise SettingsError(f"--{name.replace('_', '-')} needs a FILE to apply to.")
        return command(None, **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
