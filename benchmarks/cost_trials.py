"""Real series with their siblings, and dates at which to halve them, for `benchmarks.cost`."""

import numpy as np
import pandas as pd

LASTS = 28  # days
_LEAST_HISTORY, _LEAST_A_DAY = 90, 20


def panels(data):
    """{name: a table with a column for each series}"""

    def read(name):
        return pd.read_parquet(data / "panels" / f"{name}.parquet")

    wide = ("wikimedia_sites", "wikipedia_parks", "cran_downloads", "two_sites")
    found = {name: read(name) for name in wide}
    found = {k: v.set_index("date") if "date" in v else v for k, v in found.items()}
    users = read("wikipedia_by_dimension").query("agent == 'user'")
    users = users.assign(series=users["language"] + "/" + users["article"])
    found["wikipedia_by_dimension"] = users.pivot_table("views", "date", "series", "sum")
    found["search_console"] = read("search_console").pivot_table("clicks", "date", "site")
    found["ga4_channels"] = read("ga4_channels").pivot_table(
        "sessions", "date", "channel", "sum", 0
    )
    return {name: table.asfreq("D").astype(float) for name, table in found.items()}


def halvings(rng, table, count, half):
    """(the series, halved from a date; that date; its siblings; the true loss)

    `half` 0 gives the series kept for development, and 1 the others.
    """
    names = table.columns[half::2]
    while count:
        name = rng.choice(names)
        y = table[name].loc[table[name].first_valid_index() : table[name].last_valid_index()]
        if len(y) <= _LEAST_HISTORY + LASTS:
            continue
        at = rng.integers(_LEAST_HISTORY, len(y) - LASTS)
        y = y.iloc[: at + LASTS].copy()
        if y.iloc[at - 28 :].isna().any() or y.iloc[at - 28 : at].median() < _LEAST_A_DAY:
            continue
        whole = y.iloc[at:].sum()
        y.iloc[at:] = rng.binomial(y.iloc[at:].astype(int), 0.5)
        yield y, y.index[at], table.drop(columns=name).loc[y.index], whole - y.iloc[at:].sum()
        count -= 1


def plain_loss(y, at):
    """Against each weekday's median in the four weeks before."""
    before, after = y[y.index < at].iloc[-28:], y[at:]
    usual = before.groupby(before.index.day_of_week).median()
    return float(np.sum(usual[after.index.day_of_week].to_numpy() - after))
