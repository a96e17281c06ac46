"""The report in headless Chromium. `visit` fails on any console error or network request."""

import re

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from regimewatch.tasks.present import links
from regimewatch.tasks.present.report import page as report_page
from tests.support.nights import Project, visits
from tests.tasks.present.conftest import HOSTILE

PHONE = {"viewport": {"width": 320, "height": 700}, "is_mobile": True, "has_touch": True}
SCROLLING = """[...document.querySelectorAll("html, main :is(div, section, table):not(.chart *)")]
    .filter((box) => box.clientWidth && box.scrollWidth > box.clientWidth + 1
        || getComputedStyle(box).overflowY.match(/auto|scroll/))
    .map((box) => box.outerHTML.slice(0, 60))"""


@pytest.fixture
def report(eventful):
    return eventful.folder / "regimes.html"


@pytest.fixture
def shop(troubled):
    return troubled.folder / "regimes.html"


def drawn(page):
    """The view that is open, once its chart is drawn."""
    page.locator("#view .together .js-line").first.wait_for(state="attached")
    return page.locator("#view")


def card(page, watch):
    """A watch's view, reached by its link in the table."""
    page.get_by_role("link", name="Watches", exact=True).click()
    page.locator("#watches").get_by_role("link", name=watch, exact=True).click()
    return drawn(page)


def dates_shown(card):
    return card.locator(".together .chart").evaluate("chart => chart.layout.xaxis.range")


def names(page):
    return page.locator("#watches tbody td:first-child").all_text_contents()


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def test_every_watch_has_a_view_and_names_stay_text(visit, report):
    page = visit(report)
    for watch in set(names(page)) - {"later"}:
        expect(card(page, watch).locator("h2")).to_contain_text(watch)
    expect(card(page, "gold").locator(".annotation-text").nth(1)).to_have_text("<b>yield")
    expect(page.locator(".news.stale")).to_contain_text("<script>")
    assert page.locator("a:not([href^='#'])").count() == 0
    page.goto(report.as_uri() + links.to_watch(f"site/{HOSTILE}"))
    expect(page.locator("#view h2")).to_contain_text(HOSTILE)
    page.goto(report.as_uri() + "#watch=later")
    expect(page.locator("#view")).to_contain_text("There is no data yet for later.")


def test_an_incident_shows_its_loss_and_segments_and_gives_its_data(visit, shop, troubled):
    page = visit(shop)
    page.locator(".brief .js-fill").first.wait_for(state="attached")
    page.locator(".brief h3 a").first.click()
    view = drawn(page)
    expect(view.locator(".segments tbody tr")).to_contain_text(["Organic Search on mobile"])
    expect(view.locator(".xtick").first).to_contain_text("2024")
    [(lost,)] = troubled.sql(
        "SELECT lost FROM tracked_incidents WHERE watch = 'shop' AND state = 'open'"
    )
    data = pd.read_csv(saved(page, "Get data"))
    assert (data["expected"] - data["observed"]).sum() == pytest.approx(lost, rel=0.01)
    assert Image.open(saved(page, "Save picture")).width == 1920
    view.get_by_role("link", name="The whole history of shop").click()
    expect(view.locator(".regimes")).to_be_visible()


def test_a_copied_link_opens_the_same_incident_on_the_next_night(visit, shop):
    page = visit(shop.with_name("earlier.html"), permissions=["clipboard-read", "clipboard-write"])
    page.locator(".brief h3 a").first.click()
    expect(drawn(page)).to_contain_text("to 2 Aug 2024")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#view output")).to_have_text("Copied.")
    link = page.evaluate("navigator.clipboard.readText()").partition(".html")[2]
    page = visit(shop, link)
    expect(drawn(page)).to_contain_text(re.compile("shop fell.*to 4 Aug 2024", re.S))
    for link in ("#incident=0123456789ab", "#watch=%3Cb%3Egone"):
        page.goto(shop.as_uri() + link)
        expect(page.locator("#view h2")).to_have_text(f"No such {link[1:].partition('=')[0]}")
    expect(page.locator("#view")).to_contain_text("<b>gone")


def test_a_site_is_browsed_by_dimension_and_section_and_sorted_by_loss(visit, shop):
    page = visit(shop)
    page.get_by_role("combobox").select_option("shop › /docs/")
    assert sorted(names(page)) == [f"shop/page=/docs/{end}" for end in ("*", "00", "01")]
    page.get_by_role("combobox").select_option("shop › by device")
    page.get_by_role("button", name="Lost so far").click()
    assert (len(names(page)), names(page)[0]) == (3, "shop/device=mobile")
    page.get_by_role("link", name="Incidents", exact=True).click()
    states = page.locator("#view tbody td:nth-child(2)")
    expect(states.first).to_have_text("open")
    expect(states.last).to_have_text("recovered")


def test_the_filter_takes_words_in_any_order_and_survives_a_reload(visit, crowded):
    page = visit(crowded.folder / "regimes.html")
    assert len(names(page)) == 15
    page.get_by_role("button", name="Show more").click()
    assert len(names(page)) == 60
    page.get_by_role("searchbox").fill("59  PAGE")
    assert names(page) == ["site/page 59"]
    page.get_by_role("searchbox").fill("59 new")
    expect(page.locator("#watches output")).to_have_text("No watch matches “59 new”.")
    page.get_by_role("searchbox").fill("new site")
    page.get_by_role("button", name="Watch", exact=True).click()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("new site")
    assert names(page) == [f"site/page {i}" for i in range(50, 55)]


def test_the_keyboard_reaches_a_chart_and_its_values_and_comes_back(visit, crowded):
    page = visit(crowded.folder / "regimes.html")
    page.keyboard.press("/")
    page.keyboard.type("59")
    link = page.get_by_role("link", name="site/page 59")
    for _ in range(9):  # past the table's headings
        page.keyboard.press("Tab")
    expect(link).to_be_focused()
    page.keyboard.press("Enter")
    view = drawn(page)
    expect(view.locator("h2")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(view.locator(".hoverlayer").first).to_contain_text("Fri 9 Aug 2024")
    page.keyboard.press("Escape")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    assert names(page) == ["site/page 59"]


def test_a_watch_past_the_limit_says_how_to_get_its_chart(visit, crowded, tmp_path, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_CHARTS", 5)
    report_page.write_report(crowded.database, tmp_path / "small.html")
    page = visit(tmp_path / "small.html", links.to_watch("site/page 9"))
    expect(page.locator("#view")).to_contain_text("regimewatch report --watch")


def test_every_state_has_its_word_and_its_chart(visit, report_after, crowded):
    back = "confirmed_on = '2024-07-22', return_date = '2024-08-05', return_level = 900"
    incidents = {
        "partly recovered": f"{back}, eased_on = '2024-08-09'",
        "recovered": f"{back}, end_date = '2024-08-04', recovered_on = '2024-08-10'",
        "retracted": "status = 'retracted', retracted_on = '2024-08-10'",
        "known": "acknowledged_at = now(), lost = NULL",
        "rise": "level_after = 2000, direction = 'up', lost = -lost_low, lost_low = -lost_high",
    }
    others = """
        UPDATE outcomes SET status = 'failed', message = 'No.' WHERE watch = 'site/page 1'
            AND run_id = 2;
        UPDATE outcomes SET last_date = '2024-08-01' WHERE watch = 'site/page 2';
        INSERT INTO changepoints SELECT * REPLACE (
            'a' AS changepoint_id, 'site/page 3' AS watch, 'provisional' AS status,
            NULL AS incident_id, NULL AS event_id
        ) FROM changepoints WHERE watch = 'site/page 50'
    """
    updates = (
        f"UPDATE changepoints SET {update} WHERE watch = 'site/page {number}';"
        for number, update in enumerate(incidents.values(), start=50)
    )
    path = report_after("".join(updates) + others, crowded)
    page = visit(path)
    ids = crowded.sql("SELECT incident_id FROM tracked_incidents ORDER BY watch")
    views = {word: f"#incident={one}" for word, (one,) in zip(incidents, ids, strict=True)}
    for number, word in enumerate(("steady", "failed", "missing", "provisional")):
        views[word] = links.to_watch(f"site/page {number}")
    for word, link in views.items():
        page.goto(path.as_uri() + link)
        expect(page.locator("#view h2").get_by_text(word, exact=True)).to_be_visible()
        expect(drawn(page)).not_to_contain_text(re.compile(r"\b(None|nan|null|undefined)\b"))


def test_print_has_every_row(visit, crowded):
    page = visit(crowded.folder / "regimes.html")
    page.locator(".brief .js-line").first.wait_for(state="attached")
    page.evaluate("""addEventListener("beforeprint", () => {
        window.printed = document.querySelectorAll("#watches tbody tr").length;
    })""")
    assert page.pdf().startswith(b"%PDF")
    assert (page.evaluate("printed"), len(names(page))) == (60, 15)


def test_nothing_runs_off_a_narrow_screen_or_scrolls_within_it(visit, report, shop):
    page = visit(report, **PHONE)
    assert page.evaluate(SCROLLING) == []
    card(page, "gold")
    assert page.evaluate(SCROLLING) == []
    page = visit(shop, **PHONE)
    page.locator(".brief h3 a").first.click()
    drawn(page)
    assert page.evaluate(SCROLLING) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_missing_days_break_the_line_and_count_as_no_loss(visit, report_after):
    gone = "DELETE FROM change_probability WHERE date BETWEEN '2024-07-25' AND '2024-07-28'"
    page = visit(report_after(gone))
    expect(
        card(page, "blog").locator(".subplot.xy .trace").first.locator(".js-line")
    ).to_have_count(2)
    page.get_by_role("link", name="Fall").click()
    page.get_by_role("button", name="The incident").wait_for()
    data = pd.read_csv(saved(page, "Get data")).dropna()
    assert len(data) == 19 and data["expected"].between(900, 1100).all()


def test_hover_tells_values_and_a_drag_zooms_until_a_double_click(visit, report):
    page = visit(report)
    blog = card(page, "blog")
    opened, box = dates_shown(blog), blog.locator(".together .chart").bounding_box()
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


def test_a_fit_of_levels_has_a_scatter_with_a_line_for_each_regime(visit, report):
    page = visit(report)
    scatter = card(page, "eras").locator(".cloud")
    expect(scatter.locator("h3")).to_have_text("gold (up) against <b>yield (across)")
    expect(scatter.locator(".scatterlayer .js-line")).to_have_count(2)
    expect(scatter.locator(".point")).to_have_count(790)  # the trading days up to the last night
    expect(scatter.locator(".legendtext").first).to_have_text("from 2 Aug 2021")
    expect(card(page, "gold").locator(".cloud")).to_have_count(0)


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
    page.get_by_role("button", name="Regime", exact=True).click()
    assert names(page)[:4] == [f"site/{HOSTILE}", "blog", "<script>", "site//quiet"]
    assert names(page)[-1] == "later"  # it has no regime yet


def test_a_lone_watch_with_one_value_is_drawn(visit, tmp_path):
    project = Project(tmp_path)
    project.export(visits((1, 100)))
    page = visit(project.night("2024-01-05").report)
    expect(page.locator(".subplot.xy .point")).to_be_visible()
