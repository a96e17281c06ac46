"""A sentence's figures are those of the data, and what only describes says so."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import regimewatch as rw
from regimewatch.models.simulate import market_pair
from regimewatch.tasks.present.summary import regime_table, standing
from regimewatch.tasks.present.timeline import Timeline
from regimewatch.tasks.present.wording import sentence
from regimewatch.tasks.results import brief_note, regime_rows

LENGTH = 120
TIME = np.arange(LENGTH)


def shaped(shape, rng):
    noise, late = rng.normal(size=LENGTH), np.greater_equal(TIME, at := rng.integers(30, 90))
    size = rng.uniform(4, 12) * rng.choice([-1, 1])
    return {
        "level": noise + late * size,
        "trend": noise + np.abs(TIME - at) * size / 10,
        "noise": noise * (1 + late * abs(size)),
        "walk": noise.cumsum(),
        "rising": np.exp(np.abs(noise).cumsum() / 25),
    }[shape]


@settings(max_examples=100)
@given(
    shape=st.sampled_from(["level", "trend", "noise", "walk", "rising"]),
    seed=st.integers(0, 10**6),
    offset=st.sampled_from([0.0, 186.0, 1e5]),
)
def test_the_figures_of_a_sentence_are_found_in_the_data(shape, seed, offset):
    y = shaped(shape, np.random.default_rng(seed)) + offset
    result = rw.detect(y, model="level")
    edges = [0, *(change.at for change in result.boundaries), LENGTH]
    for change, first, end in zip(result.boundaries, edges, edges[2:], strict=False):
        text = sentence("y", "level", change.left, change.right, 0, 0, 0, 1.0, change.moved)
        said = re.search(r"from (?:a standard deviation of )?(\S+) to (\S+?)\.? ", text).groups()
        before, after = (float(figure.replace(",", "")) for figure in said)
        assert before != after
        assert ("rose" if after < before else "fell") not in text
        assert not (shape == "rising" and change.aspect == "level" and after < before)
        for figure, own in ((before, y[first : change.at]), (after, y[change.at : end])):
            slope = np.polyfit(np.arange(len(own)), own, 1)[0]
            spread = np.std(own - slope * np.arange(len(own)))
            if change.aspect == "level":
                assert own.min() - 0.005 * abs(figure) <= figure <= own.max() + 0.005 * abs(figure)
            elif change.aspect == "trend":
                assert abs(figure - slope) * len(own) < 5 * spread + 0.01 * np.ptp(own)
            else:
                assert 0.5 * spread < figure < 1.3 * own.std()


@pytest.mark.parametrize("aspect", ["level", "trend", "noise"])
def test_the_aspect_is_what_was_planted(aspect):
    fits = [
        rw.detect(shaped(aspect, rng), model="level") for rng in np.random.default_rng(0).spawn(20)
    ]
    assert sum(fit.changepoints["aspect"].tolist() == [aspect] for fit in fits) >= 18


def test_an_imposed_boundary_only_describes_wherever_it_is_shown():
    result = rw.detect(*market_pair(0, LENGTH), basis="levels", errors="independent", blocks=2)
    timeline, figure = Timeline.of(result), result.plot()
    labels = [text.get_text() for panel in figure.axes for text in panel.texts]
    pyplot.close(figure)
    for shown in (result.summary(), standing(timeline), regime_table(timeline).rows[1][3], labels):
        assert "only describes" in shown
    assert "eras only describe" in brief_note(list(regime_rows({"eras": result})))


def test_a_replay_says_which_options_it_has_no_use_for():
    price, rate = market_pair(0, LENGTH)
    with pytest.warns(UserWarning, match="blocks is not used"):
        rw.replay(price, rate, start=price.index[-2], blocks=2)


def test_the_scatter_has_each_regimes_line():
    x, noise = np.random.default_rng(0).normal(size=(2, LENGTH))
    result = rw.detect(np.where(TIME < 60, 3, -2) * x + noise, x, model="regression")
    figure = result.plot()
    slopes = [np.polyfit(*line.get_data(), 1)[0] for line in figure.axes[-1].lines]
    pyplot.close(figure)
    assert slopes == pytest.approx(result.regimes["estimate"].tolist())


def test_a_price_has_a_log_axis_and_a_rolling_correlation_lies_behind_the_regimes():
    price, rate = market_pair(0, LENGTH, {0: -0.6})
    price *= np.geomspace(1, 4, LENGTH)
    figure = rw.detect(price, rate).plot()
    pyplot.close(figure)
    assert [panel.get_yscale() for panel in figure.axes[:2]] == ["log", "linear"]
    moves = pd.concat([np.log(price), rate], axis=1).diff()[40:60]
    assert figure.axes[2].lines[0].get_ydata()[50] == pytest.approx(moves.corr().iloc[0, 1])
