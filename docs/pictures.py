"""Make the manual's pictures and its sample shop: `python docs/pictures.py`. Needs Chromium.

It follows the walks, with their own settings, on simulated data.
"""

import re
import shutil
from datetime import date
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from regimewatch.flows.nightly import run_night
from regimewatch.models.simulate import market_pair
from regimewatch.models.simulated_shop import Mishap, shop

DOCS = Path(__file__).parent
WALKS = DOCS / "walks"
MARKETS = """
simulated = true
[series.gold]
files = "gold.csv"
kind = "price"
[series.real_yield]
files = "real_yield.csv"
kind = "rate"
[watch.gold_vs_yield]
series = "gold"
against = "real_yield"
"""


def write_shop() -> None:
    """Mobile search loses 70% from 8 to 23 October 2025."""
    days = pd.date_range("2025-04-21", "2025-11-10")
    lost = Mishap({"channel": "Organic Search", "device": "mobile"}, 170, 186, 0.3)
    rows = shop(1, days, [lost], {}).groupby(["date", "channel", "device"])["sessions"].sum()
    rows.to_csv(WALKS / "shop.csv", lineterminator="\n")


def night(folder: Path, settings: str, as_of: str) -> str:
    """Run a night, print its messages, and give the address of its report."""
    (config := folder / "regimewatch.toml").write_text(settings)
    summary = run_night(config, date.fromisoformat(as_of))
    print(f"Night of {as_of}", *(message.text for message in summary.messages), sep="\n")
    return (folder / "regimes.html").as_uri()


def photograph(page: Page, end: str, target: Path) -> None:
    """The page from its top to the end of an element."""
    page.locator(".js-line:visible").first.wait_for(state="attached")
    bottom = page.locator(end).first.evaluate("node => node.getBoundingClientRect().bottom")
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": 1120, "height": bottom + 4})
    Image.open(BytesIO(shot)).quantize(256).save(target, optimize=True)


def traffic(page: Page, folder: Path) -> None:
    walk = (WALKS / "traffic.md").read_text(encoding="utf-8")
    [settings] = re.findall(r"```toml\n(.*?)```", walk, re.DOTALL)
    first, alert, recovery = re.findall(r"--as-of ([\d-]+)", walk)
    (folder / "exports").mkdir()
    shutil.copy(WALKS / "shop.csv", folder / "exports")
    (folder / "events.csv").write_text("date,name\n2025-10-07,Release 4.2\n")
    night(folder, settings, first)
    page.goto(night(folder, settings, alert))
    photograph(page, "#watches tbody tr:nth-child(4)", DOCS / "report.png")
    page.goto(night(folder, settings, recovery))
    page.locator(".brief h3 a").first.click()
    page.locator("#view .js-line").first.wait_for(state="attached")
    photograph(page, "#view .segments", WALKS / "incident.png")


def markets(page: Page, folder: Path) -> None:
    gold, rate = market_pair(1, 2000, {0: -0.6, 1300: -0.1}, start="2018-01-01")
    gold.round(2).to_csv(folder / "gold.csv")
    rate.to_csv(folder / "real_yield.csv")
    page.goto(night(folder, MARKETS, f"{gold.index[-1]:%Y-%m-%d}") + "#watch=gold_vs_yield")
    photograph(page, "#view .regimes", WALKS / "gold.png")


if __name__ == "__main__":
    write_shop()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for walk in (traffic, markets):
            size = {"viewport": {"width": 1120, "height": 1400}, "device_scale_factor": 1.5}
            with TemporaryDirectory() as name:
                walk(browser.new_page(**size), Path(name))
