"""`regimewatch init`: settings to start from."""

import glob
import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from regimewatch.cli.common import DEFAULT_CONFIG, TEMPLATES, Config, config_flag
from regimewatch.cli.output import say
from regimewatch.tasks.errors import SettingsError

_GOOGLE = "Put the path of a service account's JSON key in GOOGLE_APPLICATION_CREDENTIALS"
_FIRST_STEP = {
    "ga4": f"{_GOOGLE}, and add that account to the property as a Viewer.",
    "search_console": f"{_GOOGLE}, and add that account to the property as a user.",
    "plausible": "Put a key for the Stats API in PLAUSIBLE_API_KEY.",
    "matomo": "Put the token of a user who may view the site in MATOMO_TOKEN_AUTH.",
    "wikipedia": "It needs no account.",
    "files": "Drop your analytics tool's exports there as often as you like.",
}
_HINTS = {
    "search_console": '# metric = "impressions"\n# split_by = "page"\n',
    "wikipedia": '# contact = "you@example.com"      # Wikimedia asks to be told who is calling\n',
    "files": '# column = "Users"\n# split_by = "Page"\n',
}
_USUAL_HINTS = '# metric = "users"                  # or sessions, views\n# split_by = "page"\n'


def _source(metavar: str, what: str) -> Any:
    return typer.Option(metavar=metavar, help=f"Watch only {what}.", show_default=False)


def init(
    config: Config = DEFAULT_CONFIG,
    ga4: Annotated[str | None, _source("ID", "this GA4 property")] = None,
    search_console: Annotated[str | None, _source("SITE", "this Search Console property")] = None,
    plausible: Annotated[str | None, _source("SITE", "this site in Plausible")] = None,
    matomo: Annotated[str | None, _source("ID", "this site in Matomo")] = None,
    wikipedia: Annotated[str | None, _source("PAGE", "this page, as en.wikipedia/Gold")] = None,
    files: Annotated[str | None, _source("FOLDER", "the exports in this folder or URL")] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Your own Matomo or Plausible.")
    ] = None,
) -> None:
    """Write commented settings: for one source, or else for gold and a folder of exports."""
    if config.exists():
        raise SettingsError(f"{config} already exists, and was left as it is.")
    named = (ga4, search_console, plausible, matomo, wikipedia, files)
    given = {key: value for key, value in zip(_FIRST_STEP, named, strict=True) if value is not None}
    if len(given) > 1:
        raise SettingsError("Start from one source. You can add others to the settings later.")
    if url and not (matomo or plausible):
        raise SettingsError("--url goes with --matomo or --plausible.")
    if matomo and not (url or os.environ.get("REGIMEWATCH_MATOMO_URL")):
        raise SettingsError("Give your Matomo's address too, as --url https://stats.example.com.")
    starter = (TEMPLATES / "starter.toml").read_text("utf-8")
    if given:
        _from_source(config, starter, *given.popitem(), url)
        return
    exports = config.parent / "exports" / "blog"
    exports.mkdir(parents=True, exist_ok=True)
    config.write_text(starter, "utf-8", newline="\n")
    say(f"Wrote {config}, with watches on gold and real rates, and one on site traffic.")
    say(f"Put your analytics exports in {exports}, then: regimewatch run{config_flag(config)}")


def _from_source(config: Path, starter: str, key: str, value: str, url: str | None) -> None:
    from regimewatch.tasks.config import checked_settings

    name = "article" if key == "wikipedia" else "site"
    is_local = key == "files" and "://" not in value and not value.startswith("${")
    table = {key: _from_settings(config, value) if is_local else value} | (
        {"url": url} if url else {}
    )
    checked_settings({"series": {name: table}}, config)
    lines = "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in table.items())
    own = (
        f"[series.{name}]\n{lines}{_HINTS.get(key, _USUAL_HINTS)}\n"
        f'[watch.{name}]\nseries = "{name}"\n# direction = "down"                # only drops\n\n'
    )
    head, tail = starter[: starter.index("# --- Series")], starter[starter.index("# --- Alerts") :]
    config.parent.mkdir(parents=True, exist_ok=True)
    if is_local and glob.escape(value) == value and not Path(value).suffix:
        Path(value).expanduser().mkdir(parents=True, exist_ok=True)
    config.write_text(head + own + tail, "utf-8", newline="\n")
    flag = config_flag(config)
    say(f"Wrote {config}, with one watch. {_FIRST_STEP[key]}")
    say(f"Try it with `regimewatch check --online{flag}`, then: regimewatch run{flag}")


def _from_settings(config: Path, path: str) -> str:
    """A path that was typed here, as the settings have to give it."""
    is_relative = not Path(path).expanduser().is_absolute()
    return Path(os.path.relpath(path, config.parent) if is_relative else path).as_posix()
