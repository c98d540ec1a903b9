"""How the simulated reviewer answers what the machine proposes: suggestions, and the previews of Fix similar."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ..errors import MapTriageError
from ..geometry.boxes import Box
from ..review.fix_similar import MIN_OFFER_PIXELS, FixSimilar
from ..review.proposal import AMOUNTS, Patch, Proposal, SimilarRequest
from ..review.suggestions import Suggestion, SuggestionRules
from .compared_map import effect
from .paid_review import PaidReview

if TYPE_CHECKING:
    from ..similar.finder import SimilarFinder
    from ..suggesting.suggester import Suggester

SUGGESTIONS, FIX_SIMILAR = "suggestions", "fix similar"
_CLEAN = 0.75
"""The share of a preview that must be right for the reviewer to try more of it, and not less."""


class SuggestionAnswers:
    """The reviewer's answers to suggestions. ``suggester`` is None for a queue that stores them.

    Attributes:
        gains: The net gain in pixels of each suggestion that was shown, had it been accepted.
    """

    def __init__(self, review: PaidReview, suggester: Suggester | None) -> None:
        self._review, self._suggester, self._rules = review, suggester, SuggestionRules(review.session)
        self._last: bytes | None = None
        self._left: Suggestion | None = None
        self.gains: list[int] = []

    def answer(self, unit_id: int) -> bool:
        """Accept the unit's suggestions that are worth a key, and return whether that has finished the unit.

        Any other is rejected to see the next, if those so far have been worth two keys on average. Else it is left.
        """
        review, self._left = self._review, None
        while suggestion := self.shown(unit_id):
            repaired, spoiled = self.effect(suggestion)
            if suggestion.wkb != self._last:
                self.gains.append(repaired - spoiled)
            self._last, finishes = suggestion.wkb, suggestion.source == "check"
            is_good = repaired - spoiled >= (1 if finishes else review.patience)
            if not is_good and (finishes or np.maximum(self.gains, 0).mean() < 2 * review.patience):
                self._left = None if finishes else suggestion
                break
            self.press(suggestion, is_good)
            if is_good and finishes:
                return True
        return False

    def pass_over(self) -> None:
        """Reject the suggestion that is still shown, as the dock does for free when a unit gets its verdict."""
        if self._left:
            self._rules.reject(self._left)

    def shown(self, unit_id: int) -> Suggestion | None:
        """Return the suggestion that the dock would show at the current unit."""
        return self._suggester.suggest(unit_id, self._review.progress) if self._suggester else self._rules.stored()

    def effect(self, suggestion: Suggestion) -> tuple[int, int]:
        """Return the wrong pixels that a suggestion would make right, and the right ones that it would make wrong."""
        return _effect(self._review, suggestion.wkb, suggestion.new_class, suggestion.only)

    def press(self, suggestion: Suggestion, accept: bool) -> None:
        """Pay for Enter or Esc, and save its decision."""
        self._review.begin(SUGGESTIONS)
        self._review.pay(SUGGESTIONS, 1)
        if accept:
            with self._review.measuring(SUGGESTIONS, suggestion.wkb):
                self._rules.accept(suggestion)
        else:
            self._rules.reject(suggestion)


@dataclass(frozen=True)
class _Judged:
    """A preview as the reviewer sees it, with the patches that are worth a right click taken out."""

    proposal: Proposal
    left_out: list[Patch]
    repaired: int
    spoiled: int
    worth: float


class SimilarAnswers:
    """The reviewer's use of Fix similar.

    Attributes:
        gains: The net gain in pixels of each first preview, had it been accepted as it came.
    """

    def __init__(self, review: PaidReview, finder: SimilarFinder) -> None:
        self._review, self._finder = review, finder
        self._rules = FixSimilar(review.session, review.session.review.queue.parent)
        self.gains: list[int] = []

    def arrive(self, view: Box) -> None:
        """Start on a new view, and judge the proposal that is offered there, if any."""
        self._view, self._tried = view, set[tuple[int, int]]()
        self._wkb = self._review.compared.to_map(shapely.box(view[1], view[0], view[3], view[2]))
        if self._rules.offers:
            offer = self._propose(request := self._rules.offer(self._wkb, [self._review.compared.sheet]))
            if sum(patch.pixels for patch in offer.patches) >= MIN_OFFER_PIXELS:
                self._judge(request, offer)

    def follow(self, change: tuple[int, int]) -> None:
        """After a correction from one class index to another, ask for its likes if the view has many more."""
        review = self._review
        if change not in self._tried and self._missed({change}) >= 4 * review.patience:
            review.begin(FIX_SIMILAR)
            review.pay(FIX_SIMILAR, 1)
            request = self._rules.ask(self._wkb, [review.compared.sheet])
            if not self._judge(request, self._propose(request)):
                self._tried.add(change)

    def _propose(self, request: SimilarRequest) -> Proposal:
        """Return the proposal, which is empty if the sheet's photo cannot be read."""
        try:
            return self._finder.propose(request, self._review.progress)
        except MapTriageError:
            return Proposal([], request.amount, request.view, "")

    def _judge(self, request: SimilarRequest, proposal: Proposal) -> bool:
        """Adjust a preview one key at a time, and accept or drop it. Return whether it was worth its keys."""
        if not proposal.patches:
            return False
        review = self._review
        first = best = self._judged(proposal)
        self.gains.append(sum(int(np.subtract(*self._effect(patch))) for patch in proposal.patches))
        step = 1 if best.repaired >= _CLEAN * (best.repaired + best.spoiled) else -1
        changes = {(review.codes.index(patch.old), review.codes.index(patch.new)) for patch in proposal.patches}
        while 0 <= (amount := best.proposal.amount + step) < len(AMOUNTS):
            at_stake = self._missed(changes) - best.repaired if step > 0 else best.spoiled
            if at_stake < 4 * review.patience or (step > 0 and best.spoiled > (1 - _CLEAN) * best.repaired):
                break
            review.pay(FIX_SIMILAR, 1)
            other = self._judged(self._propose(replace(request, amount=amount, most=0)))
            if other.worth < best.worth:
                review.pay(FIX_SIMILAR, 1)  # Back to the amount before.
                break
            best = other
        if best.worth <= 0:
            review.pay(FIX_SIMILAR, 1)
            self._rules.drop(best.proposal.patches)
            return False
        review.pay(FIX_SIMILAR, len(best.left_out) + 1)
        kept = [patch for patch in best.proposal.patches if patch not in best.left_out]
        with review.measuring(FIX_SIMILAR, *(patch.wkb for patch in kept)):
            self._rules.accept(replace(best.proposal, patches=kept), best.left_out, best is not first)
        return best.worth >= 2 * review.patience

    def _judged(self, proposal: Proposal) -> _Judged:
        patience = self._review.patience
        effects = np.array([self._effect(patch) for patch in proposal.patches]).reshape(-1, 2)
        is_bad = effects[:, 1] - effects[:, 0] > patience
        repaired, spoiled = effects[~is_bad].sum(axis=0).tolist()
        left_out = [patch for patch, bad in zip(proposal.patches, is_bad) if bad]
        return _Judged(proposal, left_out, repaired, spoiled, repaired - spoiled - patience * len(left_out))

    def _effect(self, patch: Patch) -> tuple[int, int]:
        return _effect(self._review, patch.wkb, patch.new, patch.old)

    def _missed(self, changes: set[tuple[int, int]]) -> int:
        """Return the wrong pixels in view that one of ``changes`` would make right."""
        classes, truth = self._review.compared.read(self._view)
        return sum(int(((classes == old) & (truth == new)).sum()) for old, new in changes)


def _effect(review: PaidReview, wkb: bytes, code: int, only: int | None) -> tuple[int, int]:
    """Return the ``effect`` of a correction that is given in the queue's CRS and class codes."""
    pairs = review.compared.pairs(review.compared.to_pixels(wkb))
    return effect(pairs, review.codes.index(code), None if only is None else review.codes.index(only))
