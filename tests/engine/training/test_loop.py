import pytest

from maptriage.engine.training.loop import learning_rate_factor


def test_the_schedule_is_polynomial_after_its_warm_up():
    assert [learning_rate_factor(step, 1000) for step in (0, 500, 1000)] == pytest.approx([0.05, 0.5**0.9, 0])
