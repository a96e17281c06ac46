"""The report in headless Chromium. `visit` fails on any console error or network request."""

import pytest
from playwright.sync_api import expect

from tests.support.nights import Project, visits
from tests.tasks.present.conftest import HOSTILE

PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def report(eventful):
    return eventful.folder / "regimes.html"


def card(page, watch):
    """A watch's card, reached by its link in the overview, once its chart is drawn."""
    link = page.locator("#overview").get_by_role("link", name=watch, exact=True)
    link.click()
    found = page.locator(link.get_attribute("href"))
    found.locator("> .chart .scatterlayer .js-line").first.wait_for(state="attached")
    return found


def dates_shown(card):
    return card.locator("> .chart").evaluate("chart => chart.layout.xaxis.range")


def names(page):
    return page.locator("#overview tbody td:first-child").all_text_contents()


def test_charts_are_drawn_as_they_come_into_view(visit, report):
    page = visit(report)
    assert page.locator(".watch").last.locator(".main-svg").count() == 0
    for watch in page.locator("#overview a").all_text_contents():
        card(page, watch)
    expect(page.locator(".watch > .js-plotly-plot")).to_have_count(6)


def test_names_from_files_and_settings_stay_text(visit, report):
    page = visit(report)
    for watch in ("<script>", f"site/{HOSTILE}"):
        expect(card(page, watch).locator("h2")).to_contain_text(watch)
    expect(card(page, "gold").locator(".annotation-text").nth(1)).to_have_text("<b>yield")
    expect(page.locator(".news.stale")).to_contain_text("<script>")
    assert page.locator("a:not([href^='#'])").count() == 0


def test_hover_tells_values_and_a_drag_zooms_until_a_double_click(visit, report):
    page = visit(report)
    blog = card(page, "blog")
    opened, box = dates_shown(blog), blog.locator("> .chart").bounding_box()
    assert opened == ["2024-05-10", "2024-08-10"]  # on the news
    page.mouse.move(box["x"] + 300, box["y"] + 100)
    expect(blog.locator(".hoverlayer").first).to_contain_text("fitted")
    page.mouse.down()
    page.mouse.move(box["x"] + 600, box["y"] + 100, steps=4)
    page.mouse.up()
    expect(blog.locator("[aria-pressed=true]")).to_have_count(0)
    first, last = dates_shown(blog)
    assert opened[0] < first < last < opened[1]
    page.mouse.dblclick(box["x"] + 300, box["y"] + 100, delay=20)
    expect(blog.locator("[aria-pressed=true]")).to_have_text("All")
    assert dates_shown(blog) == ["2024-01-01", "2024-08-10"]
    blog.get_by_role("button", name="3 months").click()
    assert dates_shown(blog) == opened


def test_correlation_blocks_are_coloured_by_sign_in_both_themes(visit, report):
    page = visit(report)
    blocks = card(page, "gold").locator(".subplot.xy3 .js-fill")
    expect(blocks.first).to_have_css("fill", "rgb(196, 82, 0)")
    expect(blocks.last).to_have_css("fill", "rgb(0, 114, 178)")
    page.emulate_media(color_scheme="dark")
    expect(blocks.last).to_have_css("fill", "rgb(86, 180, 233)")


def test_the_belief_in_a_change_is_drawn_night_by_night(visit, report_after):
    earlier_nights = """
        INSERT INTO changepoint_history BY NAME
        SELECT changepoint_id, date + days AS as_of, date - 5 + days AS date, date - 9 AS earliest,
            date + 1 AS latest, days / 5 AS probability, 'provisional' AS status
        FROM changepoints, (VALUES (3), (4)) AS nights(days) WHERE watch = 'blog'
    """
    history = card(visit(report_after(earlier_nights)), "blog").locator("details")
    history.locator("summary").click()
    story = "First seen on the night of 22 Jul 2024, dated 17 Jul 2024, with a probability of 60%."
    expect(history).to_contain_text(f"{story} Confirmed on 10 Aug 2024.")
    expect(history.locator(".subplot.xy2 .point")).to_have_count(3)


def test_the_overview_starts_with_the_news_and_sorts(visit, report):
    page = visit(report)
    assert (names(page)[0], names(page)[-1]) == ("blog", "later")
    page.get_by_role("button", name="Current regime").click()
    page.get_by_role("button", name="Current regime").click()
    assert names(page)[:4] == [f"site/{HOSTILE}", "blog", "<script>", "site//quiet"]
    assert names(page)[-1] == "later"  # it has no regime yet


def test_nothing_runs_off_a_phones_screen(visit, report):
    page = visit(report, **PHONE)
    card(page, "gold")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_crowd_of_watches_is_paged_and_filtered(visit, crowded):
    page = visit(crowded.folder / "regimes.html")
    assert len(names(page)) == 12
    page.get_by_role("button", name="Show more").click()
    assert len(names(page)) == 60
    page.get_by_role("searchbox").fill("PAGE 59")
    assert names(page) == ["site/page 59"]
    page.get_by_role("searchbox").fill("new")
    assert sorted(names(page)) == [f"site/page {i}" for i in range(50, 55)]


def test_a_lone_watch_with_one_value_is_drawn(visit, tmp_path):
    project = Project(tmp_path)
    project.export(visits((1, 100)))
    page = visit(project.night("2024-01-05").report)
    expect(page.locator(".subplot.xy .point")).to_be_in_viewport()
