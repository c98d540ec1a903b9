"""What each key records for a unit, a selection and an audit point, without Qt."""

import shutil

import maps
import numpy as np
import pytest
import shapely
from samples import CODES

from maptriage.engine.active_learning.observed_errors import RepeatedConfusion
from maptriage.engine.review.decision_rules import DecisionRules, Outcome, PendingInput
from maptriage.engine.review.item_order import AUDIT_ONLY, QUEUE_ONLY
from maptriage.engine.review.session import ReviewSession

NOTHING = PendingInput()
SHAPE = maps.box(0, 0, 4, 4).wkb


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder for each kind of unit, on a map whose left half is the background (10) and whose right half is 20."""
    folder = tmp_path_factory.mktemp("queues")
    codes = np.tile(np.repeat(np.array([10, 20], np.uint8), 48), (64, 1))
    for unit in ("tile", "polygon"):
        maps.build(folder / unit, codes, unit=unit, audit=8)
    return folder


class Reviewer:
    """A session and its rules. Every polygon is reported to contain ``pixels``, by class code."""

    def __init__(self, queue, every):
        self.session = ReviewSession(queue, "ana", queue.parent / "bookmarks")
        self.session.set_audit_ratio(every)
        self.rules = DecisionRules(self.session, self._count)
        self.pixels, self.counted = {10: 200, 20: 50, 70: 6}, None

    def _count(self, wkb, with_neighbours):
        self.counted = wkb, with_neighbours
        return self.pixels and np.array([self.pixels.get(code, 0) for code in CODES])

    def saved(self, *fields):
        return [tuple(getattr(row, name) for name in fields) for row in self.session.review.decisions()]


@pytest.fixture
def start(built, tmp_path):
    return lambda every=QUEUE_ONLY, unit="tile": Reviewer(
        shutil.copytree(built / unit, tmp_path / unit) / "queue.gpkg", every
    )


@pytest.mark.parametrize("verdict", ["correct", "wrong", "unsure"])
def test_a_verdict_is_saved_with_its_note_and_advances(verdict, start):
    ana = start()
    unit = ana.session.unit
    assert ana.rules.press_verdict(verdict, PendingInput(note=" shed ")) is Outcome.SAVED
    assert ana.saved("kind", "verdict", "unit_id", "note") == [("verdict", verdict, unit.unit_id, "shed")]
    assert ana.session.unit != unit


@pytest.mark.parametrize(
    ("pixels", "only", "changed"),
    [({10: 200, 20: 50, 70: 6}, None, 250), ({10: 200, 20: 50}, 20, 50), (None, 20, None)],
)
def test_a_class_relabels_the_unit_and_counts_the_pixels_on_its_own_sheet(pixels, only, changed, start):
    ana = start()
    unit, ana.pixels = ana.session.unit, pixels
    assert ana.rules.press_class(70, PendingInput(only=only)) is Outcome.SAVED
    assert ana.saved("kind", "new_class", "from_class", "changed_pixels") == [("unit", 70, only, changed)]
    assert ana.counted == (ana.session.review.geometry(unit.unit_id), False)


def test_a_class_that_fills_a_tile_means_correct_and_its_main_class_does_not(start):
    ana = start()
    for pixels, kind in ((256, "verdict"), (255, "unit")):
        mapped = ana.session.unit.mapped
        ana.pixels = {mapped: pixels, 70: 256 - pixels}
        assert ana.rules.press_class(mapped, NOTHING) is Outcome.SAVED
        assert ana.saved("kind")[-1] == (kind,)
    assert ana.saved("verdict") == [("correct",), ("corrected",)]


@pytest.mark.parametrize(
    ("other_share", "only", "decided", "verdict"),
    [
        (0.1, None, False, "correct"),
        (0.5, None, False, "corrected"),
        (0.1, 70, False, "corrected"),
        (0.1, None, True, "corrected"),
    ],
)
def test_a_polygons_own_class_means_correct_despite_a_few_other_pixels(other_share, only, decided, verdict, start):
    ana = start(unit="polygon")
    unit = ana.session.unit
    if decided:
        ana.rules.press_verdict("wrong", NOTHING)
        ana.session.go_to(unit.unit_id)
    others = int(np.ceil(other_share * unit.pixels))
    ana.pixels = {unit.mapped: unit.pixels - others, 70: others}
    assert ana.rules.press_class(unit.mapped, PendingInput(only=only)) is Outcome.SAVED
    assert ana.saved("verdict")[-1] == (verdict,)


def test_a_class_relabels_only_the_selection_and_stays_on_the_unit(start):
    ana = start()
    unit = ana.session.unit
    assert ana.rules.press_class(20, PendingInput(selection=SHAPE, only=10)) is Outcome.SAVED_PART
    assert ana.saved("kind", "geometry", "unit_id", "changed_pixels") == [("shape", SHAPE, unit.unit_id, 200)]
    assert (ana.session.unit, ana.counted) == (unit, (SHAPE, True))


def test_a_correction_that_changes_no_pixel_is_refused(start):
    ana = start()
    ana.pixels = {20: 16}
    for pending in (PendingInput(selection=SHAPE), PendingInput(only=10), PendingInput(only=20)):
        assert ana.rules.press_class(20, pending) is Outcome.NO_CHANGE
    assert ana.saved() == []


def test_a_shape_in_progress_is_neither_discarded_nor_taken_for_the_whole_unit(start):
    ana = start()
    for pending in (PendingInput(drawing=True), PendingInput(drawing=True, corners=2, selection=SHAPE)):
        assert ana.rules.press_class(70, pending) is Outcome.SHAPE_NEEDS_CORNERS
    for pending in (PendingInput(drawing=True, corners=1), PendingInput(drawing=True, selection=SHAPE)):
        assert ana.rules.press_verdict("correct", pending) is Outcome.SHAPE_NEEDS_CLASS
    assert ana.saved() == []
    for pending in (PendingInput(drawing=True), PendingInput(selection=SHAPE)):
        assert ana.rules.press_verdict("correct", pending) is Outcome.SAVED


def test_a_blind_point_takes_only_a_class_or_unsure(start):
    ana = start(AUDIT_ONLY)
    assert (ana.session.blind, ana.session.can_correct) == (True, False)
    assert {ana.rules.press_verdict(key, NOTHING) for key in ("correct", "wrong")} == {Outcome.POINT_NEEDS_CLASS}
    assert ana.rules.press_class(70, NOTHING) is ana.rules.press_verdict("unsure", NOTHING) is Outcome.SAVED
    assert ana.saved("kind", "point_id", "new_class", "map_seen") == [("answer", 1, 70, 0), ("answer", 2, None, 0)]


def test_an_answer_is_replaced_only_after_confirmation_and_is_then_not_blind(start):
    ana = start(AUDIT_ONLY)
    ana.rules.press_class(70, NOTHING)
    ana.session.go_to(-1)
    assert ana.session.can_correct
    assert ana.rules.press_verdict("correct", NOTHING) is Outcome.GO_TO_NEXT
    assert ana.rules.press_verdict("unsure", NOTHING) is Outcome.CONFIRM_REPLACEMENT
    assert ana.rules.press_class(20, NOTHING) is Outcome.CONFIRM_REPLACEMENT
    assert ana.rules.press_class(20, PendingInput(confirmed=True)) is Outcome.SAVED
    assert ana.saved("point_id", "new_class", "map_seen") == [(1, 70, 0), (1, 20, 1)]


def test_a_disagreement_is_reported_and_its_fix_is_recorded_with_the_point(start):
    ana = start(AUDIT_ONLY)
    point = ana.session.point
    assert ana.rules.follow_up(ana.rules.press_class(70, NOTHING)) == (point, 70, point.stratum)
    ana.session.go_to(-point.point_id)
    outcome = ana.rules.press_class(70, PendingInput(selection=shapely.Point(point.x, point.y).buffer(1).wkb))
    assert (outcome, ana.rules.follow_up(outcome)) == (Outcome.SAVED_PART, None)
    assert ana.saved("kind", "point_id", "unit_id")[-1] == ("shape", point.point_id, None)


def test_only_a_point_off_the_background_lies_on_an_object(start):
    ana = start(AUDIT_ONLY)
    found = {(point.stratum, ana.rules.lies_on_object(point)) for point in ana.session.points.values()}
    assert found == {(10, False), (20, True)}


def test_a_repeated_confusion_is_not_reported_after_a_part_or_at_a_blind_point(start):
    ana = start()
    for unit in [unit for unit in ana.session.review.units() if unit.mapped == 10][:4]:
        ana.session.go_to(unit.unit_id)
        ana.rules.press_class(70, NOTHING)
    assert isinstance(ana.rules.follow_up(Outcome.SAVED), RepeatedConfusion)
    assert ana.rules.follow_up(Outcome.SAVED_PART) is None
    ana.session.go_to(-1)
    assert ana.rules.follow_up(Outcome.SAVED) is None


def test_keys_are_ignored_when_no_item_is_left(start):
    ana = start()
    ana.session.go(None)
    assert ana.rules.press_verdict("correct", NOTHING) is ana.rules.press_class(20, NOTHING) is Outcome.IGNORED
    assert (ana.saved(), ana.session.can_correct) == ([], False)
