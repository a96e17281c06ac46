"""A simulated shop, split by channel, device and page: one message for each thing that happens."""

import json
from datetime import timedelta

import pandas as pd
import pytest

import regimewatch as rw
from regimewatch.flows.local import run_nights
from regimewatch.models.simulated_shop import Mishap, shop
from regimewatch.tasks.config import load_settings
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.replay import replay_watches
from regimewatch.tasks.settings.alerts import Thresholds
from tests.support.docs import blocks, page
from tests.support.nights import Project

DAYS = pd.date_range("2025-03-03", periods=250)
SMALL = {"docs": 3, "blog": 3}
SEARCH_ON_MOBILE = {"channel": "Organic Search", "device": "mobile"}
SERIES = '[series.{}]\nfiles = "shop"\ncolumn = "{}"\nsplit_by = {}\n'
BY = '["channel", "device", "page"]'
SHOP = SERIES.format("shop", "sessions", BY) + '[watch.shop]\nseries = "shop"\n'
RATE = SERIES.format("orders", "orders", BY) + SERIES.format("shop", "sessions", BY)
RATE += '[watch.shop]\nseries = "orders"\nagainst = "shop"\nmodel = "ratio"\n'


def project_of(folder, mishaps, settings=SHOP, pages=SMALL, edit=lambda rows: rows):
    project = Project(folder, settings)
    project.export(edit(shop(0, DAYS, mishaps, pages)), "shop/export.csv")
    return project


def told(project, *days):
    """The texts of the nights after a first one on day 139."""
    nights = [project.night(DAYS[day].date()) for day in (139, *days)]
    assert not any(night.problems for night in nights)
    return [message.text for night in nights for message in night.messages]


def replayed(project, last):
    project.night(DAYS[last].date())
    sent = replay_watches(load_settings(project.config), [], DAYS[139].date(), None, Thresholds())
    return [message.text for _, message in sent.sent]


def test_a_segments_loss_is_one_message_with_its_cause_cost_and_event(tmp_path):
    settings = SHOP + '[calendar]\nevents = "events.csv"\n'
    project = project_of(tmp_path, [Mishap(SEARCH_ON_MOBILE, 140, 160, 0.3)], settings)
    (tmp_path / "events.csv").write_text(f"date,name\n{DAYS[139]:%F},Release 4.2\n2025-04-01,Old")
    fall, recovery = told(project, 146, 180)
    what, where, cost, beside, _ = fall.splitlines()
    assert what.startswith("Sessions on shop fell 2") and " a day, on 21 Jul 2025" in what
    assert where.startswith("Organic Search on mobile explains ") and "else is steady" in where
    assert "sessions lost so far" in cost and beside == 'It began a day after "Release 4.2".'
    assert "have recovered from the fall of 21 Jul" in recovery and "so far" not in recovery

    costs, coincidences = blocks(page("causes.md"), "sql")
    [(_, _, state, _, low, high, segment, share)] = project.sql(costs)
    assert state == "recovered" and low < 20 * 10_000 * 0.55 * 0.62 * 0.7 < high
    assert json.loads(segment) == SEARCH_ON_MOBILE and share > 0.85
    assert {name for *_, name in project.sql(coincidences)} == {"Release 4.2"}


def test_the_total_each_value_and_each_section_are_watched(tmp_path):
    project = project_of(tmp_path, [])
    project.night(DAYS[139].date())
    watches = dict(project.sql("SELECT watch, segment FROM outcomes"))
    assert len(watches) == 1 + 4 + 3 + 8 + 2
    assert watches["shop"] == "{}" and watches["shop/page=/docs/*"] == '{"page": "/docs/*"}'


def test_a_section_is_named_and_its_pages_keep_their_watches(tmp_path):
    project = project_of(
        tmp_path, [Mishap({"page": "/docs/"}, 140, None, 0.55)], SHOP.replace(BY, '"page"')
    )
    [message] = told(project, 147)
    assert "the section /docs/" in message and "shop//" not in message
    assert ("shop//docs/00",) in project.sql("SELECT watch FROM regimes")


@pytest.mark.slow
def test_a_page_that_dies_during_a_wider_fall_is_its_own_news(tmp_path):
    mishaps = [Mishap({}, 140, None, 0.6), Mishap({"page": "/basket"}, 148, None, 0)]
    everywhere, dead = replayed(project_of(tmp_path, mishaps), 158)
    assert "everywhere alike" in everywhere and "/basket" in dead


def test_a_page_whose_rows_stop_in_a_plain_table_has_died(tmp_path):
    mishaps = [Mishap({"page": "/basket"}, 140, None, 0)]
    project = project_of(tmp_path, mishaps, edit=lambda rows: rows[rows["sessions"] > 0])
    [message] = told(project, 141, 150, 170)
    assert "the page /basket dropped to zero" in message


def test_a_small_pages_death_is_told_once_it_has_lasted(tmp_path):
    def small(rows):
        rows = rows.groupby(["date", "page"])["sessions"].sum().reset_index(1)
        return rows.assign(sessions=rows["sessions"] // (1 + 149 * (rows["page"] == "/basket")))

    mishaps = [Mishap({"page": "/basket"}, 140, None, 0)]
    project = project_of(tmp_path, mishaps, SHOP.replace(BY, '"page"'), edit=small)
    assert told(project, 143) == []
    [message] = project.night(DAYS[147].date()).messages
    assert "the page /basket dropped to zero on 21 Jul" in message.text


def wide(rows):
    return rows.pivot_table("sessions", "date", "page", "sum")


def test_a_wide_table_tells_of_its_sum_and_the_section(tmp_path):
    settings = '[series.shop]\nfiles = "shop"\ncolumns = "*"\n[watch.shop]\nseries = "shop"\n'
    project = project_of(tmp_path, [Mishap({"page": "/docs/"}, 140, 160, 0.4)], settings, edit=wide)
    fall, recovery = told(project, 147, 180)
    what, where, cost, *_ = fall.splitlines()
    assert what.startswith("The sum of the 8 pages of shop fell 1") and "21 Jul 2025" in what
    assert where.startswith("The section /docs/ explains ") and "lost so far" in cost
    assert recovery.startswith("The sum of the 8 pages of shop has recovered")
    assert "traced to the section /docs/" in recovery and "so far" not in recovery
    assert project.sql("SELECT segment FROM change_causes") == [('{"page": "/docs/*"}',)]


def test_a_replayed_table_has_a_sum_only_if_its_columns_are_of_one_kind():
    table = wide(shop(0, DAYS[:144], [Mishap({}, 140, None, 0.5)], SMALL)).iloc[:, :3]
    [message] = set(rw.replay(table, start=DAYS[139])["message"])
    assert message.startswith("The sum of the 3 pages") and "everywhere alike" in message
    measures = table.set_axis(["Users", "Sessions", "Views"], axis=1)
    assert "sum" not in rw.replay(measures, start=DAYS[139])["message"][0]


def test_a_segment_that_the_total_hides_still_alerts(tmp_path):
    mishaps = [
        Mishap({"channel": "Direct"}, 140, None, 0.5),
        Mishap({"channel": "Org"}, 140, None, 1.22),
    ]
    falls = [text for text in told(project_of(tmp_path, mishaps), 150) if " fell " in text[:60]]
    assert [text[:45] for text in falls] == ["Sessions on shop from the channel Direct fell"]


def weekly(rows):
    weeks = pd.Grouper(freq="W-MON", label="left", closed="left")
    return rows.groupby([weeks, "channel", "device", "page"]).sum().reset_index([1, 2, 3])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "edit", "words"),
    [
        (SHOP, weekly, " a week"),
        (SHOP + 'model = "poisson"\nmin_size = 0.3', weekly, "mobile"),
        (SHOP + 'direction = "down"\nmin_size = 0.6', lambda rows: rows, "the device mobile"),
        (
            SHOP.replace('"sessions"', '"revenue"'),
            lambda rows: rows.assign(revenue=rows["sessions"] * 1.99),
            "Revenue on shop fell",
        ),
        (
            SHOP,
            lambda rows: rows.query("channel == 'Direct' and device == 'mobile' and page == '/'"),
            "Sessions on shop fell",
        ),
    ],
)
def test_other_kinds_of_split_send_one_message_too(tmp_path, settings, edit, words):
    mishaps = [Mishap({"device": "mobile"}, 140, None, 0.3)]
    messages = told(project_of(tmp_path, mishaps, settings, edit=edit), 190)
    assert len(messages) == 1 and words in messages[0]


def test_users_are_never_summed(tmp_path):
    settings = SHOP.replace(BY, '"page"').replace('"sessions"', '"Active users"')

    def by_page(rows):
        return rows.groupby(["date", "page"])["sessions"].sum().rename("Active users")

    project = project_of(
        tmp_path, [Mishap({"page": "/docs/"}, 140, None, 0.5)], settings, edit=by_page
    )
    [message] = told(project, 150)
    assert "traces to the section /docs/" in message and "total" not in message
    assert len(project.sql("FROM watches")) == 8


def test_a_row_for_the_total_is_not_added_to_its_parts(tmp_path):
    def with_totals(rows):
        totals = rows.groupby("date")[["sessions"]].sum().assign(device="Total")
        return pd.concat(
            [rows.groupby(["date", "device"])["sessions"].sum().reset_index(1), totals]
        )

    project = project_of(tmp_path, [], SHOP.replace(BY, '"device"'), edit=with_totals)
    project.night(DAYS[139].date())
    [(largest,)] = project.sql("SELECT max(estimate) FROM regimes")
    assert largest == pytest.approx(10_000, rel=0.05) and len(project.sql("FROM watches")) == 4


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (Mishap({"device": "mobile"}, 140, None, 0.3, "orders"), "as its own rate went from"),
        (Mishap({"device": "desktop"}, 140, None, 0.5), None),
    ],
)
def test_a_split_ratio_alerts_on_its_rate_and_not_on_its_traffic(tmp_path, mishap, words):
    messages = told(project_of(tmp_path, [mishap], RATE), 150)
    assert len(messages) == bool(words)
    for text in messages:
        assert text.startswith("The ratio of orders to sessions on shop fell") and "% to " in text
        assert "The device mobile explains" in text and words in text and "orders lost" in text


def test_both_series_of_a_ratio_must_be_split_alike(tmp_path):
    with pytest.raises(SettingsError, match="same split_by"):
        load_settings(Project(tmp_path, RATE.replace(BY, '"device"', 1)).config)


def test_a_digest_puts_the_largest_first_with_ids_and_a_chart(tmp_path):
    channels = ["Email", "Organic Search", "Direct", "Paid Search"]
    settings = "".join(
        f'[series.s{n}]\nfiles = "shop"\ncolumn = "sessions"\nwhere = {{channel = "{name}"}}\n'
        f'[watch.s{n}]\nseries = "s{n}"\n'
        for n, name in enumerate(channels)
    )
    project = project_of(tmp_path, [Mishap({}, 140, None, 0.5)], settings)
    project.night(DAYS[139].date())
    [digest] = project.night(DAYS[150].date()).messages
    ids = dict(project.sql("SELECT watch, changepoint_id FROM changepoints"))
    lines = digest.text.splitlines()
    assert [line.split()[3] for line in lines] == ["s1", "s2", "s3", "s0"] and digest.chart == "s1"
    assert all(ids[line.split()[3]] in line for line in lines)


SEASON = [
    Mishap({}, 140, 143, 0),
    Mishap(SEARCH_ON_MOBILE, 165, 186, 0.45),
    Mishap({"page": "/products/03"}, 225, None, 0),
]
FORTY = {"products": 20, "blog": 10, "docs": 8}


def check_season(messages):
    outage, back, loss, regained, dead = messages
    assert "dropped to zero on 21 Jul" in outage and "everywhere alike" in outage
    assert "recovered from the outage of 21 Jul" in back
    assert "on 15 Aug" in loss and "Organic Search on mobile" in loss
    assert "recovered from the fall of 15 Aug" in regained
    assert "the page /products/03 dropped to zero on 14 Oct" in dead


@pytest.mark.slow
def test_every_night_of_a_season_sends_five_messages(tmp_path):
    check_season(replayed(project_of(tmp_path, SEASON, pages=FORTY), 249))


@pytest.mark.slow
def test_the_real_flow_sends_the_same_five(tmp_path):
    project = project_of(tmp_path, SEASON, pages=FORTY)
    dates = [DAYS[0].date() + timedelta(day) for day in (139, 141, 146, 169, 178, 200, 226, 249)]
    # Without `verbose` it would quieten Prefect through the environment, for later tests too.
    nights = run_nights(project.config, dates, lambda step: None, verbose=True)
    check_season([message.text for night in nights for message in night.messages])
