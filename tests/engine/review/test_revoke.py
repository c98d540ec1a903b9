"""Revoking and restoring, and the events that a journal holds beside its decisions."""

import random
import shutil
import threading
from pathlib import Path

import maps
import numpy as np
import pytest
import shapely
from samples import read, refused

from maptriage.engine import Review, apply, object_at
from maptriage.engine import queue as build_queue
from maptriage.engine.review.history_steps import HistorySteps
from maptriage.engine.review.state import ReviewState
from maptriage.engine.store.journal_salvage import salvage

CODES = np.full((32, 48), 10, np.uint8)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return maps.build(tmp_path_factory.mktemp("revoke") / "job", CODES, audit=10)


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


def notes(review):
    return [row.note for row in review.decisions()]


class Model:
    """The documented rules as plain lists of steps, with no journal rows. A step is a dictionary."""

    def __init__(self):
        self.steps, self.redoable = [], {"ana": [], "bo": []}

    def add(self, name, **step):
        self.steps.append({"by": name, "undone": False, "against": [], "notes": [], **step})
        self.redoable[name].clear()

    def opponents(self, step):
        return [x for x in self.steps if any(step is other for other in x["against"]) and self.stands(x)]

    def stands(self, step):
        return not step["undone"] and not self.opponents(step)

    def undo(self, name):
        for step in [x for x in self.steps if x["by"] == name and self.stands(x)][-1:]:
            step["undone"] = True
            self.redoable[name].append(step)

    def redo(self, name):
        for step in [x for x in self.redoable[name] if not self.opponents(x)][-1:]:
            step["undone"] = False
            self.redoable[name] = [x for x in self.redoable[name] if x is not step]


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_steps_by_two_reviewers_follows_the_model(queue, seed):
    rng, model, ids = random.Random(seed), Model(), {}
    reviews = {name: Review(queue, name) for name in ("ana", "bo")}
    state = ReviewState(queue, "cy")
    listed = HistorySteps(state)
    for turn in range(60):
        name, action = rng.choice(list(reviews)), rng.choice(["decide", "undo", "redo", "reject", "flip", "flip"])
        review, decided = reviews[name], [x for x in model.steps if x["notes"]]
        if action == "decide" or not decided:
            model.add(name, notes=[f"{turn}.{part}" for part in range(rng.randint(1, 2))])
            with review.group():
                for note in model.steps[-1]["notes"]:
                    review.relabel(rng.randint(1, 6), 20, note=note)
        elif action == "reject":
            review.reject_suggestion(1, maps.box(0, 0, 2, 2), 20)
        elif action != "flip":
            getattr(review, action)()
            getattr(model, action)(name)
        elif (step := rng.choice(decided))["undone"]:
            with refused("already_undone"):
                review.revoke(ids[step["notes"][0]])
        elif opponents := model.opponents(step):
            assert [row.note for row in review.restore(ids[rng.choice(step["notes"])])] == step["notes"]
            model.add(name, against=opponents)
        else:
            assert [row.note for row in review.revoke(ids[rng.choice(step["notes"])])] == step["notes"]
            model.add(name, against=[step])
        state.refresh()
        listed.update()
        ids.update({row.note: row.decision_id for row in state.fixes.rows})
        expected = [note for step in model.steps if model.stands(step) for note in step["notes"]]
        assert [row.note for row in state.fixes.rows] == expected
        shown = [([row.note for row in x], listed.revocation(x) is None) for x in listed.steps]
        assert shown == [(x["notes"], model.stands(x)) for x in model.steps if x["notes"] and not x["undone"]]
    assert notes(Review(queue, "di")) == expected


def test_every_reader_sees_the_map_as_if_the_decision_had_never_been_made(queue, tmp_path):
    ana, expected = Review(queue, "ana"), CODES.copy()
    ana.relabel(1, 20)
    ana.draw(maps.box(0, 0, 20, 8), 70, only=10, unit_id=2)
    Review(queue, "bo").revoke(ana.decisions()[0].decision_id, note="A slip.")
    expected[:8, :20] = 70
    assert ana.verdicts() == {2: "corrected"}
    np.testing.assert_array_equal(read(apply(queue, tmp_path / "out", polygons=False).rasters[0]).squeeze(), expected)
    assert shapely.from_wkb(object_at(queue, *maps.box(0, 0, 1, 1).centroid.coords[0])).equals(maps.box(0, 0, 20, 8))
    ana.relabel(1, 70)
    assert ana.decisions()[-1].old_class == 10


def test_a_second_carry_brings_what_was_revoked_since_the_first(queue, tmp_path):
    ana = Review(queue, "ana")
    for note in "abc":
        ana.draw(maps.box(0, 0, 4, 4), 20, unit_id=6, note=note)
    first, second, _ = ana.decisions()
    ana.revoke(first.decision_id)
    options = {"legend": queue.with_name("legend.csv"), "tile_size": 32, "carry": queue}
    new = build_queue(queue.with_name("map.tif"), tmp_path / "new" / "queue.gpkg", **options).queue
    assert notes(Review(new, "bo")) == ["b", "c"]
    ana.revoke(second.decision_id)
    ana.restore(first.decision_id)
    build_queue(queue.with_name("map.tif"), new, **options)
    assert notes(Review(new, "bo")) == ["a", "c"]


def test_a_decision_in_a_released_journal_is_revoked_without_touching_that_file(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "compatibility/release_0_2_0/tiles", tmp_path / "job")
    before = Review(folder / "queue.gpkg", "lead").decisions()
    stored = {path: path.read_bytes() for path in folder.glob("*.sqlite")}
    Review(folder / "queue.gpkg", "lead").revoke(before[4].decision_id)
    assert stored == {path: path.read_bytes() for path in stored}
    author = Review(folder / "queue.gpkg", before[6].reviewer)
    author.revoke(before[6].decision_id)
    assert Review(folder / "queue.gpkg", "lead").decisions() == [*before[:4], before[5], *before[7:]]


def test_what_cannot_be_revoked_or_restored_is_refused_and_nothing_is_written(queue):
    ana = Review(queue, "ana")
    with refused("unknown_decision"):
        ana.revoke("nothing")
    assert not list(queue.parent.glob("*.sqlite"))
    ana.decide(1, "correct")
    (key,) = (row.decision_id for row in ana.decisions())
    with refused("not_revoked"):
        ana.restore(key)
    with refused("step_in_batch"), ana.batch():
        ana.revoke(key)
    ana.revoke(key)
    with refused("already_revoked"):
        ana.revoke(key)
    assert [row.kind for row in salvage(*queue.parent.glob("*.sqlite")).rows] == ["verdict", "revoke"]


def test_events_are_no_decisions_and_only_some_are_undone(queue):
    ana = Review(queue, "ana")
    ana.decide(1, "correct")
    for kind in ("settlement", "rejection", "assignment", "reopening"):
        ana.record_event(kind, {"name": "숲"}, unit_id=2)
    assert (ana.verdicts(), ana.events("rejection")[0].data) == ({1: "correct"}, {"name": "숲"})
    assert [ana.undo().kind, ana.undo().kind, ana.undo()] == ["settlement", "verdict", None]
    ana.revoke(ana.events("assignment")[0].decision_id)
    assert [row.kind for row in ana.events()] == ["rejection", "reopening"]
    with refused("unknown_event"):
        ana.record_event("verdict", {})
    with refused("bad_event"):
        ana.record_event("rejection", {"score": float("nan")})
    with refused("points_are_final"), ana.group():
        ana.record_event("points", {})


def test_exclusive_blocks_of_several_people_each_see_the_ones_before(queue):
    def count_on(review):
        for _ in range(3):
            with review.exclusive():
                review.record_event("assignment", {"number": len(review.events("assignment"))})

    threads = [threading.Thread(target=count_on, args=[Review(queue, name)]) for name in ("ana", "bo", "cy")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [row.data["number"] for row in Review(queue, "di").events()] == list(range(9))
