"""Stepping through outlines, combining them, and replacing an object's outline, without Qt."""

import numpy as np
import pytest
import shapely
from scipy import ndimage

from maptriage.engine.legend import NO_CLASS
from maptriage.engine.review.replace_outline import find_replacement
from maptriage.engine.review.selection import Mode, Outline, OutlineChoice, Selection
from maptriage.engine.store.corrections import Correction, correct

CLOSED, OPEN = (False,) * 4, (True,) * 4


def square(side, source="features", left=0):
    return Outline.of(shapely.box(left, 0, left + side, side).wkb, source)


def overlay(mode, first, second):
    operation = {Mode.ADD: shapely.union, Mode.TAKE_AWAY: shapely.difference, Mode.NARROW: shapely.intersection}[mode]
    result = operation(*shapely.from_wkb([first, second]))
    return result.wkb if result.area else None


def test_steps_go_by_size_from_the_likeliest_and_skip_look_alikes():
    choice = OutlineChoice()
    choice.offer([square(10), square(20), square(10.1), square(5)])
    choice.include([square(15, "map"), square(10, "map", left=5)])
    assert [outline.area for outline in choice.outlines] == [25, 100, 100, 225, 400]
    assert choice.current == square(10)
    assert [choice.step(-1), choice.step(-1), choice.current] == [True, False, square(5)]


@pytest.mark.parametrize(("steps", "key_at", "kept"), [(0, 5.1, 10), (0, 6.0, 12), (1, 6.0, 20)])
def test_a_better_outline_never_replaces_one_that_was_chosen_or_is_being_committed(steps, key_at, kept):
    choice = OutlineChoice()
    choice.offer([square(10), square(20)], now=0)
    for _ in range(steps):
        choice.step(1)
    choice.offer([square(12, "sam")], now=5)
    choice.settle(key_at)
    assert choice.current.area == kept**2
    assert square(12, "sam") in choice.outlines


def test_parts_add_take_away_and_narrow_and_a_first_click_is_spared():
    selection = Selection()
    selection.begin(None, (1, 1)).choice.offer([square(10, "drawn")])
    assert selection.origin == "drawn"
    added = selection.begin(Mode.ADD, (21, 1))
    assert selection.waiting
    selection.begin(Mode.TAKE_AWAY, (7, 1)).choice.offer([square(10), square(4, left=6)])
    added.choice.offer([square(10, left=20)])
    assert (selection.waiting, selection.origin) == (False, "outlined")
    assert shapely.from_wkb(selection.combined(overlay)).area == 184
    selection.begin(Mode.NARROW, None).choice.offer([square(8, "drawn")])
    assert shapely.from_wkb(selection.combined(overlay)).area == 56


def erased(classes, replacement):
    fixes = [Correction(0, shape, replacement.old, new) for shape, new, _ in replacement.erasures()]
    return correct(classes, (0, 0, *classes.shape), fixes)[0]


def test_the_rest_goes_to_the_nearest_surroundings_and_a_grazed_neighbour_stays():
    classes = np.zeros((30, 40), np.uint8)
    classes[15:] = 2
    classes[5:25, 5:25] = classes[5:25, 27:35] = 1
    selected = np.zeros(classes.shape, bool)
    selected[10:20, 10:28] = True
    replacement = find_replacement(classes, selected, OPEN)
    result = erased(classes, replacement)
    assert (replacement.old, replacement.rest.sum()) == (1, 400 - 150)
    assert (result[5:10, 5:25] == 0).all()
    assert (result[20:25, 5:25] == 2).all()
    assert np.array_equal(result[:, 25:], classes[:, 25:])


def test_an_object_that_leaves_the_window_or_has_no_surroundings_is_not_replaced():
    classes, selected = np.zeros((9, 9), np.uint8), np.zeros((9, 9), bool)
    selected[4, 3:6] = True
    assert find_replacement(classes, selected, CLOSED) is None
    classes[4] = 1
    assert find_replacement(classes, selected, OPEN) is None
    assert find_replacement(classes, selected, CLOSED).rest.sum() == 6


@pytest.mark.parametrize("seed", range(15))
def test_the_erasures_change_exactly_the_rest_outside_the_new_outline(seed):
    rng = np.random.default_rng(seed)
    classes = ndimage.gaussian_filter(rng.random((4, 40, 40)), (0, 2, 2)).argmax(axis=0).astype(np.uint8)
    classes[classes == 3] = NO_CLASS
    selected = np.hypot(*(np.indices(classes.shape) - 20)) < 6
    if replacement := find_replacement(classes, selected, CLOSED):
        result = erased(classes, replacement)
        assert np.array_equal((result != classes) & ~selected, replacement.rest)
        assert np.array_equal(result[replacement.rest], replacement.fill[replacement.rest])
        assert sum(pixels for *_, pixels in replacement.erasures()) == replacement.rest.sum()
