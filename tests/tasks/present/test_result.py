"""A result in words, in a chart and in a notebook."""

import pickle
from datetime import date
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot
from PIL import Image

import regimewatch as rw
from regimewatch.models.periods import Spacing
from regimewatch.models.simulate import market_pair
from regimewatch.tasks.present.chart import png
from regimewatch.tasks.present.summary import regime_table, remarks, step
from regimewatch.tasks.present.timeline import Regime, Timeline
from tests.support.nights import visits

FALL = visits((100, 1000), (100, 500))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_a_fall_between_regimes_whose_means_rise_is_explained():
    growing = (FALL * np.geomspace(1, 8, len(FALL))).round()
    result = rw.detect(growing)
    assert "fell" in result.summary()
    assert result.regimes["estimate"].is_monotonic_increasing
    assert any("drifts within regimes" in note for note in remarks(result))
    assert not remarks(rw.detect(FALL))


def test_a_change_is_told_in_a_sentence():
    result = rw.detect(FALL)
    assert result.summary().startswith("2 regimes from 1 Jan 2024 to 18 Jul 2024. Users fell ")
    assert result.summary().endswith("on 10 Apr 2024. Probability: over 99%.")
    assert repr(pickle.loads(pickle.dumps(result))) == f"<Result (counts): {result.summary()}>"


def test_no_change_is_said_only_when_the_data_says_so():
    assert rw.detect(visits((200, 1000))).summary().startswith("No sudden change stands out")
    assert rw.detect(FALL[:2]).summary() == "Users has 2 observations, too few to show a change."
    assert rw.detect(FALL, blocks=1).summary().endswith("as asked. Left free, Users has 1 change.")


def test_an_imposed_boundary_is_marked_as_no_evidence():
    assert "no evidence of a change" in remarks(rw.detect(visits((200, 1000)), breaks=[50]))[-1]
    assert not any("no evidence" in note for note in remarks(rw.detect(FALL, breaks=[100])))


@pytest.mark.parametrize(
    ("frequency", "heading", "start"),
    [("h", "Mean (90%)", "5 Jan 2000 04:00"), ("MS", "Mean per month (90%)", "May 2008")],
)
def test_the_table_speaks_in_the_series_own_period(frequency, heading, start):
    series = FALL.set_axis(pd.date_range("2000-01-01", periods=200, freq=frequency))
    columns, rows = regime_table(Timeline.of(rw.detect(series, breaks=[100])))
    assert (columns[2], rows[1][0]) == (heading, start)


def test_the_plot_shows_the_data_and_a_line_for_each_regime():
    figure = rw.detect(FALL).plot("Our blog")
    data, before, after = figure.axes[0].lines
    assert np.array_equal(data.get_ydata(), FALL)
    assert np.mean(before.get_ydata()) == pytest.approx(1000, rel=0.05)
    assert after.get_xdata()[0] == FALL.index[100]
    assert figure.get_suptitle() == "Our blog"


def test_a_pair_is_plotted_with_each_regimes_correlation():
    result = rw.detect(*market_pair(0, 800, {0: -0.7, 400: 0.6}))
    _, _, blocks, _ = result.plot().axes
    assert [text.get_text() for text in blocks.texts] == [
        f"{r:.2f}" for r in result.regimes.estimate
    ]
    assert blocks.lines[1].get_color() != blocks.lines[-2].get_color()


def test_a_spike_does_not_flatten_the_plot():
    panel = rw.detect(FALL.mask(FALL.index == FALL.index[50], 90_000)).plot().axes[0]
    assert panel.get_ylim()[1] < 2000
    assert "off the scale" in panel.get_title("right")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "series",
    [
        FALL.to_numpy(),
        FALL.set_axis([f"step {i}" for i in range(200)]),
        FALL.tz_localize("Asia/Tokyo").rename(r"$\oops$ ブログ"),
        FALL.to_period("D"),
        FALL * 0,
        FALL.iloc[:2],
    ],
    ids=["array", "labels", "zone-and-odd-name", "periods", "zeros", "two-days"],
)
def test_any_series_can_be_drawn(series):
    image = Image.open(BytesIO(png(rw.detect(series), last=150)))
    assert image.format == "PNG"
    assert len(image.getcolors(1 << 24)) > 10


def test_the_notebook_display_keeps_a_name_as_text():
    html = rw.detect(FALL.rename("<script>"))._repr_html_()
    assert "&lt;script&gt; fell" in html
    assert "<script>" not in html
    assert "data:image/png" in html
    assert "<td>10 Apr 2024</td>" in html


@pytest.mark.parametrize(
    ("model", "before", "after", "words"),
    [
        ("counts", 200, 150, "fell 25%"),
        ("counts", 0, 12, "0 to 12"),
        ("correlation", -0.6, -0.2, "weakened"),
        ("correlation", -0.2, -0.6, "strengthened"),
        ("correlation", -0.5, 0.04, "faded"),
        ("correlation", -0.5, 0.4, "turned positive"),
        ("correlation", -0.02, -0.4, "turned negative"),
        ("regression", 0.25, -0.8, "0.25 to -0.8"),
    ],
)
def test_steps_in_words(model, before, after, words):
    assert step(model, before, after) == words


@given(st.dates(date(2023, 11, 1), date(2025, 2, 1)), st.integers(0, 800))
def test_a_shortened_interval_still_names_both_dates(first, days):
    last = (pd.Timestamp(first) + pd.Timedelta(days=days)).date()
    regime = Regime(first, last, 1, 1, 1, 1, first, last, 1, 1, 1, 2)
    ones = np.ones(len(FALL))
    timeline = Timeline(
        "counts",
        None,
        "y",
        "x",
        FALL.index,
        Spacing("day", 1),
        ones,
        None,
        ones,
        ones,
        [regime] * 2,
    )
    start, _, end = regime_table(timeline).rows[1][4].rpartition(" to ")
    words = start.split() + end.split()[len(start.split()) :]
    assert (pd.Timestamp(" ".join(words)).date(), pd.Timestamp(end).date()) == (first, last)
