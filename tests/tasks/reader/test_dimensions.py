import random

import pytest

from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.reader.dimensions import definition_of, filters_of, part_name, segment_of


def test_one_dimension_names_a_part_by_its_value():
    assert part_name({"Page": "/a?b=c|d"}, ["Page"]) == "/a?b=c|d"
    assert segment_of("/a?b=c|d", ["Page"]) == {"Page": "/a?b=c|d"}


def test_names_survive_a_change_of_order_or_case():
    name = part_name({"Device": "mobile", "Channel": ""}, ["Device", "Channel"])
    assert name == "channel=(not set)|device=mobile"
    assert segment_of(name, ["channel", "DEVICE"]) == {"channel": "(not set)", "DEVICE": "mobile"}
    assert definition_of(("B", "a"), {"X": ("2", 1)}) == definition_of(("A", "b"), {"x": (1, 2)})
    assert definition_of("Page", None) == ", by page"


def test_any_text_comes_back_from_its_name():
    rng = random.Random(0)
    for _ in range(500):
        first, second, *values = ("".join(rng.choices("a|=\\\n /", k=4)) for _ in range(4))
        segment = dict(zip(["x" + first, "y" + second], values, strict=True))
        assert segment_of(part_name(segment, [*segment]), [*segment]) == segment


@pytest.mark.parametrize("where", ["device=mobile", {"device": []}])
def test_a_filter_that_means_nothing_is_refused(where):
    with pytest.raises(SettingsError, match="where"):
        filters_of(where)
