"""A simulated reviewer who knows the reference labels, and pays for each key and click.

Every decision goes through the dock's own rules into a journal. docs/explanation/effort.md states the costs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import shapely

from ..geometry.boxes import Box, overlap, within
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..review.decision_rules import PendingInput
from .hand_fixes import HandFix, drawn_fixes, lasso_fixes, object_fixes, right_click_fixes, unit_fixes
from .outline_clicks import ErrorClick, OutlineClicks
from .paid_review import OutOfActionsError, PaidReview
from .previews import SimilarAnswers, SuggestionAnswers

ITEM_VIEW = 341, 482
"""The photo's pixels that a canvas of 850 × 1,200 shows when the dock zooms to a tile of 256."""
LEAST_PATIENCE = 16
"""The reviewer goes over the map again with half the patience, down to this many pixels for an action."""
MOVING, LASSO = "moving on", "lasso"
HAND_TOOLS = {"object": "objects", "unit": "unit keys", "drawn": "drawing"}
_TILE, _SCALES = 256, (0.25, 4)
"""The view grows with the unit, within these factors. A larger unit is seen, and corrected, in its middle only."""
_UNSURE = 0.5
"""In choosing what to do first, what an outline may gain counts by this factor beside a gain that is known."""
_CORRECT_BELOW = 0.05
"""The share of wrong pixels under which a unit is called correct, and not wrong."""


class PayingReviewer:
    """Works through the units, and makes each correction that is worth its actions, the best first.

    Args:
        review: The session and the count of actions.
        outlines: The outline tool. With it or the lasso, a right click selects the map's object. Without them, a click
            does so as in release 0.2.0, as far as the view shows the object.
        suggestions: The suggestions, if the reviewer gets any.
        similar: Fix similar, if the reviewer has it.
        lasso: Whether the reviewer has the lasso.
    """

    def __init__(
        self,
        review: PaidReview,
        outlines: OutlineClicks | None = None,
        suggestions: SuggestionAnswers | None = None,
        similar: SimilarAnswers | None = None,
        lasso: bool = False,
    ) -> None:
        self.review, self.outlines, self.suggestions, self.similar = review, outlines, suggestions, similar
        self._has_lasso = lasso

    def work(self, order: Sequence[int] | None = None, pace: Callable[[PaidReview], float] | None = None) -> None:
        """Review the units with these ids in turn, or in the dock's order, until the actions are used up.

        ``pace`` gives the patience for each unit. If actions are left at the end, the reviewer goes through the same
        units again and takes smaller gains.
        """
        with suppress(OutOfActionsError):
            while True:
                for view, unit in self._views(order):
                    if pace and unit:
                        self.review.patience = pace(self.review)
                    self._work_on(view, unit)
                if self.review.patience <= LEAST_PATIENCE:
                    return
                order, pace = list(self.review.session.review.unit_verdicts), None
                self.review.patience = max(self.review.patience / 2, LEAST_PATIENCE)

    def _views(self, order: Sequence[int] | None) -> Iterator[tuple[Box, Shape | None]]:
        """Go to each unit, and yield the pixels that the dock shows and the unit's outline."""
        session, compared = self.review.session, self.review.compared
        for number in range(len(session.units.ids) if order is None else len(order)):
            if order is not None:
                session.go_to(order[number])
            if session.unit is None:
                return
            compared.turn_to(session.unit.sheet)
            unit = compared.to_pixels(session.review.geometry(session.unit.unit_id))
            top, left, bottom, right = compared.box_of(unit)
            scale = np.clip(max(bottom - top, (right - left) * ITEM_VIEW[0] / ITEM_VIEW[1]) / _TILE, *_SCALES)
            height, width = (round(scale * side) for side in ITEM_VIEW)
            yield self._view((top + bottom - height) // 2, (left + right - width) // 2, height, width), unit

    def _view(self, top: int, left: int, height: int, width: int) -> Box:
        return overlap((top, left, top + height, left + width), (0, 0, *self.review.compared.shape)) or (0, 0, 1, 1)

    def _work_on(self, view: Box, unit: Shape | None) -> None:
        """Judge what is proposed, correct what is worth it, and at a unit press the key that moves on."""
        review, key = self.review, self.review.session.bookmark.key
        review.has_left, review.has_selection, review.selecting = False, False, None
        if self.outlines:
            self.outlines.arrive(view)
        if self.similar:
            self.similar.arrive(view)
        while True:
            if self.suggestions and self.suggestions.answer(key):
                return
            if not self._correct(view, unit, key):
                break
        if unit:
            review.pay(MOVING, int(not review.has_left))
            if self.suggestions:
                self.suggestions.pass_over()
            pairs = review.compared.pairs(unit, view)[:NO_CLASS, :NO_CLASS]
            is_correct = pairs.trace() > (1 - _CORRECT_BELOW) * pairs.sum()
            review.rules.press_verdict(
                "correct" if is_correct else "wrong" if pairs.any() else "unsure", PendingInput()
            )

    def _correct(self, view: Box, unit: Shape | None, key: int) -> bool:
        """Make the corrections that are worth their actions and do not meet, and return whether any was tried."""
        review, compared, has_tried = self.review, self.review.compared, False
        before = compared.read(view)[0]
        for fix in self._planned(view, unit):
            changed = compared.read(view)[0] != before
            if isinstance(fix, ErrorClick) and self.outlines:
                if (changed & fix.error).any() or not self.outlines.is_worth(fix):
                    continue
                change = self.outlines.attempt(fix)
            elif isinstance(fix, HandFix):
                cost, box = self._cost(fix), overlap(fix.shape.box(), view) or view
                if changed[within(box, view)].any() or fix.gain < review.patience * cost:
                    continue
                change = self._by_hand(fix, cost, key)
            has_tried = True
            if self.similar and change:
                self.similar.follow(change)
        return has_tried

    def _cost(self, fix: HandFix) -> int:
        """Return the actions that a correction takes now. What is added to a selection with Shift shares its key."""
        review = self.review
        if fix.kind == "object":
            return fix.cost - (review.selecting == (fix.new, None))
        if fix.kind == LASSO:
            switches = (not review.spent[LASSO]) + (review.is_only_on != (fix.only is not None))
            return fix.cost + switches - (review.selecting == (fix.new, fix.only))
        return fix.cost + (review.is_only_on and fix.only is None)

    def _planned(self, view: Box, unit: Shape | None) -> list[HandFix | ErrorClick]:
        """Return what the reviewer might do in a view, the most gain for each action first."""
        compared, patience = self.review.compared, self.review.patience
        if compared.errors(view).sum() < patience:
            return []
        objects = list(object_fixes(compared, view, patience))
        found: list[HandFix | ErrorClick] = [
            *(
                right_click_fixes(compared, objects, view, unit)
                if unit and (self.outlines or self._has_lasso)
                else objects
            ),
            *(self.outlines.planned(objects) if self.outlines else ()),
            *drawn_fixes(compared, view, patience),
            *(lasso_fixes(compared, view, patience) if self._has_lasso else ()),
            *(unit_fixes(compared, unit) if unit and overlap(box := compared.box_of(unit), view) == box else ()),
        ]
        return sorted(found, key=lambda fix: -fix.gain / fix.cost * (_UNSURE if isinstance(fix, ErrorClick) else 1))

    def _by_hand(self, fix: HandFix, cost: int, key: int) -> tuple[int, int]:
        """Make a correction, and return the commonest class that it changes and its new class."""
        review, compared, tool = self.review, self.review.compared, HAND_TOOLS.get(fix.kind, LASSO)
        counts = compared.pairs(fix.shape).sum(axis=1)[:NO_CLASS]
        counts[fix.new] = 0
        is_click = fix.kind in ("object", LASSO)
        review.begin(tool, is_click)
        review.pay(tool, cost)
        review.selecting = (fix.new, fix.only) if is_click else None
        if fix.kind != "object":  # An object has one class, so "Only where the map says" does not matter to it.
            review.is_only_on = fix.kind == LASSO and fix.only is not None
        if fix.kind == "unit":
            review.press_class(tool, review.session.review.geometry(key), fix.new, fix.only, None)
            review.session.go_to(key)
            review.has_left = True
        else:
            review.press_class(tool, compared.to_map(shapely.from_wkb(fix.shape.to_wkb())), fix.new, fix.only, "drawn")
        return int(counts.argmax()) if fix.only is None else fix.only, fix.new
