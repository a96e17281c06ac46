"""Write the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from regimewatch.storage import report as stored
from regimewatch.storage.database import Connection, reading
from regimewatch.storage.errors import StorageError
from regimewatch.storage.files import replace_text
from regimewatch.storage.runs import last_run, problems_of
from regimewatch.storage.tables import Row
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.present.report import news, overview
from regimewatch.tasks.present.report.cards import cards
from regimewatch.tasks.present.wording import count, day
from regimewatch.tasks.settings.base import nearest

# Each card carries its watch's whole history, so this is what bounds the page.
MOST_CARDS = 50


def write_report(database: Path, target: Path, watches: Sequence[str] = ()) -> None:
    """Replace `target` with the last night's report. The named `watches` get their details."""
    with reading(database) as db:
        content = _content(db, watches)
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["day"] = day
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    page = templates.get_template("page.html").render(content, plotly=get_plotlyjs())
    replace_text(target, page)


def _content(db: Connection, asked: Sequence[str]) -> dict[str, Any]:
    run = last_run(db)
    if run is None:
        raise StorageError("The database holds no night yet. `regimewatch run` stores one.")
    run_id, as_of = run["run_id"], run["as_of"]
    changes = stored.open_changes(db, since=as_of - news.RECENT)
    active = stored.active_watches(db, run_id)
    watches = overview.ranked(active, changes, as_of)
    sections = news.sections(
        as_of, changes, problems_of(db, run_id), stored.stale_sources(db, run_id), active
    )
    fitted = [watch for watch in watches if watch["start_date"]]
    linked = {item.watch for section in sections for item in section.shown}
    detailed = _detailed(fitted, asked, linked)
    anchors = {watch["watch"]: f"watch-{i}" for i, watch in enumerate(detailed, start=1)}
    return {
        "run": run,
        "headline": news.headline(sections),
        "standfirst": _standfirst(run, watches, fitted),
        "sections": sections,
        "rows": overview.table_rows(watches, anchors),
        "cards": cards(db, detailed, as_of),
        "anchors": anchors,
        "fitted": len(fitted),
    }


def _detailed(fitted: list[Row], asked: Sequence[str], linked: set[str]) -> list[Row]:
    """The watches that were asked for, then those in the news, then the most pressing others."""
    by_name = {watch["watch"]: watch for watch in fitted}
    for name in asked:
        if name not in by_name:
            raise SettingsError(f"No watch named {name!r} has a fit. {nearest(name, by_name)}")
    names = dict.fromkeys([*asked, *sorted(by_name, key=lambda name: name not in linked)])
    return [by_name[name] for name in names][: max(MOST_CARDS, len(asked))]


def _standfirst(run: Row, watches: list[Row], fitted: list[Row]) -> str:
    text = count(len(watches), "watch")
    if fitted:
        text += f", with data to {day(max(watch['last_date'] for watch in fitted))}"
    if waiting := sum(watch["state"] == "waiting" for watch in watches):
        text += f". {waiting:,} waiting for data"
    if run["run_id"] == 1:
        text += ". This is the first night, so past changes raise no alert"
    return f"{text}."
