"""Many pages, many watches and sources in trouble, as messages."""

import pytest

from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.incidents.state import State
from tests.support.fits import DAYS, fit, messages_of, step, watched


def site(pages, name="blog"):
    """A function that runs a night, given the changes by page, after a quiet first one."""
    state = State()

    def night(days, changes):
        results = [
            watched(f"blog/{page}", fit(days, *changes.get(page, ())), site=name)
            for page in range(pages)
        ]
        return messages_of(state, DAYS[days - 1].date(), results)

    night(100, {})
    return night


def falling(pages, at=100, probability=1.0):
    return {page: [step(at + page % 3, probability)] for page in pages}


def test_pages_that_move_together_are_one_event_and_late_joiners_send_nothing():
    night = site(100)
    [message] = night(110, falling(range(40)) | falling(range(40, 60), probability=0.6))
    assert message.title == "40 of the 100 pages of blog fell 50%"
    assert "moving the same way: 20." in message.body
    assert len(message.alerts) == 40
    assert night(111, falling(range(70))) == []
    assert night(130, falling(range(100))) == []


def test_one_page_among_many_must_be_surer_than_a_watch_alone():
    assert len(site(1)(110, falling([0], probability=0.99))) == 1
    night = site(300)
    assert night(110, falling([0], probability=0.99)) == []
    [message] = night(125, falling([0]))
    assert message.title == "blog/0 fell 50%"


def test_what_began_as_one_page_is_told_once_more_if_it_proves_site_wide():
    night = site(200)
    assert len(night(120, falling([0]))) == 1
    assert night(121, falling(range(3))) == []
    [message] = night(122, falling(range(50)))
    assert message.title.startswith("50 of the 200 pages")
    assert night(123, falling(range(200))) == []


def test_an_event_that_far_outgrows_its_announcement_is_told_once_more():
    night = site(300)
    sent = [night(days, falling(range(pages))) for days, pages in enumerate([10, 40, 55, 300], 110)]
    assert [len(messages) for messages in sent] == [1, 0, 1, 0]


def test_a_straggler_joins_a_site_wide_event_but_a_second_shared_step_is_news():
    night = site(10)
    night(110, falling(range(8)))
    assert night(125, falling(range(8)) | falling([9], at=115)) == []
    again = {page: [*steps, step(118)] for page, steps in falling(range(8)).items()}
    assert len(night(126, again | falling([9], at=115))) == 1


def test_a_few_of_a_sites_pages_wait_a_week_unless_their_fall_is_drastic():
    def slipping(pages):
        return {page: [step(100, right=65)] for page in range(pages)}

    assert len(site(300)(103, {0: [step(100, right=10)]})) == 1
    night = site(300)
    assert night(106, slipping(1)) == []
    assert len(night(107, slipping(1))) == 1
    night = site(300)
    assert night(103, slipping(20)) == []
    assert len(night(104, slipping(61))) == 1
    assert night(110, slipping(300)) == []


def test_a_page_that_moves_apart_from_the_event_is_news():
    night = site(10)
    night(110, falling(range(8)))
    rising = {8: [step(100, left=50, right=100)]}
    assert len(night(150, falling(range(8)) | rising | falling([9], at=130))) == 2


def test_an_event_is_withdrawn_once_when_most_of_it_is():
    night = site(10)
    night(110, falling(range(10)))
    assert night(121, falling(range(7))) == []
    [message] = night(122, falling(range(2)))
    assert {alert.kind for alert in message.alerts} == {"retraction"}
    assert night(123, {}) == []


@pytest.mark.parametrize(("watches", "messages"), [(3, 3), (4, 1), (500, 1)])
def test_many_at_once_become_one_short_digest(watches, messages):
    sent = site(watches, name=None)(110, falling(range(watches)))
    assert len(sent) == messages
    assert sum(len(message.alerts) for message in sent) == watches
    assert len(sent[0].body) < 2000


def test_each_source_alerts_once_for_trouble_and_once_for_recovery():
    state = State()
    nights = [None, "failing", "failing", "stale", None, None, "stale"]
    sent = [
        messages_of(state, day.date(), [], [Health("gold", trouble), Health("cpi", None)])
        for day, trouble in zip(DAYS, nights, strict=False)
    ]
    assert [[message.title for message in night] for night in sent] == [
        *([], ["gold is failing"], [], []),
        *(["gold has recovered"], [], ["gold has gone stale"]),
    ]
