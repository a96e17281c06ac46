import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import regimewatch as rw
from benchmarks import causes as benchmark
from benchmarks import failure_trials
from benchmarks import segment_trials as trials
from regimewatch.cli.app import app
from regimewatch.models.causes import explaining
from regimewatch.models.causes.paths import branches

BY = ["channel", "device", "page"]
PAGES = ["/", "/docs/a", "/docs/b", "/docs/api/c", "/blog/a", "/blog/b"]
DAYS = pd.date_range("2025-01-06", periods=42)
AT = DAYS[35]


def shop(*changes, dates=DAYS, at=AT, seed=0):
    """Each change is a segment, a factor on its sessions, and one on its rate of orders."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(product("ABC", ["mobile", "desktop"], PAGES, dates), columns=[*BY, "date"])
    sessions, rate = np.full(len(frame), 300.0), np.where(frame["channel"] == "C", 0.02, 0.1)
    for segment, volume, conversion in changes:
        hit = trials.inside(frame, segment) & (frame["date"] >= at)
        sessions, rate = sessions * np.where(hit, volume, 1), rate * np.where(hit, conversion, 1)
    frame["sessions"] = rng.poisson(sessions)
    return frame.assign(orders=rng.binomial(frame["sessions"], rate))


def named(frame, value="sessions", at=AT, **options):
    return rw.explain(frame, value, BY, at, **options)["segment"].tolist()


@pytest.mark.parametrize("factor", [0, 0.5, 2])
@pytest.mark.parametrize(
    "segment",
    [
        {"device": "mobile"},
        {"channel": "A", "device": "mobile"},
        {"page": "/docs/*"},
        {"page": "/"},
    ],
)
def test_a_segment_is_named_with_its_figures(segment, factor):
    frame = shop((segment, factor, 1))
    [cause] = rw.explain(frame, "sessions", BY, AT).itertuples()
    usual = 300 * trials.inside(frame, segment).sum() / len(DAYS)
    assert cause.segment == segment and cause.share > 0.93 and cause.probability > 0.9
    assert (cause.before, cause.after) == pytest.approx((usual, usual * factor), rel=0.03)


def test_two_causes_share_the_change():
    found = rw.explain(
        shop(({"channel": "A"}, 0.5, 1), ({"page": "/"}, 0.5, 1)), "sessions", BY, AT
    )
    assert found["segment"].tolist() == [{"channel": "A"}, {"page": "/"}]
    assert found["share"].tolist() == pytest.approx([0.75, 0.25], abs=0.03)


@pytest.mark.parametrize("factor", [0, 0.5, 1, 3])
def test_no_segment_is_blamed_when_all_move_alike(factor):
    found = rw.explain(shop(({}, factor, 1)), "sessions", BY, AT)
    assert found.empty and found.attrs["everywhere"] == (factor != 1)
    assert list(found) == ["segment", "share", "before", "after", "probability", "effect"]


def test_weekends_and_a_burst_are_no_cause():
    frame = shop(({"page": "/"}, 0.5, 1), at=DAYS[33])
    frame.loc[(frame["device"] == "desktop") & (frame["date"].dt.day_of_week > 4), "sessions"] //= 3
    frame.loc[(frame["page"] == "/blog/a") & (frame["date"] == DAYS[27]), "sessions"] *= 20
    assert named(frame, at=DAYS[33], end=DAYS[34]) == [{"page": "/"}]


def test_an_absent_row_is_zero_and_an_empty_cell_is_unknown():
    frame = shop()
    gone = (frame["page"] == "/") & (frame["date"] >= AT)
    assert named(frame[~gone]) == [{"page": "/"}]
    assert named(frame.assign(sessions=frame["sessions"].mask(gone))) == []


@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2025-03-30 01:58", periods=5, freq="min", tz="Europe/Berlin"),
        pd.date_range("2025-01-01", periods=5, freq="MS"),
        pd.bdate_range("2025-01-01", periods=5),
        list(range(1_566_000_000, 1_566_000_300, 60)),
        [f"2025-01-0{day}" for day in range(1, 6)],
    ],
)
def test_four_periods_before_and_one_after_are_enough(dates):
    frame = shop(({"channel": "B"}, 1, 3), dates=dates, at=dates[-1]).sample(frac=1, random_state=0)
    assert named(frame, "orders", dates[-1], out_of="sessions") == [{"channel": "B"}]


@pytest.mark.parametrize(
    "edit",
    [
        lambda f: f.set_index(["date", *BY]),
        lambda f: f.astype(dict.fromkeys([*BY, "date"], "category")),
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
        lambda f: f.assign(date=f["date"].dt.tz_localize("Australia/Sydney").astype(str)),
        lambda f: f[~f["date"].isin(f["date"].unique()[[20, 34, 37]])],
        lambda f: pd.concat([f, f.groupby("date", as_index=False).sum().assign(channel="Total")]),
    ],
)
def test_ordinary_forms_of_a_table_give_the_same_cause(edit):
    dates = pd.date_range("2025-03-10", periods=42)  # Sydney's clocks go back in April
    frame = shop(({"channel": "A"}, 0.5, 1), dates=dates, at=dates[35])
    [cause] = rw.explain(edit(frame), "sessions", BY, "2025-04-14").itertuples()
    assert cause.segment == {"channel": "A"} and cause.before == pytest.approx(3600, rel=0.02)


def test_an_empty_label_and_not_set_are_one_value():
    frame = shop(({"channel": "A"}, 0.5, 1))
    blank = np.where(frame["device"] == "mobile", None, "(not set)")
    frame["channel"] = frame["channel"].mask(frame["channel"] == "A", blank)
    assert named(frame) == [{"channel": "(not set)"}]


def test_a_segment_that_holds_most_of_the_traffic_and_kept_still_is_no_cause():
    frame = shop(({"channel": "B"}, 0.4, 1), ({"channel": "C"}, 0.4, 1))
    frame["sessions"] *= np.where(frame["channel"] == "A", 6, 1)
    found = rw.explain(frame, "sessions", "channel", AT)
    assert sorted(segment["channel"] for segment in found["segment"]) == ["B", "C"]


def test_a_rise_is_no_cause_of_a_fall_in_everything():
    found = rw.explain(shop(({}, 0.4, 1), ({"page": "/"}, 6, 1)), "sessions", BY, AT)
    assert not (found["after"] > found["before"]).any()


def test_a_change_of_rate_is_told_from_a_change_of_mix():
    rate, mix = (
        rw.explain(shop(({"channel": "C"}, *factors)), "orders", BY, AT, "sessions").iloc[0]
        for factors in [(1, 0.2), (4, 1)]
    )
    assert rate["segment"] == mix["segment"] == {"channel": "C"}
    assert (rate["effect"], rate["after"]) == ("rate", pytest.approx(0.004, abs=0.001))
    assert (mix["effect"], mix["after"]) == ("mix", pytest.approx(2 / 3, abs=0.01))
    assert mix["share"] > 0.9


def test_a_change_of_mix_that_leaves_the_ratio_as_it_was_is_no_cause():
    for seed in range(3):
        frame = shop(({"device": "mobile"}, 0.5, 1), seed=seed)
        assert "mix" not in set(rw.explain(frame, "orders", BY, AT, "sessions")["effect"])


def test_successes_and_failures_give_the_same_cause():
    frame = shop(({"device": "mobile"}, 1, 2))
    frame["left"] = frame["sessions"] - frame["orders"]
    one, other = (rw.explain(frame, v, BY, AT, "sessions").iloc[0] for v in ("orders", "left"))
    assert one["segment"] == other["segment"] == {"device": "mobile"}
    assert one["after"] == pytest.approx(1 - other["after"])


def test_amounts_with_decimals_are_explained_in_any_unit():
    frame = shop(({"channel": "A"}, 0.7, 1))
    for unit in (1e-4, 19.99):
        assert named(frame.assign(sessions=frame["sessions"] * unit)) == [{"channel": "A"}]


def test_leaves_that_are_not_searched_count_in_the_figures(monkeypatch):
    monkeypatch.setattr(explaining, "MOST_LEAVES", 30)
    [cause] = rw.explain(shop(({"device": "mobile"}, 0.5, 1)), "sessions", BY, AT).itertuples()
    assert (cause.before, cause.after) == pytest.approx((5400, 2700), rel=0.02)


def test_odd_little_tables_give_finite_answers():
    rng = np.random.default_rng(0)
    for _ in range(60):
        frame = shop(dates=DAYS[30:37]).iloc[: 7 * rng.integers(1, 9)]
        frame["orders"] = rng.poisson(rng.choice([0, 0.05, 3]), len(frame)) * rng.choice([1, 0.3])
        found = rw.explain(frame, "orders", BY, AT, rng.choice([None, "sessions"]))
        assert np.isfinite([*found["before"], *found["after"], found.attrs["before"]]).all()
        assert found[["share", "probability"]].stack().between(0, 1).all()


def test_paths_and_urls_have_branches():
    assert branches("/docs/api/a?next=/x/y") == ["/docs/*", "/docs/api/*"]
    assert branches("https://a.org/docs/") == ["https://a.org/*", "https://a.org/docs/*"]
    assert branches("google / organic") == branches("/about") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value": "session"}, "Did you mean 'sessions'"),
        ({"value": "page", "by": "device"}, "must hold numbers"),
        ({"by": []}, "at least one column"),
        ({"at": DAYS[3]}, "needs 4 periods before it"),
        ({"at": "2026-01-01"}, "after the last date"),
        ({"at": "soon"}, "must be a date"),
        ({"end": DAYS[0]}, "no data from"),
        ({"date_column": "page", "by": "device"}, "must hold dates"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        rw.explain(shop(), **{"value": "sessions", "by": BY, "at": AT, **options})


def test_the_command_reads_times_and_leaves_out_rows_of_totals(tmp_path):
    minutes = pd.date_range("2025-01-01 12:00", periods=6, freq="min")
    frame = shop(({"channel": "A", "device": "mobile"}, 0.5, 1), dates=minutes, at=minutes[-1])
    totals = frame.groupby(["date", "channel"], as_index=False)["sessions"].sum()
    pd.concat([frame, totals.assign(device="All", page="All")]).to_csv(tmp_path / "a", index=False)
    line = ["explain", f"{tmp_path}/a", "--by", "channel,device", "--at", "2025-01-01 12:05"]
    assert "A on mobile explains" in CliRunner().invoke(app, line).stdout
    found = json.loads(CliRunner().invoke(app, [*line, "--json"]).stdout)
    assert found["before"] == pytest.approx(10_800, rel=0.02)
    assert found["causes"][0]["segment"] == {"channel": "A", "device": "mobile"}


def test_simulated_causes_are_found():
    rng = np.random.default_rng(1)
    sites = [trials.planted(rng, *trials.simulated_site(rng), None, 1) for _ in range(10)]
    assert benchmark.scores(sites)[0] >= 0.9
    kinds = failure_trials.failures, failure_trials.viewers, failure_trials.calls
    assert benchmark.scores([kind(rng) for kind in kinds * 9])[1] >= 0.72


@pytest.mark.slow
def test_causes_planted_in_wikipedia_are_found(real_data):
    rng, table = np.random.default_rng(1), trials.wikipedia(real_data)
    one, two, every = (
        benchmark.scores([trials.planted(rng, *table, None, n) for _ in range(40)])
        for n in (1, 2, 0)
    )
    assert one[0] >= 0.9 and two[1] >= 0.8 and every[2] >= 0.9
