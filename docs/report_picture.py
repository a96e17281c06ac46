"""Make docs/report.png from the demo: `python docs/report_picture.py`. Needs Chromium."""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright


def photograph(report: Path) -> Image.Image:
    """The page from its top to the end of the first chart."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1120, "height": 1400}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        card = page.locator(".watch").first
        card.locator(".js-line").first.wait_for(state="attached")
        card.get_by_role("button", name="All").click()
        bottom = card.locator("> .chart").evaluate("chart => chart.getBoundingClientRect().bottom")
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 1120, "height": bottom + 8})
    return Image.open(BytesIO(shot))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "regimewatch", "demo", folder], check=True)
        picture = photograph(Path(folder, "regimes.html"))
    picture.quantize(256).save(Path(__file__).with_name("report.png"), optimize=True)
