"""One watch from night to night: identity, confirmation, baselines and retraction."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fits import DAYS, Nights, fit, step


def test_a_change_is_provisional_then_announced_once_while_its_date_moves():
    night = Nights()
    assert night(fit(106, step(101, 0.6, spread=2))) == []
    assert night.statuses == ["provisional"]
    identity = night.changes[0].changepoint_id
    assert night(fit(110, step(100))) == ["change"]
    for days, at in [(111, 103), (112, 97), (113, 100)]:
        assert night(fit(days, step(at))) == []
    [change] = night.changes
    assert (change.changepoint_id, change.status) == (identity, "confirmed")


def test_the_last_day_alone_is_no_change():
    night = Nights()
    assert night(fit(101, step(100))) == []
    assert night(fit(102)) == []
    assert night.statuses == ["retracted"]


def test_the_same_data_again_changes_nothing():
    night = Nights()
    tonight = fit(110, step(100), step(108, 0.6, right=90, left=50))
    assert night(tonight) == ["change"]
    before = repr(night.state)
    assert night(tonight) == []
    assert repr(night.state) == before


def test_a_first_run_announces_nothing_but_lets_a_young_change_ripen():
    night = Nights(fit(300, step(100), step(270, 0.6), step(280), step(299, 0.7)))
    assert night.first == []
    assert night.statuses == ["baseline"] * 3 + ["provisional"]
    assert night(fit(310, step(100), step(270), step(280), step(299))) == ["change"]
    assert night.messages[0].alerts[0].change.date == DAYS[299]


def test_new_settings_set_a_baseline_that_keeps_what_was_known():
    night = Nights()
    night(fit(132, step(105), step(130, 0.6)))
    known = [change.changepoint_id for change in night.changes]
    assert night(fit(133, step(80), step(106), step(130, 0.7)), fingerprint="new") == []
    assert [change.changepoint_id for change in night.changes[:2]] == known
    assert night.statuses == ["confirmed", "provisional", "baseline"]
    assert night(fit(140, step(80), step(106), step(130)), fingerprint="new") == ["change"]


def test_new_settings_withdraw_old_alerts_without_a_flood():
    night = Nights()
    night(fit(120, step(105)))
    assert night(fit(121), fingerprint="new") == []
    assert night.statuses == ["retracted"]


def test_a_change_keeps_its_id_through_a_model_that_gives_it_the_other_direction():
    night = Nights()
    night(fit(120, step(105)))
    night(fit(121, step(105, left=0.1, right=0.3), model="ar1"), fingerprint="ar1")
    assert night(fit(122, step(105))) == []
    assert night.statuses == ["confirmed"]


def test_back_filled_history_is_a_baseline_but_later_dates_are_news():
    night = Nights(fit(100, skip=range(70)))
    assert night(fit(130, step(60), step(110))) == ["change"]
    assert night.statuses == ["baseline", "confirmed"]


def test_a_change_keeps_its_id_when_the_gap_that_hid_it_is_filled():
    night = Nights()
    assert night(fit(180, step(160), skip=range(100, 160))) == ["change"]
    assert night(fit(181, step(110))) == []
    assert [(c.date, c.status) for c in night.changes] == [(DAYS[110], "confirmed")]


def test_new_dates_are_news_however_late_they_arrive():
    assert Nights()(fit(500, step(120))) == ["change"]


def test_a_new_reading_of_old_history_is_no_news():
    night = Nights(fit(500))
    assert night(fit(501, step(120))) == []
    assert night.statuses == ["baseline"]


def pair(days, *changes):
    return fit(days, *changes, model="correlation")


@pytest.mark.parametrize("first_night", [[], [step(400, 0.6, spread=390)]])
def test_a_change_that_was_long_dated_years_back_is_told_once_when_it_becomes_sure(first_night):
    night = Nights(pair(1400, step(5), *first_night))
    assert night(pair(1410, step(5), step(400, 0.7, spread=390))) == []
    assert night(pair(1900, step(5), step(400, 0.8, spread=390))) == []
    assert night(pair(1950, step(5), step(800, 0.95, spread=100))) == ["change"]
    assert night(pair(1960, step(5), step(820, 1.0, spread=20))) == []


def test_a_pair_is_not_told_of_what_its_first_run_showed_or_of_regimes_long_over():
    night = Nights(pair(1900, step(500, 0.8)))
    assert night(pair(1901, step(100, right=200), step(500))) == []
    assert night.statuses == ["baseline", "baseline"]


def test_an_announced_change_is_withdrawn_once_and_does_not_flap():
    night = Nights()
    assert night(fit(110, step(100))) == ["change"]
    assert night(fit(111, rest={100: 0.4})) == []
    sent = [night(fit(days, rest={100: 0.1})) for days in range(112, 125)]
    assert sent[0] == []
    assert [kinds for kinds in sent if kinds] == [["retraction"]]
    assert night(fit(125, step(100))) == []
    assert night(fit(126)) == []
    assert len(night.changes) == 1


def test_a_change_after_a_withdrawn_one_is_news():
    night = Nights()
    night(fit(110, step(100)))
    assert night(fit(120)) == ["retraction"]
    assert night(fit(135, step(112))) == ["change"]


def test_one_odd_day_does_not_withdraw_a_fresh_alert_but_corrected_data_does():
    night = Nights()
    night(fit(103, step(100)))
    assert night(fit(104)) == night(fit(104)) == night(fit(105, step(100))) == []
    assert night(fit(105)) == ["retraction"]


def test_a_second_step_is_news_but_a_step_read_as_two_is_not():
    night = Nights()
    night(fit(110, step(100)))
    assert night(fit(112, step(100), step(104))) == []
    assert night(fit(113, step(104))) == []
    assert night(fit(125, step(104), step(114))) == ["change"]


def test_a_recovery_is_another_change():
    night = Nights()
    night(fit(108, step(100)))
    assert night(fit(130, step(100), step(109, left=50, right=100))) == ["change"]


def test_a_change_of_trend_keeps_its_id_whichever_way_the_level_steps():
    night = Nights(fit(100, model="level"))
    assert night(fit(130, step(105, right=99.9), model="level")) == ["change"]
    assert night(fit(131, step(105, right=100.1), model="level")) == []


@pytest.mark.parametrize(
    ("thresholds", "sent"),
    [
        ({"direction": "down", "min_size": 0.5, "min_probability": 0.6}, ["change"]),
        ({"direction": "up", "min_probability": 0.6}, []),
        ({"min_size": 0.51, "min_probability": 0.6}, []),
        ({"min_probability": 0.71}, []),
    ],
)
def test_thresholds_choose_what_is_announced(thresholds, sent):
    night = Nights(**thresholds)
    assert night(fit(130, step(105, 0.7))) == sent
    assert night(fit(140)) == ["retraction"] * len(sent)


def test_a_change_that_grows_past_the_least_size_is_announced_then():
    night = Nights(min_size=0.4)
    assert night(fit(120, step(105, right=65))) == []
    assert night(fit(121, step(105, right=55))) == ["change"]


def test_a_change_marked_as_known_is_never_announced():
    night = Nights()
    night(fit(103, step(101, 0.6)))
    night.changes[0].acknowledged_at = datetime(2024, 4, 13)
    assert night(fit(120, step(101))) == []
    assert night.statuses == ["confirmed"]


def test_a_fit_that_did_not_converge_neither_raises_nor_uses_up_an_alert():
    night = Nights()
    assert night(fit(120, step(105), converged=False)) == []
    assert night(fit(121, step(105))) == ["change"]


steps = st.builds(
    step,
    at=st.integers(90, 115),
    probability=st.sampled_from([0.5, 0.9, 1.0]),
    right=st.sampled_from([50.0, 99.0, 200.0]),
    spread=st.integers(0, 4),
)


@given(st.lists(st.lists(steps, max_size=3, unique_by=lambda c: c.at), max_size=25))
def test_whatever_the_fits_say_a_change_is_announced_and_withdrawn_at_most_once(fits):
    night = Nights()
    told = Counter()
    for days, changes in enumerate(fits, start=120):
        night(fit(days, *sorted(changes, key=lambda change: change.at)))
        for alert in (alert for message in night.messages for alert in message.alerts):
            identity = alert.change.changepoint_id
            told[identity, alert.kind] += 1
            assert told[identity, "retraction"] <= told[identity, "change"] == 1
    assert len({change.changepoint_id for change in night.changes}) == len(night.changes)


@pytest.mark.parametrize(("days", "sent"), [(190, ["retraction"]), (210, [])])
def test_an_alert_is_withdrawn_by_a_message_only_while_it_is_news(days, sent):
    night = Nights()
    night(fit(110, step(100)))
    night(fit(days, step(100)))
    assert night(fit(days + 1)) == sent
    assert night.statuses == ["retracted"]


@pytest.mark.parametrize(("before", "told"), [(40.0, True), (100.0, False), (300.0, False)])
def test_a_message_gives_the_regimes_means_where_they_seem_to_contradict_it(before, told):
    night = Nights()
    night(fit(110, replace(step(100), before=before)))
    assert "fell 50%, from 100 to 50," in night.messages[0].body
    assert (f"its two regimes average {before:g} and 50." in night.messages[0].body) == told


def test_a_rise_in_traffic_must_last_longer_than_a_fall():
    assert Nights()(fit(103, step(100, right=50))) == ["change"]
    night = Nights()
    assert night(fit(106, step(100, right=200))) == []
    assert night(fit(107, step(100, right=200))) == ["change"]
