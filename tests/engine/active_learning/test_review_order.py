"""A map on which the model is sure of all its Forest, though the bluish part of that is Road."""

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
from maptriage.engine.active_learning import ranker as learning
from maptriage.engine.active_learning.observed_errors import (
    ObservedError,
    RepeatedConfusion,
    observed_error,
    repeated_confusion,
)
from maptriage.engine.review.item_order import QUEUE_ONLY
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.store.journal import Decision
from maptriage.engine.store.unit_features import read_unit_features

SIDE, ACROSS = 64, 16
RANDOM = np.random.default_rng(0)
KINDS = RANDOM.choice(4, (ACROSS, ACROSS), p=[0.4, 0.2, 0.25, 0.15])
MAPPED, TRUE = np.array([10, 20, 70, 70], np.uint8)[KINDS], np.array([10, 20, 70, 20], np.uint8)[KINDS]
RISK = np.array([0.15, 0.2, 0.02, 0.02])[KINDS] * RANDOM.uniform(0.5, 1.5, KINDS.shape)
COLOURS = np.array([[200, 180, 140], [90, 90, 90], [40, 120, 50], [50, 70, 130]], np.uint8)[KINDS].transpose(2, 0, 1)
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


def sit(path, reviewer="ana", every=QUEUE_ONLY):
    sitting = ReviewSession(path, reviewer, path.parent.parent / "bookmarks")
    if sitting.walk.every != every:
        sitting.mix(every)
    return sitting


def truth(unit):
    return int(TRUE.flat[unit.unit_id - 1])


def work(sitting, items):
    """The ids of the units that came up."""
    met = []
    for _ in range(items):
        if sitting.point:
            sitting.answer(sitting.point, 20, "")
            continue
        met.append((unit := sitting.unit).unit_id)
        if truth(unit) == unit.mapped:
            sitting.decide(unit, "correct", "")
        else:
            sitting.relabel(unit, truth(unit), None, unit.pixels, "")
    return met


def wrong(unit_ids):
    return int((MAPPED != TRUE).flat[np.array(unit_ids) - 1].sum())


def ahead(sitting):
    return [key for key in sitting.walk.keys[sitting.walk.states == 0].tolist() if key > 0]


def test_it_finds_what_the_model_is_sure_of_and_can_be_switched_off(path):
    stored, sitting = maps.table(path)["unit_id"].tolist(), sit(path)
    assert ahead(sitting) == stored
    met = work(sitting, 70)
    assert (wrong(stored[:70]), wrong(met)) == (0, (MAPPED != TRUE).sum())
    sitting.learn(False)
    assert ahead(sitting) == ahead(sit(path)) == [key for key in stored if key not in met]
    assert sitting.unit.unit_id == ahead(sitting)[0]


@settings(max_examples=6)
@given(st.lists(st.sampled_from(["work", "work", "undo", "redo", "skip", "other"]), min_size=8, max_size=25))
def test_the_order_follows_from_the_journals_alone(built, tmp_path_factory, steps):
    path = shutil.copytree(built, tmp_path_factory.mktemp("replay") / "job") / "queue.gpkg"
    ana, bo = sit(path), sit(path, "bo")
    actions = {"undo": ana.undo, "redo": ana.redo, "skip": lambda: ana.step(1), "other": lambda: work(bo, 2)}
    for step in steps:
        actions.get(step, lambda: work(ana, 2))()
    ana.refresh()
    assert ahead(ana) == ahead(sit(path, "cy"))


def test_spot_checks_stay_one_in_three_for_a_reviewer_who_is_unsure_of_them(path):
    sitting, probes = sit(path), 0
    for _ in range(30):
        probe = sitting.steering.expectation(sitting.unit.unit_id)[1]
        sitting.decide(sitting.unit, "unsure" if probe else "correct", "")
        probes += probe
    assert 0 < probes <= 10


def test_a_find_raises_its_neighbours_more_than_its_like_far_away(path):
    sitting = sit(path)
    land = np.flatnonzero(KINDS == 0)
    sitting.go_to(int(land[0]) + 1)
    sitting.relabel(sitting.unit, 20, None, SIDE**2, "")
    near, far = (sitting.steering.expectation(int(key) + 1)[0] - RISK.flat[key] for key in (land[1], land[-1]))
    assert near > far + 0.1 > 0.15


def test_undo_takes_back_what_was_learnt(path):
    sitting = sit(path)
    work(sitting, 7)
    before, unit = ahead(sitting), sitting.unit
    sitting.relabel(unit, 70 if unit.mapped != 70 else 10, None, unit.pixels, "")
    assert ahead(sitting) != before[1:]
    sitting.undo()
    assert (ahead(sitting), sitting.unit) == (before, unit)


def test_the_audit_neither_teaches_nor_moves(path, built, tmp_path):
    sitting = sit(path, every=5)
    met = work(sitting, 60)
    assert met == work(sit(shutil.copytree(built, tmp_path / "apart" / "job") / "queue.gpkg"), len(met))
    answers = sitting.review.answer_rows
    assert [row.point_id for row in answers if not row.out_of_turn] == sorted(
        row.point_id for row in answers if not row.out_of_turn
    )
    assert len(answers) >= 12
    assert not any(row.map_seen for row in answers)


def test_points_stay_blind_after_an_undo_past_a_change_of_mix(path):
    sitting = sit(path)
    shown = set(work(sitting, 12)) | {sitting.bookmark.key}
    sitting.mix(5)
    for _ in range(12):
        sitting.undo()
    assert sitting.bookmark.since[0] == 0
    sitting.relabel(sitting.unit, 70, None, SIDE**2, "")
    work(sitting, 120)
    assert {sitting.points[row.point_id].unit_id for row in sitting.review.answer_rows if row.map_seen} <= shown


def test_a_disagreement_waits_for_a_unit_that_moves_back(path):
    sitting = sit(path, every=5)
    while not (sitting.point and sitting.point.point_id in sitting.walk.early and sitting.point.stratum != 20):
        work(sitting, 1)
    point = sitting.point
    work(sitting, 1)
    for key in [key for key in ahead(sitting) if key != point.unit_id][:-1]:
        sitting.review.decide(key, "correct")
    sitting = sit(path, every=5)
    sitting.go_to(point.unit_id)
    sitting.decide(sitting.unit, "correct", "")
    assert point.point_id not in sitting.walk.early
    assert sitting.dispute() == (point, 20, point.stratum)


def test_a_pattern_is_told_and_more_like_it_come_next(path):
    sitting = sit(path)
    for count, key in enumerate(np.flatnonzero(KINDS == 3)[:4].tolist(), 1):
        sitting.go_to(key + 1)
        work(sitting, 1)
        assert sitting.pattern() == (RepeatedConfusion(70, 20, 4, 4, True) if count == 4 else None)
    sitting.more_like(sitting.pattern())
    assert wrong(work(sitting, 10)) == 10


def test_a_queue_of_the_first_release_learns_without_colours(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("DROP TABLE unit_traits")
    assert wrong(work(sit(path), 100)) > 20


def test_the_simulation_walks_as_the_dock_does(path, tmp_path):
    result = simulate(path, path.with_name("truth.tif"), tmp_path / "out", learning=True, budget=0.25)
    decided = [row.unit_id for row in Review(result.queue, "ana").decisions() if row.unit_id and not row.point_id]
    met = work(sit(path), 64)
    assert decided == met
    shares = json.loads((tmp_path / "out" / "simulation.json").read_text())["capture_at_20"]
    assert shares["fixed"] == 0
    assert wrong(met[:51]) <= shares["learning"] * (MAPPED != TRUE).sum() + 1e-9 <= wrong(met[:52]) + 1e-6


def test_a_reviewer_who_errs_still_gains(path, tmp_path):
    result = simulate(path, path.with_name("truth.tif"), tmp_path / "out", mistakes=0.1)
    verdicts = Review(result.queue, "ana").verdicts()
    misjudged = [key for key, verdict in verdicts.items() if (verdict == "correct") == bool(wrong([key]))]
    assert 12 < len(misjudged) < 42
    assert result.capture_at_20["learning"] > result.capture_at_20["fixed"] + 0.3


def test_the_kinds_posterior_is_that_of_a_plain_gaussian_process(path):
    sitting = sit(path)
    learner = learning.GPRanker(traits := read_unit_features(path, sitting.info, sitting.units))
    seen, shares = np.arange(0, 256, 5), np.random.default_rng(1).uniform(0.01, 1, 52)
    for unit, share in zip(seen, shares):
        learner.learn(unit, [replace(ROW, kind="shape", new_class=20, changed_pixels=share * SIDE**2)])
    kernel, of = learner._kinds.covariance, learner._kinds.of[seen]
    noise = 0.15**2 + 0.1**2 * (1 + 5000 / SIDE**2)
    gains = kernel[:, of] @ np.linalg.inv(kernel[np.ix_(of, of)] + noise * np.eye(len(seen)))
    _, means, covariance = learner._posterior(seen)
    np.testing.assert_allclose(means, gains @ (shares - traits.risk[seen]), atol=1e-9)
    np.testing.assert_allclose(covariance, kernel - gains @ kernel[of], atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "finding"),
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
def test_what_rows_say_of_a_unit(rows, finding):
    assert observed_error([replace(ROW, **row) for row in rows], 100, 0.25) == finding


def test_a_pattern_needs_a_majority_that_the_newest_belongs_to():
    hit, part, miss = ObservedError({20: 1.0}, False), ObservedError({20: 0.3}, False), ObservedError({}, False)
    assert repeated_confusion(70, [hit] * 4 + [miss] * 2 + [hit] * 9) == RepeatedConfusion(70, 20, 7, 9, True)
    assert repeated_confusion(70, [part] * 5) == RepeatedConfusion(70, 20, 5, 5, False)
    assert repeated_confusion(70, [miss] + [hit] * 8) is repeated_confusion(70, [hit] * 4 + [miss] * 5) is None
