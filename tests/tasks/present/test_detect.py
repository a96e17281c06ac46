"""`regimewatch detect`."""

import json
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from regimewatch.cli.app import app, main
from regimewatch.models.options import Options
from regimewatch.models.simulate import market_pair
from regimewatch.tasks.reader.options import ReadOptions
from tests.support.nights import visits

FALL = visits((100, 1000), (100, 500))


@pytest.fixture
def detect(tmp_path, monkeypatch, capsys):
    """Run the command beside some files, and give its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    FALL.to_csv("blog.csv")
    pair = pd.concat(market_pair(0, 800, {0: -0.7, 400: 0.6}), axis=1)
    pair.to_csv("pair.csv")
    for name in pair:
        pair[name].rename("Close").to_csv(f"{name}.csv")

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["regimewatch", "detect", *arguments.split()])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


def answer(detect, arguments):
    code, out, err = detect(f"{arguments} --json")
    assert (code, err) == (0, "")
    return json.loads(out)


def test_every_option_is_on_the_command_line():
    flags = CliRunner().invoke(app, ["detect", "--help"]).stdout
    for option in fields(Options) + fields(ReadOptions):
        assert f"--{option.name.replace('_', '-')} " in flags


def test_it_answers_in_a_sentence_and_a_table(detect):
    code, out, _ = detect("blog.csv")
    sentence, _, heading, _, first, second, *_ = out.splitlines()
    assert code == 0
    assert "Users fell" in sentence
    assert "Mean per day" in heading
    assert first.startswith("1 Jan 2024   9 Apr 2024")
    assert second.startswith("10 Apr 2024")


def test_json_has_plain_dates_and_numbers(detect):
    found = answer(detect, "blog.csv")
    [change] = found["changepoints"]
    assert (found["series"], change["position"], change["date"]) == ("Users", 100, "2024-04-10")
    assert change["after"] == found["regimes"][1]["estimate"] == pytest.approx(500, rel=0.05)


def test_an_unfinished_last_day_is_held_back_and_named(detect):
    FALL.mask(FALL.index == FALL.index[-1], 20).to_csv("blog.csv")
    found = answer(detect, "blog.csv")
    assert found["regimes"][-1]["end_date"] == "2024-07-17"
    assert any("2024-07-18" in note and "unfinished" in note for note in found["notes"])


def test_against_takes_a_column_or_a_file(detect):
    columns = answer(detect, "pair.csv --column price --against rate --kinds price,rate")
    files = answer(detect, "price.csv --against rate.csv --kinds price,rate")
    assert files["regimes"] == columns["regimes"]
    assert (files["series"], files["against"]) == ("price Close", "rate Close")
    assert files["regimes"][0]["estimate"] < -0.5 < 0.5 < files["regimes"][-1]["estimate"]


def test_breaks_are_dates_or_positions_and_start_keeps_positions(detect):
    found = answer(detect, "blog.csv --breaks 50,2024-04-10 --start 2024-01-11 --end 2024-07-01")
    assert [change["position"] for change in found["changepoints"]] == [50, 100]
    assert sum(regime["observations"] for regime in found["regimes"]) == 173


def test_undated_rows_have_positions_or_take_a_first_date(detect):
    FALL.to_csv("bare.csv", index=False)
    assert "at row 100" in detect("bare.csv")[1]
    assert "on 10 Apr 2024" in detect("bare.csv --start-date 2024-01-01")[1]


def test_of_many_series_one_fails_alone(detect):
    pd.DataFrame({"a": FALL, "b": -FALL, "c": FALL * 2}).to_csv("wide.csv")
    code, out, err = detect("wide.csv --columns * --model counts --json")
    assert [found["series"] for found in json.loads(out)] == ["a", "c"]
    assert code == 1
    assert err.startswith("Error: b: The counts model needs counts")


def test_a_regression_compares_numbers_of_blocks(detect):
    x, noise = np.random.default_rng(0).normal(size=(2, 90))
    y = np.where(np.arange(90) < 45, 2 * x, -x) + 0.2 * noise
    pd.DataFrame({"y": y, "x": x}, FALL.index[:90]).to_csv("lines.csv")
    arguments = "lines.csv --column y --against x --model regression"
    assert "This fit: R² 0.9" in detect(arguments)[1]
    compared = answer(detect, arguments)["block_comparison"]
    assert min(compared, key=lambda row: row["bic"])["blocks"] == 2


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")])
def test_the_chart_is_saved(detect, tmp_path, name, start):
    assert detect(f"blog.csv --chart {name}")[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("absent.csv", 1, "absent.csv"),
        ("blog.csv --column Visits", 1, "Users"),
        ("blog.csv --against absent.csv", 1, "no file absent.csv"),
        ("blog.csv --against Users", 2, "Both series are Users"),
        ("blog.csv --against-column Users", 2, "needs --against"),
        ("blog.csv --blocks 0", 2, "at least 1"),
        ("blog.csv --breaks soon", 1, "neither a date nor a position"),
        ("blog.csv --chart blog.csv", 2, "must end in"),
        ("blog.csv --chart absent/a.png", 2, "no folder absent"),
        ("blog.csv --chart a.png --columns *", 2, "one series"),
        ("blog.csv --model regression --json", 1, "needs a second series"),
        ("blog.csv --start 2030-01-01", 2, "leave nothing"),
    ],
)
def test_mistakes_get_their_cause(detect, arguments, code, cause):
    exit_code, out, err = detect(arguments)
    assert (exit_code, out) == (code, "")
    assert cause in err


def test_it_loads_nothing_that_a_night_alone_needs(detect):
    command = [sys.executable, "-X", "importtime", "-m", "regimewatch", "detect", "blog.csv"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pandas" in loaded
    assert not loaded & {"prefect", "duckdb", "matplotlib", "apprise", "numpyro"}
