"""However the nights fall and whatever fails, a service's history comes out the same."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.analytics import Reply
from tests.tasks.sources.conftest import Site, traffic

NIGHTS = st.lists(st.tuples(st.integers(1, 9), st.none() | st.integers(0, 3)), max_size=3)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 99), nights=NIGHTS)
def test_any_nights_give_the_truth(observer, plausible, seed, nights):
    observer.db.rollback()
    observer.db.begin()
    site = Site(observer, "plausible", plausible)
    plausible.traffic = table = traffic(40, 40, page=["/", "/a", "/b"])
    is_quiet = np.random.default_rng(seed).random(len(table)) < 0.7
    table.loc[is_quiet & (table.index >= 3), "count"] = 0
    site.configure(split_by="page")
    offset = 0
    for gap, answered in nights:
        refusal = Reply("", 429, [("Retry-After", 3600)])
        plausible.script = [] if answered is None else [*[None] * answered, refusal]
        site.night(offset := offset + gap)
    plausible.script = []
    assert site.night(offset + 1).problems == ()
    site.assert_true("page")
