"""The rules of a decision: what a verdict key or a class key means for the current item, and what it records.

The dock passes each such key to ``DecisionRules`` and only displays the ``Outcome``, so the rules run without Qt.
``ReviewSession`` adds the seconds spent and the audit's flags to each decision, and saves it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np

from ..active_learning.observed_errors import RepeatedConfusion
from ..store.queue_items import AuditPoint, Unit
from .session import AuditDisagreement, ReviewSession, ShapeFix


class Outcome(Enum):
    """The result of a key. Only the first two write to the journal."""

    SAVED = auto()
    """A verdict, a unit's new class or an audit answer was saved, and the session moved to the next item."""
    SAVED_PART = auto()
    """The selection was relabelled. The session stays on the item, which may need more corrections."""
    GO_TO_NEXT = auto()
    """The audit point is already answered, so the caller should move to the next open item."""
    IGNORED = auto()
    """There is no current item."""
    SHAPE_NEEDS_CLASS = auto()
    """A verdict was refused because it would discard the shape that is being drawn."""
    SHAPE_NEEDS_CORNERS = auto()
    """A class was refused because the shape has too few corners."""
    POINT_NEEDS_CLASS = auto()
    """Correct or wrong was refused because the auditor cannot see the map at an unanswered point."""
    NO_CHANGE = auto()
    """The correction was refused because it would change no pixel."""
    CONFIRM_REPLACEMENT = auto()
    """The audit point is already answered. The same key, pressed again, replaces the answer."""
    NOT_SEEN = auto()
    """A class was refused because a part of the selection is not on the screen yet."""
    NOTHING_SELECTED = auto()
    """A class was refused because the reviewer has tried to select a part, so it is not meant for the whole item."""


@dataclass(frozen=True)
class PendingInput:
    """What the reviewer has entered, but not yet saved, when they press a key.

    Attributes:
        selection: The selected objects or the finished shape, as WKB in the queue's CRS.
        drawing: Whether a drawing tool is in use, or the selection is otherwise too much work to lose by a verdict.
        corners: The number of corners of an unfinished shape.
        only: The code of the only class that a correction may change, or None for every class.
        note: The note to save with the decision.
        confirmed: Whether the same key has just given ``Outcome.CONFIRM_REPLACEMENT``.
        origin: How the selection came about, as ``Review.draw`` takes it.
        erasures: For replace outline, the corrections that give the old object to its surroundings.
        waiting: Whether an outline has not arrived yet, or a box or a lasso is still being dragged.
        attempted: Whether the reviewer has clicked or drawn, even if that has left nothing selected.
    """

    selection: bytes | None = None
    drawing: bool = False
    corners: int = 0
    only: int | None = None
    note: str = ""
    confirmed: bool = False
    origin: str = "drawn"
    erasures: Sequence[ShapeFix] = ()
    waiting: bool = False
    attempted: bool = False


class ClassCounter(Protocol):
    """A function that counts the corrected map's pixels in a polygon. The caller supplies it, with its own GDAL."""

    def __call__(self, wkb: bytes, with_neighbours: bool) -> np.ndarray | None:
        """Return a new array of pixel counts by class index, or None if a raster cannot be read.

        The count covers the current item's sheet and, if ``with_neighbours`` is true, the sheets around it.
        """


class DecisionRules:
    """Turns verdict keys and class keys into the decisions of a ``ReviewSession``."""

    def __init__(self, session: ReviewSession, count_classes: ClassCounter) -> None:
        self._session, self._count_classes = session, count_classes
        self._legend = session.info.legend

    def press_verdict(self, verdict: str, pending: PendingInput) -> Outcome:
        """Apply the key for ``correct``, ``wrong`` or ``unsure``.

        A unit gets the verdict. At an audit point, only ``unsure`` is an answer.

        Raises:
            MapTriageError: The decision cannot be saved, or the next item cannot be read.
        """
        session = self._session
        if pending.drawing and (pending.corners or pending.waiting or pending.selection is not None):
            return Outcome.SHAPE_NEEDS_CLASS
        if session.unit:
            session.decide(session.unit, verdict, pending.note)
            return Outcome.SAVED
        if session.point is None:
            return Outcome.IGNORED
        if verdict == "unsure":
            return self._answer(session.point, None, pending)
        return Outcome.POINT_NEEDS_CLASS if session.blind else Outcome.GO_TO_NEXT

    def press_class(self, code: int, pending: PendingInput) -> Outcome:
        """Apply the key of the class ``code``.

        It relabels the selection if there is one. Otherwise it relabels the whole unit, or answers the audit point.
        Once the reviewer has begun to select or to draw, it never falls back to the whole item.

        Raises:
            MapTriageError: The decision cannot be saved, or the next item cannot be read.
        """
        session = self._session
        if pending.waiting:
            return Outcome.NOT_SEEN
        if pending.selection is None and pending.attempted and not pending.corners:
            return Outcome.NOTHING_SELECTED
        if pending.corners or (pending.drawing and pending.selection is None):
            return Outcome.SHAPE_NEEDS_CORNERS
        if pending.selection is not None:
            return self._relabel_selection(pending.selection, code, pending)
        if session.unit:
            return self._relabel_unit(session.unit, code, pending)
        if session.point:
            return self._answer(session.point, code, pending)
        return Outcome.IGNORED

    def follow_up(self, outcome: Outcome) -> AuditDisagreement | RepeatedConfusion | None:
        """Return what the reviewer should be told after the saved decision that gave ``outcome``, if anything.

        A disagreement at an audit point comes first. A repeated confusion is mentioned only once the unit is
        finished, and never during a blind audit point, where it could influence the answer.
        """
        session = self._session
        if disagreement := session.audit_disagreement():
            return disagreement
        return session.repeated_confusion() if outcome is Outcome.SAVED and not session.blind else None

    def lies_on_object(self, point: AuditPoint) -> bool:
        """Return whether an error at this point can be fixed by selecting the map's object there.

        On the background it cannot. A missed building is not an object of the map, and a click there would select
        all the background around it, so the reviewer has to draw it.
        """
        return self._legend.codes.index(point.stratum) != self._legend.background

    def _relabel_selection(self, wkb: bytes, code: int, pending: PendingInput) -> Outcome:
        changed = self._changed_pixels(wkb, code, pending.only, with_neighbours=True)
        if pending.erasures:
            fixes = [*pending.erasures, ShapeFix(wkb, code, pending.only, changed)]
            self._session.relabel_shapes(fixes, pending.note, pending.origin)
        elif changed == 0:
            return Outcome.NO_CHANGE
        else:
            self._session.relabel_shape(wkb, code, pending.only, changed, pending.note, pending.origin)
        return Outcome.SAVED_PART

    def _relabel_unit(self, unit: Unit, code: int, pending: PendingInput) -> Outcome:
        """Relabel a unit, or record it as correct if the key names the class that it already has."""
        review = self._session.review
        changed = self._changed_pixels(review.geometry(unit.unit_id), code, pending.only, with_neighbours=False)
        if pending.only is not None and changed == 0:
            return Outcome.NO_CHANGE
        # A polygon unit can contain specks of other classes, so its own class may still change a few pixels.
        is_undecided_polygon = unit.object_id is not None and not review.on_unit.get(unit.unit_id)
        names_own_class = pending.only is None and code == unit.mapped and 2 * (changed or 0) < unit.pixels
        if changed == 0 or (is_undecided_polygon and names_own_class):
            self._session.decide(unit, "correct", pending.note)
        else:
            self._session.relabel(unit, code, pending.only, changed, pending.note)
        return Outcome.SAVED

    def _answer(self, point: AuditPoint, code: int | None, pending: PendingInput) -> Outcome:
        """Save an audit answer. A second answer is no longer blind, so it needs confirmation."""
        if not (self._session.blind or pending.confirmed):
            return Outcome.CONFIRM_REPLACEMENT
        self._session.answer(point, code, pending.note)
        return Outcome.SAVED

    def _changed_pixels(self, wkb: bytes, code: int, only: int | None, with_neighbours: bool) -> int | None:
        """Return how many pixels a correction would change, or None if they cannot be counted."""
        counts = self._count_classes(wkb, with_neighbours)
        if counts is None:
            return None
        counts[self._legend.codes.index(code)] = 0
        return int(counts.sum() if only is None else counts[self._legend.codes.index(only)])
