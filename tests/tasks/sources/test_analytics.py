"""What holds for every traffic service."""

import pytest

from regimewatch.tasks.reader import limits
from tests.support.analytics import Reply
from tests.tasks.sources.conftest import at, day, traffic

LAST_SETTLED = {"ga4": -3, "search_console": -3, "plausible": -2, "matomo": -2, "wikipedia": -1}
PAGED = ("ga4", "search_console", "plausible")
PAGES = ["/", "/docs/a", "/docs/b", "/pricing"]


def test_a_backfill_is_exact_and_leaves_out_provisional_days(site):
    site.server.page = 25
    site.silence(-20, -19)
    assert site.night().problems == ()
    site.assert_true()
    assert list(site.fitted().index[[0, -1]]) == [day(-60), day(LAST_SETTLED[site.key])]


def test_later_nights_ask_for_the_last_days_only_and_take_their_corrections(site):
    site.night()
    site.server.traffic.loc[site.server.traffic["date"] == day(-5), "count"] -= 40
    site.server.traffic.loc[site.server.traffic["date"] == day(-30), "count"] += 1000
    assert site.night(1).changed == 2
    assert len(site.server.requests) <= 2
    assert site.fitted()["site"][day(-5)] == site.truth(day(0))["site"][day(-5)]


def test_history_outlives_what_the_service_keeps(site):
    site.night()
    site.server.keeps = 25
    site.night(15)
    site.assert_true()
    assert site.fitted().index[0] == day(-60)


def test_an_outage_that_goes_on_is_zeros(site):
    site.night()
    site.silence(*range(20))
    for offset in (6, 18):
        assert site.night(offset).problems == ()
        site.assert_true()
        assert site.fitted().index[-1] >= day(offset - 3)


@at("wikipedia", "matomo")
def test_a_day_that_is_only_late_is_not_zero(site):
    site.server.counted = (0, 0, 0)
    site.night()
    site.assert_true()


@at("search_console")
def test_search_console_says_how_late_it_is(site):
    site.server.counted = (0, 0, 0, 0, 0, 0, 0.2, 0.5)
    site.night()
    site.assert_true()
    assert site.fitted().index[-1] == day(-8)


def test_an_empty_reply_is_a_failure_and_no_drop(site):
    site.night()
    before, site.server.traffic = site.fitted(), site.server.traffic[:0]
    [problem] = site.night(5).problems
    assert "sent no rows" in problem
    assert site.fitted().equals(before)


def test_a_reply_that_lacks_known_days_has_no_zeros(site):
    site.night()
    whole = site.server.traffic
    site.server.traffic = whole[whole["date"] < day(-5)]
    assert "missing, not zero" in site.night(6).notes[0]
    site.server.traffic = whole
    site.assert_true()
    site.night(7)
    site.assert_true()
    assert site.fitted().index[-1] >= day(4)


@at("ga4", "plausible")
def test_a_reply_that_is_shorter_than_it_says_is_refused(site):
    site.server.page = 25
    site.server.script = [None, Reply({"results": []} if site.key == "plausible" else {})]
    assert "sent 25 of" in site.night().problems[0]
    assert site.observer.count("observations") == 0


@at(*PAGED)
def test_a_service_that_ignores_the_offset_is_not_asked_for_ever(site):
    site.server.page, first = 25, []
    site.server.alter = lambda asked, body: (first.append(body), first[0])[1]
    assert "same page" in site.night().problems[0]


def test_limits_and_failures_are_waited_out(site, waits):
    site.server.script = [Reply("", 429, [("Retry-After", 40)]), Reply("", 503), Reply("<html>")]
    assert site.night().problems == ()
    assert waits == [40, 5, 15]
    site.assert_true()


def test_a_long_wait_is_left_to_the_next_run(site, waits):
    site.server.script = [Reply("", 429, [("Retry-After", 900)])]
    assert "wait 900 seconds" in site.night().problems[0]
    assert (waits, len(site.server.requests)) == ([], 1)


@at("ga4")
def test_a_property_s_series_share_its_allowance_of_server_errors(site):
    site.server.script = [Reply("", 500)] * 50
    site.observer.configure(**{name: {"ga4": "123"} for name in ("site", "b", "c", "d", "e")})
    assert "HTTP 500" in site.night().problems[0]
    assert len(site.server.requests) < 10


def test_a_split_gives_each_part_and_no_total_if_they_add_up(site):
    site.server.page = 25
    site.silence(-9, device="desktop")
    site.silence(-12)
    site.configure(split_by="device")
    for offset in (0, 1):
        outcome = site.night(offset)
        assert (outcome.problems, outcome.notes) == ((), ())
        site.assert_true("device")
    assert len(site.server.requests) <= 4


@at("ga4", "plausible", "matomo")
def test_several_dimensions(site):
    site.server.traffic = table = traffic(channel=["direct", "search"], device=["pc", "tv"])
    site.configure(split_by=["device", "channel"])
    site.night()
    table["both"] = "channel=" + table["channel"] + "|device=" + table["device"]
    site.assert_true("both")


@at(*PAGED, "matomo")
def test_where_keeps_values_and_branches(site):
    site.server.traffic = table = traffic(page=PAGES)
    site.configure(where={"page": ["/docs/*", "/"]})
    site.night()
    site.server.traffic = table[table["page"] != "/pricing"]
    site.assert_true()


@at(*PAGED, "matomo")
def test_pages_that_come_and_go_are_zero_while_they_are_away(site):
    site.server.traffic = traffic(page=PAGES)
    site.silence(*range(-60, 2), page="/pricing")
    site.silence(*range(20), page="/docs/a")
    site.configure(split_by="page")
    for offset in (0, 3, 9):
        site.night(offset)
    site.assert_true("page")


@at(*PAGED, "matomo")
def test_a_backfill_that_is_cut_off_resumes(site):
    site.server.traffic = traffic(200, page=PAGES)
    site.configure(split_by="page")
    first_window = 4 if site.key == "search_console" else 2
    site.server.script = [None] * first_window + [Reply("", 429, [("Retry-After", 3600)])]
    assert "left for the next run" in site.night().problems[0]
    assert len(site.fitted()) == 14
    assert site.night(1).problems == ()
    site.assert_true("page")
    again = site.night(1)
    assert (again.problems, again.changed) == ((), 0)
    assert len(site.server.requests) <= 2


@at("search_console")
@pytest.mark.parametrize("kept", [0, 2])
def test_parts_that_fall_short_of_the_total_are_missing_and_asked_for_again(site, kept):
    def cut(asked, body):
        rows = [row for row in body.get("rows", ()) if row["keys"][-1] not in PAGES[kept:]]
        return body | {"rows": rows if asked.body["startRow"] == 0 else []}

    site.server.traffic = traffic(page=PAGES)
    site.configure(split_by="page")
    site.night()
    site.server.alter, unaltered = cut, site.server.alter
    assert "not zero" in site.night(2).notes[0]
    assert site.fitted()["site//pricing"].last_valid_index() == day(-3)
    assert site.fitted()["site"].to_dict() == site.truth(day(-1))["site"].to_dict()
    site.server.alter = unaltered
    site.night(3)
    assert site.fitted().drop(columns="site").to_dict() == site.truth(day(0), "page").to_dict()


@at("matomo")
def test_matomo_s_others_are_no_page(site):
    site.server.traffic, site.server.most_rows = traffic(page=PAGES), 3
    site.configure(split_by="page")
    site.night()
    fitted = site.fitted()
    assert set(fitted) == {"site", *(f"site/{page}" for page in PAGES)}
    assert (fitted.isna().sum(axis=1) == 1).all()
    assert fitted.min(axis=None) >= 100


@at("matomo")
def test_matomo_s_views_have_another_name_in_each_report(site):
    site.server.traffic = traffic(page=PAGES, device=["pc"])
    site.configure(metric="views", split_by="page")
    site.night()
    site.assert_true("page")
    site.configure(metric="views", split_by="device")
    assert "Set metric to one of: nb_visits" in site.night().problems[0]


@at("ga4")
def test_more_pages_than_the_limit_stop_the_backfill(site, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SERIES", 3)
    site.server.traffic = traffic(page=PAGES)
    site.silence(*range(-30, 20), page="/pricing")
    site.configure(split_by="page")
    assert "limit of 3 series" in site.night().problems[0]
    assert site.fitted().shape == (14, 3)


@at("ga4")
def test_an_earlier_since_reaches_further_back(site):
    site.configure(since=day(-20).date())
    site.night()
    assert site.fitted().index[0] == day(-20)
    site.configure()
    assert site.night().notes == ()
    site.assert_true()


@at("ga4")
def test_a_past_night_knows_only_what_had_settled_by_then(site):
    site.night(10)
    assert site.night(0).problems == ()
    assert site.fitted().index[-1] == day(-3)
