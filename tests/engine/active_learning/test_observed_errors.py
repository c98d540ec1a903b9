from dataclasses import replace

import maps
import pytest

from maptriage.engine.active_learning.observed_errors import (
    ObservedError,
    RepeatedConfusion,
    observed_error,
    repeated_confusion,
)
from maptriage.engine.store.journal import Decision

ROW = Decision("", "ana", "", "verdict")


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ([{"verdict": "correct"}], ObservedError({}, False)),
        ([{"verdict": "unsure"}], None),
        ([{"verdict": "wrong"}], ObservedError({}, True)),
        ([{"kind": "unit", "old_class": 10, "new_class": 20}], ObservedError({20: 1.0}, False)),
        ([{"kind": "unit", "old_class": 10, "new_class": code} for code in (20, 10)], ObservedError({}, False)),
        ([{"kind": "shape", "new_class": 20, "geometry": maps.box(0, 0, 5, 5).wkb}], ObservedError({20: 0.25}, False)),
        (
            [{"kind": "shape", "new_class": 70, "changed_pixels": 10}, {"verdict": "wrong"}],
            ObservedError({70: 0.1}, True),
        ),
    ],
)
def test_the_error_that_the_rows_on_a_unit_describe(rows, error):
    assert observed_error([replace(ROW, **row) for row in rows], 100, 0.25) == error


def test_a_repeated_confusion_needs_a_majority_that_the_newest_belongs_to():
    hit, part, miss = ObservedError({20: 1.0}, False), ObservedError({20: 0.3}, False), ObservedError({}, False)
    assert repeated_confusion(70, [hit] * 4 + [miss] * 2 + [hit] * 9) == RepeatedConfusion(70, 20, 7, 9, True)
    assert repeated_confusion(70, [part] * 5) == RepeatedConfusion(70, 20, 5, 5, False)
    assert repeated_confusion(70, [miss] + [hit] * 8) is repeated_confusion(70, [hit] * 4 + [miss] * 5) is None
