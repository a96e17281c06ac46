"""The quick form of benchmarks/alerts.py, which guards the models and the rule together."""

import pytest

from benchmarks import alerts

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("part", ["quiet", "steps", "markets", "pages"])
def test_alerts_are_rare_without_a_change_and_prompt_with_one(part):
    for what, value, most in alerts.PARTS[part](alerts.Trial(share=alerts.QUICK)):
        # In a twentieth of the sample one event is enough to pass a target for a rate or a share,
        # so here those catch only gross faults. Days and messages are held to their targets.
        assert value <= (most if most >= 1 else 4 * most), what
