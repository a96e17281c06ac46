"""From exports to a service, and between definitions."""

import pytest

from tests.tasks.sources.conftest import Site, day


@pytest.fixture
def site(observer, ga4):
    site = Site(observer, "ga4", ga4)
    ga4.keeps = 25
    return site


def drop_export(site, values, column="Users", **options):
    site.observer.write("export.csv", values, column=column)
    site.observer.configure(site={"files": "*.csv", **options})
    assert site.night(-10).problems == ()
    (site.observer.folder / "export.csv").unlink()


@pytest.mark.parametrize("last", [-12, -26])
def test_the_history_of_exports_goes_on(site, last):
    drop_export(site, site.truth(day(last))["site"])
    site.configure()
    assert "is kept" in site.night().notes[0]
    assert site.server.requests[0].body["metrics"] == [{"name": "activeUsers"}]
    assert site.night(1).notes == ()
    site.assert_true()


def test_an_export_s_unfinished_day_is_not_taken_over(site):
    values = site.truth(day(-40))["site"]
    values.iloc[-1] = 3
    drop_export(site, values)
    site.configure()
    site.night()
    assert day(-40) not in site.fitted().index
    assert day(-41) in site.fitted().index


def test_pages_go_on_in_the_service_s_spelling(site):
    table = site.truth(day(-12), "device").rename(columns=lambda name: name[5:].title())
    drop_export(site, table, columns="*")
    site.configure(split_by="device")
    site.night()
    site.assert_true("device")


@pytest.mark.parametrize(("last", "why"), [(-12, "differ from it by 67%"), (-40, "hold 'users'")])
def test_another_metric_is_not_joined_on_and_loses_nothing(site, last, why):
    drop_export(site, site.truth(day(last))["site"])
    site.configure(metric="views")
    assert why in site.night().notes[0]
    assert site.fitted().index[0] == day(-25)
    site.configure(metric="users")
    site.night()
    assert site.fitted().index[0] == day(-60)


def test_a_definition_that_comes_back_has_what_the_service_no_longer_keeps(site):
    site.server.keeps = None
    site.night()
    site.server.keeps = 25
    site.configure(split_by="device")
    site.night(1)
    assert set(site.fitted()) == {"site/desktop", "site/mobile-web"}
    site.configure()
    site.night(2)
    site.assert_true()
