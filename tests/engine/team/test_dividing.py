"""How a new queue is divided among reviewers and auditors."""

from collections import Counter

import numpy as np
import pytest
import samples
import shapely

from maptriage.engine import Review
from maptriage.engine.options import QueueOptions
from maptriage.engine.progress import Feedback, Progress
from maptriage.engine.queues.assignment import assign_units


def test_turn_deals_by_rank(built):
    units = Review(built(reviewers="ana,bo,cho"), "lead").units()
    assert [unit.reviewer for unit in units[:6]] == ["ana", "bo", "cho"] * 2


def test_sheets_stay_whole_and_an_idle_reviewer_is_named(built):
    feedback = samples.Recorder()
    units = Review(built(feedback, reviewers="ana,bo,cho", assign="sheet"), "lead").units()
    assert {(unit.sheet, unit.reviewer) for unit in units} == {(0, "ana"), (1, "bo")}
    assert "fewer_sheets_than_reviewers" in feedback.warnings


def test_a_block_is_one_piece_with_a_fair_share_of_units_and_errors(built):
    path = built(reviewers="ana,bo,cho", assign="block")
    for name in ("ana", "bo", "cho"):
        review = Review(path, name)
        units, everyone = review.units(), review.units(everyone=True)
        assert shapely.union_all([shapely.from_wkb(review.geometry(x.unit_id)) for x in units]).geom_type == "Polygon"
        assert len(units) in (42, 43)
        errors = [sum(unit.expected_errors for unit in part) for part in (units, everyone)]
        assert errors[0] / errors[1] == pytest.approx(1 / 3, abs=0.06)


@pytest.mark.parametrize("seed", range(8))
def test_any_units_are_divided_evenly(seed):
    rng = np.random.default_rng(seed)
    count, people = int(rng.integers(1, 300)), int(rng.integers(1, 9))
    x, y = rng.integers(0, 20, (2, count))
    units = {
        "pixels": rng.integers(1, 4096, count),
        "expected_errors": rng.random(count) if seed % 2 else np.full(count, np.nan),
        "sheet": rng.integers(0, 30, count),
        "geometry": shapely.box(x, y, x + 1, y + 1),
    }
    costs = units["pixels"] + 4096
    for way, slack in (("block", 2 * costs.max()), ("sheet", 1.5 * np.bincount(units["sheet"], costs).max())):
        options = QueueOptions(reviewers=[f"r{n}" for n in range(people)], assign=way)
        owners = assign_units(units, options, seed % 3 > 0, Progress.of(Feedback()))
        loads = [costs[owners == name].sum() for name in options.reviewers]
        assert sum(loads) == costs.sum()
        assert max(loads) - min(loads) <= slack


def test_auditors_get_all_points_and_no_units(built):
    path = built(reviewers="ana,bo", auditors="dee,eun")
    assert Counter(point.reviewer for point in Review(path, "lead").points()) == {"dee": 12, "eun": 12}
    assert (Review(path, "DEE").units(), Review(path, "ana").points()) == ([], [])


def test_without_named_reviewers_everyone_else_edits(built):
    review = Review(built(reviewers="", auditors="dee"), "anyone")
    assert (len(review.units()), review.points()) == (128, [])


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"reviewers": "ana,bo", "auditors": "Bo"}, "auditor_also_reviews"),
        ({"assign": "block"}, "assign_needs_reviewers"),
        ({"auditors": "x" * 61}, "reviewer_name"),
    ],
)
def test_an_impossible_division_is_refused(options, code):
    with samples.refused(code):
        QueueOptions(**options)
