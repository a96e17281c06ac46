from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regimewatch.models.aspects import Move
from regimewatch.tasks.present import wording
from regimewatch.tasks.present.subjects import inert


@pytest.mark.parametrize(
    ("model", "left", "right", "text"),
    [
        ("counts", 1200.4, 830, "blog fell 31%, from 1,200 to 830, on 11 Jan 2024"),
        ("counts", 0.25, 30, "blog rose 120-fold, from 0.25 to 30, on 11 Jan 2024"),
        ("poisson", 0, 3, "blog rose, from 0 to 3, on 11 Jan 2024"),
        ("correlation", -0.61, -0.18, "The correlation of blog rose from -0.61 to -0.18 on 11 Jan"),
        ("level", 20, 10.5, "blog fell from 20 to 10.5 on 11 Jan 2024"),
        ("level", 186.04, 185.96, "blog fell from 186.04 to 185.96 on 11 Jan 2024"),
        ("regression", 1, 2, "The slope of blog rose from 1 to 2 on 11 Jan 2024"),
    ],
)
def test_a_sentence_says_what_moved_when_and_how_sure(model, left, right, text):
    dates = (date(2024, 1, day) for day in (11, 10, 12))
    sentence = wording.sentence("blog", model, left, right, *dates, 0.97)
    assert text in sentence
    assert "(between 10 Jan 2024 and 12 Jan 2024)" in sentence
    assert sentence.endswith("Probability: 97%.")


@pytest.mark.parametrize(
    ("move", "period", "text"),
    [
        (Move("noise", 4.6, 2), "quarter", "The noise of y fell in Q3 1984, from a standard"),
        (Move("trend", -1, 2), "month", "y turned upward in Jul 1984, from -1 to 2 a month."),
        (Move("slope", 1, 2, "oil"), "year", "The slope of y on oil rose from 1 to 2 in 1984."),
        (Move("pattern", 8, 6), "day", "The weekly pattern of y changed on 1 Jul 1984, and its"),
    ],
)
def test_a_sentence_names_the_aspect_and_the_period(move, period, text):
    dates = [date(1984, 7, 1)] * 3
    assert text in wording.sentence("y", "level", 8, 6, *dates, 0.97, move, period)


def test_undated_data_is_described_by_row_and_nothing_is_certain():
    sentence = wording.sentence("users", "poisson", 20.9, 39.5, 35, 35, 35, 1.0)
    assert sentence == "users rose 89%, from 20.9 to 39.5, at row 35. Probability: over 99%."


@pytest.mark.parametrize("name", ["gold_vs_real_yield", "blog//posts/a-b.html?p=1", "ブログ (新)"])
def test_ordinary_names_are_left_as_they_are(name):
    assert inert(name) == name


def test_a_name_cannot_mention_or_format():
    name = "@everyone <!channel> *a* __b__ [c](d) `e`\n# f"
    assert inert(name) == "＠everyone ＜!channel＞ ＊a＊ ＿＿b＿＿ ［c］(d) ｀e｀ ＃ f"


@given(st.text())
def test_any_name_becomes_one_short_printable_line(name):
    assert inert(name).isprintable()
    assert len(inert(name)) <= 120
