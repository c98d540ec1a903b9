"""A simulated reviewer who knows the reference labels, and pays for each key and click.

docs/explanation/measurements.md states the cost model. Every decision goes through the dock's own rules and journal.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import shapely

from maptriage.engine.geometry.boxes import Box, overlap
from maptriage.engine.rasters.grid import Grid
from maptriage.engine.rasters.reading import window_of
from maptriage.engine.review.fix_similar import MIN_OFFER_PIXELS, FixSimilar
from maptriage.engine.review.proposal import AMOUNTS, Patch, Proposal, SimilarRequest
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.similar.finder import SimilarFinder

from .hand_fixes import HandFix, Scene, hand_fixes

ITEM_VIEW = 341, 482
"""The photo's pixels that a canvas of 850 × 1,200 shows when the dock zooms to a tile of 256."""
STYLES = ("by item", "zoomed out")
_CORRECT_BELOW = 0.05
"""The share of wrong pixels under which a unit is called correct, and not wrong."""
_CLEAN = 0.75
"""The share of a preview that must be right for the reviewer to try more of it, and not less."""


class _DoneError(Exception):
    """The target is reached, or the actions are used up."""


@dataclass(frozen=True)
class _Judged:
    """A preview as the reviewer sees it, with the patches that are worth a right click taken out."""

    proposal: Proposal
    left_out: list[Patch]
    repaired: int
    spoiled: int
    worth: float


class PayingReviewer:
    """Reviews a queue of one sheet whose class codes are its class indices.

    Args:
        session: The review.
        scene: The map and the labels. The map is corrected in place.
        grid: The sheet's grid.
        patience: The wrong pixels that an action must remove to be made. It halves with each pass over the map.
        finder: Gives the proposals, or None for the reviewer without Fix similar.

    Attributes:
        actions: The keys and clicks so far.
        curve: The actions and the share of the errors that was gone, after each correction.
        proposals: The net gain in pixels of each first preview, had it been accepted as it came.
    """

    def __init__(
        self, session: ReviewSession, scene: Scene, grid: Grid, patience: float, finder: SimilarFinder | None
    ) -> None:
        self._session, self._scene, self._grid, self._patience, self._finder = session, scene, grid, patience, finder
        self._rules = FixSimilar(session, Path(session.review.queue).parent)
        self._errors, self._removed, self._limits = int(scene.errors().sum()), 0, (1.0, 0)
        self.actions, self.curve, self.proposals = 0, [(0, 0.0)], list[int]()

    def review(self, style: str, target: float, most_actions: int) -> None:
        """Work until the share ``target`` of the errors is gone, or ``most_actions`` are spent."""
        self._limits = target, most_actions
        try:
            for _ in count():
                for view, unit in self._by_item() if style == STYLES[0] else self._zoomed_out():
                    self._work_on(view, unit)
                self._patience /= 2
        except _DoneError:
            return

    def _by_item(self) -> Iterator[tuple[Box, Box | None]]:
        """Yield the view and the box of each unit in the dock's order, and on later passes in the order of review."""
        session = self._session
        again = list(session.review.unit_verdicts)
        for number in range(len(session.units.ids)):
            if again:
                session.go_to(again[number])
            assert session.unit
            outline = self._in_pixels(session.review.geometry(session.unit.unit_id))
            left, top, right, bottom = (round(edge) for edge in outline.bounds)
            corner = (top + bottom - ITEM_VIEW[0]) // 2, (left + right - ITEM_VIEW[1]) // 2
            yield self._view(*corner, *ITEM_VIEW), (top, left, bottom, right)

    def _zoomed_out(self) -> Iterator[tuple[Box, Box | None]]:
        """Turn the wheel once, and yield views of twice the size that cover the sheet, each a drag from the last."""
        self._pay(int(not self.actions))
        height, width = (2 * side for side in ITEM_VIEW)
        for row, top in enumerate(range(0, self._grid.shape[0], height)):
            for left in range(0, self._grid.shape[1], width)[:: -1 if row % 2 else 1]:
                self._pay(1)
                yield self._view(top, left, height, width), None

    def _view(self, top: int, left: int, height: int, width: int) -> Box:
        return overlap((top, left, top + height, left + width), (0, 0, *self._grid.shape)) or (0, 0, 1, 1)

    def _work_on(self, view: Box, unit: Box | None) -> None:
        """Judge any offer, correct by hand what is worth it, and at a unit press the key that moves on."""
        session, wkb = self._session, self._in_map(shapely.box(view[1], view[0], view[3], view[2]))
        key, tried, selecting = session.bookmark.key, set[tuple[int, int]](), None
        if self._finder and self._rules.offers:
            offer = self._finder.propose(request := self._rules.offer(wkb, [0]))
            if sum(patch.pixels for patch in offer.patches) >= MIN_OFFER_PIXELS:
                self._judge(request, offer, view)
        has_left, is_planned = False, True
        while is_planned:
            is_planned, before = False, self._scene.classes.copy()
            for fix in hand_fixes(self._scene, view, unit, self._patience):
                area, mask = self._scene.changed(fix.shape, fix.new, fix.only)
                cost = 1 if fix.kind == "object" and selecting == fix.new else fix.cost
                if (self._scene.classes[area] != before[area]).any():
                    is_planned = True
                elif fix.gain >= self._patience * cost:
                    change = int(np.bincount(self._scene.classes[area][mask]).argmax()), fix.new
                    self._pay(cost + has_left)  # B returns to a unit that was relabelled as a whole.
                    self._save(fix, int(mask.sum()), key)
                    has_left, selecting, is_planned = (
                        fix.kind == "unit",
                        fix.new if fix.kind == "object" else None,
                        True,
                    )
                    if self._finder and change not in tried and self._missed(view, {change}) >= 4 * self._patience:
                        self._pay(1 + has_left)
                        has_left, selecting, request = False, None, self._rules.ask(wkb, [0])
                        if not self._judge(request, self._finder.propose(request), view):
                            tried.add(change)
        if unit and session.unit:
            self._pay(int(not has_left))
            session.decide(session.unit, "correct" if self._scene.errors(unit).mean() < _CORRECT_BELOW else "wrong", "")

    def _save(self, fix: HandFix, pixels: int, key: int) -> None:
        session = self._session
        if fix.kind == "unit" and session.unit:
            session.relabel(session.unit, fix.new, fix.only, pixels, "")
            session.go_to(key)
        else:
            session.relabel_shape(self._in_map(fix.shape), fix.new, fix.only, pixels, "")
        self._apply([(fix.shape, fix.new, fix.only)])

    def _judge(self, request: SimilarRequest, proposal: Proposal, view: Box) -> bool:
        """Adjust a preview one key at a time, and accept or drop it. Return whether it was worth its keys."""
        if not proposal.patches:
            return False
        assert self._finder
        first = best = self._judged(proposal)
        self.proposals.append(sum(int(np.subtract(*self._effect(patch))) for patch in proposal.patches))
        step = 1 if best.repaired >= _CLEAN * (best.repaired + best.spoiled) else -1
        changes = {(patch.old, patch.new) for patch in proposal.patches}
        while 0 <= (amount := best.proposal.amount + step) < len(AMOUNTS):
            at_stake = self._missed(view, changes) - best.repaired if step > 0 else best.spoiled
            if at_stake < 4 * self._patience or (step > 0 and best.spoiled > (1 - _CLEAN) * best.repaired):
                break
            self._pay(1)
            other = self._judged(self._finder.propose(replace(request, amount=amount, most=0)))
            if other.worth < best.worth:
                self._pay(1)  # Back to the amount before.
                break
            best = other
        if best.worth <= 0:
            self._pay(1)
            self._rules.drop(best.proposal.patches)
            return False
        self._pay(len(best.left_out) + 1)
        kept = [patch for patch in best.proposal.patches if patch not in best.left_out]
        assert self._rules.accept(replace(best.proposal, patches=kept), best.left_out, best is not first)
        self._apply([(self._in_pixels(patch.wkb), patch.new, patch.old) for patch in kept])
        return best.worth >= 2 * self._patience

    def _judged(self, proposal: Proposal) -> _Judged:
        effects = np.array([self._effect(patch) for patch in proposal.patches]).reshape(-1, 2)
        is_bad = effects[:, 1] - effects[:, 0] > self._patience
        repaired, spoiled = effects[~is_bad].sum(axis=0).tolist()
        left_out = [patch for patch, bad in zip(proposal.patches, is_bad) if bad]
        return _Judged(proposal, left_out, repaired, spoiled, repaired - spoiled - self._patience * len(left_out))

    def _effect(self, patch: Patch) -> tuple[int, int]:
        return self._scene.effect(self._in_pixels(patch.wkb), patch.new, patch.old)

    def _missed(self, view: Box, changes: set[tuple[int, int]]) -> int:
        """Return the wrong pixels in view that one of ``changes`` would make right."""
        classes, truth = (values[window_of(view).toslices()] for values in (self._scene.classes, self._scene.truth))
        return sum(int(((classes == old) & (truth == new)).sum()) for old, new in changes)

    def _apply(self, corrections: list[tuple[shapely.Geometry, int, int | None]]) -> None:
        for shape, new, only in corrections:
            self._removed += int(np.subtract(*self._scene.effect(shape, new, only)))
            area, mask = self._scene.changed(shape, new, only)
            self._scene.classes[area][mask] = new
        self.curve.append((self.actions, self._removed / self._errors))
        if self.curve[-1][1] >= self._limits[0]:
            raise _DoneError

    def _pay(self, actions: int) -> None:
        self.actions += actions
        if self.actions > self._limits[1]:
            raise _DoneError

    def _in_map(self, shape: shapely.Geometry) -> bytes:
        return bytes(shapely.transform(shape, self._grid.to_map, interleaved=False).wkb)

    def _in_pixels(self, wkb: bytes) -> shapely.Geometry:
        return shapely.transform(shapely.from_wkb(wkb), self._grid.to_pixels, interleaved=False)
