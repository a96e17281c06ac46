"""What GA4 says about its own replies, and its metrics."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from tests.tasks.sources.conftest import at, day, traffic

pytestmark = at("ga4")


def with_metadata(**about):
    return lambda asked, body: body | {"metadata": body["metadata"] | about}


def span_of(asked):
    return tuple(map(pd.Timestamp, asked.body["dateRanges"][0].values()))


def test_a_day_that_thresholding_may_hide_is_missing(site):
    site.silence(-10, -3)
    site.server.alter = with_metadata(subjectToThresholding=True)
    assert "2 of the days are missing" in site.night().notes[0]
    assert (len(site.fitted()), site.fitted()["site"].min() > 0) == (56, True)


@pytest.mark.parametrize(("share", "night"), [(0.99, 0), (0.5, 5)])
def test_a_thresholded_reply_that_has_less_than_before_is_no_drop(site, share, night):
    site.night()
    before = site.fitted()
    site.server.traffic["count"] *= share
    site.server.alter = with_metadata(subjectToThresholding=True)
    site.night(night)
    assert site.fitted().equals(before)


@pytest.mark.parametrize("longest", [40, 0])
def test_sampled_figures_are_never_stored(site, longest):
    def sample(asked, body):
        first, last = span_of(asked)
        if (last - first).days < longest:
            return body
        for row in body.get("rows", ()):
            row["metricValues"] = [{"value": "1"}]
        sampled = [{"samplesReadCount": "10", "samplingSpaceSize": "1000"}]
        return with_metadata(samplingMetadatas=sampled)(asked, body)

    site.configure(since=day(-100).date())
    site.server.alter = sample
    outcome = site.night()
    assert (outcome.problems, len(site.server.requests) < 20) == ((), True)
    if longest:
        site.assert_true()
    else:
        assert "only sampled" in outcome.notes[0]
        assert site.observer.count("observations") == 0


def test_truncated_days_are_missing(site):
    reasons = [
        {"dataTruncationDate": str(day(-30).date())},
        {"dataTruncationDateRanges": [{"startDate": "2025-02-19", "endDate": "2025-02-20"}]},
    ]
    site.server.alter = with_metadata(dataTruncationReasons=reasons)
    site.night()
    kept = pd.date_range(day(-30), day(-3)).drop([day(-10), day(-9)])
    assert list(site.fitted().index) == list(kept)


def test_other_is_no_page_and_what_it_hides_is_no_zero(site):
    site.server.traffic = table = traffic(page=["/", "/a", "/b"])
    table.loc[(table["date"] == day(-5)) & (table["page"] == "/b"), "page"] = "(other)"
    site.silence(-6, page="/b")
    site.configure(split_by="page")
    site.server.alter = lambda asked, body: with_metadata(
        dataLossFromOtherRow="(other)" in str(body)
    )(asked, body)
    site.night()
    fitted = site.fitted()
    assert set(fitted) == {"site", "site//", "site//a", "site//b"}
    assert fitted["site//b"][day(-6)] == 0
    assert list(fitted.index[fitted["site//b"].isna()]) == [day(-5)]
    assert fitted["site"].to_dict() == site.truth(day(-3))["site"].to_dict()


def test_a_total_that_is_needed_only_later_still_has_its_whole_history(site):
    site.configure(split_by="device")
    site.night()
    site.server.traffic.loc[site.server.traffic["date"] == day(-2), "device"] = "(other)"
    site.night(2)
    assert site.fitted()["site"].to_dict() == site.truth(day(-1))["site"].to_dict()


def test_several_metrics_of_which_a_rate_has_no_zeros(site):
    site.silence(-10)
    site.configure(metric=["views", "Sessions", "bounceRate"])
    site.night()
    fitted = site.fitted()
    assert fitted["site/screenPageViews"].equals(3 * fitted["site/sessions"])
    assert fitted.loc[day(-10)].dropna().to_dict() == {
        "site/screenPageViews": 0,
        "site/sessions": 0,
    }


def test_it_stops_short_of_a_quota(site):
    site.configure(split_by="device")
    quota = {"tokensPerDay": {"consumed": 9, "remaining": 12}}
    site.server.alter = lambda asked, body: (
        body | {"propertyQuota": quota} if len(site.server.requests) == 2 else body
    )
    assert "nearly used up" in site.night().problems[0]
    assert (len(site.server.requests), len(site.fitted())) == (2, 14)


def test_days_settle_in_the_property_s_time_zone(site):
    here = (datetime.now(UTC) + timedelta(hours=14)).date()
    there = datetime.now(ZoneInfo("Pacific/Pago_Pago")).date()
    site.server.traffic = pd.DataFrame({"date": pd.date_range(end=here, periods=20), "count": 50})
    site.server.alter = with_metadata(timeZone="Pacific/Pago_Pago")
    site.night((here - day(0).date()).days)
    assert site.fitted().index[-1].date() == there - timedelta(3)
