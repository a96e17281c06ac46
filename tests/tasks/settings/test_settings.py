from dataclasses import fields
from datetime import date

import pytest

from regimewatch.cli.common import TEMPLATES
from regimewatch.models.options import Options
from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.settings.file import database_path
from regimewatch.tasks.settings.watches import WatchSettings

SERIES = '[series.gold]\nyahoo = "GC=F"\n[series.rate]\nfred = "DFII10"\n'
WATCH = SERIES + '[watch.w]\nseries = "gold"\n'
STARTER = (TEMPLATES / "starter.toml").read_text()


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "regimewatch.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "regimewatch.toml")

    return load


def test_the_starter_settings_hold_the_two_gold_watches(load):
    watches = load(STARTER).watch
    assert watches["gold_vs_real_yield"].options == Options(model="correlation")
    assert watches["real_rate_eras"].start == date(2011, 1, 1)
    assert watches["real_rate_eras"].options == Options(
        "correlation", "levels", errors="independent", blocks=5, min_length=12, method="nuts"
    )


def test_the_starter_settings_stay_valid_with_their_examples_switched_on(load):
    lines = [
        line.removeprefix("# ") if " = " in line or line.startswith("# [") else line
        for line in STARTER.splitlines()
    ]
    settings = load("\n".join(lines))
    assert settings.watch["blog"].direction == "down"
    assert list(settings.alerts) == ["team"]


def test_a_watch_takes_every_option_with_the_same_default():
    assert {field.name for field in fields(Options)} <= set(WatchSettings.model_fields)
    assert WatchSettings(series="gold").options == Options()


def test_breaks_are_dates_or_positions(load):
    breaks = load(WATCH + 'breaks = [2020-03-01, "2021-01-01", 900]').watch["w"].breaks
    assert breaks == (date(2020, 3, 1), date(2021, 1, 1), 900)


def test_paths_are_relative_to_the_file(load, tmp_path):
    settings = load('database = "data/mine.duckdb"')
    assert settings.database == tmp_path / "data" / "mine.duckdb"
    assert settings.database == database_path(tmp_path / "regimewatch.toml")
    assert settings.report_path == tmp_path / "data" / "mine.html"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_as_windows_saves_it(load, encoding):
    text = STARTER + '[series."café"]\nfiles = "données/*.csv"\ncolumn = "Utilisateurs récents"\n'
    assert load(text.replace("\n", "\r\n"), encoding) == load(text)


def test_settings_copied_from_a_web_page(load):
    text = WATCH + 'blocks = "5"\n[series.s]\nfiles = "a\xa0b.csv"\n'
    settings = load(text.replace(" ", "\xa0").replace("\n", "\r"))
    assert (settings.watch["w"].blocks, settings.series["s"].files) == (5, "a\xa0b.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('databse = "x"', "unknown key 'databse'. Did you mean 'database'"),
        ('[watches.w]\nseries = "gold"', "Did you mean 'watch'"),
        (WATCH + 'modle = "level"', "watch.w: unknown key 'modle'. Did you mean 'model'"),
        (WATCH + "min-size = 0.2", "Did you mean 'min_size'"),
        ('[series.s]\nfiles = "x"\nColumn = "y"', "series.s: .* Did you mean 'column'"),
        ('[alerts.team]\nurls = "x"', "alerts.team: .* Did you mean 'url'"),
        (WATCH + 'model = "count"', "watch.w: model .*counts"),
        (WATCH + 'against = "rates"', r"no \[series.rates\]. Did you mean 'rate'"),
        (WATCH + 'model = "correlation"', "needs a second series"),
        (WATCH + 'model = "counts"\nagainst = "rate"', "takes one series"),
        (WATCH + "blocks = 0", "watch.w: blocks must be"),
        (WATCH + "blocks = true", "watch.w.blocks"),
        (WATCH + 'start = "01/02/2024"', "watch.w.start must be a date"),
        (WATCH + "start = 2024", "watch.w.start must be a date"),
        (WATCH + "start = 2024-01-01\nend = 2023-01-01", "is after end"),
        (SERIES + "[watch.w]", "watch.w.series is missing"),
        (SERIES + '[watch]\nseries = "gold"', "watch.series must be a table"),
        ('database = "."', "is a folder"),
        ('report = "regimewatch.toml"', "ends in .html"),
        ("database = regimes.duckdb", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_is_named_with_its_place(load, text, message):
    with pytest.raises(SettingsError, match=message):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        '[alerts]\nteam = "slack://SECRET"',
        '[alerts.team]\nurl = ["slack://SECRET"]',
        "[alerts.team]\nurl = slack://SECRET",
        '[alerts.team]\nuri = "slack://SECRET"',
        'heartbeat = { url = "https://SECRET" }',
    ],
)
def test_an_error_never_quotes_a_url(load, text):
    with pytest.raises(SettingsError) as caught:
        load(text)
    assert "SECRET" not in str(caught.value)


def test_a_missing_file_points_to_init(tmp_path):
    with pytest.raises(SettingsError, match="regimewatch init"):
        load_settings(tmp_path / "regimewatch.toml")
