"""A first night from a service, and the next: 16 months of pages, fetched, stored and fitted.

python -m benchmarks.backfill [ga4|search_console] [PAGES]
"""

import os
import resource
import sys
import tempfile
import threading
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.night import REGIMEWATCH, measure
from tests.support.google import Ga4, SearchConsole

DAYS = 487
SETTINGS = """
[series.site]
{key} = "{site}"
split_by = "page"

[watch.site]
series = "site"
"""


def traffic(pages):
    """Every page has visits on every day, which makes the replies as long as they can be."""
    rng = np.random.default_rng(0)
    days = pd.date_range(end=date.today(), periods=DAYS + 4, unit="s")
    names = pd.Categorical([f"/blog/2025/the-title-of-post-{n}" for n in range(pages)])
    counts = 1 + rng.poisson(rng.lognormal(3, 1, pages), (len(days), pages))
    index = pd.MultiIndex.from_product([days, names], names=["date", "page"])
    return pd.DataFrame({"count": counts.ravel()}, index).reset_index()


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(key="ga4", pages=5000):
    server = {"ga4": Ga4, "search_console": SearchConsole}[key]()
    server.traffic, server.validates = traffic(int(pages)), False
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "site")
        folder.mkdir()
        (folder / "regimewatch.toml").write_text(SETTINGS.format(key=key, site=server.site))
        os.environ["GOOGLE_APPLICATION_CREDENTIALS"] = str(server.write_key(folder / "key.json"))
        os.environ[f"REGIMEWATCH_{key.upper()}_URL"] = server.url
        for night, ago in (("backfill", 1), ("next night", 0)):
            server.today, server.requests, before = date.today() - timedelta(ago), [], cpu_seconds()
            _, peak = measure(folder, REGIMEWATCH, "run", "--as-of", str(server.today))
            print(
                f"{night}: {len(server.requests)} requests, {cpu_seconds() - before:.0f} CPU "
                f"seconds, peak {peak:.2f} GB"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
