"""The parameters that the commands on one file share, which Typer has no way to group."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from regimewatch.cli.common import day
from regimewatch.cli.input import Input
from regimewatch.models import regimes
from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.reader.options import ReadOptions

Command = Callable[..., None]


def _chart_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SettingsError(f"--chart must end in .png, .svg or .pdf, not {path}.")
    if path and not path.parent.is_dir():
        raise SettingsError(f"--chart: there is no folder {path.parent}.")
    return path


Chart = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Save the chart: .png, .svg or .pdf.", callback=_chart_file),
]


_FILES = {
    "file": Annotated[Path, typer.Argument(metavar="FILE", help="An export, or any plain table.")],
    "against": Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="A second series: a column, or a file. Repeatable."),
    ],
    "against_column": Annotated[
        str | None, typer.Option(metavar="NAME", help="The other file's column.")
    ],
}
# Where a flag is typed otherwise than its field.
_TYPES: dict[str, Any] = {
    "model": Literal[*regimes.names()] | None,
    "kinds": str | None,
    "countries": str | None,
    **dict.fromkeys(["breaks", "column", "columns", "split_by", "where"], list[str] | None),
}


def with_input(command: Command, without: Collection[str] = ()) -> Command:
    """Give a command a flag for each option, in place of its first parameter: an `Input`.

    If that parameter defaults to None, the file is optional, and without it the command gets None.
    """
    first, *own = inspect.signature(command).parameters.values()
    flags = {name: (kind, None) for name, kind in _FILES.items()}
    flags |= {each.name: _flag(each) for each in (*fields(Options), *fields(ReadOptions))}
    flags["file"] = _FILES["file"], first.default
    shared = [
        inspect.Parameter(name, first.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in flags.items()
        if name not in without
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        values = {
            each.name: value for each in shared if (value := given.pop(each.name)) != each.default
        }
        if values and "file" not in values:
            raise SettingsError(f"--{min(values).replace('_', '-')} needs a FILE to apply to.")
        command(_input(values) if values else None, **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def with_file(command: Command) -> Command:
    """As `with_input`, for a command that reads one series and has its own model."""
    fit_options = {each.name for each in fields(Options)} - {"seed"}
    return with_input(command, fit_options | {"against", "against_column", "columns", "split_by"})


def _flag(option: Field[Any]) -> tuple[Any, Any]:
    names = ["--day-first/--month-first"] if option.name == "day_first" else []
    flag = typer.Option(
        *names, **option.metadata, parser=day if option.name == "start_date" else None
    )
    return Annotated[_TYPES.get(option.name, option.type), flag], option.default


def _filters(conditions: list[str]) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for condition in conditions:
        name, equals, value = condition.partition("=")
        if not equals:
            raise SettingsError(f"--where must be like device=mobile, not {condition!r}.")
        filters.setdefault(name.strip(), []).append(value.strip())
    return filters


def _input(values: dict[str, Any]) -> Input:
    if "kinds" in values:
        values["kinds"] = tuple(kind.strip() or None for kind in values["kinds"].split(","))
    if "breaks" in values:
        starts = map(str.strip, ",".join(values["breaks"]).split(","))
        values["breaks"] = tuple(int(at) if at.isdecimal() else at for at in starts if at)
    if values.get("columns") == ["*"]:
        values["columns"] = "*"
    if "where" in values:
        values["where"] = _filters(values["where"])
    fitting, reading = (
        {each.name: values.pop(each.name) for each in fields(group) if each.name in values}
        for group in (Options, ReadOptions)
    )
    try:
        options = regimes.checked(Options(**fitting))
    except FitError as error:
        raise SettingsError(str(error)) from None
    return Input(reading=ReadOptions(**reading), options=options, **values)
