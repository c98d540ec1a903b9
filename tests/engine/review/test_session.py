import random

import maps
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import read

from maptriage.engine import Review, report
from maptriage.engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY, ItemFilter
from maptriage.engine.review.progress_stats import audit_progress, review_yield
from maptriage.engine.review.session import ReviewSession


@pytest.fixture
def queue(tmp_path):
    """1,200 tiles and 40 points."""
    return maps.build(tmp_path / "job", maps.noisy(480, 640), audit=40)


def sit(queue, reviewer="ana"):
    return ReviewSession(queue, reviewer, queue.parent.parent / "bookmarks")


def decide(sitting, code=10):
    if sitting.unit:
        sitting.decide(sitting.unit, "correct", "")
    else:
        sitting.answer(sitting.point, code, "")


@pytest.mark.parametrize("every", [2, 5, 20])
def test_the_walk_keeps_both_orders_and_puts_each_point_before_its_unit(every, queue):
    sitting = sit(queue)
    sitting.mix(every)
    keys, early = sitting.walk.keys.tolist(), sitting.walk.early
    assert [key for key in keys if key > 0] == maps.table(queue)["unit_id"].tolist()
    assert all(keys.index(-key) < keys.index(point.unit_id) for key, point in sitting.points.items())
    regular = [key for key in keys if -key not in early]
    assert [-key for key in regular if key < 0] == sorted(set(range(1, 41)) - early)
    assert [place % every for place, key in enumerate(regular) if key < 0] == [every - 1] * (40 - len(early))


def test_the_audit_and_the_queue_can_be_walked_apart(queue):
    sitting = sit(queue)
    sitting.mix(AUDIT_ONLY)
    assert sitting.walk.keys.tolist() == list(range(-1, -41, -1))
    decide(sitting)
    sitting.mix(QUEUE_ONLY)
    assert sitting.walk.keys.min() > 0
    sitting.undo()
    assert (sitting.point.point_id, sitting.blind) == (1, True)


@pytest.mark.parametrize(("learning", "last"), [(False, 4), (True, 1)])
def test_a_sitting_goes_on_where_it_was_and_comes_round_to_what_was_skipped(learning, last, tmp_path):
    queue = maps.build(tmp_path / "job", maps.noisy(32, 32), audit=0)
    sitting = sit(queue)
    sitting.learn(learning)
    sitting.step(1)
    decide(sitting)
    sitting = sit(queue, "Ana")
    ranks = []
    while sitting.unit:
        ranks.append(sitting.unit.rank)
        decide(sitting)
    assert (ranks, sitting.place, sit(queue).place) == ([3, 4, 1], None, None)
    sitting.step(-1)
    assert sitting.unit.rank == last
    next((tmp_path / "bookmarks").iterdir()).write_text('{"key": "')
    sitting.undo()
    assert sit(queue).unit.rank == 1


def test_a_filter_holds_the_walk_and_never_shows_a_points_class(queue):
    sitting = sit(queue)
    sitting.narrow(ItemFilter(code=20))
    for _ in range(8):
        assert sitting.unit.mapped == 20
        sitting.decide(sitting.unit, "unsure", "")
    sitting.narrow(ItemFilter(state="unsure"))
    for _ in range(8):
        decide(sitting)
    assert (sitting.place, list(sitting.review.verdicts().values())) == (None, ["correct"] * 8)


def test_the_journal_says_which_answers_were_not_blind(queue, tmp_path):
    sitting = sit(queue)
    sitting.mix(QUEUE_ONLY)
    sitting.go_to(sitting.points[2].unit_id)
    Review(queue, "ana").decide(sitting.points[3].unit_id, "correct")
    sitting = sit(queue)
    sitting.mix(AUDIT_ONLY)
    for _ in range(4):
        decide(sitting)
    sitting.step(-1)
    decide(sitting, 20)
    rows = [(row.point_id, row.map_seen) for row in Review(queue, "bo").decisions() if row.point_id]
    assert rows == [(1, 0), (2, 1), (3, 1), (4, 0), (4, 1)]
    assert report(queue, tmp_path / "report").audit.not_blind == 3


def test_an_early_answer_counts_when_its_turn_comes(queue, tmp_path):
    review = Review(queue, "ana")

    def counted():
        status = report(queue, tmp_path / "report", overwrite=True).audit
        return status.answered, status.waiting

    review.answer(1, 10)
    review.answer(3, 10, out_of_turn=True)
    review.answer(9, 10, out_of_turn=True)
    assert counted() == (1, 2)
    review.answer(2, 10)
    assert counted() == (3, 1)
    review.answer(10, 10)
    assert counted() == (5, 0)


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_the_docks_figures_are_the_reports(tmp_path_factory, seed):
    folder, rng = tmp_path_factory.mktemp("job"), random.Random(seed)
    queue = maps.build(folder / "job", maps.noisy(96, 128, seed), audit=30)
    ana, bo = sit(queue), sit(queue, "bo")
    for _ in range(rng.randrange(40, 120)):
        sitting, code, choice = rng.choice([ana, ana, bo]), rng.choice([10, 20, 70]), rng.random()
        if choice < 0.15 or sitting.place is None:
            rng.choice([sitting.undo, sitting.undo, sitting.redo])()
        elif choice < 0.3:
            left, top = rng.randrange(100), rng.randrange(70)
            sitting.fix(maps.box(left, top, left + 30, top + 30).wkb, code, rng.choice([None, 10]), 1, "")
        elif choice < 0.5 and sitting.unit:
            sitting.relabel(sitting.unit, code, None, 1, "")
        else:
            decide(sitting, rng.choice([code, code, None]))
    ana.refresh()
    assert ana.review.unit_verdicts == Review(queue, "ana").verdicts()
    audit, reported = audit_progress(ana.review, 0.85), report(queue, folder / "report")
    assert (audit.figure, audit.counted) == (reported.after.overall_accuracy, reported.audit.answered)
    assert audit.verdict == reported.audit.verdict


def test_finds_are_running_totals_beside_the_models_expectation(queue):
    sitting = sit(queue)
    sitting.mix(QUEUE_ONLY)
    sitting.learn(False)
    sitting.relabel(sitting.unit, 20, None, 100, "")
    decide(sitting)
    sitting.decide(sitting.unit, "wrong", "")
    found, units = review_yield(sitting.review, sitting.units), maps.table(queue)
    assert found.recent == [True, False, True]
    np.testing.assert_allclose(found.corrected, [0, 25, 25, 25], rtol=1e-3)
    np.testing.assert_allclose(found.effort[-1], (units["pixels"][:3] + 4096).sum() / (units["pixels"] + 4096).sum())
    risk = read(queue.with_name("map_uncertainty.tif"))[read(queue.with_name("map.tif")) != 255]
    np.testing.assert_allclose(found.expected[-1] + found.expected_left, risk.sum() / 4, rtol=1e-3)


def test_a_new_mix_counts_from_where_the_review_is(queue):
    sitting = sit(queue)
    sitting.mix(QUEUE_ONLY)
    for _ in range(60):
        decide(sitting)
    sitting.mix(5)
    for again in (sitting, sit(queue)):
        ahead = [key for key in again.walk.keys[again.place :].tolist() if -key not in again.walk.early]
        assert [key < 0 for key in ahead[:20]] == [False, False, False, False, True] * 4


def test_a_jump_is_out_of_turn_and_a_point_passed_over_is_not(queue):
    sitting = sit(queue)
    sitting.mix(AUDIT_ONLY)
    for point_id in (1, 3, 38):
        sitting.go_to(-point_id)
        decide(sitting)
    assert [row.out_of_turn for row in sitting.review.answer_rows] == [False, False, True]
    assert audit_progress(sitting.review, 0.85).counted == 2


def test_a_disagreement_is_told_after_the_points_own_unit_and_ends_its_blindness(queue):
    sitting = sit(queue)
    point = sitting.points[min(sitting.walk.early)]
    other = next(code for code in (10, 20) if code != point.stratum)
    sitting.go_to(-point.point_id)
    decide(sitting, other)
    assert sitting.dispute() is None
    sitting.go_to(point.unit_id)
    decide(sitting)
    assert sitting.dispute() == (point, other, point.stratum)

    sitting.mix(AUDIT_ONLY)
    point = sitting.point
    decide(sitting, next(code for code in (10, 20) if code != point.stratum))
    assert sitting.dispute()[0] == point
    sitting.undo()
    decide(sitting, point.stratum)
    assert (sitting.dispute(), sitting.review.answer_rows[-1].map_seen) == (None, True)


def test_a_journal_deleted_during_a_sitting_is_written_again(queue):
    sitting = sit(queue)
    decide(sitting)
    sitting.review.journal.unlink()
    decide(sitting)
    assert len(Review(queue, "bo").decisions()) == 2
