"""How the simulated reviewer clicks an error, steps through its outlines, and takes one or none.

The reviewer sees the errors, but not what a click or a step will give. So each try is paid for, whatever comes of it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..geometry.boxes import Box
from ..outlining.outliner import Outliner
from ..outlining.prompts import MAP, Prompt
from ..review.selection import Outline, OutlineChoice, Selection
from .compared_map import effect
from .hand_fixes import HandFix, largest_errors, leaves_view
from .paid_review import PaidReview

TOOL = "outlines"
_COMPACT = 20
"""A click is expected to reach at most this many pixels for each squared pixel of an error's depth."""
_PRIOR_CLICKS, _PRIOR_YIELD, _PRIOR_COST = 4, 0.6, 3.5
"""Before any experience, the reviewer expects this share of an error for these actions, as if from so many clicks."""


@dataclass(frozen=True)
class ErrorClick:
    """A click that the reviewer may try, at the deepest point of an error.

    Attributes:
        pixel: The row and column on the sheet.
        error: A mask of the error in the view.
        reach: The pixels of the error that one outline might cover.
        cost: The actions that such a try has taken on average.
        gain: The pixels that it is expected to gain.
        is_object: Whether that gain is known, because it is that of the map's object there as far as it is in view.
    """

    pixel: tuple[int, int]
    error: np.ndarray
    reach: float
    cost: float
    gain: float
    is_object: bool


@dataclass(frozen=True)
class _Judged:
    """An outline as the reviewer sees it, with the better setting of "Only where the map says"."""

    index: int
    only: int | None
    zooms: int
    worth: float
    missed: float
    spoiled: int


class OutlineClicks:
    """The reviewer's use of the outline tool. They learn from their own clicks how much to expect of the next."""

    def __init__(self, review: PaidReview, outliner: Outliner) -> None:
        self._review, self._outliner = review, outliner
        self._clicks, self._yields, self._costs = (_PRIOR_CLICKS * x for x in (1.0, _PRIOR_YIELD, _PRIOR_COST))

    def arrive(self, view: Box) -> None:
        """Start on a new view, in which nothing has been tried."""
        self._view, self._zooms = view, 0
        self._untried = np.ones((view[2] - view[0], view[3] - view[1]), bool)

    def planned(self, objects: Sequence[HandFix]) -> Iterator[ErrorClick]:
        """Yield the untried clicks on the largest errors, and on those wrong ``objects`` that leave the view."""
        compared, view = self._review.compared, self._view
        share, cost = self._yields / self._clicks, self._costs / self._clicks
        least, wrong = self._review.patience * cost, compared.errors(view) & self._untried
        for fix in (fix for fix in objects if fix.gain >= least and leaves_view(compared, fix, view)):
            if (error := fix.shape.cover(view) & wrong & (compared.read(view)[1] == fix.new)).sum() >= fix.gain:
                yield ErrorClick(self._deepest(error)[0], error, fix.gain, cost, fix.gain, True)
        labels, largest = largest_errors(compared, view, wrong, least / share)
        for error in (labels == label for label in largest.tolist()):
            pixel, depth = self._deepest(error)
            reach = min(float(error.sum()), _COMPACT * depth**2)
            yield ErrorClick(pixel, error, reach, cost, share * reach, False)

    def is_worth(self, click: ErrorClick) -> bool:
        """Return whether a planned click promises enough, and its place has not been tried since."""
        row, col = np.subtract(click.pixel, self._view[:2])
        return bool(self._untried[row, col]) and click.gain >= self._review.patience * click.cost

    def attempt(self, click: ErrorClick) -> tuple[int, int] | None:
        """Click, step, and commit the best outline if it is worth its keys. Return its old and new class, if so."""
        review, compared, (row, col) = self._review, self._review.compared, click.pixel
        review.begin(TOOL, is_click=True)
        spent, removed = review.spent[TOOL], review.removed[TOOL]
        review.pay(TOOL, 1)
        old, new = (int(values[0, 0]) for values in compared.read((row, col, row + 1, col + 1)))
        prompt, selection = Prompt(*compared.centre(row, col), compared.sheet), Selection()
        found, choice = self._outliner.outlines(prompt, review.progress), selection.begin(None, None).choice
        outlines = [Outline(each.wkb, each.pixels, each.source) for each in found.outlines]
        choice.offer([each for each in outlines if each.source != MAP] or outlines)
        choice.include(outlines)
        if found.large_object and click.is_object:
            whole = self._outliner.map_object(prompt)
            choice.outlines.append(Outline(whole.wkb, whole.pixels, whole.source))
        best = self._step(choice, click, old, new)
        if is_taken := best.worth >= 0:
            is_toggled, is_added = (best.only is not None) != review.is_only_on, review.selecting == (new, best.only)
            review.pay(TOOL, abs(best.index - choice.index) + is_toggled + best.zooms + (not is_added))
            choice.step(best.index - choice.index)
            review.is_only_on, self._zooms = best.only is not None, self._zooms + best.zooms
            review.press_class(TOOL, choice.outlines[choice.index].wkb, new, best.only, selection.origin)
        review.has_selection, review.selecting = not is_taken, (new, best.only) if is_taken else None
        rows, cols = np.ogrid[self._view[0] : self._view[2], self._view[1] : self._view[3]]
        radius = 2 if is_taken else math.sqrt(click.reach)
        self._untried &= ~(click.error & ((rows - row) ** 2 + (cols - col) ** 2 <= radius**2))
        if not click.is_object:
            self._yields += min(2, (review.removed[TOOL] - removed) / click.reach)
            self._clicks, self._costs = self._clicks + 1, self._costs + review.spent[TOOL] - spent
        return (old, new) if is_taken else None

    def _step(self, choice: OutlineChoice, click: ErrorClick, old: int, new: int) -> _Judged:
        """Step through the outlines, and return the best one seen, less the steps back to it.

        The map's object can be judged on the map, so the reviewer steps towards it while it is better. Otherwise
        they try larger outlines while much is missed, or smaller ones while much is spoiled.
        """
        review, seen = self._review, [self._judged(choice, choice.index, click, old, new)]

        def from_here(each: _Judged) -> _Judged:
            return replace(each, worth=each.worth - review.patience * abs(each.index - choice.index))

        known = [
            self._judged(choice, x, click, old, new) for x, each in enumerate(choice.outlines) if each.source == MAP
        ]
        while known and from_here(known[0]).worth > max(0, *(from_here(each).worth for each in seen)):
            review.pay(TOOL, 1)
            choice.step(1 if known[0].index > choice.index else -1)
            seen.append(self._judged(choice, choice.index, click, old, new))
        step = 1 if seen[0].missed > seen[0].spoiled else -1
        is_searching = len(seen) == 1
        while is_searching and _is_worth_a_step(seen[-1], step, review.patience):
            review.pay(TOOL, 1)
            if is_searching := choice.step(step):
                seen.append(self._judged(choice, choice.index, click, old, new))
        return max(map(from_here, seen), key=lambda each: each.worth)

    def _judged(self, choice: OutlineChoice, index: int, click: ErrorClick, old: int, new: int) -> _Judged:
        """Judge an outline. Its worth is its gain, less the patience for the keys still to come."""
        review, view = self._review, self._view
        shape = review.compared.to_pixels(choice.outlines[index].wkb)
        pairs, box = review.compared.pairs(shape), review.compared.box_of(shape)
        halves, middle = np.subtract(view[2:], view[:2]) / 2, np.add(view[2:], view[:2]) / 2
        zooms = max(0, math.ceil(math.log2((abs(np.reshape(box, (2, 2)) - middle) / halves).max())) - self._zooms)
        missed, options = max(0.0, click.reach - int((click.error & shape.cover(view)).sum())), []
        for only in (None, old):
            repaired, spoiled = effect(pairs, new, only)
            keys = 1 + zooms + ((only is not None) != review.is_only_on)
            worth = repaired - spoiled - review.patience * keys
            options.append(_Judged(index, only, zooms, worth, missed, spoiled))
        return max(options, key=lambda each: each.worth)

    def _deepest(self, error: np.ndarray) -> tuple[tuple[int, int], float]:
        """Return the sheet's pixel that lies deepest in a mask of the view, and its distance from the edge."""
        ((rows, cols),) = ndimage.find_objects(error.view(np.uint8))
        depths = ndimage.distance_transform_edt(np.pad(error[rows, cols], 1))[1:-1, 1:-1]
        row, col = divmod(int(depths.argmax()), depths.shape[1])
        return (self._view[0] + rows.start + row, self._view[1] + cols.start + col), float(depths[row, col])


def _is_worth_a_step(shown: _Judged, step: int, patience: float) -> bool:
    """Return whether a larger (1) or smaller (-1) outline could gain enough for the step, and for the step back."""
    return shown.missed >= max(2 * patience, shown.spoiled) if step > 0 else shown.spoiled >= 2 * patience
