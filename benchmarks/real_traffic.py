"""The long real traffic series: how many changes they give, and whether an added step is found."""

import numpy as np

import regimewatch as rw
from benchmarks.scoring import match, positions, share

MARGIN = 60  # days at each end in which no step is added
MODEST, LARGE = (1.4, 0.6), (2.0, 0.5)


def load(data):
    """{name: (series, the factors of the steps to add)}"""
    folder = data / "traffic"
    wikipedia = folder / "wikipedia_tool_two_articles.csv"
    articles = (
        wikipedia.read_text(encoding="utf-8-sig").splitlines()[0].replace('"', "").split(",")[1:]
    )
    matomo = rw.read_series(folder / "matomo_daily_utf16.csv")
    return {
        "StatCounter": (rw.read_series(folder / "statcounter_daily_website_visitors.csv"), MODEST),
        **{name: (rw.read_series(wikipedia, name), MODEST) for name in articles},
        "Prophet": (
            np.exp(rw.read_series(folder / "prophet_wp_log_peyton_manning.csv")).round(),
            LARGE,
        ),
        "Matomo": (matomo.asfreq("D", fill_value=0)[:-1], LARGE),
        "GA4": (rw.read_series(folder / "ga4_report_nthday_947d.csv")[:-1], LARGE),
        "ChatGPT": (rw.read_series(folder / "wikimedia_rest_chatgpt.json"), LARGE),
    }


def changes_a_year(series):
    return len(rw.detect(series).changes) / ((series.index[-1] - series.index[0]).days / 365.25)


def added_steps_found(series, factor, seed, count):
    first = int(np.argmax(series.to_numpy() > 0))
    dates = np.random.default_rng(seed).integers(first + MARGIN, len(series) - MARGIN, count)
    stepped = [(series * np.where(np.arange(len(series)) < at, 1, factor)).round() for at in dates]
    results = rw.detect_many(dict(enumerate(stepped))).values()
    return share([bool(match(positions(r), [at], 7)) for r, at in zip(results, dates, strict=True)])


def report(data, seed, count, plots):
    for name, (series, factors) in load(data).items():
        found = (f"x{f}: {added_steps_found(series, f, seed, count)}" for f in factors)
        print(f"{name}: {changes_a_year(series):.1f} changes a year;", *found, flush=True)
        if plots:
            rw.detect(series).plot().savefig(plots / f"{name}.png")
