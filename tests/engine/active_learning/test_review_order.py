"""The active-learning order in a review session and in a simulation.

They use a map on which the model is sure of all its Forest, though the bluish part of that is Road.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import maps
import numpy as np
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st

from maptriage.engine import Review, queue, simulate
from maptriage.engine.active_learning.observed_errors import (
    RepeatedConfusion,
)
from maptriage.engine.active_learning.ranker import GPRanker
from maptriage.engine.review.item_order import QUEUE_ONLY
from maptriage.engine.review.session import UPCOMING_UNITS, ReviewSession
from maptriage.engine.store.journal import Decision
from maptriage.engine.store.unit_features import read_unit_features

SIDE, ACROSS = 64, 16
RANDOM = np.random.default_rng(0)
COVER = RANDOM.choice(4, (ACROSS, ACROSS), p=[0.4, 0.2, 0.25, 0.15])
MAPPED, TRUE = np.array([10, 20, 70, 70], np.uint8)[COVER], np.array([10, 20, 70, 20], np.uint8)[COVER]
RISK = np.array([0.15, 0.2, 0.02, 0.02])[COVER] * RANDOM.uniform(0.5, 1.5, COVER.shape)
COLOURS = np.array([[200, 180, 140], [90, 90, 90], [40, 120, 50], [50, 70, 130]], np.uint8)[COVER].transpose(2, 0, 1)
ROW = Decision("", "ana", "", "verdict")


def enlarged(values):
    return values.repeat(SIDE, -1).repeat(SIDE, -2)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning") / "job"
    maps.build(folder, enlarged(MAPPED), risk=enlarged(RISK)).unlink()
    samples.write(folder / "truth.tif", enlarged(TRUE))
    files = {"legend": folder / "legend.csv", "image": samples.write(folder / "photo.tif", enlarged(COLOURS))}
    queue(folder / "map.tif", folder / "queue.gpkg", tile_size=SIDE, audit=30, **files)
    return folder


@pytest.fixture
def path(built, tmp_path):
    return shutil.copytree(built, tmp_path / "job") / "queue.gpkg"


def open_session(path, reviewer="ana", every=QUEUE_ONLY):
    session = ReviewSession(path, reviewer, path.parent.parent / "bookmarks")
    if session.item_order.every != every:
        session.set_audit_ratio(every)
    return session


def truth(unit):
    return int(TRUE.flat[unit.unit_id - 1])


def review_items(session, items):
    """Decide the next items correctly, and return the ids of the units among them."""
    shown = []
    for _ in range(items):
        if session.point:
            session.answer(session.point, 20, "")
            continue
        shown.append((unit := session.unit).unit_id)
        if truth(unit) == unit.mapped:
            session.decide(unit, "correct", "")
        else:
            session.relabel(unit, truth(unit), None, unit.pixels, "")
    return shown


def count_wrong(unit_ids):
    return int((MAPPED != TRUE).flat[np.array(unit_ids) - 1].sum())


def open_units(session):
    return [key for key in session.item_order.keys[session.item_order.states == 0].tolist() if key > 0]


def test_the_order_finds_errors_that_the_model_is_sure_of_and_can_be_switched_off(path):
    stored, session = maps.table(path)["unit_id"].tolist(), open_session(path)
    assert open_units(session) == stored
    shown = review_items(session, 70)
    assert (count_wrong(stored[:70]), count_wrong(shown)) == (0, (MAPPED != TRUE).sum())
    session.set_active_learning(False)
    assert open_units(session) == open_units(open_session(path)) == [key for key in stored if key not in shown]
    assert session.unit.unit_id == open_units(session)[0]


@settings(max_examples=6)
@given(st.lists(st.sampled_from(["work", "work", "undo", "redo", "skip", "other"]), min_size=8, max_size=25))
def test_the_order_follows_from_the_journals_alone(built, tmp_path_factory, steps):
    path = shutil.copytree(built, tmp_path_factory.mktemp("replay") / "job") / "queue.gpkg"
    ana, bo = open_session(path), open_session(path, "bo")
    actions = {"undo": ana.undo, "redo": ana.redo, "skip": lambda: ana.step(1), "other": lambda: review_items(bo, 2)}
    for step in steps:
        actions.get(step, lambda: review_items(ana, 2))()
    ana.refresh()
    assert open_units(ana) == open_units(open_session(path, "cy"))


def test_spot_checks_stay_one_in_three_for_a_reviewer_who_is_unsure_of_them(path):
    session, spot_checks = open_session(path), 0
    for _ in range(30):
        spot_check = session.reranker.expectation(session.unit.unit_id)[1]
        session.decide(session.unit, "unsure" if spot_check else "correct", "")
        spot_checks += spot_check
    assert 0 < spot_checks <= 10


def test_an_error_raises_its_neighbours_more_than_similar_units_far_away(path):
    session = open_session(path)
    land = np.flatnonzero(COVER == 0)
    session.go_to(int(land[0]) + 1)
    session.relabel(session.unit, 20, None, SIDE**2, "")
    near, far = (session.reranker.expectation(int(key) + 1)[0] - RISK.flat[key] for key in (land[1], land[-1]))
    assert near > far + 0.1 > 0.15


def test_undo_takes_back_what_was_learnt(path):
    session = open_session(path)
    review_items(session, 7)
    before, unit = open_units(session), session.unit
    session.relabel(unit, 70 if unit.mapped != 70 else 10, None, unit.pixels, "")
    assert open_units(session) != before[1:]
    session.undo()
    assert (open_units(session), session.unit) == (before, unit)


def test_audit_answers_do_not_change_the_order_and_stay_in_turn(path, built, tmp_path):
    session = open_session(path, every=5)
    shown = review_items(session, 60)
    assert shown == review_items(
        open_session(shutil.copytree(built, tmp_path / "apart" / "job") / "queue.gpkg"), len(shown)
    )
    answers = session.review.answer_rows
    assert [(row.point_id, row.out_of_turn) for row in answers] == [(point_id, False) for point_id in range(1, 13)]
    for turn, row in enumerate(answers, 1):
        assert row.map_seen == (session.points[row.point_id].unit_id in shown[: 4 * turn])


def test_the_ratio_and_the_blind_flag_hold_after_an_undo_past_a_change_of_mix(path):
    session = open_session(path)
    shown = set(review_items(session, 12)) | {session.bookmark.key}
    session.set_audit_ratio(5)
    for _ in range(12):
        session.undo()
    assert session.bookmark.since[0] == 0
    session.relabel(session.unit, 70, None, SIDE**2, "")
    shown |= set(review_items(session, 119))
    assert len(session.review.answer_rows) == 24
    assert {session.points[row.point_id].unit_id for row in session.review.answer_rows if row.map_seen} <= shown


def test_a_disagreement_waits_for_a_unit_that_moves_back(path):
    session = open_session(path, every=5)
    upcoming = open_units(session)[:UPCOMING_UNITS]
    point = next(x for x in session.points.values() if x.unit_id in upcoming[1:] and x.stratum != 20)
    session.go_to(-point.point_id)
    review_items(session, 1)
    assert session.audit_disagreement() is None
    for key in [key for key in open_units(session) if key != point.unit_id][:-1]:
        session.review.decide(key, "correct")
    session = open_session(path, every=5)
    session.go_to(point.unit_id)
    session.decide(session.unit, "correct", "")
    assert session.audit_disagreement() == (point, 20, point.stratum)


def test_a_repeated_confusion_is_reported_and_similar_units_come_next(path):
    session = open_session(path)
    for count, key in enumerate(np.flatnonzero(COVER == 3)[:4].tolist(), 1):
        session.go_to(key + 1)
        review_items(session, 1)
        assert session.repeated_confusion() == (RepeatedConfusion(70, 20, 4, 4, True) if count == 4 else None)
    session.prioritise_similar(session.repeated_confusion())
    assert count_wrong(review_items(session, 10)) == 10


def test_a_queue_without_the_feature_table_still_learns(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("DROP TABLE unit_traits")
    assert count_wrong(review_items(open_session(path), 100)) > 20


def test_the_simulation_follows_the_same_order_as_a_session(path, tmp_path):
    result = simulate(path, path.with_name("truth.tif"), tmp_path / "out", learning=True, budget=0.25)
    decided = [row.unit_id for row in Review(result.queue, "ana").decisions() if row.unit_id and not row.point_id]
    shown = review_items(open_session(path), 64)
    assert decided == shown
    shares = json.loads((tmp_path / "out" / "simulation.json").read_bytes())["capture_at_20"]
    assert shares["fixed"] == 0
    assert (
        count_wrong(shown[:51]) <= shares["learning"] * (MAPPED != TRUE).sum() + 1e-9 <= count_wrong(shown[:52]) + 1e-6
    )


def test_a_reviewer_who_errs_still_gains(path, tmp_path):
    result = simulate(path, path.with_name("truth.tif"), tmp_path / "out", mistakes=0.1)
    verdicts = Review(result.queue, "ana").verdicts()
    misjudged = [key for key, verdict in verdicts.items() if (verdict == "correct") == bool(count_wrong([key]))]
    assert 12 < len(misjudged) < 42
    assert result.capture_at_20["learning"] > result.capture_at_20["fixed"] + 0.3


def test_pooling_by_cluster_gives_the_posterior_of_a_dense_gp_on_a_queue_file(path):
    session = open_session(path)
    ranker = GPRanker(features := read_unit_features(path, session.info, session.units))
    seen, shares = np.arange(0, 256, 5), np.random.default_rng(1).uniform(0.01, 1, 52)
    for unit, share in zip(seen, shares):
        ranker.learn(unit, [replace(ROW, kind="shape", new_class=20, changed_pixels=share * SIDE**2)])
    kernel, labels = ranker._clusters.covariance, ranker._clusters.labels[seen]
    noise = 0.15**2 + 0.1**2 * (1 + 5000 / SIDE**2)
    gains = kernel[:, labels] @ np.linalg.inv(kernel[np.ix_(labels, labels)] + noise * np.eye(len(seen)))
    _, means, covariance = ranker._posterior(seen)
    np.testing.assert_allclose(means, gains @ (shares - features.risk[seen]), atol=1e-9)
    np.testing.assert_allclose(covariance, kernel - gains @ kernel[labels], atol=1e-9)
