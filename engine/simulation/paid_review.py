"""A review in which each key and click is counted, and the errors are counted again after each correction."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..geometry.polygons import Shape
from ..progress import Progress
from ..review.decision_rules import DecisionRules, PendingInput
from ..review.session import ReviewSession
from .compared_map import ComparedMap


class OutOfActionsError(Exception):
    """The actions are used up, or the errors that were to be removed are gone."""


class PaidReview:
    """The session, the dock's rules and the count of actions, which all of a simulated reviewer's tools share.

    Args:
        session: The review.
        compared: Its map and the labels.
        most_actions: The keys and clicks that may be spent.
        patience: The wrong pixels that an action must be expected to remove, for the reviewer to make it.
        progress: Receives the share of the actions that is spent.

    Attributes:
        target: The number of wrong pixels after whose removal the review ends early.
        spent: The keys and clicks so far, by the tool that they went to.
        removed: The wrong pixels that each tool has removed, less the right ones that it has spoiled.
        curve: The actions so far and the pixels removed so far, after each correction.
        has_left: Whether a key for the whole unit has moved on, so that more work on it takes a key to come back.
        has_selection: Whether an unwanted outline is still selected.
        is_only_on: Whether "Only where the map says" is on.
        selecting: The new class and the only class of the last correction, if more could have been added to its
            selection with Shift before its class key.
    """

    def __init__(
        self, session: ReviewSession, compared: ComparedMap, most_actions: int, patience: float, progress: Progress
    ) -> None:
        self.session, self.compared, self.patience, self.progress = session, compared, patience, progress.part(0, 0)
        self.rules, self.codes = DecisionRules(session, compared.count_classes), session.info.legend.codes
        self._most_actions, self.target, self._bar = most_actions, math.inf, progress
        self.spent, self.removed, self.curve = Counter[str](), Counter[str](), [(0, 0)]
        self.has_left = self.has_selection = self.is_only_on = False
        self.selecting: tuple[int, int | None] | None = None

    @property
    def actions_left(self) -> int:
        """The keys and clicks that may still be spent."""
        return self._most_actions - self.spent.total()

    def pay(self, tool: str, actions: int) -> None:
        """Count keys or clicks. ``OutOfActionsError`` is raised if too few are left."""
        if actions > self.actions_left:
            raise OutOfActionsError
        self.spent[tool] += actions
        self._bar.report(share := self.spent.total() / self._most_actions)
        self.progress = self._bar.part(share, share)

    def begin(self, tool: str, is_click: bool = False) -> None:
        """Pay for coming back to the unit, and for dropping an unwanted outline unless a click replaces it."""
        self.pay(tool, self.has_left + (self.has_selection and not is_click))
        self.has_left = self.has_selection = False
        self.selecting = self.selecting if is_click else None

    def press_class(self, tool: str, wkb: bytes, new: int, only: int | None, origin: str | None) -> None:
        """Press the key of a class index, which is already paid for. Without an ``origin``, ``wkb`` is the unit."""
        code = None if only is None else self.codes[only]
        pending = PendingInput(wkb, only=code, origin=origin) if origin else PendingInput(only=code)
        with self.measuring(tool, wkb):
            self.rules.press_class(self.codes[new], pending)

    @contextmanager
    def measuring(self, tool: str, *wkbs: bytes) -> Iterator[None]:
        """Add to the curve what the decisions of a block do to the errors in some polygons."""
        joined = Shape([polygon for wkb in wkbs for polygon in Shape.from_wkb(wkb).polygons]).to_wkb()
        before = self.compared.count_errors(joined)
        yield
        self.removed[tool] += before - self.compared.count_errors(joined)
        self.curve.append((self.spent.total(), self.removed.total()))
        if self.removed.total() >= self.target:
            raise OutOfActionsError
