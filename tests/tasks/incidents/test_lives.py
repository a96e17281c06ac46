"""Incidents in traffic from night to night, with the fit's steps written by hand."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regimewatch.tasks.incidents.state import State
from regimewatch.tasks.settings.alerts import Thresholds
from tests.support.fits import DAYS, messages_of, step, traffic_fit, watched
from tests.support.nights import visits

START = 200  # 19 July 2024, the first day after the usual ones


def series(*stretches, level=1000):
    """Usual days, then each (days, level)."""
    return visits((START, level), *stretches)


def sliding(to, days, then=0, level=1000):
    levels = np.linspace(level, to, days)
    return series(*((1, each) for each in levels), (then, to), level=level)


class Owner:
    """Watches a series every night. The fit finds each of `steps` from its third day."""

    def __init__(self, countries=None, **thresholds):
        self.state, self.thresholds, self.countries = State(), Thresholds(**thresholds), countries
        self.heard = []

    def night(self, y, steps=(), fingerprint=""):
        edges = [0, *(at for at in steps if at + 3 <= len(y)), len(y)]
        found = [
            step(at, left=y.iloc[start:at][-28:].median(), right=y.iloc[at:end][:28].median())
            for start, at, end in zip(edges, edges[1:], edges[2:], strict=False)
        ]
        fit = traffic_fit(y, *found, countries=self.countries)
        result = watched("blog", fit, self.thresholds, fingerprint)
        messages = messages_of(self.state, y.index[-1].date(), [result])
        self.heard += messages
        return [alert.kind for message in messages for alert in message.alerts]

    def watch(self, y, steps=(), first=START - 1):
        """The kinds of alert, each with its night as counted from the first unusual day."""
        nights = range(first, len(y))
        return [(kind, n - START) for n in nights for kind in self.night(y.iloc[: n + 1], steps)]

    def kinds(self, *arguments, **options):
        return [kind for kind, _ in self.watch(*arguments, **options)]


def test_five_days_at_zero_are_an_outage_and_a_recovery_that_names_it():
    owner = Owner()
    told = owner.watch(series((5, 0), (40, 1000)), steps=[START, START + 5])
    assert told == [("outage", 0), ("recovery", 6)]
    assert (
        "from the outage of 19 Jul 2024. The level came back on 24 Jul 2024" in owner.heard[1].text
    )
    incident = owner.heard[1].alerts[0].change
    assert incident.end_date == DAYS[START + 4]
    assert incident.lost_low < 5000 < incident.lost_high


@pytest.mark.parametrize(("level", "days"), [(1000, 0), (4, 3), (0.3, 45)])
def test_an_outage_is_told_as_soon_as_the_series_noise_allows(level, days):
    [(kind, night)] = Owner().watch(series((70, 0), level=level))
    assert kind == "outage" and days / 3 <= night <= days


def test_days_with_nothing_are_no_outage_where_they_are_a_habit():
    y = series((40, 1000))
    y.iloc[np.arange(5, len(y), 11)] = 0
    assert Owner().watch(y) == []
    y.iloc[START + 13 : START + 18] = 0
    assert Owner().kinds(y) == ["outage", "recovery"]


def test_a_second_outage_is_told_although_the_first_was_long():
    told = Owner().kinds(series((9, 0), (20, 1000), (2, 0), (5, 1000)))
    assert told == ["outage", "recovery"] * 2


def test_corrected_data_retracts_an_outage_and_is_no_recovery():
    owner = Owner()
    assert owner.kinds(series((2, 0))) == ["outage"]
    assert owner.night(series((3, 1000))) == ["retraction"]
    assert owner.night(series((9, 1000))) == []


def test_an_outage_that_arrives_with_its_end_is_one_message():
    owner = Owner()
    owner.night(series())
    assert owner.night(series((10, 1000), (3, 0), (17, 1000))) == ["outage", "recovery"]
    assert len(owner.heard) == 1 and "back on 1 Aug 2024" in owner.heard[0].text


@pytest.mark.parametrize(
    ("direction", "told"),
    [("both", ["change", "recovery"]), ("down", ["change", "recovery"]), ("up", [])],
)
def test_a_recovery_goes_to_whoever_heard_of_the_fall(direction, told):
    y, steps = series((21, 600), (60, 1000)), [START, START + 21]
    assert Owner(direction=direction).kinds(y, steps) == told


def test_a_fall_that_the_fit_forgets_once_it_is_over_is_not_withdrawn():
    owner, y = Owner(), series((5, 600), (30, 1000))
    assert owner.kinds(y.iloc[: START + 5], [START]) == ["change"]
    assert owner.kinds(y, first=START + 5) == ["recovery"]


def test_a_fall_deepens_eases_and_recovers_and_each_is_told_once():
    owner, y = Owner(), series((30, 600), (30, 200), (40, 450), (40, 1000))
    told = owner.kinds(y, [START + days for days in (0, 30, 60, 100)])
    assert told == ["change", "change", "recovery", "recovery"]
    _, deeper, partly, wholly = (message.text for message in owner.heard)
    assert "It deepens the fall of 19 Jul 2024" in deeper
    assert partly.startswith("blog has partly recovered")
    assert wholly.startswith("blog has recovered from the fall of 19 Jul 2024")


def test_a_burst_does_not_end_a_long_fall():
    assert Owner().kinds(series((80, 600), (6, 3000), (30, 600)), [START]) == ["change"]


def test_the_end_of_a_long_burst_is_no_fall_even_if_its_start_was_never_seen():
    owner, y = Owner(), series((21, 40_000), (20, 900))
    assert owner.watch(y, [START + 21], first=START + 20) == []
    assert not any(change.incident_id for change in owner.state.changes["blog"])


def test_a_fall_that_follows_a_burst_is_sized_and_ended_by_the_level_before_the_burst():
    owner, y = Owner(direction="down"), series((19, 40_000), (20, 400), (20, 1000))
    assert owner.kinds(y, [START, START + 19, START + 39]) == ["change", "recovery"]
    fall = owner.heard[1].alerts[0].change
    assert fall.level_before == pytest.approx(1000, rel=0.05)
    assert fall.lost == pytest.approx(20 * 600, rel=0.15)


def test_a_burst_is_back_down_only_when_its_tail_is():
    owner = Owner()
    owner.watch(series((10, 40_000), (6, 5000), (25, 1000)), [START])
    assert owner.heard[1].alerts[0].change.return_date == DAYS[START + 16]


def test_a_step_that_the_fit_finds_only_when_it_is_long_over_is_no_news():
    owner, y = Owner(), series((20, 2000), (30, 1000))
    assert owner.watch(y.iloc[:-1]) == []
    assert owner.night(y, [START]) == []


def test_a_few_good_days_are_no_recovery():
    assert Owner().kinds(series((15, 600), (5, 1500), (20, 600)), [START]) == ["change"]


def test_a_slide_that_carries_on_a_fall_is_told_and_eases_as_one_slide():
    slipping = ((1, level) for level in np.linspace(700, 300, 80))
    owner, y = Owner(), series((20, 700), *slipping, (20, 300), (40, 650))
    assert owner.kinds(y, [START]) == ["change", "slide", "recovery"]
    _, slide, partly = owner.heard
    assert slide.alerts[0].change.level_before == pytest.approx(1000, rel=0.05)
    assert "since about 19 Jul 2024" in slide.text and "includes the fall of 19 Jul" in slide.text
    assert "partly recovered from the slide that began around 19 Jul 2024" in partly.text


def test_a_watch_that_leaves_traffic_has_no_open_incident_until_it_returns():
    owner, y = Owner(), series((5, 0), (5, 1000))
    owner.watch(y.iloc[: START + 2])
    plain = replace(traffic_fit(y.iloc[: START + 3]), shape=None)
    assert (
        messages_of(owner.state, DAYS[START + 2].date(), [watched("blog", plain, None, "x")]) == []
    )
    assert [change.incident_id for change in owner.state.changes["blog"]] == [None]
    assert owner.night(y.iloc[: START + 4]) == []
    assert owner.night(y) == ["recovery"]


def test_a_first_nights_silent_fall_hides_no_step_that_begins_that_night():
    y = series((10, 700), (10, 300))
    assert Owner().kinds(y, [START, START + 10], first=START + 10) == ["change"]


def test_a_fall_that_is_marked_as_known_sends_no_recovery():
    owner, y = Owner(), series((10, 500), (20, 1000))
    owner.watch(y.iloc[: START + 5], [START])
    owner.state.changes["blog"][0].acknowledged_at = datetime(2024, 7, 25)
    assert owner.watch(y, [START], first=START + 5) == []


def test_a_size_comes_with_an_interval_that_holds_it():
    owner = Owner()
    assert owner.watch(series((10, 2000)), [START]) == [("change", 6)]
    low, high = owner.heard[0].alerts[0].change.size_interval
    assert 0.7 < low < 1 < high < 1.3
    assert f"interval of its size is {low:+.0%} to {high:+.0%}" in owner.heard[0].text


@pytest.mark.parametrize(
    ("level", "thresholds", "told"),
    [(750, {}, ["change"]), (880, {}, []), (880, {"min_size": 0.08}, ["change"])],
)
def test_a_small_step_is_told_only_if_it_was_asked_for(level, thresholds, told):
    assert Owner(**thresholds).kinds(series((20, level)), [START]) == told


@pytest.mark.parametrize("days", [70, 180])
def test_a_halving_is_one_slide_with_its_start_and_rate(days):
    owner = Owner()
    [(kind, night)] = owner.watch(sliding(500, days, then=60))
    assert kind == "slide" and night < 0.75 * days
    assert abs((owner.heard[0].alerts[0].change.date - DAYS[START]).days) <= 10
    assert "% a week" in owner.heard[0].text


def test_a_slide_is_told_again_when_it_has_halved_again():
    assert Owner().kinds(sliding(200, 120, then=20)) == ["slide", "slide"]


def test_a_first_night_announces_no_slide_or_outage_that_is_under_way_nor_their_end():
    assert Owner().watch(sliding(500, 70, then=10), first=START + 60) == []
    assert Owner().watch(series((10, 0), (10, 1000)), [START], first=START + 5) == []


def test_a_step_that_begins_on_the_first_night_is_told_although_a_slide_is_under_way():
    y = sliding(500, 70, then=10)
    y.iloc[START + 60 :] //= 2
    assert Owner().kinds(y, [START + 60], first=START + 60) == ["change"]


def test_new_settings_keep_an_incident_open():
    owner, y = Owner(), series((5, 0), (5, 1000))
    owner.watch(y.iloc[: START + 2])
    assert owner.night(y.iloc[: START + 4], fingerprint="new") == []
    assert owner.night(y, fingerprint="new") == ["recovery"]


def test_last_years_dip_is_expected_but_a_deeper_one_is_not():
    def second_year(level):
        y = visits((135, 1000), (14, 550), (350, 1000), (14, level), (10, 1000))
        return Owner().kinds(y, [135, 149, 499, 513], first=495)

    assert second_year(550) == []
    assert second_year(250) == ["change", "recovery"]


def test_a_step_on_the_anniversary_of_another_is_told():
    y = visits((135, 1000), (364, 600), (10, 360))
    assert Owner().kinds(y, [135, 499], first=495) == ["change"]


def test_a_first_years_fall_on_a_holiday_waits_or_says_so():
    y = visits((274, 1000), (7, 500), (10, 1000))  # China's first week of October
    assert Owner(countries=["CN"]).watch(y, [274, 281], first=270) == []
    owner, y = Owner(countries=["US"]), visits((357, 1000), (5, 500))
    assert owner.watch(y, [357], first=355) == [("change", 360 - START)]
    assert "coincides with a holiday: Christmas Day" in owner.heard[0].text
    owner, y = Owner(), visits((357, 1000), (4, 500))
    assert owner.kinds(y, [357], first=355) == ["change"]
    assert "coincides with a holiday: Christmas" in owner.heard[0].text


def test_a_page_that_dies_two_weeks_after_the_sites_fall_is_its_own_alert():
    pages = [visits((START, 1000), (30, 600), seed=seed) for seed in range(10)]
    pages[0].iloc[START + 14 :] = 0
    pages[0].iloc[START : START + 14] = 1000
    state, heard = State(), []
    for days in (START, START + 8, START + 15, START + 30):
        fell = [step(START, left=1000, right=600)] if days > START else []
        results = [
            watched(f"blog/{n}", traffic_fit(y.iloc[:days], *fell[: n and 1]), site="blog")
            for n, y in enumerate(pages)
        ]
        heard += messages_of(state, DAYS[days - 1].date(), results)
    assert [{(a.kind, a.watch == "blog/0") for a in m.alerts} for m in heard] == [
        {("change", False)},
        {("outage", True)},
    ]


stretches = st.tuples(st.integers(1, 12), st.sampled_from([0, 20, 500, 1000, 3000]))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(stretches, min_size=1, max_size=5))
def test_unrevised_data_retracts_nothing_and_ends_only_what_was_told(later):
    owner = Owner()
    starts = START + np.cumsum([0, *(days for days, _ in later[:-1])])
    owner.watch(series(*later), starts.tolist())
    told = Counter()
    for alert in (alert for message in owner.heard for alert in message.alerts):
        assert alert.kind != "retraction"
        key = alert.change.changepoint_id
        assert told[key] <= 2 and bool(told[key]) == (alert.kind == "recovery")
        told[key] += 1


def test_the_table_of_incidents_has_each_with_its_end_and_cost():
    y = series((3, 0), (60, 1000), (30, 500), (40, 1000), (1, 10))
    table = traffic_fit(
        y, step(263, left=1000, right=500), step(293, left=500, right=1000)
    ).incidents
    assert table[["kind", "direction", "start_date", "end_date"]].values.tolist() == [
        ["outage", "down", DAYS[200], DAYS[202]],
        ["change", "down", DAYS[263], DAYS[292]],
    ]
    assert table["lost"].tolist() == pytest.approx([3000, 15_000], rel=0.1)
    [slide] = traffic_fit(sliding(500, 70, then=30)).incidents.itertuples()
    assert slide.kind == "slide" and pd.isna(slide.end_date)
    assert slide.size_low < -0.5 < slide.size_high
