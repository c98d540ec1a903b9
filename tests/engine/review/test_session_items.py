"""A session follows added audit points, reassigned work and reopened items, and filters by reviewer."""

import shutil
import sqlite3
from contextlib import closing

import maps
import pytest
from samples import refused

from maptriage.engine import Review, apply
from maptriage.engine.jobs.audit import audit
from maptriage.engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY, ItemFilter
from maptriage.engine.review.progress_stats import audit_progress
from maptriage.engine.review.session import ReviewSession


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return maps.build(tmp_path_factory.mktemp("items") / "job", maps.noisy(), audit=20, reviewers=["ana", "bo"])


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


def open_session(queue, reviewer="ana"):
    return ReviewSession(queue, reviewer, queue.parent.parent / "bookmarks")


def shown(session):
    return set(session.item_order.keys[session.item_order.shown].tolist())


def test_added_points_reach_a_finished_session_and_cannot_be_taken_back(queue):
    session, earlier = open_session(queue), Review(queue, "bo")
    session.set_audit_ratio(AUDIT_ONLY)
    while session.point:
        session.answer(session.point, 10, "")
    added = audit(queue, add=6, lead="ana").point_ids
    assert session.refresh()
    assert session.point.point_id in added
    assert [point.point_id for point in earlier.points(everyone=True)][-6:] == added
    with refused("points_are_final"):
        session.revoke(earlier.events("points")[0].decision_id)
    assert session.undo().kind == "answer"
    assert audit_progress(session.review, 0.85).planned == added[-1]


def test_answers_at_points_whose_journal_is_missing_are_kept_and_reported(queue, tmp_path, caplog):
    point_id = audit(queue, add=2, lead="lead").point_ids[0]
    Review(queue, "ana").answer(point_id, 10)
    journal = queue.with_name("queue.lead.decisions.sqlite")
    journal.rename(tmp_path / "away")
    session = open_session(queue)
    assert "unknown_points" in [notice.code for notice in session.review.journal_notices()]
    assert (session.review.answers(), audit_progress(session.review, 0.85).answered) == ({}, 0)
    apply(queue, tmp_path / "out", polygons=False)
    assert "a journal that is not here" in caplog.text
    with refused("unknown_points"):
        audit(queue, add=2, lead="other")
    (tmp_path / "away").rename(journal)
    assert session.refresh()
    assert session.review.answers() == {point_id: 10}


def test_reassigned_work_moves_between_open_sessions_but_the_current_item_stays(queue):
    ana, bo, lead = open_session(queue), open_session(queue, "bo"), Review(queue, "lead")
    everything, current = shown(ana) | shown(bo), ana.unit
    keys = sorted(shown(ana))
    data = {"to": "bo", "units": [key for key in keys if key > 0], "points": [-key for key in keys if key < 0]}
    lead.record_event("assignment", data)
    assert (ana.refresh(), bo.refresh()) == (True, True)
    assert (shown(ana), ana.unit, shown(bo)) == ({current.unit_id}, current, everything)
    assert (Review(queue, "ana").units(), open_session(queue).position) == ([], None)
    lead.revoke(lead.events("assignment")[0].decision_id)
    ana.refresh()
    assert shown(ana) == set(keys)


def test_a_reopened_correction_stays_on_the_map_and_its_unit_is_open_again(queue):
    session = open_session(queue)
    unit = session.unit
    session.relabel(unit, 70, None, None, "")
    Review(queue, "lead").record_event("reopening", {"unmarked": [session.last_decision.decision_id]})
    session.refresh()
    assert (session.item_order.is_open(unit.unit_id), len(session.review.fixes.rows)) == (True, 1)


def test_the_reviewer_filter_and_a_visit_reach_a_colleagues_items_but_not_their_open_points(queue):
    ana, bo = open_session(queue), Review(queue, "bo")
    own, units, point = shown(ana), [unit.unit_id for unit in bo.units()], bo.points()[0]
    bo.answer(point.point_id, 10)
    bo.decide(taken := max(own), "unsure")
    ana.refresh()
    ana.set_filter(ItemFilter(reviewer="BO"))
    assert shown(ana) == {*units, taken, -point.point_id}
    ana.set_filter(ItemFilter())
    assert (shown(ana), ana.bookmark.key in own) == (own, True)
    ana.visit(-point.point_id)
    assert (ana.point.point_id, ana.blind) == (point.point_id, True)


@pytest.mark.parametrize("rejects", [True, False], ids=["suggestion rejected", "called correct"])
def test_in_a_queue_from_check_the_repeats_of_a_false_alarm_sink(queue, rejects):
    with closing(sqlite3.connect(queue)) as connection, connection:
        connection.execute("UPDATE maptriage SET value = json_set(value, '$.min_change', 100) WHERE key = 'settings'")
    session = open_session(queue, "cy")
    session.set_audit_ratio(QUEUE_ONLY)
    first, before = session.unit, session.item_order.keys.tolist()
    alike = {x.unit_id for x in session.review.units() if (x.mapped, x.runner_up) == (first.mapped, first.runner_up)}
    if rejects:
        session.reject_suggestion(session.review.geometry(first.unit_id), 20)
    else:
        session.decide(first, "correct", "")
    after = [key for key in session.item_order.keys.tolist() if key != first.unit_id]
    assert set(after[-len(alike) + 1 :]) == alike - {first.unit_id} != set(before[-len(alike) + 1 :])
