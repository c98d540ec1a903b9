"""When audit points come in a review, and which answers are in turn and blind."""

import json
import shutil
import statistics

import maps
import pytest

from maptriage.engine import Review, report
from maptriage.engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY, ItemFilter
from maptriage.engine.review.progress_stats import audit_progress
from maptriage.engine.review.session import ReviewSession

ROUND = "uuuuP"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A small map of 48 tiles and 100 points, so that most tiles hold a point."""
    return maps.build(tmp_path_factory.mktemp("job"), maps.noisy(96, 128), audit=100)


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


@pytest.fixture(params=[True, False], ids=["learning", "fixed"])
def session(request, queue):
    session = open_session(queue)
    session.set_active_learning(request.param)
    return session


def open_session(queue, reviewer="ana", **options):
    return ReviewSession(queue, reviewer, queue.parent / "bookmarks", **options)


def work(session, items):
    """Decide the next items, and return a ``u`` for each unit and a ``P`` for each audit point."""
    kinds = ""
    for _ in range(items):
        kinds += "u" if session.unit else "P"
        if session.unit:
            session.decide(session.unit, "correct", "")
        else:
            session.answer(session.point, 10, "")
    return kinds


def answers(session):
    return [(row.point_id, row.out_of_turn) for row in session.review.answer_rows]


def test_a_review_starts_with_units_and_says_when_only_points_are_left(session):
    assert (session.audit_ratio, work(session, 59)) == (5, (ROUND * 12)[:59])
    assert (session.audit_ratio, work(session, 89), session.position) == (AUDIT_ONLY, "P" * 89, None)
    assert answers(session) == [(point_id, False) for point_id in range(1, 101)]


def test_the_count_survives_reopening_and_undo(session, queue):
    assert work(session, 7) == "uuuuPuu"
    session = open_session(queue)
    assert work(session, 2) == "uu"
    session = open_session(queue)
    assert work(session, 2) == "Pu"
    for _ in range(3):
        session.undo()
    assert work(session, 7) == "uP" + ROUND


def test_a_return_to_a_point_passes_over_no_unit(session):
    work(session, 5)
    unit = session.unit
    session.go_to(-1)
    session.go(session.next_open(session.position))
    assert session.unit == unit


def test_units_that_others_decided_leave_no_backlog_of_points(session, queue):
    colleague = Review(queue, "bo")
    with colleague.batch():
        for unit in colleague.units()[1:30]:
            colleague.decide(unit.unit_id, "correct")
    session.refresh()
    assert work(session, 15) == ROUND * 3
    assert answers(session) == [(1, False), (2, False), (3, False)]


def test_a_filter_leaves_no_backlog_of_points(session):
    session.set_filter(ItemFilter(code=statistics.mode(session.units.codes.tolist())))
    assert (session.audit_ratio, work(session, 12)) == (QUEUE_ONLY, "u" * 12)
    session.set_filter(ItemFilter())
    assert ROUND * 2 in work(session, 15)
    assert [point_id for point_id, _ in answers(session)] == [1, 2, 3]


def test_a_skipped_point_uses_up_its_turn_and_comes_last(session):
    work(session, 4)
    session.step(1)
    assert work(session, 10) == ROUND * 2
    work(session, 36 + 98)
    assert (answers(session)[:2], answers(session)[-1]) == ([(2, False), (3, False)], (1, False))


def test_the_sample_is_the_same_whichever_units_were_reviewed(session, queue, tmp_path):
    work(session, 50)
    rows, done = session.review.decisions(), set()
    for row in rows:
        done.add(row.unit_id)
        assert row.point_id is None or row.map_seen == (session.points[row.point_id].unit_id in done)
    status, progress = report(queue, tmp_path / "report").audit, audit_progress(session.review, 0.85)
    assert (status.answered, status.waiting) == (progress.counted, 0) == (10, 0)
    assert 0 < status.not_blind == progress.not_blind < 10


def test_ones_own_correction_at_a_point_ends_its_blindness_and_a_colleagues_does_not(queue):
    first, second, third = Review(queue, "ana").points()[:3]
    for point, reviewer in ((first, "ana"), (second, "bo")):
        Review(queue, reviewer).draw(maps.box(point.col, point.row, point.col + 1, point.row + 1), 20)
    around = maps.box(third.col - 1, third.row - 1, third.col + 2, third.row + 2)
    Review(queue, "ana").draw(around - maps.box(third.col, third.row, third.col + 1, third.row + 1), 20)
    session = open_session(queue, audit_only=True)
    work(session, 3)
    assert [row.map_seen for row in session.review.answer_rows] == [True, False, False]


def test_an_audit_before_the_review_is_blind_throughout(queue):
    session = open_session(queue, audit_only=True)
    assert work(session, 60) == "P" * 60
    assert not any(row.map_seen for row in session.review.answer_rows)
    assert open_session(queue).point.point_id == 61
    assert work(open_session(queue, audit_only=False), 10) == ROUND * 2


def test_a_released_review_that_asked_points_early_goes_on(queue):
    review = Review(queue, "ana")
    for point_id in (2, 40):
        review.answer(point_id, 10, out_of_turn=True)
    open_session(queue)
    (bookmark,) = (queue.parent / "bookmarks").iterdir()
    bookmark.write_text(json.dumps({"format_version": 1, "key": -3, "every": 5, "since": [0, 0], "held": [2, 40]}))
    session = open_session(queue)
    assert (work(session, 1), audit_progress(session.review, 0.85).counted) == ("P", 0)
    assert (work(session, 10), audit_progress(session.review, 0.85).counted) == (ROUND * 2, 4)
    assert answers(session)[2:] == [(3, True), (1, False), (4, False)]
