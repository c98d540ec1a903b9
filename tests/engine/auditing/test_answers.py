"""The verdict that the dock and the report share."""

from types import SimpleNamespace

import numpy as np
import pytest

from maptriage.engine.auditing.accuracy import assess_accuracy
from maptriage.engine.auditing.answers import audit_verdict
from maptriage.engine.auditing.estimators import StratifiedSample


@pytest.mark.parametrize(
    ("scope", "planned", "target", "verdict"),
    [
        ("map", 100, 0.8, "pass"),
        ("map", 100, 0.9, "undecided"),
        ("map", 100, 0.99, "fail"),
        ("map", 101, 0.8, None),
        ("background", 100, 0.8, None),
    ],
)
def test_only_a_complete_audit_of_the_whole_map_has_a_verdict(scope, planned, target, verdict):
    mapped, reference = np.zeros(100, int), np.repeat([0, 1], [90, 10])
    sample = StratifiedSample(mapped, np.array([1e6, 0]), np.array([1e6, 0]))
    after = assess_accuracy(sample, mapped, reference, ["Land", "Building"], background=0)
    figure, found = audit_verdict(SimpleNamespace(settings={"audit_scope": scope}), after, planned, target)
    assert (figure.estimate, found) == (pytest.approx(0.9 if scope == "map" else 0.1), verdict)
