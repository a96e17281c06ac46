"""Write the report: a first page in plain HTML, and every other view packed for its link."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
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
from regimewatch.tasks.present import links
from regimewatch.tasks.present.report import news, overview
from regimewatch.tasks.present.report.cards import Card, cards
from regimewatch.tasks.present.report.incidents import RECENT
from regimewatch.tasks.present.report.packing import packed, packed_json
from regimewatch.tasks.present.report.ranking import incidents_of, leading, without_echoes
from regimewatch.tasks.present.wording import count, day
from regimewatch.tasks.settings.base import nearest

# These bound the file. The pages of sites share the observations, but each keeps a year or more.
MOST_CHARTS = 2500
MOST_OBSERVATIONS = 1_000_000

_FEW = 4  # so many watches or fewer are all shown on the first page
_OPEN_SHOWN, _OTHERS_SHOWN = 6, 3  # incidents there
_BUNDLE = 25  # watches that are packed together


def write_report(database: Path, target: Path, watches: Sequence[str] = ()) -> None:
    """Replace `target` with the last night's report. It opens on the named `watches`."""
    with reading(database) as db:
        content = _content(db, watches)
    replace_text(target, _templates().get_template("page.html").render(content))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(day=day, count=count, watch_link=links.to_watch)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates


@cache
def _plotly() -> str:
    return packed(get_plotlyjs())


def _content(db: Connection, asked: Sequence[str]) -> dict[str, Any]:
    run = last_run(db)
    if run is None:
        raise StorageError("The database holds no night yet. `regimewatch run` stores one.")
    run_id, as_of = run["run_id"], run["as_of"]
    changes, incidents = stored.recent_changes(db, as_of - RECENT), incidents_of(db, as_of)
    changes = without_echoes(changes, incidents, "watch")
    watches = overview.ranked(stored.active_watches(db, run_id), changes, incidents, as_of)
    sources, problems = stored.sources_of(db, run_id), problems_of(db, run_id)
    untold = without_echoes(changes, incidents, "site")
    sections = news.sections(as_of, untold, problems, sources, watches, {i.id for i in incidents})

    current = leading(incident for incident in incidents if incident.is_current)
    still = [incident for incident in current if incident.is_open and not incident.is_known]
    shown = still[:_OPEN_SHOWN] + [i for i in current if i not in still][:_OTHERS_SHOWN]
    charted = _charted(watches, asked, [incident.watch for incident in shown])
    at_once = list(asked) or [watch["watch"] for watch in watches if len(watches) <= _FEW]
    bundles, first_cards = _bundles(db, charted, run, at_once)
    places = {watch["watch"]: place // _BUNDLE for place, watch in enumerate(charted)}
    table = [overview.table_row(w) | {"bundle": places.get(w["watch"])} for w in watches]
    return {
        "run": run,
        "headline": news.headline(sections, len(still)),
        "standfirst": _standfirst(run, watches),
        "last_night": [section for section in sections if section.state in news.LAST_NIGHT],
        "other_news": [section for section in sections if section.state not in news.LAST_NIGHT],
        "incidents": shown,
        "year": len(incidents),
        "watches": len(watches),
        "charted": len(charted),
        "sources": sources,
        "cards": first_cards,
        "is_asked": bool(asked),
        "packed": {
            "rows": packed_json(table),
            "year": packed(_view("year", incidents)),
            "plotly": _plotly() if any(watch["start_date"] for watch in watches) else "",
            **{f"bundle-{place}": bundle for place, bundle in enumerate(bundles)},
        },
    }


def _charted(watches: list[Row], asked: Sequence[str], shown: Sequence[str]) -> list[Row]:
    """The watches that were asked for, those of the first page, then the most pressing others."""
    by_name = {watch["watch"]: watch for watch in watches}
    fitted = [name for name, watch in by_name.items() if watch["start_date"]]
    for name in asked:
        if name not in fitted:
            raise SettingsError(f"No watch named {name!r} has a fit. {nearest(name, fitted)}")
    alone = [name for name, watch in by_name.items() if name == watch["site"]]
    whole = {*asked, *alone}
    names = list(dict.fromkeys([*asked, *shown, *alone, *by_name]))[: max(MOST_CHARTS, len(asked))]
    return [by_name[name] | {"is_cut": name not in whole} for name in names]


def _bundles(
    db: Connection, watches: list[Row], run: Row, at_once: Sequence[str]
) -> tuple[list[str], list[Card]]:
    """Each watch's views and numbers, packed, and the cards that the first page shows."""
    most = MOST_OBSERVATIONS // (sum(watch["is_cut"] for watch in watches) or 1)
    made, bundles = cards(db, watches, run["as_of"], most), []
    kept: dict[str, Card] = {}
    while some := list(islice(made, _BUNDLE)):
        bundles.append(packed_json({card.watch["watch"]: _views(card) for card in some}))
        kept |= {card.watch["watch"]: card for card in some if card.watch["watch"] in at_once}
    return bundles, [kept[name] for name in dict.fromkeys(at_once)]


def _views(card: Card) -> Row:
    return {
        "view": _view("watch", card),
        "incidents": {each.id: _view("incident", each) for each in card.watch["incidents"]},
        "chart": card.chart,
    }


def _view(name: str, subject: object) -> str:
    return str(getattr(_templates().get_template("views.html").module, name)(subject))


def _standfirst(run: Row, watches: list[Row]) -> str:
    text = count(len(watches), "watch")
    if ends := sorted({watch["last_date"] for watch in watches if watch["last_date"]}):
        text += f", with data to {day(ends[-1])}{' at the latest' if len(ends) > 1 else ''}"
    if waiting := sum("waiting" in watch["states"] for watch in watches):
        text += f". {waiting:,} waiting for data"
    if run["run_id"] == 1:
        text += ". This is the first night, so past changes raise no alert"
    return f"{text}."
