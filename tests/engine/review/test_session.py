import random
import shutil

import maps
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import read

from maptriage.engine import Review, apply, report
from maptriage.engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY, ItemFilter
from maptriage.engine.review.progress_stats import audit_progress, review_yield
from maptriage.engine.review.session import UPCOMING_UNITS, ReviewSession


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A queue of 1,200 tiles and 40 points."""
    return maps.build(tmp_path_factory.mktemp("job"), maps.noisy(480, 640), audit=40)


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


def open_session(queue, reviewer="ana"):
    return ReviewSession(queue, reviewer, queue.parent.parent / "bookmarks")


def decide(session, code=10):
    if session.unit:
        session.decide(session.unit, "correct", "")
    else:
        session.answer(session.point, code, "")


@pytest.mark.parametrize("every", [2, 5, 20])
def test_the_review_order_keeps_both_orders_and_spaces_the_points_evenly(every, queue):
    session = open_session(queue)
    session.set_audit_ratio(every)
    keys = session.item_order.keys.tolist()
    assert [key for key in keys if key > 0] == maps.table(queue)["unit_id"].tolist()
    assert [-key for key in keys if key < 0] == list(range(1, 41))
    assert [place for place, key in enumerate(keys) if key < 0] == list(range(every - 1, 40 * every, every))


def test_the_audit_and_the_queue_can_be_reviewed_separately(queue):
    session = open_session(queue)
    session.set_audit_ratio(AUDIT_ONLY)
    assert session.item_order.keys.tolist() == list(range(-1, -41, -1))
    decide(session)
    session.set_audit_ratio(QUEUE_ONLY)
    assert session.item_order.keys.min() > 0
    session.undo()
    assert (session.point.point_id, session.blind) == (1, True)


@pytest.mark.parametrize(("learning", "last"), [(False, 4), (True, 1)])
def test_a_session_resumes_at_its_item_and_returns_to_skipped_items(learning, last, tmp_path):
    queue = maps.build(tmp_path / "job", maps.noisy(32, 32), audit=0)
    session = open_session(queue)
    session.set_active_learning(learning)
    session.step(1)
    decide(session)
    session = open_session(queue, "Ana")
    ranks = []
    while session.unit:
        ranks.append(session.unit.rank)
        decide(session)
    assert (ranks, session.position, open_session(queue).position) == ([3, 4, 1], None, None)
    session.step(-1)
    assert session.unit.rank == last
    next((tmp_path / "bookmarks").iterdir()).write_text('{"key": "')
    session.undo()
    assert open_session(queue).unit.rank == 1


def test_a_filter_restricts_the_review_order(queue):
    session = open_session(queue)
    session.set_filter(ItemFilter(code=20))
    for _ in range(8):
        assert session.unit.mapped == 20
        session.decide(session.unit, "unsure", "")
    session.set_filter(ItemFilter(state="unsure"))
    for _ in range(8):
        decide(session)
    assert (session.position, list(session.review.verdicts().values())) == (None, ["correct"] * 8)


def test_the_journal_says_which_answers_were_not_blind(queue, tmp_path):
    session = open_session(queue)
    session.set_audit_ratio(QUEUE_ONLY)
    session.go_to(session.points[2].unit_id)
    Review(queue, "ana").decide(session.points[3].unit_id, "correct")
    session = open_session(queue)
    session.set_audit_ratio(AUDIT_ONLY)
    for _ in range(4):
        decide(session)
    session.step(-1)
    decide(session, 20)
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
    ana, bo = open_session(queue), open_session(queue, "bo")
    for _ in range(rng.randrange(40, 120)):
        session, code, choice = rng.choice([ana, ana, bo]), rng.choice([10, 20, 70]), rng.random()
        if choice < 0.15 or session.position is None:
            rng.choice([session.undo, session.undo, session.redo])()
        elif choice < 0.3:
            left, top = rng.randrange(100), rng.randrange(70)
            session.relabel_shape(maps.box(left, top, left + 30, top + 30).wkb, code, rng.choice([None, 10]), 1, "")
        elif choice < 0.5 and session.unit:
            session.relabel(session.unit, code, None, 1, "")
        else:
            decide(session, rng.choice([code, code, None]))
    ana.refresh()
    assert ana.review.unit_verdicts == Review(queue, "ana").verdicts()
    audit, reported = audit_progress(ana.review, 0.85), report(queue, folder / "report")
    assert (audit.figure, audit.counted) == (reported.after.overall_accuracy, reported.audit.answered)
    assert audit.verdict == reported.audit.verdict


def test_the_yield_has_running_totals_beside_the_models_expectation(queue):
    session = open_session(queue)
    session.set_audit_ratio(QUEUE_ONLY)
    session.set_active_learning(False)
    session.relabel(session.unit, 20, None, None, "")
    area = apply(queue, queue.parent / "out", polygons=False).changed_pixels / 4
    decide(session)
    session.decide(session.unit, "wrong", "")
    found, units = review_yield(session.review, session.units), maps.table(queue)
    assert found.recent == [True, False, True]
    np.testing.assert_allclose(found.corrected, [0, area, area, area], rtol=1e-3)
    np.testing.assert_allclose(found.effort[-1], (units["pixels"][:3] + 4096).sum() / (units["pixels"] + 4096).sum())
    risk = read(queue.with_name("map_uncertainty.tif"))[read(queue.with_name("map.tif")) != 255]
    np.testing.assert_allclose(found.expected[-1] + found.expected_left, risk.sum() / 4, rtol=1e-3)


def test_a_new_audit_ratio_counts_from_where_the_review_is(queue):
    session = open_session(queue)
    session.set_audit_ratio(QUEUE_ONLY)
    for _ in range(60):
        decide(session)
    session.set_audit_ratio(5)
    for again in (session, open_session(queue)):
        ahead = again.item_order.keys[again.position :].tolist()
        assert [key < 0 for key in ahead[:20]] == [False, False, False, False, True] * 4


def test_a_jump_is_out_of_turn_and_a_skipped_point_is_not(queue):
    session = open_session(queue)
    session.set_audit_ratio(AUDIT_ONLY)
    for point_id in (1, 3, 38):
        session.go_to(-point_id)
        decide(session)
    assert [row.out_of_turn for row in session.review.answer_rows] == [False, False, True]
    assert audit_progress(session.review, 0.85).counted == 2


def test_a_disagreement_is_reported_after_the_points_own_unit_and_ends_its_blindness(queue):
    session = open_session(queue)
    point = next(x for x in session.points.values() if session.item_order.is_upcoming(x.unit_id, UPCOMING_UNITS))
    other = next(code for code in (10, 20) if code != point.stratum)
    session.go_to(-point.point_id)
    decide(session, other)
    assert session.audit_disagreement() is None
    session.go_to(point.unit_id)
    decide(session)
    assert session.audit_disagreement() == (point, other, point.stratum)

    session.set_audit_ratio(AUDIT_ONLY)
    point = session.point
    decide(session, next(code for code in (10, 20) if code != point.stratum))
    assert session.audit_disagreement()[0] == point
    session.undo()
    decide(session, point.stratum)
    assert (session.audit_disagreement(), session.review.answer_rows[-1].map_seen) == (None, True)


def test_a_journal_deleted_during_a_session_is_written_again(queue):
    session = open_session(queue)
    decide(session)
    session.review.journal.unlink()
    decide(session)
    assert len(Review(queue, "bo").decisions()) == 2
